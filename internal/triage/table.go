package triage

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

// mostTitleRows is how many rows may stand above the heading.
const mostTitleRows = 20

// row is a row of a table that is not empty, with its cells trimmed.
type row struct {
	line  int
	cells []string
}

// parseTable reads a spreadsheet's CSV, or Polyspace's export. The separator is the one
// under which a row near the top makes most sense as a heading.
func parseTable(text string) ([]Warning, error) {
	text = strings.Join(textfile.Lines(text), "\n")
	var best layout
	var body []row
	var failure error
	for _, separator := range ",;\t|" {
		rows, err := readRows(text, separator)
		if l, above := findLayout(rows); l.score() > best.score() {
			best, body, failure = l, rows[above:], err
		}
	}
	if best.score() == 0 {
		return nil, errors.New("not a format that triage reads; a CSV file needs a heading such as variable,place1,place2")
	}
	if failure != nil {
		return nil, failure
	}
	var warnings []Warning
	for _, r := range body {
		if slices.Equal(r.cells, best.heading) {
			continue
		}
		w, err := best.warning(r.cells)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		warnings = append(warnings, w)
	}
	return warnings, nil
}

// readRows returns the rows up to the first that is malformed.
func readRows(text string, separator rune) ([]row, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	// Tab-separated exports do not escape quotes. Elsewhere a stray one would swallow the rows after it.
	reader.LazyQuotes, reader.TrimLeadingSpace = separator == '\t', separator != '\t'
	var rows []row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, err
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		if line, _ := reader.FieldPos(0); strings.Join(cells, "") != "" && !strings.HasPrefix(cells[0], "# ") {
			rows = append(rows, row{line, cells})
		}
	}
}

// findLayout returns the layout of a table, and how many rows stand above its body.
func findLayout(rows []row) (best layout, above int) {
	for i, r := range rows[:min(len(rows), mostTitleRows)] {
		if l := layoutOfHeading(r.cells); l.score() > best.score() {
			best, above = l, i+1
		}
		if slices.ContainsFunc(r.cells, isPlace) {
			if best.score() == 0 {
				for i > 0 && isBareVariable(rows[i-1].cells) {
					i--
				}
				return layoutOfRow(r.cells), i
			}
			break
		}
	}
	return best, above
}

// isBareVariable tells a row that names a variable and no place from a title.
func isBareVariable(cells []string) bool { return variableIn(cells[0]) == strings.Join(cells, "") }

func isPlace(cell string) bool {
	place, err := question.ParsePlace(cell)
	return err == nil && sourceName().MatchString(place.File)
}

var sourceName = pattern(`^[^,;|\t]*\.[A-Za-z]+$`)
