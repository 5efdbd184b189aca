// Package question matches a suspicion, in the terms that users and other tools have for
// it, to the candidates of the static analysis. Whatever does not fit the sources, such as a
// line that has moved, is answered as unknown and never as refuted.
package question

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/internal/race"
)

// Question asks whether a defect can happen on a variable, at some places, or both.
type Question struct {
	Variable string
	Places   []Place
	Relation Relation
	Kinds    []race.Kind // none stands for all
	// Mentions are names of which one is probably the variable, if that is not given.
	Mentions []string
	// Declared is set if the only place may be the definition of the variable, and then stands for it.
	Declared bool
	// Function, if not empty, is the function that a place without a line stands for.
	Function string
	// Unanswerable says why no verdict of irqcheck would settle it.
	Unanswerable string
}

// Relation says how the places of a Question belong together.
type Relation uint8

const (
	Together  Relation = iota // one defect has them all; if they are three, in this order
	AnyPair                   // any two of them race, or one with itself
	WithFirst                 // the first races with one of the others
)

// Place is a line of a file, whose path may be that of another machine.
type Place struct {
	File string
	Line int
	Op   string // read, write, or empty for either
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// ParsePlace reads FILE:LINE[:read|write]. It passes over a column after the line.
func ParsePlace(text string) (Place, error) {
	var place Place
	parts := strings.Split(text, ":")
	if place.Op = ParseOp(parts[len(parts)-1]); place.Op != "" {
		parts = parts[:len(parts)-1]
	}
	for numbers := 0; numbers < 2 && len(parts) > 1; numbers++ {
		n, err := strconv.Atoi(strings.TrimSpace(parts[len(parts)-1]))
		if err != nil {
			break
		}
		place.Line, parts = n, parts[:len(parts)-1]
	}
	if place.File = strings.TrimSpace(strings.Join(parts, ":")); place.File == "" || place.Line < 1 {
		return Place{}, fmt.Errorf("%q is not FILE:LINE, FILE:LINE:read or FILE:LINE:write", text)
	}
	return place, nil
}

// ParseOp returns read or write for a word that means one of them, and else nothing.
func ParseOp(word string) string {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "read", "r":
		return "read"
	case "write", "w":
		return "write"
	default:
		return ""
	}
}

// Parse returns the question that verify asks.
func Parse(variable string, places []string) (Question, error) {
	q := Question{Variable: strings.TrimSpace(variable)}
	switch {
	case q.Variable == "" && len(places) == 0:
		return q, errors.New("nothing to verify: give --var NAME, or --at FILE:LINE up to three times")
	case len(places) > 3:
		return q, fmt.Errorf("%d places are given, but a suspicion has at most three", len(places))
	}
	for _, text := range places {
		place, err := ParsePlace(text)
		if err != nil {
			return q, err
		}
		q.Places = append(q.Places, place)
	}
	return q, nil
}

// ordered reports whether the question is about three accesses in a given order.
func (q *Question) ordered() bool { return q.Relation == Together && len(q.Places) == 3 }

// Lines returns the numbers of the lines of which every answer has one. It is nil if a question may be answered anywhere.
func Lines(questions []Question) map[int]bool {
	lines := map[int]bool{}
	for _, q := range questions {
		if q.Unanswerable == "" && (len(q.Places) == 0 || q.Declared || q.Function != "") {
			return nil
		}
		for _, place := range q.Places {
			lines[place.Line] = true
		}
	}
	return lines
}
