package explain

import (
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
)

// leastSkip is how many steps must be left out in a row for the trace to say so.
const leastSkip = 3

// tracer puts the lines of a scene into words.
type tracer struct {
	*scene
	steps    []result.Step
	deciding []ir.Bits
	known    map[interp.Location]byte // what a reader of the steps so far takes each byte to hold
}

// trace tells the execution as far as a reader needs it. The way to the first access is folded into one step.
func (s *scene) trace(relevant relevance) []result.Step {
	if len(s.cited) > 0 {
		relevant, _ = s.slice()
	}
	lines := s.cut(relevant)
	t := tracer{scene: s, deciding: s.deciding(lines), known: map[interp.Location]byte{}}
	start := slices.IndexFunc(lines, func(l line) bool { return l.distance == 0 })
	t.skip(lines[:start], " on the way here")
	from := start
	for i, l := range lines {
		if !l.shown {
			continue
		}
		if i >= start {
			t.skip(lines[from:i], "")
			from = i
		}
		// One call of a model may change several masks.
		if step := t.step(l); len(t.steps) == 0 || step != t.steps[len(t.steps)-1] || step.Value != "" {
			t.steps = append(t.steps, step)
		}
	}
	t.explainPieces()
	return t.steps
}

// skip sums up the lines that lead to the finding and are not shown.
func (t *tracer) skip(lines []line, where string) {
	steps, arrivals := 0, 0
	for _, l := range lines {
		switch kind := t.event(l.events[0]).Kind; {
		case l.shown:
		case kind == interp.Arrived:
			arrivals++
		case kind == interp.Executed && l.distance > 0:
			steps++
		}
	}
	if steps < leastSkip && (arrivals == 0 || where != "") {
		return
	}
	step := result.Step{Context: t.event(t.first()).Context.Name, Op: "skip", Value: result.Plural(steps, "step")}
	if arrivals > 0 {
		step.Value += " and " + result.Plural(arrivals, "arrival")
	}
	step.Value += where
	t.steps = append(t.steps, step)
}

func (t *tracer) step(l line) result.Step {
	i := l.events[0]
	e := t.event(i)
	step := result.Step{Context: e.Context.Name}
	for n, marked := range t.marked {
		if slices.Contains(l.events, marked) && step.Access == 0 {
			step.Access = n + 1
		} else if slices.Contains(l.events, marked) {
			step.LastAccess = n + 1
		}
	}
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
	site := t.site(i)
	step.Place, step.Op, step.Variable = placeOf(site.Pos), verb(e.Instr.Op, site, true), site.Text
	switch op := e.Instr.Op; {
	case isAccess(e):
		t.access(&step, l.events)
	case op == ir.Input:
		step.Value = fmt.Sprint(ir.Signed(e.After.Bits, max(e.Instr.Block.Func.Regs[e.Instr.Dst].Width, 2)))
	case op == ir.Assert:
		step.Value = "false"
	case op == ir.Spawn && e.Callee != nil:
		step.Variable = e.Callee.Name
	case op == ir.Lock || op == ir.Unlock || op == ir.Free:
		step.Variable = t.nameAt(i)
	}
	return step
}

func (t *tracer) access(step *result.Step, events []int) {
	e, site := t.event(events[0]), t.site(events[0])
	step.AfterGap = t.learn(events)
	effect, gate := t.maskEffect(e, t.deciding)
	switch {
	case e.Invalid:
		step.Note = "invalid"
	case site.Action >= ir.Masks:
	case t.changesControl(e) && !t.sites()[e.Instr.Site].spells && step.Access == 0:
		// The program has called something, and has not written the register itself.
		if step.Op = effect; effect == "" {
			step.Op = "call"
		}
	default:
		step.Variable, step.Value = t.piece(events)
		if gate != "" {
			step.Note = map[string]string{"mask": "closes ", "unmask": "opens "}[effect] + gate
		} else if effect != "" {
			step.Note = effect + "s"
		}
	}
}

// learn notes what an access shows, and reports whether it reads something else than the steps so far have left there.
func (t *tracer) learn(events []int) (surprises bool) {
	for _, i := range events {
		e := t.event(i)
		for n := 0; n < e.Size && !e.Invalid; n++ {
			at, now := interp.Location{Instance: e.Instance, Offset: e.Offset + int64(n)}, byte(e.After.Bits>>t.program.ByteShift(n, e.Size))
			if before, ok := t.known[at]; ok && before != now && !isWrite(e) {
				surprises = true
			}
			t.known[at] = now
		}
	}
	return surprises
}

// explainPieces gives an access that is cut in two the whole values that no step shows:
// what was there, what the pieces come to, and what is left.
func (t *tracer) explainPieces() {
	for n, i := range t.marked {
		e, pieces := t.event(i), t.pieces(i)
		whole := wholeSpan(e)
		at := slices.IndexFunc(t.steps, func(step result.Step) bool { return step.Access == n+1 })
		if at < 0 || len(pieces) == 1 || pieces[len(pieces)-1]-pieces[0] < len(pieces) || whole.To-whole.From > 8 || e.Invalid {
			continue
		}
		tell := func(words string, value datum, known bool) {
			text := t.format(value, i)
			if known && !slices.ContainsFunc(t.steps, func(step result.Step) bool { return step.Shows(text) }) {
				t.steps[at].Note = joinWords(t.steps[at].Note, words+" "+text)
			}
		}
		if i == pieces[0] {
			old, known := t.contentAt(i, e.Instance, whole)
			tell(t.nameAt(i)+" was", old, known)
		}
		if e.Instr.After == 0 {
			tell("together", t.joined(pieces), true)
			now, known := t.contentAfter(i, e.Instance, whole)
			tell(t.nameAt(i)+" is now", now, known)
		}
	}
}

func joinWords(first, second string) string {
	if first == "" {
		return second
	}
	return first + ", " + second
}
