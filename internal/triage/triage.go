// Package triage reads the reports of other race checkers, and turns each warning into a
// question. No warning is dropped: one that is not about concurrency is marked as
// skipped, and one that cannot be read is an error that names its line.
package triage

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

// Warnings is the report of another tool.
type Warnings struct {
	List []Warning
	// SARIF is the text of the report, if it is a SARIF log.
	SARIF string
}

// Warning is one warning, and what it asks.
type Warning struct {
	result.Link
	question.Question
	Skipped bool // it is not about concurrency
}

// Read reads a report, and tells its format from its content.
func Read(path, encoding string) (*Warnings, error) {
	text, err := textfile.Read(path, encoding)
	if err != nil {
		return nil, err
	}
	warnings, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i := range warnings.List {
		warnings.List[i].Number = i + 1
	}
	return warnings, nil
}

func parse(text string) (w *Warnings, err error) {
	// Mail and spreadsheets turn spaces into ones that do not break. SARIF is handed back, so it stays as it is.
	w, original := new(Warnings), text
	text = strings.ReplaceAll(text, "\u00a0", " ")
	switch start := strings.TrimSpace(text); {
	case start == "":
		err = errors.New("the file is empty")
	case strings.HasPrefix(start, "PK\x03\x04"):
		err = errors.New("this is a workbook or an archive; save the sheet as CSV")
	case strings.ContainsRune(start, 0):
		err = errors.New("not a text file; if it is UTF-16, save it as UTF-8")
	case start[0] == '{':
		return parseJSON(original)
	case start[0] == '<':
		w.List, err = parseHelgrind(text)
	case strings.Contains(text, "WARNING: ThreadSanitizer: "):
		w.List = parseSanitizer(logLines(text))
	case strings.Contains(text, "== Helgrind, a thread error detector"):
		err = errors.New("this is Helgrind's text output; run it with --xml=yes --xml-file=FILE")
	case goblintTags().MatchString(colours().ReplaceAllString(text, "")):
		w.List = parseGoblint(logLines(text))
	default:
		w.List, err = parseTable(text)
	}
	return w, err
}

func parseJSON(text string) (w *Warnings, err error) {
	var top struct{ Runs, Issues *[]struct{} }
	if err := textfile.DecodeJSON(text, &top); err != nil {
		return nil, err
	}
	w = new(Warnings)
	switch {
	case top.Runs != nil:
		w.SARIF = text
		w.List, err = parseSARIF(text)
	case top.Issues != nil:
		w.List, err = parseCoverity(text)
	default:
		err = errors.New(`JSON with neither "runs", as in SARIF, nor "issues", as from Coverity`)
	}
	return w, err
}

// pattern compiles an expression when it is first used, to keep start-up short.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var colours = pattern("\x1b\\[[0-9;]*m")

// logLines returns the lines of a tool's terminal output.
func logLines(text string) []string { return textfile.Lines(colours().ReplaceAllString(text, "")) }

// submatch returns the first group of the first match, or nothing.
func submatch(expression func() *regexp.Regexp, text string) string {
	if groups := expression().FindStringSubmatch(text); groups != nil {
		return groups[1]
	}
	return ""
}
