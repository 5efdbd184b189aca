package seqz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// need keeps, with its value, every step that can change some bits of a span.
func (s *slicer) need(span ir.Span, bits uint8) {
	if s.needed[need{span, bits}] {
		return
	}
	s.needed[need{span, bits}] = true
	for writer := range s.facts.Writers(span).All() {
		c := s.facts.Contexts[writer]
		for _, code := range s.codes(c) {
			steps := code.objects[span.Object]
			if span.Object == ir.Device {
				steps = s.bracketsOf(code).loose
			}
			for i, step := range code.among(steps, span) {
				if step.Changes() && s.writesBits(code, step, span.From, bits) {
					s.keep(code, i, Step{Valued: true})
				}
			}
			if c.Handler != nil && leavesChanged(c.Handler, span) {
				s.include(code)
			}
		}
	}
	if span.Object == ir.Device {
		s.needAliases(span, bits)
		s.unneeded = slices.DeleteFunc(s.unneeded, s.keepIfNeeded)
	}
}

// needRead keeps what decides the value that a context reads.
func (s *slicer) needRead(reader *flow.Context, span ir.Span) {
	if s.need(span, allBits); span.Object != ir.Device {
		return
	}
	for _, address := range ir.Within(s.described, uint64(span.From), uint64(span.To)) {
		s.expose(reader, s.program.Controller.Shown(address))
	}
}

// needAliases follows the registers whose rules change the bits of another, and those that show another.
func (s *slicer) needAliases(span ir.Span, bits uint8) {
	controller := &s.program.Controller
	for _, address := range ir.Within(s.described, uint64(span.From), uint64(span.To)) {
		s.controls[address] |= bits
		for _, port := range s.aliases[address] {
			for _, rule := range controller.RulesAt(port) {
				if rule.Target == address {
					s.needRule(port, rule, bits)
				}
			}
		}
		if shown := controller.Shown(address); shown != address {
			s.need(deviceByte(shown), bits)
		}
	}
}

func (s *slicer) needRule(port uint64, rule ir.Rule, bits uint8) {
	switch {
	case rule.Mask.Op == 0 && uint8(rule.Mask.Value)&bits == 0:
		return
	case !rule.InPlace(port):
		bits = allBits
	}
	s.need(deviceByte(port), bits)
	s.needFormula(rule.Mask)
	s.needFormula(rule.Value)
}

func deviceByte(address uint64) ir.Span {
	return ir.Span{Object: ir.Device, From: int64(address), To: int64(address) + 1}
}

// writesBits reports whether a step that can touch the byte at offset can change some bits of it.
func (s *slicer) writesBits(code *Code, step *unroll.Step, offset int64, bits uint8) bool {
	if bits == allBits || step.Kind != unroll.Write || step.Mask == 0 || !step.IsFixed() {
		return true
	}
	never, _ := code.Terms.Known(step.Mask)
	return bits&^uint8(never>>s.program.ByteShift(int(offset-step.Span.From), step.Size)) != 0
}

// leavesChanged reports whether the mere arrival and return of a handler can change a span.
// Restoring one of its own gates does not count: that was open for it to arrive.
func leavesChanged(handler *ir.Handler, span ir.Span) bool {
	restores := func(write ir.Bits) bool {
		return slices.ContainsFunc(handler.Gates, func(gate ir.Bits) bool {
			return gate.Address == write.Address && gate.Mask == write.Mask && gate.Value == write.Value
		})
	}
	for _, write := range slices.Concat(handler.OnEntry, handler.OnReturn) {
		restored := slices.ContainsFunc(handler.OnReturn, func(last ir.Bits) bool {
			return last.Address == write.Address && last.Mask == write.Mask && restores(last)
		})
		if !restored && span.Overlaps(deviceByte(write.Address)) {
			return true
		}
	}
	return false
}

func (s *slicer) needGates(gates []ir.Bits) {
	for _, gate := range gates {
		s.need(deviceByte(gate.Address), gate.Mask)
	}
}

func (s *slicer) needFormula(formula *ir.Formula) {
	for address, bits := range formula.Reads() {
		s.need(deviceByte(address), bits)
		s.expose(nil, address)
	}
}
