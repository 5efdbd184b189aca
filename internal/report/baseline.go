package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

const baselineVersion = 1

// Baseline records the findings that a team already knows of.
type Baseline struct {
	Version int `json:"baseline"`
	// Program is a digest of what was checked. While it holds, the run that wrote the baseline has
	// answered whatever a later one leaves unknown.
	Program string  `json:"program,omitempty"`
	Entries []entry `json:"known"`
}

// entry covers the findings of a cause that keep to its lines or, if it has none, one finding by its fingerprint.
type entry struct {
	Fingerprint string   `json:"fingerprint"`
	Title       string   `json:"title"` // for whoever reviews the file
	Cause       string   `json:"cause,omitempty"`
	Lines       []string `json:"lines,omitempty"`
	// Undecided entries stop covering their finding once it is shown to happen.
	Undecided bool `json:"undecided,omitempty"`
}

// NewBaseline records the findings that need attention.
func NewBaseline(r *result.Report, threshold result.Severity) *Baseline {
	anchors := newAnchors(textfile.NewSources(r.Encoding))
	b := &Baseline{Version: baselineVersion, Program: digest(r, anchors.sources), Entries: []entry{}}
	for i := range r.Findings {
		if f := &r.Findings[i]; needsAttention(f, threshold) {
			e := entry{Fingerprint: f.Fingerprint, Title: f.Title(), Undecided: f.Open()}
			if len(f.Covers) > 0 {
				e.Cause, e.Lines = f.Cause, linesOf(f, anchors)
			}
			b.Entries = append(b.Entries, e)
		}
	}
	slices.SortStableFunc(b.Entries, func(a, b entry) int { return strings.Compare(a.Fingerprint, b.Fingerprint) })
	return b
}

// linesOf returns the anchors of the lines that a finding speaks for.
func linesOf(f *result.Finding, a *anchors) (lines []string) {
	places := slices.Concat(f.Also, f.Covers)
	for _, access := range f.Accesses {
		places = append(places, access.Place)
	}
	for _, place := range places {
		lines = append(lines, strings.TrimSuffix(a.anchor(result.Place{File: place.File, Line: place.Line}), ":0"))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// digest leaves out what differs between two machines with one checkout: paths, line ends and installed headers.
func digest(r *result.Report, sources *textfile.Sources) string {
	var sums []string
	for _, name := range r.Sources {
		if !filepath.IsAbs(name) || !strings.EqualFold(filepath.Ext(name), ".h") {
			sums = append(sums, shortSum(strings.Join(sources.Lines(name), "\n")))
		}
	}
	if len(sums) == 0 {
		return ""
	}
	slices.Sort(sums)
	return shortSum(fmt.Sprint(sums, r.Shard, r.Model.Target, r.Model.Bounds, r.Model.Bodiless, r.Sharing))
}

func shortSum(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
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

// Apply suppresses the findings that the baseline covers.
func (b *Baseline) Apply(r *result.Report) {
	k := b.index(r.Encoding)
	unchanged := b.Program != "" && b.Program == digest(r, k.anchors.sources)
	for i := range r.Findings {
		f := &r.Findings[i]
		if !needsAttention(f, result.Note) {
			continue
		}
		standing := k.recorded(f, f.Fingerprint)
		if standing == Accepted || f.Open() && (standing == Undecided || unchanged) {
			k.unused[mark{"", f.Fingerprint, standing}]--
			f.Suppressed = result.InBaseline
		}
	}
	arrange(r)
}

// Standing is what a team has said of a finding. One finding may speak for several candidates only
// if they stand alike, or suppressing it would hide the others.
type Standing uint8

const (
	New       Standing = iota
	Undecided          // the baseline covers it for as long as it is unknown
	Accepted           // the baseline covers it
	Commented          // a comment suppresses it
)

// Known holds what a baseline and the comments in the sources say. It is not safe for concurrent use.
type Known struct {
	anchors *anchors
	// unused counts the entries for each line of a cause, and for each fingerprint, which has no cause.
	unused map[mark]int
}

type mark struct {
	cause, text string
	standing    Standing
}

// NewKnown reads the baseline at path, if that is not empty, for sources in the named encoding.
func NewKnown(encoding, path string) (*Known, error) {
	if path == "" {
		return new(Baseline).index(encoding), nil
	}
	b, err := ReadBaseline(path)
	if err != nil {
		return nil, err
	}
	return b.index(encoding), nil
}

func (b *Baseline) index(encoding string) *Known {
	k := &Known{newAnchors(textfile.NewSources(encoding)), map[mark]int{}}
	for _, e := range b.Entries {
		standing := Accepted
		if e.Undecided {
			standing = Undecided
		}
		if len(e.Lines) == 0 {
			k.unused[mark{"", e.Fingerprint, standing}]++
		}
		for _, line := range e.Lines {
			k.unused[mark{e.Cause, line, standing}]++
		}
	}
	return k
}

// Standing needs only the kind, variables, accesses and cause of a finding, so it can be asked before any search.
func (k *Known) Standing(f *result.Finding) Standing {
	probe := result.Finding{Kind: f.Kind, Verdict: result.Unknown, Variables: f.Variables, Accesses: f.Accesses}
	// Finish reports a comment that lacks its reason.
	if err := suppress(&probe, k.anchors.sources); err == nil && probe.Suppressed != "" {
		return Commented
	}
	if len(k.unused) == 0 {
		return New
	}
	return k.recorded(f, cmp.Or(f.Fingerprint, k.anchors.fingerprint(f)))
}

func (k *Known) recorded(f *result.Finding, fingerprint string) Standing {
	best := func(cause, text string) Standing {
		for _, standing := range []Standing{Accepted, Undecided} {
			if k.unused[mark{cause, text, standing}] > 0 {
				return standing
			}
		}
		return New
	}
	lines, byLines := linesOf(f, k.anchors), Accepted
	if len(lines) == 0 {
		byLines = New
	}
	for _, line := range lines {
		byLines = min(byLines, best(f.Cause, line))
	}
	return max(byLines, best("", fingerprint))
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
