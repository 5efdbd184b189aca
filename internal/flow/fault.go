package flow

import (
	"fmt"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// listFaults lists the assertions, and the places that may be invalid or are not modelled.
func (l *lister) listFaults() {
	for _, in := range l.live {
		for instr, s := range in.reachedSteps {
			switch {
			case instr.Op == ir.Unsupported:
				l.single(keyOf(race.Unsupported, 0, instr.Site), in, instr, nil)
			case instr.Op == ir.Assert && (s.data.ones&1 == 0 || l.options.NoPruning):
				l.single(keyOf(race.Assertion, 0, instr.Site), in, instr, nil)
			case l.mayBeInvalid(instr, s):
				l.single(keyOf(race.InvalidAccess, 0, instr.Site), in, instr, nil)
			}
		}
	}
	for _, instr := range l.Program.Instrs[1:] {
		if key := keyOf(race.Assertion, 0, instr.Site); instr.Op == ir.Assert && (l.drafts[key] == nil || !l.drafts[key].open) {
			l.listProvedAssertion(key, instr)
		}
	}
}

func (l *lister) listProvedAssertion(key race.Key, instr *ir.Instr) {
	d := l.draft(key, false)
	d.proviso = l.anyProviso()
	for _, in := range l.callers[instr.Block.Func] {
		if in.stepOf(instr).reached {
			if d.addPair(in.Context, nil); len(d.Scopes) == 0 {
				d.Refuted = fmt.Sprintf("the assertion at line %d holds for every value%s", l.line(instr.Site), l.valuesBehind(in, instr))
			}
			d.addScope(Scope{in, instr, instr})
		}
	}
	if d.Refuted == "" {
		d.Refuted = l.unreached(instr)
	}
}

func (f *Facts) mayBeInvalid(instr *ir.Instr, s *step) bool {
	switch {
	case instr.Op == ir.Call:
		_, always := f.functionsAt(s.address)
		return !always
	case instr.Op == ir.Free:
		return f.mayFreeWrongly(s)
	case !instr.Op.IsAccess():
		return false
	}
	for _, part := range s.address.Parts {
		// A model answers for staying inside the blocks that it allocates; the program, for the handle.
		trusted := f.Program.Sites[instr.Site].Hidden && f.objects[part.Object].Storage == ir.Heap
		if _, some, all := f.locate(part, int64(instr.Size)); !all && (!some || !trusted) || f.mayDangle(&s.machine, part) || instr.Op != ir.Load && f.objects[part.Object].ReadOnly {
			return true
		}
	}
	return !s.address.Plain.Empty()
}

func (f *Facts) mayFreeWrongly(s *step) bool {
	for _, part := range s.address.Parts {
		firstTime := f.happensOnce(f.frees[part.Object]) && f.objects[part.Object].Storage == ir.Heap
		if !part.Allocated || f.mayDangle(&s.machine, part) && !firstTime {
			return true
		}
	}
	return !s.address.Plain.Empty() && !s.address.Plain.Is(0)
}
