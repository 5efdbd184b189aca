package advice

import (
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// section chooses how to make a region critical: as its file does elsewhere, else in a way that its headers allow.
func (a *Adviser) section(g *guard) (target.Section, bool) {
	all := a.Target.Advice.Sections
	if !g.inHandler {
		all = slices.Concat(a.ForTasks, g.sections, all)
	}
	all = slices.DeleteFunc(slices.Clone(all), func(s target.Section) bool { return !g.fits(s) })
	for _, files := range [][]string{{g.path}, a.Reads[g.path]} {
		if i := slices.IndexFunc(all, func(s target.Section) bool { return s.Needs != "" && a.mention(files, s.Needs) }); i >= 0 {
			return all[i], true
		}
	}
	if i := slices.IndexFunc(all, func(s target.Section) bool { return s.Needs == "" }); i >= 0 {
		return all[i], true
	}
	return target.Section{}, false
}

var (
	enters  = regexp.MustCompile(`(?i)(enter|begin)\w*crit|crit\w*(enter|begin)`)
	mirrors = strings.NewReplacer("enter", "exit", "Enter", "Exit", "ENTER", "EXIT", "begin", "end", "Begin", "End", "BEGIN", "END")
)

// ownSections returns a pair of calls such as EnterCritical() and ExitCritical(), if the file has one.
func (f *file) ownSections() []target.Section {
	isCall := func(i int) bool {
		return f.text(i+1) == "(" && f.text(i+2) == ")" && f.text(i+3) == ";" && f.text(i-1) != "="
	}
	for i := range f.tokens {
		if word := f.text(i); isCall(i) && enters.MatchString(word) {
			return []target.Section{{Needs: mirrors.Replace(word), Before: word + "();", After: mirrors.Replace(word) + "();"}}
		}
	}
	return nil
}

// mention reports whether one of some files has a word.
func (a *Adviser) mention(paths []string, word string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		key := [2]string{path, word}
		if _, known := a.mentions[key]; !known {
			whole := regexp.MustCompile(`\b` + regexp.QuoteMeta(word) + `\b`)
			a.mentions[key] = slices.ContainsFunc(a.sources.Lines(path), func(line string) bool { return strings.Contains(line, word) && whole.MatchString(line) })
		}
		return a.mentions[key]
	})
}

// lineOf returns the number of the line that masks some handlers, or -1, which stands for all.
func lineOf(handlers []*ir.Handler) string {
	if h := handlers[0]; len(handlers) == 1 && h != nil && len(h.Gates) > 0 {
		if line, numbered := strings.CutPrefix(h.Gates[len(h.Gates)-1].Name, "line "); numbered {
			return line
		}
	}
	return "-1"
}
