package report

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

const counterSource = `int count;
void tick(void) {
	count++;
}
int main(void) {
	int old = count;
	/* 计数 */ count = old + 1;
}
`

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
}

func inProject(t *testing.T, source string) {
	t.Helper()
	t.Chdir(t.TempDir())
	writeFile(t, "counter.c", source)
}

func at(line, column int) result.Place {
	return result.Place{File: "counter.c", Line: line, Column: column}
}

// lostUpdate is the race in counterSource, after lines have been added above it.
func lostUpdate(added int) result.Finding {
	read, tick, write := at(6+added, 12), at(3+added, 2), at(7+added, 15)
	return result.Finding{
		Kind: race.AccessOrder, Verdict: result.Confirmed, Severity: result.Error, Variables: []string{"count"},
		Reason: "tick writes count between the read and the write in main",
		Harm:   "count ends at 1; in either serial order it is 2", Advice: "mask tick from line 6 to line 7",
		Accesses: []result.Access{
			{Place: read, Op: "read", Context: "main"},
			{Place: tick, Op: "write", Context: "tick", Protection: []string{"line 1 masked"}},
			{Place: write, Op: "write", Context: "main"},
		},
		Trace: []result.Step{
			{Place: read, Context: "main", Op: "read", Variable: "count", Value: "0", Access: 1},
			{Place: at(2+added, 6), Context: "tick", Op: "arrive"},
			{Place: tick, Context: "tick", Op: "write", Variable: "count", Value: "1", Access: 2},
			{Context: "tick", Op: "return"},
			{Place: write, Context: "main", Op: "write", Variable: "count", Value: "1", Access: 3},
		},
	}
}

func variant(kind race.Kind, verdict result.Verdict, severity result.Severity, reason string) result.Finding {
	f := lostUpdate(0)
	return result.Finding{Kind: kind, Verdict: verdict, Severity: severity, Reason: reason, Variables: f.Variables, Accesses: f.Accesses[:2]}
}

func finished(t *testing.T, findings ...result.Finding) *result.Report {
	t.Helper()
	r := &result.Report{
		Findings: findings,
		Model: result.Model{
			Target: "generic", Bounds: result.Bounds{Arrivals: 4, Nesting: 3, Unwind: 3, Switches: 3}, Bodiless: []string{"send"},
			Contexts: []result.Context{{Name: "main", Role: "entry"}, {Name: "tick", Role: "handler", Priority: "1", Enable: "line 1"}},
		},
		Sharing: []result.Use{
			{Variable: "count", Context: "main", Reads: true, Writes: true, Protection: []string{"unprotected"}},
			{Variable: "count", Context: "tick", Writes: true, Protection: []string{"line 1 masked"}},
		},
	}
	require.NoError(t, Finish(r, ""))
	return r
}

func mixed(t *testing.T) *result.Report {
	t.Helper()
	return finished(t,
		variant(race.DataRace, result.Refuted, result.Warning, "tick is masked"),
		variant(race.Torn, result.Possible, result.Warning, "count has two pieces"),
		variant(race.Order, result.Unknown, result.Warning, "out of time"),
		variant(race.MultiVariable, result.Confirmed, result.Note, "polling"),
		lostUpdate(0))
}

func render(t *testing.T, r *result.Report, options Options) string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, Write(&out, r, options))
	return out.String()
}

// maskTick is a fix for lostUpdate.
func maskTick(t *testing.T) *result.Fix {
	t.Helper()
	edits := []result.Edit{{File: "counter.c", Line: 6, Text: "\tmask();\n"}, {File: "counter.c", Line: 8, Text: "\tunmask();\n"}}
	diff, err := textfile.Differ{}.Diff(edits)
	require.NoError(t, err)
	return &result.Fix{Checked: true, Edits: edits, Diff: diff}
}
