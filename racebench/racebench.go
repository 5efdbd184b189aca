// Package racebench scores irqcheck on a checkout of RaceBench (github.com/chenruibuaa/racebench),
// by Rui Chen, Mengfei Yang and Beijing Sunwise. It takes the labels from the suite's own
// comments, and scores them both as published and as corrected. It is a client of the
// public API: the checker is given the sources and the contexts, and never a label.
package racebench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// Score is how irqcheck did on one suite.
type Score struct {
	Suite     string `json:"suite"`
	Published Tally  `json:"published"`
	Corrected Tally  `json:"corrected"`
	// Unknown counts the findings that were left undecided, labelled or not.
	Unknown     int          `json:"unknown"`
	Corrections []Correction `json:"corrections"`
	// Shortfalls names each corrected label that was judged wrongly.
	Shortfalls []string `json:"shortfalls"`
}

// Tally counts the labels of a suite, and those that irqcheck confirmed.
type Tally struct {
	Bugs        int `json:"bugs"`
	Found       int `json:"found"`
	Traps       int `json:"traps"` // planted to draw a false alarm
	FalseAlarms int `json:"falseAlarms"`
}

// Correction says where the suite as published disagrees with its own programs.
type Correction struct {
	Program string `json:"program"`
	Change  string `json:"change"`
	Reason  string `json:"reason"`
}

// Run scores each suite that dir holds: RaceBench 2.1, in dir or in dir/2.1_remarks, and the original 14 cases.
func Run(ctx context.Context, dir string) ([]Score, error) {
	var scores []Score
	for _, suite := range []struct {
		dir, landmark string
		score         func(context.Context, string) (Score, error)
	}{
		{dir, "svp_simple_001", scoreSimple},
		{filepath.Join(dir, "2.1_remarks"), "svp_simple_001", scoreSimple},
		{dir, "racebench.c", scoreOriginal},
	} {
		if _, err := os.Stat(filepath.Join(suite.dir, suite.landmark)); err != nil {
			continue
		}
		score, err := suite.score(ctx, suite.dir)
		if err != nil {
			return nil, err
		}
		scores = append(scores, score)
	}
	if len(scores) == 0 {
		return nil, fmt.Errorf("%s is not a checkout of RaceBench: it holds neither 2.1_remarks nor racebench.c", dir)
	}
	return scores, nil
}

// add counts one label, and reports whether it was judged rightly.
func (t *Tally) add(bug, confirmed bool) bool {
	labels, hits := &t.Traps, &t.FalseAlarms
	if bug {
		labels, hits = &t.Bugs, &t.Found
	}
	if *labels++; confirmed {
		*hits++
	}
	return bug == confirmed
}

func (t Tally) String() string {
	text := fmt.Sprintf("%d of %d bugs confirmed", t.Found, t.Bugs)
	if t.Traps > 0 {
		text += fmt.Sprintf(", %d of %d traps reported", t.FalseAlarms, t.Traps)
	}
	return text
}

func (s Score) String() string {
	text := fmt.Sprintf("%s\n  as published: %s\n  as corrected: %s\n  unknown:      %d\n", s.Suite, s.Published, s.Corrected, s.Unknown)
	for _, shortfall := range s.Shortfalls {
		text += "  wrong:        " + shortfall + "\n"
	}
	if len(s.Corrections) > 0 {
		text += "  corrections (model-labelled):\n"
	}
	for _, c := range s.Corrections {
		text += fmt.Sprintf("    %s: %s\n      %s\n", c.Program, c.Change, c.Reason)
	}
	return text
}
