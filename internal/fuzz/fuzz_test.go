package fuzz_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/fuzz"
	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/witness"
)

var seeds = flag.Uint64("seeds", 12, "how many programs of each profile to fuzz")

var unlimited = vm.Bounds{Arrivals: math.MaxInt32, Nesting: 3}

// sought returns the facts of a program, and those of its open candidates that the fuzzer looks for.
func sought(t testing.TB, c config.Config, text string) (*flow.Facts, []*flow.Candidate) {
	loaded, err := platform.LoadText(t.Context(), c, "test.c", text)
	require.NoError(t, err)
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{})
	require.NoError(t, err)
	return facts, slices.DeleteFunc(slices.Clone(facts.Candidates), func(c *flow.Candidate) bool { return c.Refuted != "" || !fuzz.Seeks(c.Key.Kind) })
}

// executions returns one for each candidate, or nil.
func executions(t testing.TB, facts *flow.Facts, candidates []*flow.Candidate, bounds vm.Bounds, work, jobs int) []*witness.Execution {
	s := fuzz.New(facts, candidates, bounds, nil)
	require.NoError(t, s.Explore(t.Context(), work, work, jobs))
	found := make([]*witness.Execution, len(candidates))
	for i, find := range s.Pursue(t.Context(), candidates, candidates, work/10) {
		if find != nil {
			found[i] = s.Execution(find)
		}
	}
	return found
}

const shell = `
	#define DATA (*(volatile unsigned char *)0x4000)
	void enable_isr(int), disable_isr(int);
	volatile unsigned char ring[16], head, tail;
	volatile int x, steps;
	char line[12];
	void receive(void) { ring[head] = DATA; head = (head + 1) & 15; }
	void timer(void) { x++; if (--steps <= 0) disable_isr(2); }
	void execute(char *text, int number);
	int main(void) {
		enable_isr(1);
		for (unsigned length = 0;;) {
			if (head == tail) continue;
			char c = ring[tail];
			tail = (tail + 1) & 15;
			if (c != '\n' && length < sizeof line - 1) line[length++] = c;
			if (c != '\n') continue;
			line[length] = 0, length = 0;
			int number = 0;
			for (char *digit = line + 1; *digit >= '0' && *digit <= '9'; digit++) number = number * 10 + *digit - '0';
			execute(line, number);
		}
	}
	volatile int seen;
`

var shellConfig = config.Config{ISR: []string{"receive:1:1", "timer:2:2"}, IRQsAtStart: "off"}

// The defect of each program is on x, and needs many arrivals.
var commands = map[string]string{
	"a word":                 `void execute(char *t, int n) { if (t[0] == 'R' && t[1] == 'U' && t[2] == 'N' && !t[3]) { steps = 1; enable_isr(2); x = x * 2; } }`,
	"a number of two digits": `void execute(char *t, int n) { if (t[0] == 'G' && n == 38) { steps = 1; enable_isr(2); x = x * 2; } }`,
	"a setting from an earlier command": `int unlocked; void execute(char *t, int n) {
		if (t[0] == 'U') unlocked = n;
		if (t[0] == 'G' && unlocked == 7) { steps = 1; enable_isr(2); x = x * 2; } }`,
	"a command for each access": `void execute(char *t, int n) {
		if (t[0] == 'A') seen = x;
		if (t[0] == 'M') { steps = 40; enable_isr(2); }
		if (t[0] == 'B' && steps == 0) x = seen; }`,
}

func onX(facts *flow.Facts, candidates []*flow.Candidate) []*flow.Candidate {
	return slices.DeleteFunc(candidates, func(c *flow.Candidate) bool {
		return c.Key.Kind != race.AccessOrder || facts.Program.Objects[c.Key.Object].Name != "x" ||
			facts.Program.Sites[c.Key.Sites[0]].Writes() || !facts.Program.Sites[c.Key.Sites[2]].Writes()
	})
}

func TestTypesCommands(t *testing.T) {
	for name, text := range commands {
		t.Run(name, func(t *testing.T) {
			facts, candidates := sought(t, shellConfig, shell+text)
			candidates = onX(facts, candidates)
			require.Len(t, candidates, 1)
			execution := executions(t, facts, candidates, unlimited, 100_000_000, 2)[0]
			require.NotNil(t, execution)
			run, err := interp.Replay(t.Context(), facts.Program, execution, interp.Options{})
			require.NoError(t, err)
			assert.NotNil(t, run.Find(candidates[0].Key))
			assert.Empty(t, execution.Start)
		})
	}
}

func TestKeepsToTheArrivals(t *testing.T) {
	facts, candidates := sought(t, shellConfig, shell+commands["a word"])
	assert.Equal(t, []*witness.Execution{nil}, executions(t, facts, onX(facts, candidates), vm.Bounds{Arrivals: 4, Nesting: 3}, 30_000_000, 2))
}

func TestWorkersChangeNothing(t *testing.T) {
	facts, candidates := sought(t, shellConfig, shell+commands["a command for each access"])
	alone := executions(t, facts, candidates, unlimited, 10_000_000, 1)
	assert.NotEqual(t, make([]*witness.Execution, len(candidates)), alone)
	assert.Equal(t, alone, executions(t, facts, candidates, unlimited, 10_000_000, 5))
}

// The machine and the interpreter share no code but for arithmetic. The fuzzer's watcher is rough, so a few finds may show nothing.
func TestTheInterpreterRunsWhatTheMachineHasRun(t *testing.T) {
	for _, profile := range generate.Profiles() {
		t.Run(string(profile), func(t *testing.T) {
			found, shown := 0, 0
			for seed := range *seeds {
				program := generate.Small(profile, seed)
				facts, candidates := sought(t, program.Config, program.Text)
				for i, execution := range executions(t, facts, candidates, unlimited, 3_000_000, 1) {
					if execution == nil {
						continue
					}
					run, err := interp.Replay(t.Context(), facts.Program, execution, interp.Options{NoTrace: true})
					if found++; assert.NoError(t, err, "seed %d", seed) && run.Find(candidates[i].Key) != nil {
						shown++
					}
				}
			}
			t.Logf("%d of %d finds show their defect", shown, found)
			assert.Greater(t, shown, found*9/10)
		})
	}
}

func BenchmarkExplore(b *testing.B) {
	facts, candidates := sought(b, shellConfig, shell+commands["a word"])
	for b.Loop() {
		require.NoError(b, fuzz.New(facts, candidates, unlimited, nil).Explore(b.Context(), 100_000_000, 100_000_000, 1))
	}
}
