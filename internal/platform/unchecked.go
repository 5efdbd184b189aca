package platform

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

// maxPeekBytes is the size of the largest file that is searched for names.
const maxPeekBytes = 4 << 20

// findUnchecked lists the files that are not C, and the handlers that have no body in C.
// One that such a file defines does run, so the check cannot pass without it.
func (l *loader) findUnchecked() {
	for _, path := range l.foreign {
		for _, name := range l.handlersIn(l.peekForeign(path)) {
			l.addUnread(name, path)
		}
	}
	var declared []string
	for _, s := range l.linked.Undefined() {
		if !s.Function || s.Static || l.kernelHandles(s.Name) || s.Params > 0 {
			continue
		}
		if v, ok := l.identify(s); ok && !l.unread[v.Name] && !l.unread[s.Name] {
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

func (l *loader) addUnread(name, path string) {
	if l.unread[name] || l.handlerNamed(name) != nil || l.kernelHandles(name) {
		return
	}
	l.unread[name] = true
	l.gaps = append(l.gaps, result.Gap{
		What: fmt.Sprintf("the handler %s is written in %s (%s), which is not read", name, language(path), path),
		Add:  "move it to a C file, or give a C model of it with --model",
	})
	what := fmt.Sprintf("the handler %s in %s, which is %s,", name, path, language(path))
	l.unknowns = append(l.unknowns, frontend.Callback{Function: l.linked.Unknown(what, l.entry)})
}

// findInAssembly reports a handler that a vector table names, if a file that is not C has more than a default for it.
func (l *loader) findInAssembly(name string) {
	if strings.Contains(strings.ToLower(name), "default") || slices.ContainsFunc(l.foreignMentions(name), func(path string) bool { return l.weakIn[path][name] }) {
		return
	}
	quoted := regexp.QuoteMeta(name)
	idles := regexp.MustCompile(`(?m)^\s*` + quoted + `:(\s*\w+:)*\s*((?i:[bj])\s+(\.|` + quoted + `)|(?i:bx\s+lr))\s*$`)
	if path := l.foreignFileOf(name); path != "" && !idles.MatchString(l.peekForeign(path)) {
		l.addUnread(name, path)
	}
}

// missingGaps says which functions are missing, and what has been assumed because of that.
func (l *loader) missingGaps() (gaps []result.Gap) {
	if len(l.missing) > 1 {
		gaps = append(gaps, result.Gap{What: enumerate(l.missing) + " have no body", Add: "add the files that define them, or state what they do in [[function]] tables"})
	} else if len(l.missing) == 1 {
		gaps = append(gaps, result.Gap{What: l.missing[0] + " has no body", Add: "add the file that defines it, or state what it does in a [[function]] table"})
	}
	if gaps = append(gaps, l.orphanGaps()...); len(l.calledBack) > 0 {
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
	if l.foreignText == nil {
		l.foreignText, l.foreignNames = map[string]string{}, map[string][]string{}
		l.weakIn, l.definedIn = map[string]map[string]bool{}, map[string]string{}
		for _, path := range l.foreign {
			text := l.peek(path)
			l.weakIn[path] = weakNames(text)
			if l.foreignText[path] = text; text != "" {
				l.sources = append(l.sources, path)
			}
			for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
				if files := l.foreignNames[name]; len(files) == 0 || files[len(files)-1] != path {
					l.foreignNames[name] = append(files, path)
				}
			}
		}
	}
	return l.foreignText[path]
}

// foreignMentions lists the files in C++ or assembly that have a name in them, or the symbol that SDCC makes of it.
func (l *loader) foreignMentions(name string) []string {
	l.peekForeign("")
	return slices.Concat(l.foreignNames[name], l.foreignNames["_"+name])
}

func definitionOf(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)\b` + regexp.QuoteMeta(name) + `(\s*\([^(){};]*\)\s*\{|:\s|[ \t]+PROC\b)`)
}

var weakDeclaration = regexp.MustCompile(`(?i)(?:\.weak|PUBWEAK)\s+(\w+)|EXPORT\s+(\w+)\s*\[WEAK`)

func weakNames(text string) map[string]bool {
	weak := map[string]bool{}
	for _, m := range weakDeclaration.FindAllStringSubmatch(text, -1) {
		weak[m[1]+m[2]] = true
	}
	return weak
}

// foreignFileOf returns the file in C++ or assembly that defines a function, or "".
func (l *loader) foreignFileOf(name string) string {
	files := l.foreignMentions(name)
	if _, known := l.definedIn[name]; !known && len(files) > 0 {
		i := slices.IndexFunc(files, func(path string) bool { return definitionOf(name).MatchString(l.foreignText[path]) })
		l.definedIn[name] = append([]string{""}, files...)[i+1]
	}
	return l.definedIn[name]
}

// foreignDefinition says which file that is not C defines a function, or returns "".
func (l *loader) foreignDefinition(name string) string {
	if path := l.foreignFileOf(name); path != "" {
		return fmt.Sprintf("%s is written in %s (%s), which irqcheck does not read; give --library to check the C files alone", name, language(path), path)
	}
	if i := slices.IndexFunc(l.foreign, func(path string) bool { return filepath.Ext(path) == ".ino" }); i >= 0 && name == "main" {
		return fmt.Sprintf("%s is an Arduino sketch: it and its main are C++, which irqcheck does not read", l.foreign[i])
	}
	return ""
}

func (l *loader) kernelHandles(name string) bool {
	return l.kernel != nil && slices.Contains(l.kernel.Handlers, name)
}

// handlersIn finds, by their spelling alone, the handlers that C++ or assembly defines.
func (l *loader) handlersIn(text string) (names []string) {
	weak := weakNames(text)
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
