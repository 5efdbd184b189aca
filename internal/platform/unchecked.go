package platform

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

// maxPeekBytes is the size of the largest file that is searched for names.
const maxPeekBytes = 4 << 20

// remarkOnUnchecked names the files that are not C, and the handlers that have no body in C.
func (l *loader) remarkOnUnchecked() {
	if len(l.foreign) > 0 {
		l.remark("C++ and assembly are not checked, nor is any handler or task in them: %s", enumerate(l.foreign))
	}
	seen := map[string]bool{}
	for _, path := range l.foreign {
		names := slices.DeleteFunc(l.handlersIn(l.peek(path)), func(name string) bool { return seen[name] || l.handlerNamed(name) != nil })
		for _, name := range names {
			seen[name] = true
		}
		if len(names) > 0 {
			l.remark("not checked, since defined in %s: the handler %s", path, enumerate(names))
		}
	}
	var declared []string
	for _, s := range l.linked.Undefined() {
		if !s.Function || s.Static || slices.Contains(l.program.Bodiless, s.Name) || l.kernelHandles(s.Name) {
			continue
		}
		if v, ok := l.identify(s); ok && !seen[v.Name] && !seen[s.Name] {
			declared = append(declared, v.Name)
		}
	}
	if len(declared) > 0 {
		l.remark("not checked, since no C file defines it: the handler %s", enumerate(declared))
	}
}

func (l *loader) kernelHandles(name string) bool {
	return l.kernel != nil && slices.Contains(l.kernel.Handlers, name)
}

// handlersIn finds, by their spelling alone, the handlers that C++ or assembly defines.
func (l *loader) handlersIn(text string) (names []string) {
	weak := map[string]bool{}
	for _, m := range regexp.MustCompile(`(?i)(?:\.weak|PUBWEAK)\s+(\w+)|EXPORT\s+(\w+)\s*\[WEAK`).FindAllStringSubmatch(text, -1) {
		weak[m[1]+m[2]] = true
	}
	definition := regexp.MustCompile(`(?m)^\s*(?:ISR|SIGNAL)\s*\(\s*(\w+)|\b(\w+)\s*\(\s*(?:void)?\s*\)\s*\{|^\s*(\w+)(?::|[ \t]+PROC\b)`)
	for _, m := range definition.FindAllStringSubmatch(text, -1) {
		name := m[1] + m[2] + m[3]
		_, known := l.identify(&frontend.Symbol{Name: name})
		if (known || m[1] != "" || strings.HasSuffix(name, "_vect")) && !weak[name] && !l.kernelHandles(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// peek returns the text of a file, or nothing if it cannot be read in a moment.
func (l *loader) peek(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxPeekBytes {
		return ""
	}
	text, _ := textfile.Read(path, l.config.Encoding)
	return text
}

// enumerate lists names for a remark, or the first of them if they are many.
func enumerate(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
