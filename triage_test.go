package irqcheck_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

func triage(t testing.TB, c irqcheck.Config, path string) *irqcheck.Report {
	t.Helper()
	warnings, err := irqcheck.ReadWarnings(path, "")
	require.NoError(t, err)
	r, err := irqcheck.Triage(t.Context(), c, warnings)
	require.NoError(t, err)
	require.Equal(t, warnings.Len(), len(r.Findings)+len(r.Skipped), "no warning is dropped")
	return r
}

func TestTriageMatchesPathsAndDoubtsStaleLines(t *testing.T) {
	rows := []struct {
		row  string
		want irqcheck.Verdict
	}{
		{`count,D:\Old\FW\UART\Init.c:12`, irqcheck.Confirmed},
		{"safe,/ci/fw/uart/init.c:18", irqcheck.Refuted},
		{"safe,../uart/init.c:18", irqcheck.Refuted},
		{"safe,init.c:18", irqcheck.Unknown}, // either of two files
		{"safe,other.c:18", irqcheck.Unknown},
		{"safe,uart/init.c:18 uart/init.c:6 uart/init.c:18 uart/init.c:6", irqcheck.Refuted},
		{"safe,uart/init.c:18 uart/init.c:6 uart/init.c:18 uart/init.c:13", irqcheck.Unknown},
		{"count,uart/init.c:5 uart/init.c:11 uart/init.c:12 uart/init.c:13", irqcheck.Confirmed},
	}
	table := "variable,places\n"
	for _, r := range rows {
		table += r.row + "\n"
	}
	testenv.InDirectory(t, map[string]string{"uart/init.c": suspects, "spi/init.c": "int spare;\n", "w.csv": table})
	r := triage(t, irqcheck.Config{Files: []string{"uart/init.c", "spi/init.c"}, ISR: []string{"tick"}}, "w.csv")
	for i, f := range r.Findings {
		assert.Equal(t, i+1, f.Warning.Number)
		assert.Equal(t, rows[i].want, f.Verdict, "%s: %s", rows[i].row, f.Reason)
	}
}

func TestTriageDoesNotTakeANamesakeForTheFile(t *testing.T) {
	testenv.InDirectory(t, map[string]string{"uart/init.c": suspects, "w.csv": "place\n/ci/uart/init.c:13\n/ci/spi/init.c:13\n"})
	r := triage(t, irqcheck.Config{Files: []string{"uart/init.c"}, ISR: []string{"tick"}}, "w.csv")
	assert.Equal(t, irqcheck.Refuted, r.Findings[0].Verdict)
	assert.Equal(t, irqcheck.Unknown, r.Findings[1].Verdict)
}

func sarifLine(line int) string {
	return fmt.Sprintf(`{"physicalLocation": {"artifactLocation": {"uri": "a.c"}, "region": {"startLine": %d}}}`, line)
}

func TestRelatedLocationsNarrowAWarningOnlyToPartners(t *testing.T) {
	for related, want := range map[int]irqcheck.Verdict{
		2: irqcheck.Confirmed,
		3: irqcheck.Refuted,   // a handler, but one that only reads
		5: irqcheck.Confirmed, // in main too
		1: irqcheck.Confirmed, // the declaration
	} {
		testenv.InDirectory(t, map[string]string{
			"a.c":     "int x = 0;\nvoid a(void) { x = 1; }\nvoid b(void) { int v = x; }\nint main(void) { int v = x;\nreturn v + x; }\n",
			"w.sarif": `{"version": "2.1.0", "runs": [{"results": [{"ruleId": "DATA_RACE", "locations": [` + sarifLine(4) + `], "relatedLocations": [` + sarifLine(related) + `]}]}]}`,
		})
		r := triage(t, irqcheck.Config{Files: []string{"a.c"}, ISR: []string{"a", "b"}}, "w.sarif")
		assert.Equal(t, want, r.Findings[0].Verdict, "line %d: %s", related, r.Findings[0].Reason)
	}
}

