package seqz

import (
	"slices"
	"sort"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// bracket is two writes, on the same paths, of which the first closes gates that are sure to be
// open and the second opens them again. A slice that keeps no step in between needs neither: a
// handler that arrives there could as well arrive just before, unless it reads those gates. So the
// critical sections of other modules cost a slice nothing.
type bracket struct {
	first, last int // steps
	gates       []ir.Bits
	reach       int // the largest last of this and the earlier brackets
}

// brackets sorts the writes of one Code to the device.
type brackets struct {
	all []bracket // by first
	// loose holds the device steps that are in no bracket, but for those that are sure to change nothing.
	loose *placed
	// closed holds, by address, the bits that any bracket closes.
	closed map[uint64]uint8
}

// bracketing is the search for the brackets of one Code.
type bracketing struct {
	*Library
	code    *Code
	settled map[controlAt]flow.Settled
}

type controlAt struct {
	instr   *ir.Instr
	address uint64
}

// bracketsOf finds the brackets of a code once. Among tasks, a gate also decides who may run, so there are none.
func (l *Library) bracketsOf(code *Code) *brackets {
	code.bracketed.Do(func() {
		code.brackets = brackets{loose: code.objects[ir.Device], closed: map[uint64]uint8{}}
		if code.brackets.loose != nil && code.Frames == nil && l.facts.Program.Scheduler.Policy == ir.NoTasks {
			(&bracketing{l, code, map[controlAt]flow.Settled{}}).run(&code.brackets)
		}
	})
	return &code.brackets
}

func (b *bracketing) run(found *brackets) {
	dropped := map[int]bool{}
	pending := map[ir.Bits]bracket{} // by their first gates
	for _, i := range slices.Sorted(slices.Values(found.loose.narrow)) {
		step := &b.code.Steps[i]
		switch gates, closes, opens := b.effectOf(step); {
		case !step.Changes(), closes && opens:
			dropped[i] = true
		case closes:
			pending[gates[0]] = bracket{first: i, gates: gates}
		case opens:
			if open, ok := pending[gates[0]]; ok && b.code.Steps[open.first].Guard == step.Guard && slices.Equal(open.gates, gates) {
				open.last, dropped[open.first], dropped[i] = i, true, true
				found.all = append(found.all, open)
				delete(pending, gates[0])
			}
		}
	}
	slices.SortFunc(found.all, func(x, y bracket) int { return x.first - y.first })
	reach := 0
	for i := range found.all {
		reach = max(reach, found.all[i].last)
		found.all[i].reach = reach
		for _, gate := range found.all[i].gates {
			found.closed[gate.Address] |= gate.Mask
		}
	}
	found.loose = &placed{narrow: slices.DeleteFunc(slices.Clone(found.loose.narrow), func(i int) bool { return dropped[i] }), wide: found.loose.wide}
}

// effectOf returns the bits that a step may change, and whether they are all gates that it is sure to
// find open and close, or to leave open.
func (b *bracketing) effectOf(step *unroll.Step) (gates []ir.Bits, closes, opens bool) {
	if step.Kind != unroll.Write || !step.IsFixed() {
		return nil, false, false
	}
	program, instr, width := b.facts.Program, step.Mark.Instr, 8*step.Size
	bitsOf := func(t term.Term) value.Number {
		zeros, ones := b.code.Terms.Known(t)
		return value.WithBits(width, zeros&ir.Mask(width), ones&ir.Mask(width))
	}
	store := machine.Store[value.Number]{Address: uint64(step.Span.From), Size: step.Size, Mask: value.Exactly(width, ir.Mask(width)), Data: bitsOf(step.Value.Bits)}
	if step.Mask != 0 {
		store.Mask = bitsOf(step.Mask)
	}
	closes, opens = true, true
	for i := range uint64(step.Size) {
		machine.Sets(program, nil).Write(store, store.Address+i, func(address uint64, mask, data value.Number) {
			known := program.Controller.Bytes[address]
			if mask.Is(0) {
				return
			}
			// Any other bit reads differently once its byte has been written.
			if known.Control == 0 || known.Control|known.Driven != allBits {
				closes, opens = false, false
				return
			}
			before, after := b.settledAt(instr, address), b.settledAt(program.Instrs[instr.ID+1], address)
			if program.Controller.RulesAt(store.Address+i) == nil {
				after = flow.Settled{Bits: uint8((data.Zeros | data.Ones) & mask.Ones), Values: uint8(data.Ones)}.Or(after)
			}
			changed := ^uint8(mask.Zeros) & known.Control &^ (before.Bits & after.Bits &^ (before.Values ^ after.Values))
			if changed == 0 {
				return
			}
			open := b.opening[address]
			closes = closes && open.Bits&changed == changed && before.Has(changed, open.Values) && after.Has(changed, ^open.Values)
			opens = opens && open.Bits&changed == changed && after.Has(changed, open.Values)
			gates = append(gates, ir.Bits{Address: address, Mask: changed})
		})
	}
	return gates, closes, opens
}

func (b *bracketing) settledAt(instr *ir.Instr, address uint64) flow.Settled {
	at := controlAt{instr, address}
	settled, known := b.settled[at]
	if !known {
		settled = b.facts.Settled(b.code.Context, instr, address)
		b.settled[at] = settled
	}
	return settled
}

// openingOf returns, by address, the bits that are gates and that all handlers want the same way.
func openingOf(controller *ir.Controller) map[uint64]flow.Settled {
	wanted := map[uint64][2]uint8{} // as zero, as one
	for _, h := range controller.Handlers {
		for _, gate := range h.Gates {
			old := wanted[gate.Address]
			wanted[gate.Address] = [2]uint8{old[0] | gate.Mask&^gate.Value, old[1] | gate.Mask&gate.Value}
		}
	}
	opening := map[uint64]flow.Settled{}
	for address, as := range wanted {
		opening[address] = flow.Settled{Bits: as[0] ^ as[1], Values: as[1]}
	}
	return opening
}

// enclosure is a bracket that holds a kept step.
type enclosure struct {
	code *Code
	*bracket
}

// enter keeps the brackets around step i, once their gates are needed.
func (s *slicer) enter(code *Code, i int) {
	all := s.bracketsOf(code).all
	for k := sort.Search(len(all), func(k int) bool { return all[k].first > i }) - 1; k >= 0 && all[k].reach >= i; k-- {
		if e := (enclosure{code, &all[k]}); e.last >= i && !s.entered[e.bracket] {
			if s.entered[e.bracket] = true; !s.keepIfNeeded(e) {
				s.unneeded = append(s.unneeded, e)
			}
		}
	}
}

func (s *slicer) keepIfNeeded(e enclosure) bool {
	needed := slices.ContainsFunc(e.gates, func(gate ir.Bits) bool { return s.controls[gate.Address]&gate.Mask != 0 })
	if needed {
		s.keep(e.code, e.first, Step{Valued: true})
		s.keep(e.code, e.last, Step{Valued: true})
	}
	return needed
}

// expose keeps the brackets on a device byte within which a context can read it. The controller's formulas read as nil.
func (s *slicer) expose(reader *flow.Context, address uint64) {
	if reader != nil && reader.Handler == nil || s.opening[address].Bits == 0 || s.exposed[exposure{reader, address}] {
		return
	}
	s.exposed[exposure{reader, address}] = true
	for writer := range s.facts.Writers(deviceByte(address)).All() {
		c := s.facts.Contexts[writer]
		if c == reader && !s.facts.RunsWithin(c, c) {
			continue
		}
		for _, code := range s.codes(c) {
			if found := s.bracketsOf(code); !keepsOut(found.closed[address], address, reader) {
				s.keepBrackets(code, found.all, address)
			}
		}
	}
}

type exposure struct {
	reader  *flow.Context
	address uint64
}

// keepsOut reports whether bits is nothing, or one gate of a handler: whenever that runs, it finds the gate as it was.
func keepsOut(bits uint8, address uint64, reader *flow.Context) bool {
	return bits == 0 || reader != nil && bits&(bits-1) == 0 && slices.ContainsFunc(reader.Handler.Gates, func(gate ir.Bits) bool {
		return gate.Address == address && gate.Mask&bits != 0
	})
}

func (s *slicer) keepBrackets(code *Code, all []bracket, address uint64) {
	for i := 0; i < len(all) && !s.tooLong(); i++ {
		if slices.ContainsFunc(all[i].gates, func(gate ir.Bits) bool { return gate.Address == address }) {
			s.keep(code, all[i].first, Step{Valued: true})
			s.keep(code, all[i].last, Step{Valued: true})
		}
	}
}
