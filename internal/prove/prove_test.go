package prove

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/prove/summary"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// A file in testdata is two programs: EITHER(safe, broken) chooses. Lines that start with //! are its
// configuration. The line that starts with //= has a kind, and a part of the reason that the safe one gets.
var (
	settingLine = regexp.MustCompile(`(?m)^//! (.*)`)
	answerLine  = regexp.MustCompile(`(?m)^//= (\S+): (.*)`)
)

func analyse(t testing.TB, c config.Config, text string) *flow.Facts {
	loaded, err := platform.LoadText(t.Context(), c, "test.c", text)
	require.NoError(t, err)
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{})
	require.NoError(t, err)
	return facts
}

func twin(t *testing.T, text, side string) *flow.Facts {
	c := config.Config{Define: []string{"EITHER(safe,broken)=" + side}}
	for _, setting := range settingLine.FindAllStringSubmatch(text, -1) {
		require.NoError(t, toml.Unmarshal([]byte(setting[1]), &c))
	}
	return analyse(t, c, text)
}

// proofs returns the reasons for each open candidate of a kind, which may be empty.
func proofs(t testing.TB, facts *flow.Facts, kind race.Kind) map[race.Key]string {
	reasons, prover := map[race.Key]string{}, New(facts)
	for _, c := range facts.Candidates {
		if c.Refuted == "" && c.Key.Kind == kind {
			reasons[c.Key] = strings.TrimSpace(strings.Join([]string{
				prover.Prove(t.Context(), c), prover.Summarise(t.Context(), c, summary.Utmost),
			}, "\n"))
		}
	}
	return reasons
}

// happening returns the defects of a kind that the interpreter sees, and fails if one has a proof.
func happening(t *testing.T, facts *flow.Facts, kind race.Kind) int {
	explored, err := interp.Explore(t.Context(), facts.Program,
		interp.Bounds{Arrivals: 3, Nesting: 3, Switches: 5, States: 5_000, Kinds: []race.Kind{kind}})
	require.NoError(t, err)
	reasons := proofs(t, facts, kind)
	for _, found := range explored.Found {
		assert.Empty(t, reasons[found.Key], "it happens")
	}
	return len(explored.Found)
}

func TestProvesTheSafeTwinOnly(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.c")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			answer := answerLine.FindStringSubmatch(string(text))
			kind, safe := race.Kind(answer[1]), twin(t, string(text), "safe")
			var all strings.Builder
			for _, reason := range proofs(t, safe, kind) {
				all.WriteString(reason + "\n")
			}
			assert.Contains(t, all.String(), answer[2])
			assert.Greater(t, happening(t, twin(t, string(text), "broken"), kind), happening(t, safe, kind))
		})
	}
}

func TestLeavesOpen(t *testing.T) {
	const guarded = `volatile int x; void isr(void) { if (!BUSY) x = 1; }
		int main(void) { BUSY = 1; BETWEEN; int sum = x; sum += x; BUSY = 0; return sum; }`
	for name, test := range map[string]struct {
		text   string
		proved bool
	}{
		"nothing, if the flag is plain": {"volatile int busy;\n#define BUSY busy\n#define BETWEEN\n" + guarded, true},
		"a flag in a device register":   {"#define BUSY (*(volatile int *)0x4000)\n#define BETWEEN\n" + guarded, false},
		"a flag that a function without a body may write": {
			"int busy; void outside(int *);\n#define BUSY busy\n#define BETWEEN outside(&busy)\n" + guarded, false,
		},
		"a flag with a relaxed access": {
			"int busy;\n#define BUSY busy\n#define BETWEEN __atomic_store_n(&busy, 1, __ATOMIC_RELAXED)\n" + guarded, false,
		},
		"what takes 256 arrivals": {`volatile int x; volatile unsigned char n = 1;
			void isr(void) { if (++n == 0) x = 1; }
			int main(void) { int sum = x; return sum + x; }`, false},
		"an index that comes back by wrapping": {`volatile int a[4]; int rand(void); void isr(void) { a[0] = 1; }
			int main(void) { int sum = 0; for (unsigned char i = 0; rand(); i++) if (i < 4) sum += a[i]; return sum; }`, false},
	} {
		t.Run(name, func(t *testing.T) {
			facts := analyse(t, config.Config{ISR: []string{"isr"}}, test.text)
			reasons := proofs(t, facts, race.AccessOrder)
			require.NotEmpty(t, reasons)
			for key, reason := range reasons {
				if name := facts.Program.Objects[key.Object].Name; name == "x" || name == "a" {
					assert.Equal(t, test.proved, reason != "", reason)
				}
			}
		})
	}
}

