package textfile

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Edit replaces some whole lines of a file, from Line on, by Text. That has the encoding and the line ends of the file.
type Edit struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Lines int    `json:"lines"`
	Text  string `json:"text"`
	// Closes puts it ahead of another edit at the same line: it belongs to the line above.
	Closes bool `json:"closes,omitempty"`
}

// Sorted returns edits in order, each once.
func Sorted(edits []Edit) []Edit {
	rank := map[bool]int{true: -1}
	return slices.Compact(slices.SortedFunc(slices.Values(edits), func(a, b Edit) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, rank[a.Closes]-rank[b.Closes], a.Lines-b.Lines)
	}))
}

// Differ holds the lines of the files that it has read from disk.
type Differ map[string][]string

// Diff returns edits that are equal or do not overlap as a unified diff.
func (d Differ) Diff(edits []Edit) (string, error) {
	edits = Sorted(edits)
	var diff strings.Builder
	for len(edits) > 0 {
		path := edits[0].File
		n := prefix(edits, func(i int) bool { return edits[i].File == path })
		if d[path] == nil {
			text, err := os.ReadFile(path)
			if err != nil {
				return "", err
			}
			d[path] = slices.Collect(strings.Lines(string(text)))
		}
		lines := d[path]
		if slices.ContainsFunc(edits[:n], func(e Edit) bool { return e.Line < 1 || e.Lines < 0 || e.Line-1+e.Lines > len(lines) }) {
			return "", fmt.Errorf("%s has changed since it was checked", path)
		}
		name := diffName(path)
		fmt.Fprintf(&diff, "--- a/%s\n+++ b/%[1]s\n", name)
		// JSON can hold only UTF-8, so context in another encoding is left out.
		for context := 3; ; context-- {
			if hunks := hunks(lines, edits[:n], context); utf8.ValidString(hunks) || context == 0 {
				diff.WriteString(hunks)
				break
			}
		}
		edits = edits[n:]
	}
	return diff.String(), nil
}

// prefix counts the first entries of a list, up to one for which a test fails. It always counts one.
func prefix(edits []Edit, holds func(i int) bool) int {
	n := 1
	for n < len(edits) && holds(n) {
		n++
	}
	return n
}

// diffName is the path from the working directory. A tab tells patch where a name with spaces ends.
func diffName(path string) string {
	if directory, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if way, err := filepath.Rel(directory, path); err == nil {
			path = way
		}
	}
	if path = filepath.ToSlash(filepath.Clean(path)); strings.Contains(path, " ") {
		path += "\t"
	}
	return path
}

func hunks(lines []string, edits []Edit, context int) string {
	var all, body strings.Builder
	write := func(sign string, lines []string) int {
		for _, line := range lines {
			if body.WriteString(sign + line); !strings.HasSuffix(line, "\n") {
				body.WriteString("\n\\ No newline at end of file\n")
			}
		}
		return len(lines)
	}
	for grown := 0; len(edits) > 0; body.Reset() {
		n := prefix(edits, func(i int) bool { return edits[i].Line-edits[i-1].Line-edits[i-1].Lines <= 2*context })
		from, added := max(edits[0].Line-1-context, 0), 0
		at := from
		for _, e := range edits[:n] {
			write(" ", lines[min(at, e.Line-1):e.Line-1])
			at = e.Line - 1 + e.Lines
			added -= write("-", lines[e.Line-1:at])
			added += write("+", slices.Collect(strings.Lines(e.Text)))
		}
		old := at - from + write(" ", lines[at:min(at+context, len(lines))])
		// An empty range is named by the line ahead of it.
		fmt.Fprintf(&all, "@@ -%d,%d +%d,%d @@\n%s", from+min(old, 1), old, from+grown+min(old+added, 1), old+added, &body)
		edits, grown = edits[n:], grown+added
	}
	return all.String()
}
