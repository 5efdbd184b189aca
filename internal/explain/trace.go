package explain

import (
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
)

// A run of more than mostSteps without an access of the finding keeps only its ends.
const (
	mostSteps     = 32
	leadingSteps  = 6
	trailingSteps = 20
)

// line is the events of one step: one, or the pieces of an access that nothing came between.
type line []int

func (s *scene) trace(relevant relevance) []result.Step {
	var steps []result.Step
	var run []line
	for _, l := range s.lines(relevant) {
		if s.accessNumber(l) == 0 {
			run = append(run, l)
			continue
		}
		steps, run = append(s.appendRun(steps, run), s.step(l)), nil
	}
	return s.appendRun(steps, run)
}

func (s *scene) appendRun(steps []result.Step, run []line) []result.Step {
	run = s.withoutEmptySections(run)
	for n := 0; n < len(run); n++ {
		step := s.step(run[n])
		if left := len(run) - leadingSteps - trailingSteps; len(run) > mostSteps && n == leadingSteps {
			step = result.Step{Context: step.Context, Op: "skip", Value: fmt.Sprintf("%d steps", left)}
			n += left - 1
		}
		// One call of a model may change several masks.
		if len(steps) == 0 || step != steps[len(steps)-1] || step.Op == "read" || step.Op == "write" {
			steps = append(steps, step)
		}
	}
	return steps
}

// withoutEmptySections drops each mask that is undone before anything else is shown.
func (s *scene) withoutEmptySections(run []line) (kept []line) {
	for _, l := range run {
		if n := len(kept); n > 0 && s.undoes(l[0], kept[n-1][0]) {
			kept = kept[:n-1]
		} else {
			kept = append(kept, l)
		}
	}
	return kept
}

func (s *scene) undoes(later, earlier int) bool {
	a, b := s.event(earlier), s.event(later)
	return isWrite(a) && isWrite(b) && s.site(earlier).Action == ir.Masks &&
		a.Activation == b.Activation && a.Location == b.Location && a.Before == b.After
}

func (s *scene) lines(relevant relevance) (lines []line) {
	for i := range relevant.events {
		if !s.isShown(i, relevant.events[i]) {
			continue
		}
		if e := s.event(i); isAccess(e) && e.Instr.Before > 0 && len(lines) > 0 {
			previous := &lines[len(lines)-1]
			if (*previous)[len(*previous)-1] == i-1 && s.event(i-1).Activation == e.Activation && len(*previous)*e.Size < 8 {
				*previous = append(*previous, i)
				continue
			}
		}
		lines = append(lines, line{i})
	}
	return lines
}

func (s *scene) isShown(i int, relevant bool) bool {
	e := s.event(i)
	if e.Kind != interp.Executed || slices.Contains(s.marked, i) {
		return e.Kind != interp.Blocked || relevant
	}
	switch op, site := e.Instr.Op, s.site(i); {
	case op == ir.Lock || op == ir.Unlock || op == ir.Spawn || op == ir.Sleep || op == ir.Wait:
		return true
	case op == ir.Input:
		return relevant && e.Instr.Dst != 0
	case !op.IsAccess():
		return false
	case site.Action >= ir.Masks:
		return e.Before != e.After || s.kind() == race.Lock
	case site.Hidden:
		return false
	case e.Instance.Object == ir.Device && op != ir.Load:
		control := s.program.Controller.Bytes[uint64(e.Offset)].Control
		return relevant || uint8(e.Before.Bits^e.After.Bits)&control != 0
	default:
		return relevant
	}
}

// accessNumber returns which of the finding's accesses a line is, counted from 1, or 0.
func (s *scene) accessNumber(l line) int {
	return 1 + slices.IndexFunc(s.marked, func(i int) bool { return slices.Contains(l, i) })
}

func (s *scene) step(l line) result.Step {
	i := l[0]
	e := s.event(i)
	step := result.Step{Context: e.Context.Name, Access: s.accessNumber(l)}
	switch e.Kind {
	case interp.Arrived:
		step.Op, step.Place = "arrive", placeOf(e.Context.Pos)
		return step
	case interp.Returned:
		step.Op = "return"
		return step
	case interp.Blocked:
		step.Value = "blocked"
	case interp.Executed:
	}
	step.Place, step.Op = placeOf(s.site(i).Pos), verb(e.Instr.Op, s.site(i), true)
	switch op := e.Instr.Op; {
	case step.Op == "read" || step.Op == "write":
		step.Variable, step.Value = s.pieceName(l), s.format(s.joined(l), i)
	case op == ir.Input:
		width := e.Instr.Block.Func.Regs[e.Instr.Dst].Width
		step.Variable, step.Value = s.site(i).Text, fmt.Sprint(ir.Signed(e.After.Bits, max(width, 2)))
	case op == ir.Assert:
		step.Variable, step.Value = s.site(i).Text, "false"
	case op == ir.Spawn && e.Callee != nil:
		step.Variable = e.Callee.Name
	case op == ir.Lock || op == ir.Unlock || op == ir.Free:
		step.Variable = s.nameAt(i)
	default:
		step.Variable = s.site(i).Text
	}
	return step
}

// pieceName names the variable of an access, and the bytes of it if the line has only some.
func (s *scene) pieceName(l line) string {
	first, last := s.event(l[0]).Instr, s.event(l[len(l)-1]).Instr
	switch from, to := first.Before, last.Before+last.Size-1; {
	case first.Before == 0 && last.After == 0:
		return s.nameAt(l[0])
	case from == to:
		return fmt.Sprintf("byte %d of %s", from, s.nameAt(l[0]))
	default:
		return fmt.Sprintf("bytes %d to %d of %s", from, to, s.nameAt(l[0]))
	}
}
