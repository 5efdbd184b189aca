package interp

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

func benchmarkReplay(b *testing.B, p *ir.Program, e *witness.Execution, options Options) {
	options.NoTrace = true
	var instructions int64
	for b.Loop() {
		run, err := Replay(b.Context(), p, e, options)
		require.NoError(b, err)
		instructions += run.Instructions
	}
	b.ReportMetric(float64(instructions)/b.Elapsed().Seconds()/1e6, "Minstr/s")
}

func BenchmarkLoop(b *testing.B) {
	p := load(b, isrs("a:1"), `unsigned table[64]; void a(void) {}
		int main(void) { unsigned h = 1; for (int i = 0; i < 100000; i++) { h = h * 33 ^ i; table[h & 63] += h; } }`)
	b.Run("all", func(b *testing.B) { benchmarkReplay(b, p, schedule(witness.Turn{}), Options{}) })
	b.Run("assertions", func(b *testing.B) {
		benchmarkReplay(b, p, schedule(witness.Turn{}), Options{Kinds: []race.Kind{race.Assertion}})
	})
}

// The rate must not fall as the array grows, though each element is half of a multi-variable race.
func BenchmarkArray(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		p := load(b, isrs("a:1"), fmt.Sprintf(`enum { N = %d }; int v[N], x; void a(void) { for (int i = 0; i < N; i++) v[i] = i; }
			int main(void) { for (int i = 0; i < N / 2; i++) v[i]++; for (int i = N / 2; i < N; i++) v[i]++;
				x = 1; for (int i = N / 2; i < N; i++) x += v[i]; }`, n))
		e := schedule(before(0, instrAt(b, p, ir.Store, 3)), witness.Turn{Activation: 1, Arrives: handler(p, "a")}, witness.Turn{})
		b.Run(fmt.Sprint(n), func(b *testing.B) { benchmarkReplay(b, p, e, Options{}) })
	}
}

func BenchmarkStart(b *testing.B) {
	g, planted := generate.Firmware(5000, 1, generate.Style{})
	p := load(b, g.Config, g.Text)
	benchmarkReplay(b, p, schedule(before(0, instrAt(b, p, ir.SetBits, planted[0].Lines[2]+1))), Options{})
}

func BenchmarkExplore(b *testing.B) {
	for _, profile := range generate.Profiles() {
		b.Run(string(profile), func(b *testing.B) {
			for seed := uint64(0); b.Loop(); seed++ {
				g := generate.Small(profile, seed)
				_, err := Explore(b.Context(), load(b, g.Config, g.Text), Bounds{Arrivals: g.Config.Arrivals, Nesting: g.Config.Nesting, Switches: g.Config.Switches})
				require.NoError(b, err)
			}
		})
	}
}
