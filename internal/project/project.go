// Package project works out which C files make up a program, and with which options each is
// compiled. A configuration goes in, with its files, directories and build description; out come
// the units to parse, and the configuration completed by what the description tells.
//
// Each kind of description has a reader that spells it as runs of a compiler, so options are
// interpreted in one place. What the user has set always wins over what is inferred, and only
// [DryRun] runs a program.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/internal/config"
)

const databaseName = "compile_commands.json"

// Files are the sources of a program.
type Files struct {
	C []source.File
	// Foreign has the paths of those in C++ or assembly, which cannot be checked.
	Foreign []string
	// Whole is set if they are all that a build description lists.
	Whole bool
	// Remarks say which build was taken, and which of its options were not.
	Remarks []string
}

// Resolve returns the program's files, and c with the target, the chip, the optimisation level and
// the layout flags that a build description names, where c has none.
func Resolve(c config.Config) (_ config.Config, files Files, err error) {
	descriptions, paths, err := classify(c)
	if err != nil {
		return c, files, err
	}
	files.Whole = len(paths) == 0
	commands, remarks, err := collect(c, descriptions, paths)
	if err != nil {
		return c, files, err
	}
	if !hasC(commands) {
		return c, files, noC(ErrNotFound.Error(), commands)
	}
	for _, command := range commands {
		if command.foreign {
			files.Foreign = append(files.Foreign, command.file.Path)
		}
	}
	commands = slices.DeleteFunc(commands, func(c *command) bool { return c.foreign })
	optimization := c.Optimize
	if c, err = infer(c, commands); err != nil {
		return c, files, err
	}
	system := toolchainHeaders(c.Target)
	if first := commands[0]; first.isA("armcc", "armclang", "iccarm") {
		system = append(cmsisCore(slices.Concat(c.Include, first.file.Include)), system...)
	}
	for _, command := range commands {
		macros := command.macros(c.Target, cmp.Or(optimization, command.optimization()))
		files.C = append(files.C, command.withUserOptions(c, macros, system))
	}
	for _, flag := range unmodelled {
		if i := slices.IndexFunc(commands, func(c *command) bool { return c.has(flag) }); i >= 0 {
			remarks = append(remarks, fmt.Sprintf("the option %s of %s is not followed", flag, commands[i].file.Path))
		}
	}
	files.Remarks = remarks
	return c, files, nil
}

// noC words the fault of a program with no C in it.
func noC(fault string, commands []*command) error {
	if i := slices.IndexFunc(commands, func(c *command) bool { return !isAssembly(c.file.Path) }); i >= 0 {
		return fmt.Errorf("%s is C++, and C++ is not read: only C can be checked", commands[i].file.Path)
	}
	return errors.New(fault)
}

// withUserOptions lays the command's own options over the compiler's macros, and the user's over both.
func (c *command) withUserOptions(user config.Config, macros, system []string) source.File {
	f := source.File{
		Path: c.file.Path, Quote: c.file.Quote, Force: slices.Concat(c.file.Force, user.Force),
		Include: slices.Concat(user.Include, c.file.Include, c.system, system),
	}
	for _, macro := range macros {
		if name, absent := strings.CutPrefix(macro, "-"); absent {
			f.Undefine = append(f.Undefine, name)
		} else {
			define(&f, macro)
		}
	}
	for _, layer := range []source.File{c.file, {Define: user.Define, Undefine: user.Undefine}} {
		for _, definition := range layer.Define {
			define(&f, definition)
		}
		f.Undefine = append(f.Undefine, layer.Undefine...)
	}
	return f
}

func macroName(definition string) string { return definition[:strings.IndexAny(definition+"=", "=(")] }

// define adds a definition that overrides any earlier -U of the same macro.
func define(f *source.File, definition string) {
	f.Define = append(f.Define, definition)
	f.Undefine = slices.DeleteFunc(f.Undefine, func(other string) bool { return other == macroName(definition) })
}

