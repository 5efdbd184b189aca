package triage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// summaries spells what each warning asks.
func summaries(warnings *Warnings) (lines []string) {
	for _, w := range warnings.List {
		words := []string{fmt.Sprint(w.Kinds), w.Variable, strings.Join(w.Mentions, "?")}
		for _, place := range w.Places {
			words = append(words, strings.TrimSuffix(place.String()+":"+place.Op, ":"))
		}
		switch {
		case w.Skipped:
			words = []string{"skipped"}
		case w.Unanswerable != "":
			words = []string{"unanswerable"}
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return lines
}

func TestEachFormat(t *testing.T) {
	const anyKind = "[access-order multi-variable torn data-race]"
	for name, want := range map[string][]string{
		"sanitizer.log":  {"[data-race] hits /home/ci/my project/app.c:12:write /home/ci/my project/app.c:20:read", "[data-race] app.c:14:read", "unanswerable"},
		"helgrind.xml":   {"[data-race] hits /src/app.c:20:read /src/app.c:12:write", "[data-race] /src/app.c:14:write"},
		"goblint.txt":    {"[data-race] state.hits app.c:12:write app.c:20:read", "[data-race] app.c:33", "skipped"},
		"coverity.json":  {`[data-race] dev->hits C:\fw\app.c:12`, anyKind + " old app.c:22", "skipped", "unanswerable"},
		"frama-c.csv":    {"skipped", "skipped", "skipped", "skipped", "skipped"},
		"polyspace.csv":  {`[data-race] D:\fw/app.c:12`, "skipped", "skipped"},
		"analyser.sarif": {"[data-race] hits app.c:12 app.c:20 app.c:12", anyKind + " hits /C:/my fw/app.c:12", "unanswerable", "skipped", "skipped"},
	} {
		warnings, err := Read(filepath.Join("testdata", name), "")
		require.NoError(t, err, name)
		assert.Equal(t, want, summaries(warnings), name)
		assert.Equal(t, len(want), warnings.List[len(want)-1].Number, name)
	}
}

func TestWarningsOfOtherKindsAreNoRaces(t *testing.T) {
	for _, text := range []string{
		"directory\tfile\tline\tfunction\tproperty kind\tstatus\tproperty\n.\ta.c\t5\tmain\tsigned_overflow\tUnknown\trace + 1 ≤ 127",
		"variable,place,rule\nmode,a.c:5,integer overflow",
		"file,line,type\na.c,5,Null pointer dereference",
		"file,line,checker,message\na.c,5,UNUSED_VALUE,the race counter is never read",
		"file,line,rule,message\na.c,5,W550,symbol 'race' is not accessed",
		`{"version": "2.1.0", "runs": [{"results": [{"ruleId": "GO0005", "kind": "informational", "message": {"text": "[Race] summary:\nsafe: 2"}}]}]}`,
		`{"version": "2.1.0", "runs": [{"results": [{"ruleId": "GO0005", "kind": "pass", "message": {"text": "[Race] Memory location x (safe)"}}]}]}`,
	} {
		warnings, err := parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, []string{"skipped"}, summaries(warnings), text)
	}
	warnings, err := parse("variable,place,rule,message\nmode,a.c:5,P1,may overflow\n,a.c:6,,overflow count shared with the ISR")
	require.NoError(t, err)
	assert.Equal(t, []string{"[] mode a.c:5", "[] a.c:6"}, summaries(warnings))
}

func TestPolyspaceExportWithoutLines(t *testing.T) {
	warnings, err := parse(strings.ReplaceAll(`ID|Family|Group|Check|Information|Function|File|Detail
1|Defect|Concurrency|Data race|Impact: High|File Scope|/fw/a.c|Operations on variable 'hits' can interfere
2|Defect|Concurrency|Double lock|Impact: High|send()|/fw/a.c|
3|Defect|Concurrency|Data race|Impact: High|File Scope|/fw/a.c|
4|Defect|Numerical|Integer overflow|Impact: Medium|send()|/fw/a.c|`, "|", "\t"))
	require.NoError(t, err)
	assert.Equal(t, []string{"[data-race] hits hits", "[lock] /fw/a.c:0", "unanswerable", "skipped"}, summaries(warnings))
	assert.Equal(t, "send", warnings.List[1].Function)
	assert.Contains(t, warnings.List[2].Unanswerable, "Line column")
}

func TestTablesAsSpreadsheetsSaveThem(t *testing.T) {
	want := []string{"[] count a.c:1204:read C:\\fw\\b.c:7", "[] buf[2]"}
	for _, text := range []string{
		"variable,place1,place2\ncount,a.c:1204:read,C:\\fw\\b.c:7\nbuf[2],,\n",
		"sep=;\r\nRaces, March\r\n;;\r\n\"Variable\";First access;Second access;Notes\r\n count ;a.c:1204:R;C:\\fw\\b.c:7:3;\"x;\r\ny\"\r\n;;\r\nbuf[2]",
		"Line 1\tFile 1\tOp 1\tVariable\tFile 2\tLine 2\tOp 2\r1,204\ta.c\tRead\tcount\tC:\\fw\\b.c\t7.0\t\r\t\t\tbuf[2]\r",
		"variable,places\ncount,\"a.c:1204:read; C:\\fw\\b.c:7\"\nvariable,places\nbuf[2]",
		"Place 2,Variable,Place 1\nC:\\fw\\b.c:7,count,a.c:1204:read\n,buf[2]",
		"count,a.c:1204:read,C:\\fw\\b.c:7\nbuf[2]\n",
	} {
		warnings, err := parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, summaries(warnings), text)
	}
}

func TestTableWithoutHeadingKeepsItsFirstRows(t *testing.T) {
	warnings, err := parse("Races of March\nflag,\ncount,\u00a0a.c:3")
	require.NoError(t, err)
	assert.Equal(t, []string{"[] flag", "[] count a.c:3"}, summaries(warnings))
}

func TestMalformedReportsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                     "empty",
		"Dear reader,\nthere are races":           "not a format",
		"PK\x03\x04\x00":                          "save the sheet as CSV",
		"variable,place\nx,a.c:1\ny,a.c":          `line 3: "a.c" is not FILE:LINE`,
		"variable,place\nx,\"a.c:1\ny,a.c:2":      "line 2",
		"variable,file,line\nx,a.c,12.000":        `line 2: "12.000" is not a line number`,
		"variable,file,line\nx,,12":               "has no file",
		"variable,place\nx,a.c:1,stray":           "without a heading",
		"id,variable\n7,":                         "neither a variable nor a place",
		"{\n\"runs\": [":                          "line 2: not JSON",
		`{"version": "1.0.0", "runs": []}`:        "only 2.1.0",
		`{"results": []}`:                         "neither",
		"<valgrindoutput>\n<error>":               "line 2",
		"<html></html>":                           "not Helgrind's XML",
		"==1== Helgrind, a thread error detector": "--xml=yes",
	} {
		_, err := parse(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func FuzzParse(f *testing.F) {
	names, err := filepath.Glob("testdata/*")
	require.NoError(f, err)
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(string(text))
	}
	f.Add("variable,file,line,op,place\nx,a.c,1,r,b.c:2")
	f.Fuzz(func(t *testing.T, text string) {
		warnings, err := parse(text)
		if err != nil {
			return
		}
		for _, w := range warnings.List {
			for _, place := range w.Places {
				assert.Positive(t, place.Line)
			}
		}
	})
}
