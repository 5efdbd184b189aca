package flow

import (
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// token is a fact about the past of an activation. A machine has the set of those that must
// hold and the set of those that may. The survey decides which of them can be trusted.
type token struct {
	kind   tokenKind
	object ir.ObjectID
	at     footprint
}

type tokenKind uint8

const (
	owned      tokenKind = iota + 1 // the mutex is held exclusively
	readLocked                      // it is held shared
	retaken                         // it is recursive, and held more than once
	awaited                         // a Wait has seen the byte set
)

// Tokens that concern no object. They are only ever in machine.may, like Context.token.
const (
	spawnedAny = iota // the activation has spawned a task
	begun             // the entry has let other tasks run
	starting          // the task has not synchronised since its Spawn, or the entry since start-up
	firstFreeToken
)

// attempt is a Lock that may have failed: a later test of its result tells.
type attempt struct {
	result ir.Reg
	token  int
}

func (a *analysis) intern(t token) int {
	i, ok := a.tokenIndex[t]
	if !ok {
		i = len(a.tokens)
		a.tokenIndex[t], a.tokens = i, append(a.tokens, t)
		if t.kind != awaited {
			a.lockTokens = a.lockTokens.with(i)
		}
	}
	return i
}

func patiences(n value.Number) (set uint8) {
	for p := ir.Forever; p <= ir.Parked; p++ {
		if n.Has(uint64(p)) {
			set |= 1 << p
		}
	}
	if _, hi := n.Bounds(); hi > uint64(ir.Parked) {
		return 0xff
	}
	return set
}

// insists reports whether a Wait or Lock goes on only once its condition holds.
func (s *step) insists() bool { return s.patience&^(1<<ir.Forever|1<<ir.Parked) == 0 }

// named returns a token for each place that an address may validly point at. It also reports
// whether that is a single place, and whether the address can be nothing else.
func (r *run) named(kind tokenKind, address value.Value, size int) (tokens []token, single, certain bool) {
	certain = address.Plain.Empty()
	for _, part := range address.Parts {
		p, some, all := r.reach(part, size)
		if some {
			tokens = append(tokens, token{kind, part.Object, p})
		}
		certain = certain && all && !r.mayDangle(&r.machine, part) && !r.objects[part.Object].ReadOnly && part.Object != ir.Device
	}
	single = len(tokens) == 1 && tokens[0].at.exact()
	return tokens, single, certain
}

func (r *run) wait(s *step) bool {
	flag := r.load(s.address, 1).Bits()
	tokens, single, _ := r.named(awaited, s.address, 1)
	s.result = value.Of(value.Truth(!s.insists(), !flag.Empty() && !flag.Is(0)))
	if single && s.insists() && !r.isFlag(tokens[0]) {
		r.machine.must = r.machine.must.with(r.intern(tokens[0]))
	}
	r.openAtomic()
	return !s.result.Empty()
}

// isFlag reports whether an awaited byte is plainly not a task's TaskDone, and so not worth a token.
func (r *run) isFlag(t token) bool {
	o := r.objects[t.object]
	return !o.isRecord || o.Storage == ir.Heap && t.at.first != ir.TaskDone
}

func (r *run) lock(instr *ir.Instr, s *step) {
	s.shared = r.known(instr.Args[2])
	kind := owned
	if s.shared.zeros&1 == 0 {
		kind = readLocked
	}
	tokens, single, certain := r.named(kind, s.address, ir.MutexSize)
	succeeds := certain && s.insists()
	s.result = value.Of(value.Truth(!succeeds, len(tokens) > 0))
	for _, t := range tokens {
		r.machine.may = r.machine.may.with(r.intern(token{owned, t.object, t.at}))
	}
	r.attempt = attempt{}
	if single && kind == owned && r.machine.must.has(r.intern(tokens[0])) {
		tokens[0].kind = retaken
	}
	if single && succeeds {
		r.machine.must = r.machine.must.with(r.intern(tokens[0]))
	} else if single {
		r.attempt = attempt{instr.Dst, r.intern(tokens[0])}
	}
	r.touchMutex(s.address, r.self())
}

func (r *run) unlock(s *step) {
	tokens, single, certain := r.named(owned, s.address, ir.MutexSize)
	s.result, r.attempt = value.Of(value.Any(1)), attempt{}
	defer r.touchMutex(s.address, value.Of(value.Exactly(r.program.PointerBits, 0)))
	if single && certain {
		if again, known := r.tokenIndex[token{retaken, tokens[0].object, tokens[0].at}]; known && r.machine.must.has(again) {
			r.machine.must = r.machine.must.minus(only(again))
			return
		}
	}
	for i := range r.machine.must.intersect(r.lockTokens).all() {
		for _, t := range tokens {
			if held := r.tokens[i]; held.object == t.object && held.at.overlap(t.at) != apart {
				r.machine.must = r.machine.must.minus(only(i))
			}
		}
	}
	if single && certain {
		r.machine.may = r.machine.may.minus(only(r.intern(tokens[0])))
	}
}

func (r *run) touchMutex(address, owner value.Value) {
	r.write(r.offsetBy(address, ir.MutexOwner), r.program.PointerBits/8, owner, true)
	r.write(r.offsetBy(address, ir.MutexReaders), 2, value.Of(value.Any(16)), true)
}

// synchronises reports whether a step certainly ends a region, in the sense of race.DataRace.
func (a *analysis) synchronises(instr *ir.Instr, s *step) bool {
	switch instr.Op {
	case ir.Spawn, ir.Wait, ir.Lock, ir.Unlock, ir.AtomicBegin:
		return true
	case ir.Store, ir.SetBits:
		if s.address.Single() && len(s.address.Parts) == 1 && s.address.Parts[0].Object == ir.Device {
			for i := range uint64(instr.Size) {
				if a.hardware.Controls(s.address.Parts[0].Bits.Start + i) {
					return true
				}
			}
		}
	}
	return false
}
