package project

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/internal/config"
)

// command is what matters of one run of a compiler. Every build description is read as such runs.
type command struct {
	file     source.File
	identity string
	foreign  bool     // C++ or assembly
	system   []string // the directories that are searched after those of -I
	// compiler is the lower-case name of the program, and empty for a file that no build compiles.
	compiler, triple string
	// flags has the other options, in their order. Some name the machine, change types or predefine macros.
	flags []string
}

func newCommand(path string) *command {
	return &command{file: source.File{Path: path}, identity: identity(path), foreign: isForeign(path)}
}

// withOptionsOf returns the command that compiles a file as another command does.
func (c *command) withOptionsOf(other *command) *command {
	borrowed := *other
	borrowed.file.Path, borrowed.identity, borrowed.foreign = c.file.Path, c.identity, c.foreign
	return &borrowed
}

// optionsWithValue lists the options whose value is joined to them or is the next word. No
// option stands after one that is its prefix.
var optionsWithValue = []string{
	"-I", "-D", "-U", "-isystem", "-idirafter", "-iquote", "-include-pch", "-include", "-imacros", "--imacros", "-isysroot", "--sysroot",
	"--include_path", "--include-directory", "--include", "--define-macro", "--define", "--undefine-macro", "--undefine", "--preinclude",
	"--target", "-target", "--cpu", "--core", "--fpu", "-o", "-MF", "-MT", "-MQ", "-Xlinker", "-Xassembler",
}

// options calls visit for each option with its value, and for each other word with no option.
func options(words []string, visit func(option, value string)) {
	words = unwrapped(words)
	for i := 0; i < len(words); i++ {
		known := slices.IndexFunc(optionsWithValue, func(option string) bool { return strings.HasPrefix(words[i], option) })
		if known < 0 {
			visit("", words[i])
			continue
		}
		option := optionsWithValue[known]
		if words[i] == option && i+1 < len(words) {
			i++
			visit(option, words[i])
		} else {
			visit(option, strings.TrimPrefix(words[i][len(option):], "="))
		}
	}
}

// unwrapped spells the options that a driver hands on to its preprocessor as ordinary ones.
func unwrapped(words []string) (plain []string) {
	for _, word := range words {
		if list, found := strings.CutPrefix(word, "-Wp,"); found {
			plain = append(plain, strings.Split(list, ",")...)
		} else if word != "-Xclang" && word != "-Xpreprocessor" {
			plain = append(plain, word)
		}
	}
	return plain
}

func (c *command) readOptions(words []string, locate func(string) string) {
	f := &c.file
	options(words, func(option, value string) {
		switch option {
		case "":
			if strings.HasPrefix(value, "-") {
				c.flags = append(c.flags, value)
			} else if c.compiler == "" {
				c.compiler = compilerName(value)
			}
		case "-I", "--include_path", "--include-directory":
			f.Include = append(f.Include, locate(value))
		case "-isystem", "-idirafter":
			c.system = append(c.system, locate(value))
		case "-isysroot", "--sysroot":
			c.system = append(c.system, filepath.Join(locate(value), "include"))
		case "-iquote":
			f.Quote = append(f.Quote, locate(value))
		case "-include", "--include", "-imacros", "--imacros", "--preinclude":
			// What is not in the compiler's working directory is looked for like any header.
			if exists(locate(value)) {
				value = locate(value)
			}
			f.Force = append(f.Force, value)
		case "-D", "--define", "--define-macro":
			define(f, value)
		case "-U", "--undefine", "--undefine-macro":
			f.Undefine = append(f.Undefine, value)
		case "--target", "-target":
			c.triple = strings.ToLower(value)
		case "--cpu", "--core":
			c.flags = append(c.flags, "-mcpu="+value)
		case "--fpu":
			c.flags = append(c.flags, "-mfpu="+value)
		}
	})
}

// option returns, in lower case, the value of the last flag with this prefix.
func (c *command) option(prefix string) string {
	for _, word := range slices.Backward(c.flags) {
		if value, found := strings.CutPrefix(word, prefix); found {
			return strings.ToLower(value)
		}
	}
	return ""
}

func (c *command) has(flag string) bool { return slices.Contains(c.flags, flag) }

// optimization returns one of config.Optimizations, or nothing for a file that no build compiles.
func (c *command) optimization() string {
	switch level := c.option("-O"); {
	case c.compiler == "":
		return ""
	case slices.Contains(config.Optimizations, level):
		return level
	case level == "n" || level == "" && !c.has("-O") && !c.isA("sdcc", "c51", "armcc"):
		return "0"
	}
	return "1"
}

// isA reports whether the compiler, or the triple that it is given, starts with one of the names.
func (c *command) isA(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.HasPrefix(c.compiler, name) || strings.HasPrefix(c.triple, name)
	})
}

// compilerName returns the name of a program, or nothing for what stands before the compiler.
func compilerName(program string) string {
	name := strings.TrimSuffix(strings.ToLower(path.Base(slashed(program))), ".exe")
	if strings.Contains(program, "=") || slices.Contains([]string{"ccache", "sccache", "distcc", "icecc", "env", "time", "wine"}, name) {
		return ""
	}
	return name
}
