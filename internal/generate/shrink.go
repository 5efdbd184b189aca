package generate

import (
	"slices"
	"strings"
)

// Shrink returns a program for which fails still holds, and from which no statement, block
// or handler can be taken, and no bound lowered. fails must be false for text that does not compile.
func Shrink(p Program, fails func(Program) bool) Program {
	for shrunk := true; shrunk; {
		shrunk = false
		try := func(candidate Program) bool {
			if !fails(candidate) {
				return false
			}
			p, shrunk = candidate, true
			return true
		}
		for i := strings.Count(p.Text, "\n") - 1; i >= 0; i-- {
			_ = slices.ContainsFunc(withoutLine(p, i), try)
		}
		_ = slices.ContainsFunc(withLessConfig(p), try)
	}
	return p
}

// withoutLine drops line i or, if it opens a block, the block or only its first and last lines.
func withoutLine(p Program, i int) []Program {
	lines := slices.Collect(strings.Lines(p.Text))
	depth := func(line string) int { return strings.Count(line, "{") - strings.Count(line, "}") }
	if i >= len(lines) || depth(lines[i]) < 0 {
		return nil
	}
	end := i
	for open := depth(lines[i]); open > 0 && end+1 < len(lines); open += depth(lines[end]) {
		end++
	}
	join := func(kept []string) Program {
		return Program{Text: strings.Join(slices.Concat(lines[:i], kept, lines[end+1:]), ""), Config: p.Config}
	}
	if end > i+1 {
		return []Program{join(nil), join(lines[i+1 : end])}
	}
	return []Program{join(nil)}
}

func withLessConfig(p Program) []Program {
	var smaller []Program
	for i := range p.Config.ISR {
		c := p
		c.Config.ISR = slices.Delete(slices.Clone(p.Config.ISR), i, i+1)
		smaller = append(smaller, c)
	}
	c := p
	for _, bound := range []*int{&c.Config.Arrivals, &c.Config.Nesting, &c.Config.Switches} {
		// Zero would ask for the default.
		if *bound > 1 {
			*bound--
			smaller = append(smaller, c)
			*bound++
		}
	}
	return smaller
}
