package racebench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/irqcheck/irqcheck"
)

// scoreSimple scores RaceBench 2.1, whose labels are access-order triples.
func scoreSimple(ctx context.Context, dir string) (Score, error) {
	readme := filepath.Join(dir, "README.md")
	text, err := os.ReadFile(readme)
	if err != nil {
		return Score{}, err
	}
	programs := readTable(string(text))
	if len(programs) == 0 {
		return Score{}, fmt.Errorf("%s has no table of programs", readme)
	}
	score := Score{Suite: fmt.Sprintf("RaceBench 2.1, %d programs", len(programs))}
	for _, p := range programs {
		if err := score.addProgram(ctx, dir, p); err != nil {
			return Score{}, err
		}
	}
	return score, nil
}

func (s *Score) addProgram(ctx context.Context, dir string, p program) error {
	name := p.file[:max(strings.LastIndex(p.file, "_"), 0)]
	path := filepath.Join(dir, name, p.file)
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	labels, err := readLabels(path, string(source))
	if err != nil {
		return err
	}
	entry := spelling(p.entry, string(source))
	if entry != p.entry {
		s.Corrections = append(s.Corrections, Correction{name, "the entry function is " + entry, "The README spells it " + p.entry + "."})
	}
	report, err := irqcheck.Check(ctx, irqcheck.Config{Files: []string{path, filepath.Join(dir, "common.c")}, Entry: entry, ISR: p.handlers, IRQsAtStart: "off"})
	if err != nil {
		return err
	}
	s.Unknown += report.Counts.Unknown
	confirmed := confirmedTriples(report)
	for _, published := range labels {
		corrected, corrections := correct(name, published)
		s.Corrections = append(s.Corrections, corrections...)
		s.Published.add(published.bug, confirmed[published.triple])
		if !s.Corrected.add(corrected.bug, confirmed[corrected.triple]) {
			s.Shortfalls = append(s.Shortfalls, fmt.Sprintf("%s: %s", name, corrected))
		}
	}
	return nil
}

func confirmedTriples(report *irqcheck.Report) map[string]bool {
	triples := map[string]bool{}
	for _, f := range report.Findings {
		if f.Kind != irqcheck.AccessOrder || f.Verdict != irqcheck.Confirmed {
			continue
		}
		var accesses []string
		for _, access := range f.Accesses {
			accesses = append(accesses, fmt.Sprint(strings.ToUpper(access.Op[:1]), access.Line))
		}
		triples[strings.Join(accesses, " ")] = true
	}
	return triples
}
