package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

// anchors identify lines by what they say instead of by their number: by their code, the
// function that they stand in, and how many equal lines that function has before them.
type anchors struct {
	sources *textfile.Sources
	files   map[string][]string
}

func newAnchors(sources *textfile.Sources) *anchors {
	return &anchors{sources: sources, files: map[string][]string{}}
}

// fingerprint leaves out all that depends on the witness, such as contexts and indices.
func (a *anchors) fingerprint(f *result.Finding) string {
	var variables, accesses []string
	names := f.Spelt
	if names == nil {
		names = f.Variables
	}
	for _, variable := range names {
		variables = append(variables, result.Root(variable))
	}
	for _, access := range f.Accesses {
		accesses = append(accesses, access.Op+" "+a.anchor(access.Place))
	}
	slices.Sort(variables)
	if f.Kind == race.DataRace {
		slices.Sort(accesses)
	} else if f.Kind == race.MultiVariable && len(accesses) > 2 {
		slices.Sort(accesses[1 : len(accesses)-1])
	}
	parts := slices.Concat([]string{string(f.Kind)}, slices.Compact(variables), accesses)
	if len(accesses) == 0 {
		parts = append(parts, f.Reason)
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return hex.EncodeToString(sum[:10])
}

func (a *anchors) anchor(place result.Place) string {
	lines, known := a.files[place.File]
	if !known {
		lines = anchorLines(a.sources.Lines(place.File))
		a.files[place.File] = lines
	}
	name := filepath.Base(place.File)
	if place.Line < 1 || place.Line > len(lines) {
		return fmt.Sprintf("%s:%d:%d", name, place.Line, place.Column)
	}
	before, _ := textfile.Split(a.sources.Line(place.File, place.Line), place.Column)
	return fmt.Sprintf("%s:%s:%d", name, lines[place.Line-1], len(codeOf(before)))
}

func anchorLines(lines []string) []string {
	anchored := make([]string, len(lines))
	function, seen := "", map[string]int{}
	for i, line := range lines {
		code := codeOf(line)
		if name, ok := heading(line); ok {
			function = name
		}
		if code == "" {
			continue
		}
		key := function + ":" + code
		seen[key]++
		anchored[i] = key + ":" + strconv.Itoa(seen[key])
	}
	return anchored
}

// heading takes a line that is not indented and has a parenthesis for the head of a function, as diff does.
func heading(line string) (name string, ok bool) {
	head, _, ok := strings.Cut(line, "(")
	if !ok || !unicode.IsLetter(rune(line[0])) && line[0] != '_' {
		return "", false
	}
	words := strings.Fields(head)
	return words[len(words)-1], true
}

// codeOf returns a line without its comments and spaces.
func codeOf(line string) string {
	for {
		code, rest, found := strings.Cut(line, "/*")
		if !found {
			break
		}
		_, rest, _ = strings.Cut(rest, "*/")
		line = code + rest
	}
	line, _, _ = strings.Cut(line, "//")
	return strings.Join(strings.Fields(line), "")
}
