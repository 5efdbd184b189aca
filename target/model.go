package target

import (
	"embed"
	"io/fs"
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
		{File: "assert.c", Replaces: true}}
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

// Text returns the model's source.
func (m Model) Text() []byte {
	// A test reads every model that a table names.
	text, _ := files.ReadFile("models/" + m.File)
	return text
}

// Functions lists the functions with linkage that the model defines. By convention these
// start in the first column, with the name on that line.
func (m Model) Functions() []string {
	var names []string
	for line := range strings.Lines(string(m.Text())) {
		head, _, found := strings.Cut(line, "(")
		if found && line[0] >= 'a' && line[0] <= 'z' && !strings.HasPrefix(line, "static ") && !strings.HasPrefix(line, "extern ") {
			names = append(names, head[strings.LastIndexAny(head, " *")+1:])
		}
	}
	return names
}
