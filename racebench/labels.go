package racebench

import (
	"fmt"
	"regexp"
	"strings"
)

// label is a triple of accesses, such as R30 W39 R31, that is said to happen or not to.
type label struct {
	triple string
	bug    bool
}

// readLabels reads the comments at the end of a program. Labels are bugs until a heading
// speaks of false alarms. An access is spelt <R#30>, <R, #30>, <R, 30> or <#30,R>, in
// either case, and at times with a bracket too many or too few.
func readLabels(name, source string) ([]label, error) {
	access := regexp.MustCompile(`(?i)<\s*(?:([rw])[\s,#]*(\d+)|#\s*(\d+)[\s,]*([rw]))`)
	var labels []label
	bug := true
	for i, line := range strings.Split(source, "\n") {
		comment, ok := strings.CutPrefix(strings.TrimSpace(line), "//")
		if !ok {
			continue
		}
		var accesses []string
		for _, m := range access.FindAllStringSubmatch(comment, -1) {
			accesses = append(accesses, strings.ToUpper(m[1]+m[4])+m[2]+m[3])
		}
		switch {
		case len(accesses) == 3:
			labels = append(labels, label{strings.Join(accesses, " "), bug})
		case len(accesses) > 0:
			return nil, fmt.Errorf("%s:%d: a label needs three accesses, but this has %d", name, i+1, len(accesses))
		case strings.Contains(comment, "误报"): // "false alarm"
			bug = false
		case strings.Contains(comment, "bug点"):
			bug = true
		}
	}
	return labels, nil
}

// program is a row of the table in the README of RaceBench 2.1.
type program struct {
	file, entry string
	handlers    []string // NAME:PRIORITY:LINE
}

// readTable reads rows such as | 1 | a.c | a_main | a_isr/LINE/PRIORITY ... |.
func readTable(readme string) []program {
	handler := regexp.MustCompile(`(\w+)/(\d+)/(\d+)`)
	var programs []program
	for line := range strings.Lines(readme) {
		cells := strings.Split(line, "|")
		if len(cells) < 5 || !strings.HasSuffix(strings.TrimSpace(cells[2]), ".c") {
			continue
		}
		p := program{file: strings.TrimSpace(cells[2]), entry: strings.TrimSpace(cells[3])}
		for _, m := range handler.FindAllStringSubmatch(cells[4], -1) {
			p.handlers = append(p.handlers, m[1]+":"+m[3]+":"+m[2])
		}
		programs = append(programs, p)
	}
	return programs
}

// spelling returns a name as its definition has it, which at times doubles an underscore.
func spelling(name, source string) string {
	definition := regexp.MustCompile(`\b(` + strings.ReplaceAll(regexp.QuoteMeta(name), "_", "_+") + `)\s*\([^)]*\)\s*\{`)
	if m := definition.FindStringSubmatch(source); m != nil {
		return m[1]
	}
	return name
}