func TestATaskMaySeeACellChangeBetweenTwoReads(t *testing.T) {
	facts := analyse(t, config.Config{RTOS: "pthreads"}, `#include <pthread.h>
		volatile int x, level;
		void *watch(void *unused) { if (level < level) x = 1; return 0; }
		int main(void) { pthread_t id; pthread_create(&id, 0, watch, 0); int sum = x; level = 1; return sum + x; }`)
	assert.Positive(t, happening(t, facts, race.AccessOrder))
}

func TestLocalsOfAHandlerAreGoneWhenMainRuns(t *testing.T) {
	facts := analyse(t, config.Config{ISR: []string{"isr"}}, `volatile int *volatile shared;
		int isr(void) { volatile int own = 0; shared = &own; return *shared; }
		int main(void) { *shared = 1; *shared = 2; }`)
	for key, reason := range proofs(t, facts, race.AccessOrder) {
		assert.Equal(t, facts.Program.Objects[key.Object].Name == "own", reason != "", reason)
	}
}

func TestAReentrantHandlerReachesTheLocalsOfOneThatOutranksIt(t *testing.T) {
	facts := analyse(t, config.Config{ISR: []string{"low:1:1", "high:2:2"}}, `volatile int *volatile shared;
		void low(void) { if (shared) *shared = 1; }
		int high(void) { volatile int own = 0; shared = &own; int sum = own; sum += own; shared = 0; return sum; }
		int main(void) {}`)
	for _, h := range facts.Program.Controller.Handlers {
		h.Reentrant = h.Func.Name == "low"
	}
	facts, err := flow.Analyze(t.Context(), facts.Program, flow.Options{})
	require.NoError(t, err)
	assert.Positive(t, happening(t, facts, race.AccessOrder))
}

func TestSettingBitsOfWhatIsNotKnownLeavesItUnknown(t *testing.T) {
	w, set := newWords(), &ir.Instr{Op: ir.SetBits, Size: 4}
	one := w.name(value.Of(value.Exactly(32, 1)))
	pointer := w.name(value.Into(&ir.Object{ID: 5, Address: 0x100, Size: 8}, value.Exactly(32, 0x100)))
	assert.Equal(t, one, w.written(set, w.name(value.Of(value.Exactly(32, 0))), one, one))
	assert.Equal(t, anything, w.written(set, anything, one, one))
	assert.Equal(t, anything, w.written(set, pointer, one, one), "it keeps its origin")
}

func TestAnswersDoNotDependOnOrder(t *testing.T) {
	for seed := range uint64(12) {
		source := protocolProgram(seed)
		facts := analyse(t, source.Config, source.Text)
		shared, reasons := New(facts), make([]string, len(facts.Candidates))
		var workers sync.WaitGroup
		for i, c := range slices.Backward(facts.Candidates) {
			workers.Go(func() { reasons[i] = shared.Prove(t.Context(), c) })
		}
		workers.Wait()
		for i, c := range facts.Candidates {
			assert.Equal(t, New(facts).Prove(t.Context(), c), reasons[i])
		}
	}
}

func TestGivesNoProofOnceCancelled(t *testing.T) {
	text, err := os.ReadFile("testdata/pair_flag.c")
	require.NoError(t, err)
	facts := twin(t, string(text), "safe")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.NotEmpty(t, facts.Candidates)
	for _, c := range facts.Candidates {
		assert.Empty(t, New(facts).Prove(ctx, c))
	}
}

func benchmark(b *testing.B, sources ...generate.Program) {
	var programs []*flow.Facts
	for _, source := range sources {
		programs = append(programs, analyse(b, source.Config, source.Text))
	}
	asked := 0
	for b.Loop() {
		for _, facts := range programs {
			prover := New(facts)
			for _, c := range facts.Candidates {
				if c.Refuted == "" {
					prover.Prove(b.Context(), c)
					asked++
				}
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(asked), "µs/candidate")
}

func BenchmarkSmall(b *testing.B) {
	var sources []generate.Program
	for seed := range uint64(60) {
		sources = append(sources, protocolProgram(seed))
	}
	benchmark(b, sources...)
}

func BenchmarkFirmware(b *testing.B) {
	source, _ := generate.Firmware(2_000, 1, generate.Style{})
	benchmark(b, source)
}
