package platform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/internal/result"
)

// This file is about programs whose vector table, or a part of it, is not among the sources.

func isHandlerWord(word string) bool {
	return word == "irq" || word == "isr" || word == "irqhandler" || word == "handler"
}

func (l *loader) isServed(line int) bool {
	return slices.ContainsFunc(l.handlers, func(h *handler) bool { return h.HasLine && h.Line == line })
}

// findNamedAfterLines adds each uncalled function that is named after a line without a handler, as isr_eic is after EIC_IRQn.
func (l *loader) findNamedAfterLines(c *census) {
	for _, f := range l.linked.Functions() {
		if !f.Defined || f.Static || f.Model || f.Alias != "" || f.Params > 0 || c.live.has[f] || l.placed[f] {
			continue
		}
		all := strings.Split(strings.ToLower(f.Name), "_")
		rest := slices.DeleteFunc(slices.Clone(all), isHandlerWord)
		if len(rest) == len(all) {
			continue
		}
		if line, ok := (constants{l}).Constant(strings.ToUpper(strings.Join(rest, "_")) + lineSuffix); ok && line >= 0 && !l.isServed(int(line)) {
			l.addHandler(f, nil, int(line))
		}
	}
}

// findOrphans lists the lines of the NVIC that the program enables and that no handler can belong to.
func (l *loader) findOrphans(c *census) {
	if l.orphans = nil; slices.ContainsFunc(l.handlers, func(h *handler) bool { return !h.HasLine && !h.assumed }) {
		return
	}
	const lines = 240
	for _, enable := range slices.DeleteFunc(l.linked.Lookup("NVIC_EnableIRQ"), func(s *frontend.Symbol) bool { return !s.Model }) {
		for _, call := range c.callers[enable] {
			for _, values := range c.Evaluate(call.Caller, call.Args, c.callers) {
				if len(values) == 1 && values[0].Reg == 0 && values[0].Bits < lines && !l.isServed(int(values[0].Bits)) {
					l.orphans = append(l.orphans, int(values[0].Bits))
				}
			}
		}
	}
	slices.Sort(l.orphans)
	l.orphans = slices.Compact(l.orphans)
}

func (l *loader) orphanGaps() (gaps []result.Gap) {
	var lines []string
	for _, line := range l.orphans {
		lines = append(lines, fmt.Sprint(line))
	}
	if lines != nil {
		gaps = append(gaps, result.Gap{
			What: "the program enables IRQn " + enumerate(lines) + ", but no handler for that is found",
			Add:  "add its file, or name it with --isr NAME::LINE",
		})
	}
	return gaps
}
