package platform

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/target"
)

// surroundEntry makes the entry function start with what runs before it, and end with the destructors.
func (l *loader) surroundEntry() {
	type ranked struct {
		frontend.Callback
		rank int
	}
	const startUp, early, unranked = -200, -100, 1 << 16
	var first []ranked
	var last []frontend.Callback
	rank := func(text string) int {
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		return unranked
	}
	named := takeCensus(l.linked, l.roots)
	for _, c := range l.callsFromReset() {
		first = append(first, ranked{c, startUp})
	}
	for _, s := range l.linked.Functions() {
		section, _ := s.Argument("section")
		priority, constructs := s.Argument("constructor")
		_, destructs := s.Argument("destructor")
		switch stage, inits := strings.CutPrefix(section, ".init"); {
		case !s.Defined || s == l.entry:
		case constructs:
			first = append(first, ranked{frontend.Callback{Function: s}, rank(priority)})
		case inits && len(stage) == 1:
			first = append(first, ranked{frontend.Callback{Function: s}, early + rank(stage)})
		case slices.Contains(target.EarlyHooks, s.Name):
			first = append(first, ranked{frontend.Callback{Function: s}, early})
		case destructs:
			last = append(last, frontend.Callback{Function: s})
			l.inThreads = append(l.inThreads, s)
		case !named.live.has[s] && l.isCalledByStartUpAssembly(s):
			first = append(first, ranked{frontend.Callback{Function: s, Assumes: "the start-up code calls " + s.Name}, startUp})
		}
	}
	for _, s := range l.linked.Variables() {
		section, placed := s.Argument("section")
		if !placed || isVectorSection(section) || named.live.has[s] {
			continue
		}
		for _, f := range l.linked.Survey(s).Takes {
			c := frontend.Callback{Function: f}
			if !strings.Contains(section, "init_array") && !strings.HasPrefix(section, ".ctors") {
				c.Assumes = "the table in section " + section + " is used to call " + f.Name
			}
			if f.Defined && !l.placed[f] && f != l.entry {
				first = append(first, ranked{c, rank(section[strings.LastIndex(section, ".")+1:])})
			}
		}
	}
	slices.SortStableFunc(first, func(a, b ranked) int { return a.rank - b.rank })
	var calls []frontend.Callback
	for _, r := range first {
		calls, l.inThreads = append(calls, r.Callback), append(l.inThreads, r.Function)
	}
	l.entry.Surround(append(calls, l.unknowns...), last)
}

// callsFromReset lists the functions without parameters that the function for reset calls on its way to the
// entry function. Its own statements only prepare memory, as the machine's reset does here.
func (l *loader) callsFromReset() (calls []frontend.Callback) {
	toEntry := func(s *frontend.Symbol) bool {
		return s != nil && takeCensus(l.linked, []*frontend.Symbol{s}).live.has[l.entry]
	}
	passed := map[*frontend.Symbol]bool{nil: true, l.entry: true}
	for f := l.reset; !passed[f]; {
		passed[f] = true
		v := l.linked.Survey(f)
		f = nil
		onward := slices.IndexFunc(v.Calls, func(call frontend.Call) bool {
			// A kernel is handed the function from which its first task calls main.
			for _, next := range append((&census{Linked: l.linked}).handed(call), call.Callee) {
				if !passed[next] && toEntry(next) || next == l.entry {
					f = next
					return true
				}
			}
			return false
		})
		for _, call := range v.Calls[:max(onward, 0)] {
			c := frontend.Callback{Function: call.Callee}
			// A kernel undoes some of this as it starts its first task, such as a mask.
			if !call.Precedes(v.Calls[onward]) || v.Calls[onward].Callee != f {
				c.Assumes = "the start-up code calls " + c.Function.Name
			}
			if c.Function.Defined && !c.Function.Model && c.Function.Params == 0 && !l.linked.Survey(c.Function).Endless {
				calls = append(calls, c)
			}
		}
	}
	return calls
}

// loopsOfStartUpAssembly lists the functions with a main loop that assembly calls, and does not just put in a table.
func (l *loader) loopsOfStartUpAssembly() []*frontend.Symbol {
	return slices.DeleteFunc(slices.Clone(l.linked.Functions()), func(f *frontend.Symbol) bool {
		return !f.Defined || f.Static || f.Model || !l.linked.Survey(f).Endless || !slices.ContainsFunc(l.foreignMentions(f.Name), func(path string) bool {
			return language(path) == "assembly" && regexp.MustCompile(`(?im)^[^.;/@]*\b(bl?|jal|j|\w?call|\w?jmp)\s+_?`+regexp.QuoteMeta(f.Name)+`\b`).MatchString(l.peekForeign(path))
		})
	})
}

var interruptReturn = regexp.MustCompile(`(?i)\b(mret|reti|iret\w?|rett)\b`)

// isCalledByStartUpAssembly reports whether only assembly that is no part of a handler names a function.
func (l *loader) isCalledByStartUpAssembly(f *frontend.Symbol) bool {
	if f.Static || f.Model || f.Alias != "" || l.placed[f] || len(l.foreign) == 0 || l.handlerNamed(f.Name) != nil || l.runsOnlyByTheRules(f.Name) {
		return false
	}
	files := l.foreignMentions(f.Name)
	return len(files) > 0 && !slices.ContainsFunc(files, func(path string) bool {
		text := l.peekForeign(path)
		return language(path) != "assembly" || f.Name != "SystemInit" && (interruptReturn.MatchString(text) || len(l.handlersIn(text)) > 0)
	}) && !l.linked.Survey(f).Endless && !takeCensus(l.linked, []*frontend.Symbol{f}).live.has[l.entry]
}
