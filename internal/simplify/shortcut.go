package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

const (
	traceSteps   = 5000 // instructions followed through one loop
	traceResidue = 48   // instructions that may be left of it
	callResidue  = 12   // what a call counts for among those
	smallTest    = 8    // instructions in a block that is copied to thread a jump
)

// shortcut replaces an edge by a straight run of what lies behind it.
type shortcut struct {
	edge **ir.Block
	to   *ir.Block
}

// findShortcuts looks along each edge from b, given the facts at its end, for a test whose outcome
// is known on that edge, or a whole loop in which every outcome is.
func (c *constants) findShortcuts(b *ir.Block, found []shortcut) []shortcut {
	for i, next := range b.Succs {
		var to *ir.Block
		switch entersLoop := next.IsHeader() && !next.Loop.Contains(b); {
		case entersLoop && !next.Loop.Endless:
			to = c.straighten(next, next.Loop.Contains)
		case !entersLoop && len(next.Preds) > 1 && len(next.Succs) == 2 && len(next.Instrs) <= smallTest && isSilent(next):
			to = c.thread(next)
		}
		if to != nil {
			found = append(found, shortcut{&b.Succs[i], to})
		}
	}
	return found
}

// thread copies one test. It goes past the head of a loop only to leave the loop, which
// keeps the shape of loops and turns a loop of one turn into straight code.
func (c *constants) thread(test *ir.Block) *ir.Block {
	first := true
	to := c.straighten(test, func(*ir.Block) bool {
		defer func() { first = false }()
		return first
	})
	if to != nil && test.IsHeader() && test.Loop.Contains(to.Succs[0]) {
		return nil
	}
	return to
}

// trace is a path that is being followed with constants.
type trace struct {
	builder
	*constants
	saved          map[ir.Reg]ir.Operand // the facts that it has overwritten
	steps, residue int
}

// straighten follows the blocks from b on while within holds, and returns one block that does
// what they do, or nil if a test is open or the path too long. It leaves the facts as they were.
func (c *constants) straighten(b *ir.Block, within func(*ir.Block) bool) *ir.Block {
	t := trace{builder: builder{f: c.f.Function}, constants: c, saved: map[ir.Reg]ir.Operand{}}
	defer func() {
		for r, fact := range t.saved {
			c.facts[r] = fact
		}
	}()
	for within(b) {
		if b = t.follow(b); b == nil {
			return nil
		}
	}
	for _, r := range c.live[b.Index] {
		if _, set := t.saved[r]; set && c.facts[r] != varies {
			t.set(r, ir.Copy, c.facts[r])
		}
	}
	return t.jump(new(ir.Block), b)
}

func (t *trace) follow(b *ir.Block) (next *ir.Block) {
	if t.steps += len(b.Instrs); t.steps > traceSteps {
		return nil
	}
	for _, instr := range b.Instrs[:len(b.Instrs)-1] {
		value := t.result(instr)
		if value == varies && !t.keep(instr) {
			return nil
		}
		if _, set := t.saved[instr.Dst]; !set {
			t.saved[instr.Dst] = t.facts[instr.Dst]
		}
		t.facts[instr.Dst] = value
	}
	if open := t.successors(b); len(open) == 1 {
		return open[0]
	}
	return nil
}

func (t *trace) keep(instr *ir.Instr) (fits bool) {
	instr = clone(instr)
	t.substitute(instr)
	t.add(instr)
	if t.residue++; slices.Contains([]ir.Op{ir.Call, ir.Alloc, ir.Spawn}, instr.Op) {
		t.residue += callResidue - 1
	}
	return t.residue <= traceResidue
}
