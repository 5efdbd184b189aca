package platform

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

// maxPeekBytes is the size of the largest file that is searched for names.
const maxPeekBytes = 4 << 20

// findUnchecked lists the files that are not C, and the handlers that have no body in C.
// One that such a file defines does run, so the check cannot pass without it.
func (l *loader) findUnchecked() {
	seen := map[string]bool{}
	for _, path := range l.foreign {
		for _, name := range l.handlersIn(l.peekForeign(path)) {
			if seen[name] || l.handlerNamed(name) != nil {
				continue
			}
			seen[name] = true
			l.gaps = append(l.gaps, result.Gap{
				What: fmt.Sprintf("the handler %s is written in %s (%s), which is not read", name, language(path), path),
				Add:  "move it to a C file, or give a C model of it with --model",
			})
			what := fmt.Sprintf("the handler %s in %s, which is %s,", name, path, language(path))
			l.unknowns = append(l.unknowns, frontend.Callback{Function: l.linked.Unknown(what, l.entry)})
		}
	}
	var declared []string
	for _, s := range l.linked.Undefined() {
		if !s.Function || s.Static || l.kernelHandles(s.Name) || s.Params > 0 {
			continue
		}
		if v, ok := l.identify(s); ok && !seen[v.Name] && !seen[s.Name] {
			declared = append(declared, v.Name)
		}
	}
	if len(declared) > 0 {
		l.gaps = append(l.gaps, result.Gap{What: "no C file defines the handler " + enumerate(declared), Add: "add the file that does"})
	}
	if cpp := slices.DeleteFunc(slices.Clone(l.foreign), func(path string) bool { return language(path) != "C++" }); len(cpp) > 0 {
		l.gaps = append(l.gaps, result.Gap{What: "C++ is not read: " + enumerate(cpp), Add: "state what its functions do in [[function]] tables"})
	}
}

// missingGaps says which functions are missing, and what has been assumed because of that.
func (l *loader) missingGaps() (gaps []result.Gap) {
	if len(l.missing) == 0 {
		return nil
	}
	gap := result.Gap{What: enumerate(l.missing) + " have no body", Add: "add the files that define them, or state what they do in [[function]] tables"}
	if len(l.missing) == 1 {
		gap = result.Gap{What: l.missing[0] + " has no body", Add: "add the file that defines it, or state what it does in a [[function]] table"}
	}
	if gaps = append(gaps, gap); len(l.calledBack) > 0 {
		gaps = append(gaps, result.Gap{
			What: "who calls " + enumerate(l.calledBack) + " is not known; missing code may",
			Add:  "add that code, or name each under calls or installs in a [[function]] table",
		})
	}
	return gaps
}

func language(path string) string {
	if slices.Contains([]string{".s", ".asm", ".a51", ".sx", ".s43", ".src"}, strings.ToLower(filepath.Ext(path))) {
		return "assembly"
	}
	return "C++"
}

// peekForeign returns the text of a file that is not C. The program then depends on it.
func (l *loader) peekForeign(path string) string {
	if _, read := l.foreignText[path]; !read {
		if l.foreignText == nil {
			l.foreignText = map[string]string{}
		}
		if l.foreignText[path] = l.peek(path); l.foreignText[path] != "" {
			l.sources = append(l.sources, path)
		}
	}
	return l.foreignText[path]
}

// foreignMentions reports whether C++ or assembly has a name in it.
func (l *loader) foreignMentions(name string) bool {
	return slices.ContainsFunc(l.foreign, func(path string) bool {
		return strings.Contains(l.peekForeign(path), name) && regexp.MustCompile(`\b_?`+regexp.QuoteMeta(name)+`\b`).MatchString(l.peekForeign(path))
	})
}

// foreignDefinition says which file that is not C defines a function, or returns "".
func (l *loader) foreignDefinition(name string) string {
	definition := regexp.MustCompile(`(?m)\b` + regexp.QuoteMeta(name) + `(\s*\([^(){};]*\)\s*\{|:\s|[ \t]+PROC\b)`)
	for _, path := range l.foreign {
		switch {
		case definition.MatchString(l.peekForeign(path)):
			return fmt.Sprintf("%s is written in %s (%s), which irqcheck does not read; give --library to check the C files alone", name, language(path), path)
		case name == "main" && filepath.Ext(path) == ".ino":
			return fmt.Sprintf("%s is an Arduino sketch: it and its main are C++, which irqcheck does not read", path)
		}
	}
	return ""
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
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
