package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/irqcheck/irqcheck/internal/result"
)

func TestText(t *testing.T) {
	inProject(t, counterSource)
	r := mixed(t)
	Trim(r, result.Warning)
	assert.Equal(t, `counter.c:6:12: error: access-order violation on count [confirmed]
  tick writes count between the read and the write in main
  counter.c:6 | int old = count;
              |           ^ (1) read in main
  counter.c:3 | count++;
              | ^ (2) write in tick (line 1 masked)
  counter.c:7 | /* 计数 */ count = old + 1;
              |            ^ (3) write in main
  harm: count ends at 1; in either serial order it is 2
  advice: mask tick from line 6 to line 7

              | main                | tick
  counter.c:6 | read count = 0 (1)  |
  counter.c:2 |                     | arrive
  counter.c:3 |                     | write count = 1 (2)
              |                     | return
  counter.c:7 | write count = 1 (3) |

  1 more finding with this cause:
    warning: torn access on count: read at line 6, write at line 3

counter.c:6:12: unknown: order violation on count
  out of time
  counter.c:6 | int old = count;
              |           ^ (1) read in main
  counter.c:3 | count++;
              | ^ (2) write in tick (line 1 masked)

target:     generic
contexts:   main (entry)
            tick (handler, priority 1, gated by line 1)
bounds:     arrivals 4, nesting 3, unwind 3, switches 3
no body:    send (taken to return any value)
verdicts:   2 confirmed, 1 possible, 1 refuted, 0 bounded, 1 unknown
1 error, 0 warnings, 1 unknown (--all shows 2 more)
`, render(t, r, Options{Format: "text"}))
}

func TestTextKeepsUsersEscapesFromTheTerminal(t *testing.T) {
	inProject(t, strings.Replace(counterSource, "count++;", "count++; /* \x1b[2J \u202e \u009b */", 1))
	f := lostUpdate(0)
	f.Variables, f.Reason, f.Trace[0].Context, f.Trace[0].Value = []string{"a\x1b[2J"}, "x\ny\a", "\x1b[2J", "\x1b[2J"
	r := finished(t, f)
	assert.NotRegexp(t, "[\x1b\a\u202e\u009b]|x\ny", render(t, r, Options{Format: "text"}))

	coloured := render(t, r, Options{Format: "text", Colour: true})
	assert.Contains(t, coloured, "\x1b[1;31merror:")
	assert.NotContains(t, coloured, "\x1b[2J")
}

func TestTextQuotesSourceInItsEncoding(t *testing.T) {
	inProject(t, strings.Replace(counterSource, "计数", "\xbc\xc6\xca\xfd", 1))
	r := finished(t, lostUpdate(0))
	r.Encoding = "gbk"
	assert.Contains(t, render(t, r, Options{Format: "text"}), "/* 计数 */ count")
}

func TestTextNeedsNoSource(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.Contains(t, render(t, finished(t, lostUpdate(0)), Options{Format: "text"}), "counter.c:6 | (1) read in main\n")
}

func TestBriefTextSumsUp(t *testing.T) {
	inProject(t, counterSource)
	var findings []result.Finding
	for i := range 12 {
		race, open := lostUpdate(0), lostUpdate(0)
		race.Variables = []string{fmt.Sprint("racy", i)}
		open.Verdict, open.Reason, open.Variables = result.Unknown, fmt.Sprint("too many paths to a.c:", i), []string{fmt.Sprint("open", i)}
		findings = append(findings, race, open)
	}
	text := render(t, finished(t, findings...), Options{Format: "text", Brief: true})
	assert.Equal(t, 10, strings.Count(text, "harm:"))
	assert.Equal(t, 12, strings.Count(text, "[confirmed]"), "no cause is left out")
	assert.Contains(t, text, "unknown: 12 candidates are not decided; --all shows them\n      12 on open0, open1, open10 and others: too many paths to a.c:0 (and the like elsewhere)\n")
}

func TestGapsComeFirst(t *testing.T) {
	inProject(t, counterSource)
	r := finished(t)
	r.Shard, r.Model.Unchecked = "1/2", []result.Gap{{Place: at(3, 2), What: "send has no body", Add: "add the file that defines it"}}
	text := render(t, r, Options{Format: "text"})
	assert.True(t, strings.HasPrefix(text, `not checked: this is only shard 1/2
             join the JSON reports of all shards with irqcheck merge
not checked: counter.c:3: send has no body
             add the file that defines it
`), text)
	assert.True(t, strings.HasSuffix(text, "0 errors, 0 warnings, 2 parts not checked\n"), text)
	assert.Regexp(t, `^\{\s+"version": 1,\s+"model": \{\s+"unchecked"`, render(t, r, Options{Format: "json"}))
}

func TestCausesComeByEvidenceAndVendorsLast(t *testing.T) {
	inProject(t, counterSource)
	finding := func(cause string, verdict result.Verdict, severity result.Severity, vendor bool) result.Finding {
		f := variant("torn", verdict, severity, cause)
		f.Cause, f.Vendor = cause, vendor
		return f
	}
	partly := finding("partly", result.Confirmed, result.Error, false)
	partly.VendorAccesses = true
	mine := finding("shared", result.Possible, result.Warning, false)
	mine.Also = []result.Place{at(3, 2), at(7, 1), {File: "b.c", Line: 9}}
	r := finished(t,
		finding("hal", result.Confirmed, result.Error, true), finding("doubt", result.Confirmed, result.Warning, false), mine, partly,
		finding("shared", result.Possible, result.Error, true), finding("sure", result.Confirmed, result.Error, false),
		finding("idiom", result.Confirmed, result.Note, false), finding("sure", result.Confirmed, result.Note, false))
	var causes []string
	for _, f := range r.Findings {
		causes = append(causes, f.Cause)
	}
	assert.Equal(t, []string{"sure", "sure", "shared", "shared", "doubt", "idiom", "partly", "hal"}, causes)
	assert.Equal(t, result.Causes{Errors: 4, Warnings: 1, Notes: 1, Vendor: 1}, r.Causes)
	text := render(t, r, Options{Format: "text"})
	assert.Regexp(t, `(?s)\n  idiom\n.*\nIn vendor code:\n.*\n  hal\n.*\n4 errors, 1 warning \(1 of them in vendor code\), 1 note\n$`, text)
	assert.Contains(t, text, "  also at: b.c:9, counter.c:3, 7\n")
}

func TestDeadlockIsOneFinding(t *testing.T) {
	inProject(t, counterSource)
	wait := lostUpdate(0)
	wait.Kind = "deadlock"
	assert.Len(t, finished(t, wait, wait).Findings, 1)
}

func TestOnlyCheckedFixesAreInThePatch(t *testing.T) {
	inProject(t, counterSource)
	fixed, doubtful := lostUpdate(0), lostUpdate(0)
	fixed.Fix, doubtful.Cause = maskTick(t), "other"
	doubtful.Fix = &result.Fix{Provided: []string{"send returns"}, Edits: []result.Edit{{File: "counter.c", Line: 1, Text: "x\n"}}}
	r := finished(t, fixed, doubtful)
	assert.Equal(t, `irqcheck: 2 errors, 0 warnings
Fixed: access-order violation on count at counter.c:6
Not fixed: access-order violation on count at counter.c:6
`+fixed.Fix.Diff, render(t, r, Options{Format: "diff"}))
	assert.Regexp(t, `(?s)fix: checked.*\n  \+    mask\(\);\n.*fix: enough only if send returns\n`, render(t, r, Options{Format: "text"}))
}
