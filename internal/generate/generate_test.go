package generate

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

func explore(t *testing.T, g Program, bounds interp.Bounds) (*interp.Exploration, error) {
	loaded, err := platform.LoadText(t.Context(), g.Config, "test.c", g.Text)
	if err != nil {
		return nil, err
	}
	return interp.Explore(t.Context(), loaded.Program, bounds)
}

func TestSmallProgramsShowEveryKind(t *testing.T) {
	kinds := map[race.Kind]bool{}
	for _, profile := range Profiles() {
		for seed := range uint64(80) {
			g := Small(profile, seed)
			require.Equal(t, g, Small(profile, seed))
			e, err := explore(t, g, interp.Bounds{Arrivals: 1, Nesting: 1, Switches: 3, States: 400})
			require.NoError(t, err, g.Text)
			for _, found := range e.Found {
				require.NotEqual(t, race.Unsupported, found.Key.Kind, g.Text)
				kinds[found.Key.Kind] = true
			}
		}
	}
	for _, kind := range []race.Kind{
		race.AccessOrder, race.MultiVariable, race.Torn, race.Lock, race.Order, race.LostWakeup,
		race.Deadlock, race.DataRace, race.Assertion, race.InvalidAccess,
	} {
		assert.True(t, kinds[kind], kind)
	}
}

func TestShrink(t *testing.T) {
	g := Program{Text: "void assert(int);\nint x;\nint y;\nvoid a(void) {\nx = 1;\ny = 1;\n}\nvoid b(void) {\n}\n" +
		"int main(void) {\nif (!y) {\ny++;\nassert(!x);\n}\n}\n"}
	g.Config.ISR, g.Config.Arrivals = []string{"a:1", "b:2"}, 3
	small := Shrink(g, func(g Program) bool {
		e, err := explore(t, g, interp.Bounds{Arrivals: g.Config.Arrivals, Nesting: 1, Kinds: []race.Kind{race.Assertion}})
		return err == nil && len(e.Found) > 0 && strings.HasPrefix(g.Text, "void assert")
	})
	assert.Equal(t, "void assert(int);\nint x;\nvoid a(void) {\nx = 1;\n}\nint main(void) {\nassert(!x);\n}\n", small.Text)
	assert.Equal(t, []string{"a:1"}, small.Config.ISR)
	assert.Equal(t, 1, small.Config.Arrivals)
}

func TestFirmwareHasThePlantedRaces(t *testing.T) {
	g, planted := Firmware(12, 1, Style{})
	loaded, err := platform.LoadText(t.Context(), g.Config, "test.c", g.Text)
	require.NoError(t, err)
	p := loaded.Program
	require.Len(t, planted, 12)
	for n, want := range planted {
		last := slices.IndexFunc(p.Instrs[1:], func(instr *ir.Instr) bool {
			return instr.Op.IsAccess() && p.Sites[instr.Site].Pos.Line == want.Lines[2]
		}) + 1
		run, err := interp.Replay(t.Context(), p, &witness.Execution{Turns: []witness.Turn{
			{Until: ir.InstrID(last), Count: 1},
			{Activation: 1, Arrives: p.Controller.Handlers[n%firmwareHandlers]},
			{Until: ir.InstrID(last), Count: 1, Inclusive: true},
		}}, interp.Options{Kinds: []race.Kind{race.AccessOrder}})
		require.NoError(t, err)
		require.Len(t, run.Observations, 1)
		key := run.Observations[0].Key
		line := func(i int) int { return p.Sites[key.Sites[i]].Pos.Line }
		assert.Equal(t, want.Variable, p.Objects[key.Object].Name)
		assert.Equal(t, want.Lines, [3]int{line(0), line(1), line(2)})
	}
}
