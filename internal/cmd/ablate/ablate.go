package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

// answer is what a report says about one cause.
type answer struct{ undecided, shown, isError, confirmed bool }

func answers(r *result.Report) map[string]answer {
	byCause := map[string]answer{}
	for _, f := range r.Findings {
		if f.Severity == result.Note {
			continue
		}
		a, happens := byCause[f.Cause], f.Verdict.Happens()
		a.undecided, a.shown = a.undecided || f.Verdict == result.Unknown, a.shown || happens
		a.isError, a.confirmed = a.isError || happens && f.Severity == result.Error, a.confirmed || f.Verdict == result.Confirmed
		byCause[f.Cause] = a
	}
	return byCause
}

// earnings counts the findings that name an engine, and the causes that are worse off without it.
type earnings struct {
	time                                  time.Duration
	named, decided, errors, confirmations int
}

func (e *earnings) compare(with, without map[string]answer) {
	count := func(n *int, lost bool) {
		if lost {
			*n++
		}
	}
	for cause, worse := range without {
		usual := with[cause]
		count(&e.decided, worse.undecided && !worse.shown && (usual.shown || !usual.undecided))
		count(&e.errors, usual.isError && !worse.isError)
		count(&e.confirmations, usual.confirmed && !worse.confirmed)
	}
}

func ablate(w io.Writer, programs []program, names []string) error {
	byName := map[string]*earnings{}
	for _, p := range programs {
		usual, err := p.check()
		if err != nil {
			return err
		}
		times, left := map[string]time.Duration{}, names
		for _, stage := range usual.Stats {
			if times[stage.Name] = stage.Time; len(names) == 0 && slices.Contains(tuning.Switches(), tuning.Switch(stage.Name)) {
				left = append(left, stage.Name)
			}
		}
		for _, name := range left {
			without, err := p.check("--disable", name)
			if err != nil {
				return err
			}
			if byName[name] == nil {
				byName[name] = &earnings{}
			}
			e := byName[name]
			e.time += times[name]
			e.named += len(slices.DeleteFunc(slices.Clone(usual.Findings), func(f result.Finding) bool { return f.DecidedBy != name }))
			e.compare(answers(usual), answers(without))
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintln(table, "engine\tseconds\tfindings\tonly it decides\tonly it shows harm\tonly it confirms\t")
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		e := byName[name]
		_, _ = fmt.Fprintf(table, "%s\t%.1f\t%d\t%d\t%d\t%d\t\n", name, e.time.Seconds(), e.named, e.decided, e.errors, e.confirmations)
	}
	return table.Flush() // it reports what the writes have met
}
