package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"github.com/irqcheck/irqcheck/internal/result"
)

// trace prints an interleaving, with a column for each context.
func (p *printer) trace(steps []result.Step, highlight color.Attribute) {
	contexts, lanes := result.Lanes(steps)
	gutter, widths := 0, make([]int, len(contexts))
	for lane, context := range contexts {
		widths[lane] = width(context)
	}
	for i, step := range steps {
		gutter = max(gutter, width(shortPlace(step.Place)))
		widths[lanes[i]] = max(widths[lanes[i]], width(cellOf(step)), width(asideOf(step)))
	}
	row := func(place string, cell func(lane int) (string, []color.Attribute)) {
		var cells strings.Builder
		for lane := range contexts {
			text, style := cell(lane)
			fmt.Fprintf(&cells, " %s %s%s", p.paint("|", color.FgBlue), p.paint(text, style...), padding(text, widths[lane]))
		}
		p.line("  %s%s%s", padding(place, gutter), p.paint(place, color.FgBlue), painted(cells.String()))
	}
	row("", func(lane int) (string, []color.Attribute) { return contexts[lane], []color.Attribute{color.Bold} })
	for i, step := range steps {
		row(shortPlace(step.Place), func(lane int) (string, []color.Attribute) {
			switch {
			case lane != lanes[i]:
				return "", nil
			case step.Access != 0:
				return cellOf(step), []color.Attribute{highlight}
			default:
				return cellOf(step), nil
			}
		})
		if step.Aside() != "" {
			row("", func(lane int) (string, []color.Attribute) {
				if lane != lanes[i] {
					return "", nil
				}
				return asideOf(step), []color.Attribute{color.Faint}
			})
		}
	}
}

func shortPlace(place result.Place) string {
	if place.File == "" {
		return ""
	}
	return fmt.Sprint(filepath.Base(place.File), ":", place.Line)
}

func cellOf(step result.Step) string {
	return strings.TrimSpace(step.Describe() + " " + step.Numbers())
}

func asideOf(step result.Step) string { return "  " + step.Aside() }
