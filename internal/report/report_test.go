package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/result"
)

func TestFingerprintSurvivesEditsThatLeaveTheRace(t *testing.T) {
	inProject(t, counterSource)
	fingerprint := func(source string, f result.Finding) string {
		writeFile(t, "counter.c", source)
		return finished(t, f).Findings[0].Fingerprint
	}
	want := fingerprint(counterSource, lostUpdate(0))
	assert.Equal(t, want, fingerprint("void other(void) {\n\tcount++;\n}\n"+counterSource, lostUpdate(3)), "an equal line in another function")

	reindented := lostUpdate(0)
	reindented.Accesses[1].Column, reindented.Variables = 5, []string{"count[2]"}
	assert.Equal(t, want, fingerprint(strings.Replace(counterSource, "\tcount++;", "    count ++; // why\r", 1), reindented))

	assert.NotEqual(t, want, fingerprint(strings.Replace(counterSource, "count++", "count--", 1), lostUpdate(0)))
	assert.NotEqual(t, want, fingerprint(strings.Replace(counterSource, "tick", "tock", 1), lostUpdate(0)))
}

func TestSuppressionComments(t *testing.T) {
	for replacement, want := range map[string]string{
		"count++; /* irqcheck-ignore: a lost tick is fine */":     "a lost tick is fine",
		"count++; // irqcheck-ignore(torn, access-order): benign": "benign",
		"count++; // irqcheck-ignore(count): benign":              "benign",
		"count++; // irqcheck-ignore(torn): another kind":         "",
		`count++; puts("irqcheck-ignore: no comment");`:           "",
	} {
		inProject(t, strings.Replace(counterSource, "count++;", replacement, 1))
		assert.Equal(t, want, finished(t, lostUpdate(0)).Findings[0].Suppressed, replacement)
	}
	for above, want := range map[string]string{"// irqcheck-ignore: above": "above", "f(); // irqcheck-ignore: of that line": ""} {
		inProject(t, strings.Replace(counterSource, "void tick(void) {", above, 1))
		assert.Equal(t, want, finished(t, lostUpdate(0)).Findings[0].Suppressed, above)
	}
	for _, comment := range []string{"// irqcheck-ignore", "/* irqcheck-ignore: */", "// irqcheck-ignore(count)"} {
		inProject(t, strings.Replace(counterSource, "count++;", "count++; "+comment, 1))
		assert.ErrorContains(t, Finish(&result.Report{Findings: []result.Finding{lostUpdate(0)}}, ""), "counter.c:3: irqcheck-ignore needs a reason")
	}
}

func TestBaseline(t *testing.T) {
	inProject(t, counterSource)
	open := lostUpdate(0)
	open.Verdict = result.Unknown
	suppressed := func(recorded result.Finding, now ...result.Finding) int {
		var saved strings.Builder
		require.NoError(t, WriteJSON(&saved, NewBaseline(finished(t, recorded), result.Warning)))
		writeFile(t, "baseline.json", saved.String())
		baseline, err := ReadBaseline("baseline.json")
		require.NoError(t, err)
		r := finished(t, now...)
		baseline.Apply(r)
		return r.Counts.Suppressed
	}
	assert.Equal(t, 1, suppressed(lostUpdate(0), lostUpdate(0), lostUpdate(0)), "an entry covers one finding")
	assert.Equal(t, 1, suppressed(lostUpdate(0), open))
	assert.Equal(t, 1, suppressed(open, open))
	assert.Equal(t, 0, suppressed(open, lostUpdate(0)), "what was unknown is news once it is confirmed")

	writeFile(t, "baseline.json", `{"baseline": 2}`)
	_, err := ReadBaseline("baseline.json")
	assert.ErrorContains(t, err, "not a baseline of version 1")
	writeFile(t, "baseline.json", "{\n<<<<<<< HEAD")
	_, err = ReadBaseline("baseline.json")
	assert.ErrorContains(t, err, "baseline.json: line 2: not JSON")
}

func TestMerge(t *testing.T) {
	inProject(t, counterSource)
	whole := mixed(t)
	save := func(name, shard string, change func(*result.Report), findings ...result.Finding) {
		part := finished(t, findings...)
		part.Shard = shard
		change(part)
		writeFile(t, name, render(t, part, Options{Format: "json"}))
	}
	same := func(*result.Report) {}
	save("1", "1/2", same, whole.Findings[1], whole.Findings[4])
	save("2", "2/2", same, whole.Findings[0], whole.Findings[2], whole.Findings[3])
	save("other", "2/2", func(r *result.Report) { r.Model.Bounds.Unwind++ })
	save("whole", "", same)
	save("cut", "2/2", func(r *result.Report) { r.Findings = nil }, lostUpdate(0))
	writeFile(t, "list", "[]")

	merged, err := Merge([]string{"2", "1"})
	require.NoError(t, err)
	assert.Equal(t, whole, merged)
	for paths, want := range map[string]string{"1": "needs 2 reports", "1 1": "given twice", "1 other": "other sources or settings", "whole": "not a report",
		"1 cut": "does not list all", "list": "list: line 1: the file has a list where an object belongs"} {
		_, err := Merge(strings.Fields(paths))
		assert.ErrorContains(t, err, want)
	}
}

func TestJSONHasListsEvenIfEmpty(t *testing.T) {
	assert.Contains(t, render(t, finished(t), Options{Format: "json"}), `"findings": []`)
	assert.Contains(t, render(t, finished(t, result.Finding{}), Options{Format: "json"}), `"variables": []`)
}
