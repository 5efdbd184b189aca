package result

import (
	"cmp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/race"
)

var (
	verdicts   = []Verdict{Confirmed, Possible, Unknown, Bounded, Refuted}
	severities = []Severity{Error, Warning, Note}
)

// Happens reports whether an execution shows the finding.
func (v Verdict) Happens() bool { return v == Confirmed || v == Possible }

// Valid reports whether v is one of the five verdicts.
func (v Verdict) Valid() bool { return slices.Contains(verdicts, v) }

// AtLeast reports whether s matters as much as threshold. Nothing reaches a threshold that is no severity.
func (s Severity) AtLeast(threshold Severity) bool {
	return slices.Index(severities, s) <= slices.Index(severities, threshold)
}

// Compare orders findings by how much they need attention: errors, warnings, the unknown,
// notes, the bounded and the refuted; and those that are alike by their places.
func Compare(a, b Finding) int {
	if order := cmp.Compare(a.urgency(), b.urgency()); order != 0 {
		return order
	}
	if order := cmp.Compare(a.vagueness(), b.vagueness()); order != 0 {
		return order
	}
	if order := slices.CompareFunc(a.Accesses, b.Accesses, compareAccesses); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), slices.Compare(a.Variables, b.Variables), cmp.Compare(a.Reason, b.Reason))
}

// vagueness puts first the shapes that correct code hardly has, and last those that rest on a guess:
// that two variables belong together.
func (f *Finding) vagueness() int {
	switch {
	case !f.Verdict.Happens() || f.Kind == race.Transient || f.Kind == race.EndlessWait:
		return 0
	case f.Kind == race.MultiVariable:
		return 2
	default:
		return 1
	}
}

func (f *Finding) urgency() int {
	verdict := slices.Index(verdicts, f.Verdict)
	switch {
	case f.Verdict.Happens() && f.Severity == Warning && (f.Harm != "" || f.Kind == race.Transient):
		return len(verdicts) + verdict - slices.Index(verdicts, Unknown) // ahead of the warnings that show no difference
	case f.Verdict.Happens():
		return slices.Index(severities, f.Severity)*len(verdicts) + verdict
	case f.Verdict == Unknown:
		return slices.Index(severities, Warning)*len(verdicts) + verdict
	default:
		return len(severities)*len(verdicts) + verdict
	}
}

func compareAccesses(a, b Access) int {
	return cmp.Or(comparePlaces(a.Place, b.Place), strings.Compare(a.Op, b.Op), strings.Compare(a.Context, b.Context))
}

func comparePlaces(a, b Place) int {
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}

// Add counts one finding.
func (c *Counts) Add(f *Finding) {
	switch f.Verdict {
	case Confirmed:
		c.Confirmed++
	case Possible:
		c.Possible++
	case Refuted:
		c.Refuted++
	case Bounded:
		c.Bounded++
	case Unknown:
		c.Unknown++
	}
	if f.Suppressed != "" {
		c.Suppressed++
	} else if f.Verdict.Happens() && f.Severity == Note {
		c.Notes++
	}
}

// Fails reports whether the finding happens, counts, and is at or above a threshold.
func (f *Finding) Fails(threshold Severity) bool {
	return f.Suppressed == "" && f.Verdict.Happens() && f.Severity.AtLeast(threshold)
}

// Open reports whether the finding counts and has not been decided.
func (f *Finding) Open() bool { return f.Suppressed == "" && f.Verdict == Unknown }
