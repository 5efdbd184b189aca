package platform

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const (
	maxPriority = 30000
	allLines    = -1 // as an argument of enable_isr and disable_isr
)

// named holds the functions that the configuration names.
type named struct {
	handlers, tasks []contextSpec
	masks           []maskSpec
}

// contextSpec is NAME[:PRIORITY[:LINE]].
type contextSpec struct {
	name     string
	priority int // zero if it is not stated
	line     int
	hasLine  bool
}

// maskSpec is NAME[=LINE], of a function that masks or, if opens is set, unmasks.
type maskSpec struct {
	name           string
	line           int
	hasLine, opens bool
}

func (m maskSpec) flag() string {
	if m.opens {
		return "unmask-fn"
	}
	return "mask-fn"
}

func (l *loader) readNames() (err error) {
	if l.named.handlers, err = parseContexts("isr", "NAME[:PRIORITY[:LINE]]", l.config.ISR); err != nil {
		return err
	}
	for _, h := range l.named.handlers {
		if l.machine.Numbered && h.hasLine && h.line < 0 {
			return fmt.Errorf("--isr %s: the line must not be negative", h.name)
		}
	}
	if l.named.tasks, err = parseContexts("task", "NAME[:PRIORITY]", l.config.Task); err != nil {
		return err
	}
	for i, texts := range [][]string{l.config.MaskFn, l.config.UnmaskFn} {
		for _, text := range texts {
			m := maskSpec{opens: i == 1}
			var line string
			if m.name, line, m.hasLine = strings.Cut(text, "="); m.hasLine {
				if m.line, err = parseNumber(line); err != nil {
					return fmt.Errorf("--%s %s: expected NAME[=LINE], where the line is a number", m.flag(), text)
				}
			}
			m.hasLine = m.hasLine && (!l.machine.Numbered || m.line != allLines)
			l.named.masks = append(l.named.masks, m)
		}
	}
	return nil
}

func parseContexts(flag, form string, texts []string) ([]contextSpec, error) {
	var specs []contextSpec
	seen := map[string]bool{}
	for _, text := range texts {
		spec, err := parseContext(text, form)
		if err != nil {
			return nil, fmt.Errorf("--%s %s: %w", flag, text, err)
		}
		if seen[spec.name] {
			return nil, fmt.Errorf("--%s names %s twice", flag, spec.name)
		}
		seen[spec.name] = true
		specs = append(specs, spec)
	}
	return specs, nil
}

func parseContext(text, form string) (spec contextSpec, err error) {
	fields := strings.Split(text, ":")
	if spec.name = fields[0]; spec.name == "" || len(fields) > strings.Count(form, ":")+1 {
		return spec, fmt.Errorf("expected %s", form)
	}
	if len(fields) > 1 && fields[1] != "" {
		if spec.priority, err = parseNumber(fields[1]); err != nil || spec.priority < 1 || spec.priority > maxPriority {
			return spec, fmt.Errorf("the priority must be a number from 1 to %d", maxPriority)
		}
	}
	if spec.hasLine = len(fields) > 2; spec.hasLine {
		if spec.line, err = parseNumber(fields[2]); err != nil {
			return spec, errors.New("the line must be a number")
		}
	}
	return spec, nil
}

func parseNumber(text string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	return int(n), err
}
