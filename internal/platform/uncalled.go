package platform

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/frontend/source"
)

// uncalledFunctions lists the external functions that nothing mentions, each with the missing calls that could know it by name.
func (s *siting) uncalledFunctions() (found []suspect) {
	if len(s.missing)+len(s.foreign)+len(s.orphans) == 0 {
		return nil
	}
	inner := map[*frontend.Symbol]bool{}
	for _, f := range s.Functions() {
		if !f.Defined || f.Static || f.Model || f.Alias != "" || s.live.has[f] {
			continue
		}
		c := suspect{function: f, footprint: s.footprint(nil, f)}
		for _, g := range c.functions.list[1:] {
			inner[g] = inner[g] || !slices.Contains(s.Survey(g).Refers, f)
		}
		if !s.placed[f] && !c.functions.has[s.entry] && !s.runsOnlyByTheRules(f.Name) && s.findCallers(&c) {
			found = append(found, c)
		}
	}
	return slices.DeleteFunc(found, func(c suspect) bool { return inner[c.function] })
}

// findCallers works out which missing code could know a function by name, and reports whether any could.
//
// A library knows the names in its own header, and hooks. The rest of the user's functions is known only to
// a file of the user's that has been left out.
func (s *siting) findCallers(c *suspect) bool {
	f, own := c.function, words(c.function.Name)
	mentions, isOwn := s.foreignMentions(f.Name), s.isOwn(f.Pos.File)
	isHook := isOwn && (f.Declared == f.Pos.File && !f.Type().Elem.IsScalar() || isNamedLikeHook(own))
	c.interrupts = len(mentions) > 0 || len(s.orphans) > 0 && f.Params == 0 && isHook
	// If the one thread runs all its racing accesses anyway, another way to them tells nothing new.
	addsAccesses := sync.OnceValue(func() bool {
		return slices.ContainsFunc(c.functions.list, func(g *frontend.Symbol) bool {
			own := &footprint{}
			own.use(s.census, s.Survey(g))
			return !s.threads.functions.has[g] && own.conflicts(s.handlers)
		})
	})
	for _, call := range s.missing {
		m := call.Callee
		switch file := s.foreignFileOf(m.Name); {
		case file != "" && len(mentions) == 0:
			continue
		case len(mentions) > 0, isHook, m.Declared == f.Declared && (isOwn || isNamedLikeHook(own)):
			c.interrupts = true
		case !isOwn || !s.mayBeLeftOut(m):
			continue
		case f.Params == 0 && !f.Type().Elem.IsScalar() && (len(s.loader.handlers) == 0 || len(s.orphans) > 0):
			c.interrupts = true
		case !s.handlers.functions.has[call.Caller] && !s.spawns && !addsAccesses():
			continue
		}
		c.callers = append(c.callers, call)
	}
	return c.interrupts || c.callers != nil
}

// mayBeLeftOut reports whether a missing function may be in a file of the user's, and not in a library:
// no build description lists the files, and it has no header or one whose C file is there.
func (l *loader) mayBeLeftOut(m *frontend.Symbol) bool {
	if _, known := l.leftOut[m.Declared]; !known && !l.described && l.isOwn(m.Declared) {
		stem, isHeader := strings.CutSuffix(m.Declared, ".h")
		l.leftOut[m.Declared] = !isHeader || l.peek(stem+".c") != "" || slices.ContainsFunc(l.files, func(f source.File) bool {
			return l.peek(filepath.Join(filepath.Dir(f.Path), filepath.Base(stem)+".c")) != ""
		})
	}
	return l.leftOut[m.Declared]
}

// isNamedLikeHook reports whether the words of a name are those of on_receive or of Uart_RxCallback.
func isNamedLikeHook(words []string) bool {
	return len(words) > 0 && words[0] == "on" || slices.ContainsFunc(words, func(word string) bool {
		return isHandlerWord(word) || slices.Contains([]string{"callback", "cb", "hook", "interrupt"}, word)
	})
}

func (l *loader) isOwn(file string) bool {
	if _, known := l.ownFiles[file]; !known {
		l.ownFiles[file] = !l.config.IsVendor(file)
	}
	return l.ownFiles[file]
}

// runsOnlyByTheRules reports whether the target or the kernel has settled already if a function runs.
func (l *loader) runsOnlyByTheRules(name string) bool {
	return l.kernel != nil && (strings.HasPrefix(name, "vApplication") || l.kernelOwns(name) || l.kernelHandles(name)) ||
		strings.Contains(name, "Fault_Handler") || name == "MemManage_Handler" || name == "DebugMon_Handler"
}
