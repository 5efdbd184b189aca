package depend_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/ir"
)

// Each variable is accessed once, so its name identifies an instruction.
const source = `
volatile int a, b, c, d, e, first, second, third, table[4];
void isr(void) {}
int twice(int n) { first = 1; return 2 * n; }
void inner(void) { if (c) second = 1; }
void main(void) {
	for (;;) {
		int t = a;
		table[twice(t)] = 0;
		t = b;
		while (d) {}
		if (t) inner();
		if (e) continue;
		third = t;
	}
}`

func TestDependences(t *testing.T) {
	loaded, err := platform.LoadText(t.Context(), config.Config{ISR: []string{"isr"}}, "a.c", source)
	require.NoError(t, err)
	p, at := loaded.Program, map[string]*ir.Instr{}
	for _, instr := range p.Instrs[1:] {
		if instr.Op.IsAccess() {
			at[p.Sites[instr.Site].Text] = instr
		}
	}
	g := depend.New(p)
	loads := func(uses ...*ir.Instr) (names []string) {
		for _, instr := range g.Slice(uses...) {
			if instr.Op == ir.Load {
				names = append(names, p.Sites[instr.Site].Text)
			}
		}
		return names
	}
	sinks := func(name string) (found []string) {
		for _, sink := range g.Sinks(at[name]) {
			found = append(found, fmt.Sprint(sink.Instr.Op, sink.Operand))
		}
		return found
	}
	assert.Equal(t, []string{"b"}, loads(at["third"]), "a is overwritten")
	assert.ElementsMatch(t, []string{"b", "c"}, loads(g.Guards(at["second"])...), "a loop that has ended guards nothing")
	assert.Equal(t, []string{"c"}, loads(g.LocalGuards(at["second"])...))
	assert.Equal(t, []string{"e"}, loads(g.Guards(at["third"])...))
	assert.Empty(t, g.Guards(at["first"]), "the turn before does not count")
	assert.Equal(t, []string{"store 0"}, sinks("a"), "it becomes an address, by way of a call")
	assert.ElementsMatch(t, []string{"branch 0", "store 1"}, sinks("b"))
	assert.True(t, g.Precedes(at["d"], at["third"]))
	assert.False(t, g.Precedes(at["third"], at["d"]))
}
