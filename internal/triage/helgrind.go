package triage

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"path"
	"strings"

	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/result"
)

type valgrindError struct {
	Unique string          `xml:"unique"`
	Kind   string          `xml:"kind"`
	Parts  []valgrindEntry `xml:",any"`
}

// valgrindEntry is a sentence, or the stack that belongs to the sentence before it.
type valgrindEntry struct {
	Plain  string `xml:",chardata"`
	Text   string `xml:"text"`
	Frames []struct {
		Object string `xml:"obj"`
		Dir    string `xml:"dir"`
		File   string `xml:"file"`
		Line   int    `xml:"line"`
	} `xml:"frame"`
	XMLName xml.Name
}

var (
	helgrindAccess = pattern(`\b(read|write) of size \d+`)
	helgrindSymbol = pattern(`inside (?:data symbol|global var|local var) "([^"]+)"`)
)

func parseHelgrind(text string) ([]Warning, error) {
	var output struct {
		XMLName xml.Name        `xml:"valgrindoutput"`
		Errors  []valgrindError `xml:"error"`
	}
	if err := xml.Unmarshal([]byte(text), &output); err != nil {
		return nil, fmt.Errorf("not Helgrind's XML: %w", err)
	}
	var warnings []Warning
	for _, e := range output.Errors {
		warnings = append(warnings, e.warning())
	}
	return warnings, nil
}

func (e *valgrindError) warning() Warning {
	w := Warning{Link: result.Link{Tool: "Helgrind", ID: e.Unique, Rule: e.Kind}}
	isRace, sentence := e.Kind == "Race", ""
	for _, part := range e.Parts {
		if name := part.XMLName.Local; strings.HasSuffix(name, "what") {
			sentence = strings.TrimSpace(part.Text + part.Plain)
			w.Message = cmp.Or(w.Message, sentence)
			if isRace {
				w.Variable = cmp.Or(w.Variable, variableIn(submatch(helgrindSymbol, sentence)))
			}
		} else if op := submatch(helgrindAccess, sentence); name == "stack" && (isRace && op != "" || !isRace && sentence == w.Message) {
			w.Places = append(w.Places, part.place(op)...)
		}
	}
	if w.classify(); isRace {
		w.Kinds = dataRace
	} else if w.Skipped && e.Kind == "Misc" {
		w.leaveOpen()
	}
	return w
}

// place returns the innermost frame that is the user's, if there is one.
func (stack *valgrindEntry) place(op string) []question.Place {
	for _, frame := range stack.Frames {
		file := path.Join(frame.Dir, frame.File)
		if frame.Line > 0 && !inRuntime(file) && !strings.Contains(frame.Object, "/libc.so") {
			return []question.Place{{File: file, Line: frame.Line, Op: op}}
		}
	}
	return nil
}
