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
	// A header has no names of its own: it can rely only on those that it uses.
	names := a.Names[g.path]
	isKnown := func(s target.Section) bool { return s.Needs != "" && names != nil && names.Has(s.Needs) }
	for _, suits := range []func(target.Section) bool{
		func(s target.Section) bool { return g.words[s.Needs] && (names == nil || isKnown(s)) },
		isKnown,
		func(s target.Section) bool { return s.Needs == "" },
	} {
		if i := slices.IndexFunc(all, func(s target.Section) bool { return suits(s) && g.fits(s) }); i >= 0 {
			return all[i], true
		}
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

// lineOf returns the number of the line that masks some handlers, or -1, which stands for all.
func lineOf(handlers []*ir.Handler) string {
	if h := handlers[0]; len(handlers) == 1 && h != nil && len(h.Gates) > 0 {
		if line, numbered := strings.CutPrefix(h.Gates[len(h.Gates)-1].Name, "line "); numbered {
			return line
		}
	}
	return "-1"
}