// collect returns a command for each file, once. With a description, the other arguments choose
// among its files, and may add files that it lacks.
func collect(c config.Config, descriptions, paths []string) (chosen []*command, remarks []string, err error) {
	if c.Build != "" && len(descriptions) == 0 {
		return nil, nil, fmt.Errorf("--build %s needs a build description to choose from", c.Build)
	}
	var known []*command
	for _, path := range descriptions {
		commands, remark, err := commandsOf(path, c, paths)
		if err != nil {
			return nil, nil, err
		}
		if known = append(known, commands...); remark != "" {
			remarks = append(remarks, remark)
		}
	}
	if len(paths) == 0 {
		return distinct(known), remarks, nil
	}
	for _, path := range paths {
		commands, err := choose(path, known)
		if err != nil {
			return nil, nil, err
		}
		chosen = append(chosen, commands...)
	}
	return distinct(chosen), remarks, nil
}

// classify parts the build descriptions from the other arguments.
func classify(c config.Config) (descriptions, paths []string, err error) {
	if c.CompileCommands != "" {
		if descriptions = []string{c.CompileCommands}; isDirectory(c.CompileCommands) {
			descriptions[0] = filepath.Join(c.CompileCommands, databaseName)
		}
	}
	for _, path := range c.Files {
		switch inside := filepath.Join(path, databaseName); {
		case !exists(path):
			return nil, nil, fmt.Errorf("%s: no such file or directory", path)
		case readerOf(path) != nil && !isDirectory(path):
			descriptions = append(descriptions, path)
		case c.CompileCommands == "" && exists(inside):
			descriptions = append(descriptions, inside)
		default:
			paths = append(paths, filepath.Clean(path))
		}
	}
	return descriptions, paths, nil
}

// choose returns the commands for a file, or for the files beneath a directory. A file that no
// command compiles takes the options of the first C file that one does.
func choose(path string, known []*command) (chosen []*command, err error) {
	switch chosen = commandsBeneath(path, known); {
	case isDirectory(path) && hasC(chosen):
		return chosen, nil
	case isDirectory(path):
		if chosen, err = walk(path); err == nil && !hasC(chosen) {
			err = noC(fmt.Sprintf("%s: the directory holds no C files and no %s", path, databaseName), chosen)
		}
	case len(chosen) > 0:
		chosen[0].file.Path = path
		return chosen[:1], nil
	default:
		chosen = []*command{newCommand(path)}
	}
	if model := slices.IndexFunc(known, func(c *command) bool { return !c.foreign }); model >= 0 {
		for i, c := range chosen {
			chosen[i] = c.withOptionsOf(known[model])
		}
	}
	return chosen, err
}

// commandsBeneath returns the commands for a file, or for those beneath a directory.
func commandsBeneath(path string, commands []*command) []*command {
	wanted := identity(path)
	return slices.DeleteFunc(slices.Clone(commands), func(c *command) bool {
		_, inside := beneath(wanted, c.identity)
		return !inside
	})
}

// walk finds the source files beneath a directory, but not those in hidden directories.
func walk(root string) (commands []*command, err error) {
	// The separator makes the walk follow a root that is a symbolic link.
	start := root + string(filepath.Separator)
	err = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == start:
			return err
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return filepath.SkipDir
		case !strings.HasPrefix(entry.Name(), ".") && !entry.IsDir() && (strings.EqualFold(filepath.Ext(path), ".c") || isForeign(path)):
			commands = append(commands, newCommand(path))
		}
		return nil
	})
	return commands, err
}

// distinct keeps the first command for each file.
func distinct(commands []*command) []*command {
	seen := map[string]bool{}
	return slices.DeleteFunc(commands, func(c *command) bool {
		repeated := seen[c.identity]
		seen[c.identity] = true
		return repeated
	})
}

func hasC(commands []*command) bool {
	return slices.ContainsFunc(commands, func(c *command) bool { return !c.foreign })
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func isSource(path string) bool { return hasExtension(path, ".c", ".i") || isForeign(path) }

func isForeign(path string) bool {
	return hasExtension(path, ".cc", ".cpp", ".cxx", ".c++", ".ino") || isAssembly(path)
}

func isAssembly(path string) bool { return hasExtension(path, ".s", ".sx", ".asm", ".a51") }

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
