package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// reason says in one sentence what happens.
func (s *scene) reason(f *result.Finding) string {
	first, last, second := f.Accesses[0], f.Accesses[len(f.Accesses)-1], f.Accesses[min(1, len(f.Accesses)-1)]
	variables := strings.Join(f.Variables, " and ")
	switch s.candidate.Key.Reported(s.program) {
	case race.Transient:
		return fmt.Sprintf("%s reads %s after %s has stored a value and before it has corrected it", second.Context, variables, first.Context)
	case race.AccessOrder:
		return fmt.Sprintf("%s %ss %s between a %s and a %s of it in %s", second.Context, second.Op, variables, first.Op, last.Op, first.Context)
	case race.MultiVariable:
		return fmt.Sprintf("%s %ss %s and then %ss %s, and %s accesses both in between",
			first.Context, first.Op, s.nameAt(s.first()), last.Op, s.nameAt(s.last()), second.Context)
	case race.Torn:
		return fmt.Sprintf("%s %ss %s in pieces, and %s %ss it between them", first.Context, first.Op, variables, second.Context, second.Op)
	case race.Order:
		if first.Op == "free" {
			return fmt.Sprintf("%s %ss %s after %s has freed it", last.Context, last.Op, variables, first.Context)
		}
		return fmt.Sprintf("%s reads %s before %s has initialised it", first.Context, variables, last.Context)
	case race.LostWakeup:
		return fmt.Sprintf("%s writes %s after %s has tested it, and %s goes to sleep all the same", second.Context, variables, first.Context, first.Context)
	case race.DataRace:
		return fmt.Sprintf("nothing orders the %s of %s in %s and the %s in %s", first.Op, variables, first.Context, last.Op, last.Context)
	case race.Lock:
		return s.lockReason(first, second)
	case race.Deadlock:
		return s.deadlockReason()
	case race.Assertion:
		if fault := s.site(s.first()).Fault; fault != nil {
			return fault.Reason + " in " + first.Context
		}
		return fmt.Sprintf("%s fails in %s", cmp.Or(s.site(s.first()).Text, "the assertion"), first.Context)
	case race.InvalidAccess:
		return fmt.Sprintf("the %s of %s in %s %s", last.Op, s.site(s.last()).Text, last.Context, s.invalidity())
	default:
		return s.site(s.first()).Text
	}
}

func (s *scene) lockReason(first, second result.Access) string {
	switch {
	case first.Op == "lock":
		return fmt.Sprintf("%s takes %s, which it holds already", first.Context, s.nameAt(s.first()))
	case first.Op == "unlock":
		return fmt.Sprintf("%s releases %s without holding it", first.Context, s.nameAt(s.first()))
	case s.event(s.first()).Activation == s.event(s.marked[1]).Activation:
		return fmt.Sprintf("the end of an inner critical section opens the outer one of %s early", first.Context)
	default:
		return fmt.Sprintf("%s opens the critical section of %s before its end", second.Context, first.Context)
	}
}

func (s *scene) deadlockReason() string {
	var waits []string
	for _, i := range s.marked {
		e := s.event(i)
		if e.Instr.Op == ir.Lock {
			waits = append(waits, e.Context.Name+" waits for "+s.nameAt(i))
		} else {
			waits = append(waits, e.Context.Name+" waits in "+s.site(i).Text)
		}
	}
	return strings.Join(waits, ", and ")
}

func (s *scene) invalidity() string {
	e := s.event(s.last())
	switch o := s.program.Objects[e.Instance.Object]; {
	case len(s.marked) > 1:
		return fmt.Sprintf("goes through %s, which %s has left null", s.nameAt(s.marked[1]), s.event(s.first()).Context.Name)
	case o == nil:
		return "goes through a null or invalid pointer"
	case o.ReadOnly && isWrite(e):
		return "aims at " + o.Name + ", which is read-only"
	case o.Storage == ir.Heap:
		return fmt.Sprintf("is at byte %d of %s, which is freed or not that large", e.Offset, o.Name)
	case o.Storage != ir.Code && (e.Offset < 0 || e.Offset+int64(e.Size) > o.Size):
		return fmt.Sprintf("is at byte %d of %s, which has %d bytes", e.Offset, o.Name, o.Size)
	case o.Storage == ir.Local:
		return "aims at " + o.Name + ", whose lifetime has ended"
	default:
		return "aims at " + o.Name + ", which does not allow it"
	}
}

// advice says what to change. It leaves critical sections to package advice.
func (s *scene) advice(f *result.Finding) string {
	first, last := f.Accesses[0], f.Accesses[len(f.Accesses)-1]
	switch kind := s.candidate.Key.Reported(s.program); {
	case kind == race.Transient:
		return "work out the new value in a local variable, and store it once"
	case kind == race.AccessOrder && s.site(s.last()).Scratch && s.target.Dialect == target.MCS51:
		return "declare the function __reentrant, or give the handler a copy of its own; for arithmetic, compile with --int-long-reent"
	case kind == race.AccessOrder || kind == race.MultiVariable || kind == race.Torn:
		return s.protect(s.first(), s.marked[1], lines(first, last))
	case kind == race.DataRace && s.handlerOf(s.event(s.first()).Context) != nil:
		return s.protect(s.last(), s.first(), lines(last, last))
	case kind == race.DataRace:
		return s.protect(s.first(), s.last(), lines(first, first))
	case kind == race.Assertion && s.site(s.first()).Fault != nil:
		return s.site(s.first()).Fault.Advice
	case kind == race.LostWakeup:
		return cmp.Or(s.target.Advice.Sleep, "mask "+f.Accesses[1].Context+" before the test, and unmask it only as part of going to sleep")
	case kind == race.Order && first.Op == "free":
		return fmt.Sprintf("free it only once %s can no longer reach it", last.Context)
	case kind == race.Order:
		return fmt.Sprintf("move the write at %s ahead of whatever lets %s run", lines(last, last), first.Context)
	case kind == race.InvalidAccess && len(f.Accesses) > 1:
		return fmt.Sprintf("keep %s from running while %s is null, or test the value that it reads", last.Context, s.nameAt(s.marked[1]))
	case kind == race.Lock && len(f.Accesses) > 1:
		return fmt.Sprintf("at %s, restore the mask that was in force instead of unmasking", lines(f.Accesses[1], f.Accesses[1]))
	case kind == race.Deadlock && len(slices.DeleteFunc(slices.Clone(f.Accesses), func(a result.Access) bool { return a.Op != "lock" })) > 1:
		return "take these mutexes in the same order in every context"
	default:
		return ""
	}
}

func lines(first, last result.Access) string {
	switch {
	case first.File != last.File || first.Line > last.Line:
		return fmt.Sprintf("all from %s to %s", first.Place, last.Place)
	case first.Line == last.Line:
		return fmt.Sprint("line ", first.Line)
	default:
		return fmt.Sprintf("lines %d to %d", first.Line, last.Line)
	}
}

// protect says how to keep the context of one event away from some lines of another's, unless a critical section is the way.
func (s *scene) protect(victim, intruder int, lines string) string {
	own, other := s.event(victim), s.event(intruder).Context
	switch {
	case s.program.Scheduler.Policy == ir.FreeThreads:
		return fmt.Sprintf("hold one mutex over %s in %s and over the access at %s in %s", lines, own.Context.Name, shortPlace(s.site(intruder).Pos), other.Name)
	case s.handlerOf(other) != nil && own.Protection != nil && own.Protection.Threshold > 0:
		return fmt.Sprintf("%s is more urgent than the priority that is masked at %s: make it less urgent, or mask it there too", other.Name, lines)
	default:
		return ""
	}
}
