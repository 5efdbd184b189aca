package interp

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// prelude stands on the first line, which the tests' own text leaves empty.
const prelude = "int rand(void); void assert(int); void exit(int); void *malloc(unsigned); void free(void *); " +
	"void enable_isr(int); void disable_isr(int);"

func isrs(specs ...string) config.Config { return config.Config{ISR: specs} }

func load(t testing.TB, c config.Config, text string) *ir.Program {
	t.Helper()
	loaded, err := platform.LoadText(t.Context(), c, "test.c", text)
	require.NoError(t, err, text)
	return loaded.Program
}

// lines spells a key as the lines of its sites.
func lines(p *ir.Program, key race.Key) string {
	var lines []int
	for _, site := range key.Sites {
		if site != 0 {
			lines = append(lines, p.Sites[site].Pos.Line)
		}
	}
	if key.Kind == race.DataRace {
		slices.Sort(lines)
	}
	text := fmt.Sprint(lines)
	return text[1 : len(text)-1]
}

// instrAt returns the first instruction with that op on a line.
func instrAt(t testing.TB, p *ir.Program, op ir.Op, line int) ir.InstrID {
	t.Helper()
	i := slices.IndexFunc(p.Instrs, func(instr *ir.Instr) bool {
		return instr != nil && instr.Op == op && p.Sites[instr.Site].Pos.Line == line
	})
	require.Positive(t, i, "no %v on line %d", op, line)
	return ir.InstrID(i)
}

func handler(p *ir.Program, name string) *ir.Handler {
	return p.Controller.Handlers[slices.IndexFunc(p.Controller.Handlers, func(h *ir.Handler) bool { return h.Func.Name == name })]
}

func global(p *ir.Program, name string) witness.Instance {
	return witness.Instance{Object: ir.ObjectID(slices.IndexFunc(p.Objects, func(o *ir.Object) bool { return o != nil && o.Name == name }))}
}

func before(activation int, instr ir.InstrID) witness.Turn {
	return witness.Turn{Activation: activation, Until: instr, Count: 1}
}

// after runs the first activation.
func after(instr ir.InstrID) witness.Turn {
	return witness.Turn{Until: instr, Count: 1, Inclusive: true}
}

func schedule(turns ...witness.Turn) *witness.Execution { return &witness.Execution{Turns: turns} }

func final(t *testing.T, run *Run, p *ir.Program, name string) uint64 {
	t.Helper()
	v, ok := run.Load(Location{Instance: global(p, name)}, 4)
	require.True(t, ok)
	return v.Bits
}
