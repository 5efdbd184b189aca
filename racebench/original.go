package racebench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck"
)

// originalConfig describes the machine of the original suite, as far as its names and
// comments tell: a byte-wide bus, four handlers, and a lock() that masks the third.
func originalConfig(files []string) irqcheck.Config {
	return irqcheck.Config{
		Files: files, Define: []string{"OS_TIME_TICKS_PER_SEC=100"},
		AtomicBytes: 1, RTOS: "spaceos", Entry: "racebench_entry",
		ISR:    []string{"bench_isr1:1:1", "bench_isr2:2:2", "bench_isr3:3:3", "bench_isr4:4:4"},
		MaskFn: []string{"lock=3"}, UnmaskFn: []string{"unlock=3"},
	}
}

// inputs are variables that must start with any value for their case to happen.
var inputs = []struct{ program, variable, reason string }{
	{"case3.c", "star_time_case3", "The race lies behind a test that misecond is 1000, and nothing in the program gives it that value."},
	{"case8.c", "g1_case8", "The race lies behind a test that g1_case8 is above 10, and the program only ever writes 0 to it."},
}

// mark is a line of the original suite whose comment says "bug".
type mark struct {
	file string
	line int
	// passed is the variable whose address the line hands to a function, if that is all it does.
	passed string
}

// scoreOriginal scores the original suite. A case is found if a confirmed finding covers each of its marks.
func scoreOriginal(ctx context.Context, dir string) (Score, error) {
	files, cases, err := readCases(dir)
	if err != nil {
		return Score{}, err
	}
	score, config := Score{Suite: fmt.Sprintf("Original RaceBench, %d cases", len(cases))}, originalConfig(files)
	published, err := irqcheck.Check(ctx, config)
	if err != nil {
		return Score{}, err
	}
	for _, input := range inputs {
		if slices.Contains(files, filepath.Join(dir, input.program)) {
			config.Input = append(config.Input, input.variable)
			score.Corrections = append(score.Corrections, Correction{input.program, input.variable + " starts with any value", input.reason})
		}
	}
	corrected, err := irqcheck.Check(ctx, config)
	if err != nil {
		return Score{}, err
	}
	score.Unknown = corrected.Counts.Unknown
	for _, marks := range cases {
		score.Published.add(true, len(missed(marks, published)) == 0)
		if left := missed(marks, corrected); !score.Corrected.add(true, len(left) == 0) {
			score.Shortfalls = append(score.Shortfalls, fmt.Sprintf("%s: bug on line %d", left[0].file, left[0].line))
		}
	}
	return score, nil
}

// readCases returns the C files in dir, and the marks of each that has any.
func readCases(dir string) (files []string, cases [][]mark, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	marked, call := regexp.MustCompile(`/\*\s*bug`), regexp.MustCompile(`^\s*\w+\(&(\w+)\);`)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".c" {
			continue
		}
		files = append(files, filepath.Join(dir, entry.Name()))
		source, err := os.ReadFile(files[len(files)-1])
		if err != nil {
			return nil, nil, err
		}
		var marks []mark
		for i, line := range strings.Split(string(source), "\n") {
			if !marked.MatchString(line) {
				continue
			}
			marks = append(marks, mark{file: entry.Name(), line: i + 1})
			if m := call.FindStringSubmatch(line); m != nil {
				marks[len(marks)-1].passed = m[1]
			}
		}
		if len(marks) > 0 {
			cases = append(cases, marks)
		}
	}
	return files, cases, nil
}

func missed(marks []mark, report *irqcheck.Report) []mark {
	return slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return slices.ContainsFunc(report.Findings, m.coveredBy) })
}

func (m mark) coveredBy(f irqcheck.Finding) bool {
	if f.Verdict != irqcheck.Confirmed {
		return false
	}
	if m.passed != "" {
		return slices.ContainsFunc(f.Variables, func(name string) bool { return name == m.passed || strings.HasPrefix(name, m.passed+".") })
	}
	return slices.ContainsFunc(f.Accesses, func(a irqcheck.Access) bool { return filepath.Base(a.File) == m.file && a.Line == m.line })
}
