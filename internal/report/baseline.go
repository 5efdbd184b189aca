package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

const baselineVersion = 1

// Baseline records the findings that a team already knows of.
type Baseline struct {
	Version int     `json:"baseline"`
	Known   []known `json:"known"`
}

type known struct {
	Fingerprint string `json:"fingerprint"`
	Title       string `json:"title"` // for whoever reviews the file
	// Undecided entries stop covering their finding once it is shown to happen.
	Undecided bool `json:"undecided,omitempty"`
}

// NewBaseline records the findings that need attention.
func NewBaseline(r *result.Report, threshold result.Severity) *Baseline {
	b := &Baseline{Version: baselineVersion, Known: []known{}}
	for i := range r.Findings {
		if f := &r.Findings[i]; needsAttention(f, threshold) {
			b.Known = append(b.Known, known{f.Fingerprint, f.Title(), f.Open()})
		}
	}
	slices.SortStableFunc(b.Known, func(a, b known) int { return strings.Compare(a.Fingerprint, b.Fingerprint) })
	return b
}

// ReadBaseline reads a Baseline that was saved as JSON.
func ReadBaseline(path string) (*Baseline, error) {
	var b Baseline
	if err := readJSON(path, &b); err != nil {
		return nil, err
	}
	if b.Version != baselineVersion {
		return nil, fmt.Errorf("%s: not a baseline of version %d; make one with --write-baseline", path, baselineVersion)
	}
	return &b, nil
}

// Apply suppresses the findings that the baseline records, one for each entry.
func (b *Baseline) Apply(r *result.Report) {
	left := map[known]int{}
	for _, entry := range b.Known {
		left[known{Fingerprint: entry.Fingerprint, Undecided: entry.Undecided}]++
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		entry := known{Fingerprint: f.Fingerprint}
		if f.Open() && left[entry] == 0 {
			entry.Undecided = true
		}
		if needsAttention(f, result.Note) && left[entry] > 0 {
			left[entry]--
			f.Suppressed = result.InBaseline
		}
	}
	arrange(r)
}

func readJSON(path string, value any) error {
	text, err := textfile.Read(path, "")
	if err != nil {
		return err
	}
	if err := textfile.DecodeJSON(text, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
