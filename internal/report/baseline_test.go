package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/result"
)

func TestBaselineCoversACauseOnlyAtItsLines(t *testing.T) {
	inProject(t, counterSource+"void known(void) { count--; }\nvoid fresh(void) { count = 0; }\nvoid waived(void) { count++; } // irqcheck-ignore: why\n")
	member := func(cause string, line int) *result.Finding {
		f := lostUpdate(0)
		f.Cause, f.Accesses[0].Line, f.Accesses[2].Line = cause, line, line
		return &f
	}
	shown := member("count", 7)
	shown.Covers = []result.Place{at(9, 0)}
	b := NewBaseline(finished(t, *shown), result.Warning)
	k := b.index("")
	assert.Equal(t, Accepted, k.Standing(member("count", 9)))
	assert.Equal(t, New, k.Standing(member("count", 10)))
	assert.Equal(t, New, k.Standing(member("other", 9)))
	assert.Equal(t, Commented, k.Standing(member("count", 11)))

	shown.Covers = append(shown.Covers, at(10, 0))
	r := finished(t, *shown)
	b.Apply(r)
	assert.Zero(t, r.Counts.Suppressed, "the finding speaks for a new place too")
}

func TestBaselineCoversWhatASlowerRunLeavesOpen(t *testing.T) {
	inProject(t, counterSource)
	run := func(verdict result.Verdict) *result.Report {
		f := lostUpdate(0)
		f.Verdict = verdict
		r := finished(t, f)
		r.Sources = []string{"counter.c"}
		return r
	}
	b := NewBaseline(run(result.Refuted), result.Warning)
	require.Empty(t, b.Entries)
	covers := func(verdict result.Verdict) bool {
		r := run(verdict)
		b.Apply(r)
		return r.Counts.Suppressed == 1
	}
	assert.True(t, covers(result.Unknown))
	assert.False(t, covers(result.Confirmed))
	writeFile(t, "counter.c", strings.ReplaceAll(counterSource, "\n", "\r\n"))
	assert.True(t, covers(result.Unknown), "a checkout on Windows is the same program")
	writeFile(t, "counter.c", counterSource+"int more;\n")
	assert.False(t, covers(result.Unknown), "the old answer is for another program")
}
