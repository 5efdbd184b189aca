package target

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

//go:embed include models
var files embed.FS

// Headers holds <irqcheck.h>, the headers of POSIX threads, and those that the models share.
var Headers, _ = fs.Sub(files, "include")

// Model is a C file that stands in for functions of a library, a kernel or the hardware.
type Model struct {
	File string
	// Replaces says that its functions take the place of the program's own of the same name.
	Replaces bool
	// Sign, if not empty, is a name without which the program means other functions by these names.
	Sign string
}

// Setting is a macro of the program that a model or a table depends on.
type Setting struct {
	Name    string
	Default int64
	// Remark is for the report of a program that does not define it, but names one of Matters.
	Remark  string
	Matters []string
}

// Library lists the models of the C library, which every target has.
func Library() []Model {
	return []Model{{File: "memory.c"}, {File: "string.c"}, {File: "heap.c"}, {File: "stdlib.c"}, {File: "stdio.c"},
		{File: "ctype.c"}, {File: "signal.c"}, {File: "assert.c", Replaces: true}}
}

// flagModel opens and closes the global enable bit of any target.
var flagModel = Model{File: "flag.c", Replaces: true}

// Functions of flagModel.
const (
	openFlag  = "__model_open"
	closeFlag = "__model_close"
	goToSleep = "__model_sleep"
	nothing   = "__model_nothing"
)

// Excerpt returns the model's source with only the functions that are wanted and those that they
// call, since parsing is most of the cost of a small program. It also lists the wanted ones.
//
// It relies on the models' layout: a definition starts in the first column, with its name on that
// line, ends there or at a brace in the first column, and comes before its uses.
func (m Model) Excerpt(wanted func(name string) bool) (text []byte, names []string) {
	// A test reads every model that a table names.
	whole, _ := files.ReadFile("models/" + m.File)
	kept := ""
	for _, part := range slices.Backward(split(string(whole))) {
		name := definedName(part)
		isWanted := name != "" && !strings.HasPrefix(part, "static ") && wanted(name)
		if isWanted {
			names = append(names, name)
		}
		if isWanted || name == "" || strings.Contains(kept, name+"(") || strings.Contains(kept, "("+name+",") {
			kept = part + kept
		}
	}
	return []byte(kept), names
}

// split cuts text before and after each definition of a function.
func split(text string) []string {
	var parts []string
	start, end, inBody := 0, 0, false
	for line := range strings.Lines(text) {
		at := end
		end += len(line)
		if !inBody && definedName(line) == "" {
			continue
		}
		if !inBody {
			parts, start = append(parts, text[start:at]), at
		}
		if inBody = strings.HasPrefix(text[end:], "{") || inBody && line[0] != '}'; !inBody {
			parts, start = append(parts, text[start:end]), end
		}
	}
	return append(parts, text[start:])
}

// definedName returns the function whose definition text starts with, or "".
func definedName(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	head, _, found := strings.Cut(line, "(")
	if !found || line[0] < 'a' || line[0] > 'z' || strings.HasPrefix(line, "extern ") {
		return ""
	}
	return head[strings.LastIndexAny(head, " *")+1:]
}