func TestGoblintsAccessMayRaceWithItself(t *testing.T) {
	testenv.InDirectory(t, map[string]string{
		"a.c": `#include <pthread.h>
			int seen; pthread_t a, b;
			void *run(void *p) { seen = 1; return p; }
			int main(void) { pthread_create(&a, 0, run, 0); pthread_create(&b, 0, run, 0); pthread_join(a, 0); pthread_join(b, 0);
			return seen; }`,
		"w.sarif": `{"version": "2.1.0", "runs": [{"results": [{"ruleId": "GO0005", "message": {"text": "[Race] Memory location seen (race with conf. 110)"},
			"locations": [` + sarifLine(3) + `], "relatedLocations": [` + sarifLine(5) + `]}]}]}`,
	})
	assert.Equal(t, irqcheck.Confirmed, triage(t, irqcheck.Config{Files: []string{"a.c"}}, "w.sarif").Findings[0].Verdict)
}

func TestTriageOfRealCheckers(t *testing.T) {
	source, err := filepath.Abs("testdata/triage/alarms.c")
	require.NoError(t, err)
	for name, tool := range map[string]struct{ build, run string }{
		// ThreadSanitizer needs an address space that is not randomised much.
		"ThreadSanitizer": {"-fsanitize=thread", "setarch -R ./alarms 2>report"},
		"Helgrind":        {"-O0", "valgrind -q --tool=helgrind --fair-sched=yes --xml=yes --xml-file=report ./alarms"},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Need(t, "gcc", "sh", strings.Fields(tool.run)[0])
			t.Chdir(t.TempDir())
			if output, err := exec.Command("gcc", "-g", "-pthread", tool.build, "-o", "alarms", source).CombinedOutput(); err != nil {
				testenv.Lacks(t, string(output))
			}
			verdicts := func(defines ...string) map[string]irqcheck.Verdict {
				byVariable := map[string]irqcheck.Verdict{}
				for _, f := range triage(t, irqcheck.Config{Files: []string{source}, RTOS: "pthreads", Define: defines}, "report").Findings {
					assert.Equal(t, name, f.Warning.Tool)
					byVariable[f.Variables[0]] = f.Verdict
				}
				return byVariable
			}
			// ThreadSanitizer can miss accesses that coincide, so a run is repeated until it warns of both.
			var got map[string]irqcheck.Verdict
			for try := 0; try < 20 && len(got) < 2; try++ {
				_ = exec.Command("sh", "-c", tool.run).Run() // a warning makes it fail
				if report, _ := os.ReadFile("report"); strings.Contains(string(report), "data race") {
					got = verdicts()
				}
			}
			if got == nil {
				testenv.Lacks(t, name+" does not work here")
			}
			assert.Equal(t, irqcheck.Confirmed, got["hits"])
			assert.Contains(t, []irqcheck.Verdict{irqcheck.Refuted, irqcheck.Bounded}, got["message"])
			assert.Equal(t, irqcheck.Refuted, verdicts("FIXED")["hits"])
		})
	}
}

// BenchmarkTriage answers 1,000 warnings, beside a check of the same program.
func BenchmarkTriage(b *testing.B) {
	b.Chdir(b.TempDir())
	program, planted := generate.Firmware(100, 1, generate.Style{})
	table := "variable,first place,second place\n"
	for i := range 1000 {
		p := planted[i%len(planted)]
		table += fmt.Sprintf("%s,fw.c:%d,fw.c:%d\n", p.Variable, p.Lines[0], p.Lines[1])
	}
	require.NoError(b, os.WriteFile("fw.c", []byte(program.Text), 0o600))
	require.NoError(b, os.WriteFile("w.csv", []byte(table), 0o600))
	program.Config.Files = []string{"fw.c"}
	b.Run("check", func(b *testing.B) {
		for b.Loop() {
			_, err := irqcheck.Check(b.Context(), program.Config)
			require.NoError(b, err)
		}
	})
	b.Run("triage", func(b *testing.B) {
		for b.Loop() {
			require.Zero(b, triage(b, program.Config, "w.csv").Counts.Unknown)
		}
	})
}
