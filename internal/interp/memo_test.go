package interp

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

func keysOf(run *Run) (keys []race.Key) {
	for _, seen := range run.Observations {
		keys = append(keys, seen.Key)
	}
	return keys
}

// requireSameRun compares a replay that may skip with one that cannot, and returns how many stretches it skipped.
func requireSameRun(t *testing.T, r *Replayer, e *witness.Execution, options Options) (skipped int) {
	t.Helper()
	options.Sparse, options.KeepMemory = true, true
	plain, err := r.newMachine(e, options).replay(t.Context(), e, options)
	require.NoError(t, err)
	quick, err := r.Replay(t.Context(), e, options)
	require.NoError(t, err)
	require.Equal(t, plain.Observations, quick.Observations)
	require.Equal(t, plain.Instructions, quick.Instructions)
	require.True(t, reflect.DeepEqual(plain.Events, quick.Events), "the traces differ")
	for _, o := range r.program.Objects[2:] {
		for at := (Location{Instance: witness.Instance{Object: o.ID}}); o.Storage == ir.Static && at.Offset < o.Size; at.Offset++ {
			want, _ := plain.Load(at, 1)
			if got, _ := quick.Load(at, 1); got != want {
				require.Equal(t, want, got, o.Name)
			}
		}
	}
	return len(quick.machine.tasks[0].counts.skipped)
}

func TestSkippingChangesNothingOnRandomPrograms(t *testing.T) {
	skipped := 0
	for _, profile := range []generate.Profile{generate.Handlers, generate.Chips} {
		for seed := range uint64(60) {
			g := generate.Small(profile, seed)
			p := load(t, g.Config, g.Text)
			exploration, err := Explore(t.Context(), p, Bounds{Arrivals: 2, Nesting: 2, States: 1500})
			require.NoError(t, err)
			r := newReplayer(p, 1)
			for _, found := range exploration.Found[:min(len(exploration.Found), 25)] {
				options := Options{Keys: []race.Key{found.Key}, Spans: []ir.Span{{Object: found.Key.Object, To: 1 << 32}, {Object: found.Key.Other, To: 1 << 32}}}
				skipped += requireSameRun(t, r, found.Execution, options)
				options.NoTrace = true
				run, err := r.Replay(t.Context(), found.Execution, options)
				require.NoError(t, err)
				require.Contains(t, keysOf(run), found.Key, g.Text)
			}
		}
	}
	require.Greater(t, skipped, 100)
}

// plantedRace is the execution in which a handler arrives after a module's first access, in some turn of the main loop.
func plantedRace(t testing.TB, p *ir.Program, planted generate.Planted, module, turn int) (*witness.Execution, Options) {
	var accesses []ir.InstrID
	object := global(p, planted.Variable).Object
	for _, instr := range p.Instrs[1:] {
		if instr.Op.IsAccess() && instr.Args[0].Origin == object && p.Sites[instr.Site].Pos.Line != planted.Lines[1] {
			accesses = append(accesses, instr.ID)
		}
	}
	require.Len(t, accesses, 2)
	return schedule(
		witness.Turn{Until: accesses[0], Count: turn, Inclusive: true},
		witness.Turn{Activation: 1, Arrives: p.Controller.Handlers[module%len(p.Controller.Handlers)]},
		witness.Turn{Until: accesses[1], Count: turn, Inclusive: true},
	), Options{Kinds: []race.Kind{race.AccessOrder}, Spans: []ir.Span{{Object: object, To: 4}}}
}

func TestLongExecutionsAreSkippedInFewStretches(t *testing.T) {
	g, planted := generate.Firmware(120, 1, generate.Style{Branches: true, Drains: true})
	p := load(t, g.Config, g.Text)
	r := newReplayer(p, 8)
	for module := 0; module < len(planted); module += 7 {
		e, options := plantedRace(t, p, planted[module], module, 1+module%3)
		skipped := requireSameRun(t, r, e, options)
		if module > 100 {
			require.Positive(t, skipped)
			require.Less(t, skipped, module)
		}
	}
}
