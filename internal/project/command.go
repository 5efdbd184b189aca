package project

import (
	"path"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source"
)

// command is what matters of one run of a compiler.
type command struct {
	file     source.File
	identity string
	system   []string // the directories that are searched after those of -I
	// compiler is the lower-case name of the program, or the triple of --target.
	compiler string
	// machine has the -m options, and layout the options that change types.
	machine, layout []string
}

func newCommand(path string) *command {
	return &command{file: source.File{Path: path}, identity: identity(path)}
}

// optionsWithValue lists the options whose value is joined to them or is the next word. No
// option stands after one that is its prefix.
func optionsWithValue() []string {
	return []string{
		"-I", "-D", "-U", "-isystem", "-idirafter", "-iquote", "-include-pch", "-include", "-imacros",
		"--include_path", "--include", "--define", "--undefine", "--preinclude", "--target", "-target", "--cpu",
		"-o", "-MF", "-MT", "-MQ", "-Xlinker", "-Xassembler",
	}
}

func (c *command) readOptions(words []string, locate func(string) string) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		switch option, value := cutOption(word); {
		case option != "":
			if word == option && i+1 < len(words) {
				i++
				value = words[i]
			}
			c.set(option, value, locate)
		case strings.HasPrefix(word, "-m"):
			c.machine = append(c.machine, strings.ToLower(word))
		case isLayoutFlag(word):
			c.layout = append(c.layout, word)
		case c.compiler == "":
			c.compiler = compilerName(word)
		}
	}
}

func cutOption(word string) (option, value string) {
	for _, option := range optionsWithValue() {
		if value, found := strings.CutPrefix(word, option); found {
			return option, strings.TrimPrefix(value, "=")
		}
	}
	return "", ""
}

func (c *command) set(option, value string, locate func(string) string) {
	f := &c.file
	switch option {
	case "-I", "--include_path":
		f.Include = append(f.Include, locate(value))
	case "-isystem", "-idirafter":
		c.system = append(c.system, locate(value))
	case "-iquote":
		f.Quote = append(f.Quote, locate(value))
	case "-include", "--include", "-imacros", "--preinclude":
		// What is not in the compiler's working directory is looked for like any header.
		if exists(locate(value)) {
			value = locate(value)
		}
		f.Force = append(f.Force, value)
	case "-D", "--define":
		define(f, value)
	case "-U", "--undefine":
		f.Undefine = append(f.Undefine, value)
	case "--target", "-target":
		c.compiler = strings.ToLower(value)
	case "--cpu":
		c.machine = append(c.machine, "-mcpu="+strings.ToLower(value))
	}
}

// compilerName returns the name of a program, or nothing for a wrapper around the compiler.
func compilerName(program string) string {
	name := strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/"))), ".exe")
	if name == "ccache" || name == "sccache" || name == "distcc" {
		return ""
	}
	return name
}
