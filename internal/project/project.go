// Package project works out which C files make up a program, and with which options each is
// compiled. A configuration goes in, with its files, directories and compilation database; out
// come the units to parse, and the configuration completed by what the database tells. What the
// user has set always wins over what is inferred, and no program is ever run.
package project

import (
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
}

// Resolve returns the program's files, and c with the target, the chip and the layout flags that
// a compilation database names, where c has none.
func Resolve(c config.Config) (_ config.Config, files Files, err error) {
	commands, err := collect(c)
	if err != nil {
		return c, files, err
	}
	for _, command := range commands {
		if command.isForeign() {
			files.Foreign = append(files.Foreign, command.file.Path)
		}
	}
	if commands = slices.DeleteFunc(commands, (*command).isForeign); len(commands) == 0 {
		return c, files, errors.New("no C files to check: name files, a directory or a " + databaseName)
	}
	if c, err = infer(c, commands); err != nil {
		return c, files, err
	}
	system := toolchainHeaders(c.Target)
	for _, command := range commands {
		files.C = append(files.C, command.withUserOptions(c, system))
	}
	return c, files, nil
}

// withUserOptions puts the user's options ahead of the command's own.
func (c *command) withUserOptions(user config.Config, system []string) source.File {
	f := c.file
	f.Include = slices.Concat(user.Include, f.Include, c.system, system)
	for _, definition := range user.Define {
		define(&f, definition)
	}
	f.Undefine = slices.Concat(f.Undefine, user.Undefine)
	return f
}

// define adds a definition that overrides any earlier -U of the same macro.
func define(f *source.File, definition string) {
	name := definition[:strings.IndexAny(definition+"=", "=(")]
	f.Define = append(f.Define, definition)
	f.Undefine = slices.DeleteFunc(f.Undefine, func(other string) bool { return other == name })
}

// collect returns a command for each file, once. With a database, the other arguments choose
// among its entries, and may add files that it lacks.
func collect(c config.Config) ([]*command, error) {
	databases, paths, err := classify(c)
	if err != nil {
		return nil, err
	}
	var known []*command
	for _, path := range databases {
		commands, err := readDatabase(path)
		if err != nil {
			return nil, err
		}
		known = append(known, commands...)
	}
	if len(paths) == 0 {
		return distinct(known), nil
	}
	var chosen []*command
	for _, path := range paths {
		commands, err := choose(path, known)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, commands...)
	}
	return distinct(chosen), nil
}

// classify parts the compilation databases from the other arguments.
func classify(c config.Config) (databases, paths []string, err error) {
	if c.CompileCommands != "" {
		if databases = []string{c.CompileCommands}; isDirectory(c.CompileCommands) {
			databases[0] = filepath.Join(c.CompileCommands, databaseName)
		}
	}
	for _, path := range c.Files {
		switch inside := filepath.Join(path, databaseName); {
		case !exists(path):
			return nil, nil, fmt.Errorf("%s: no such file or directory", path)
		case strings.EqualFold(filepath.Ext(path), ".json"):
			databases = append(databases, path)
		case c.CompileCommands == "" && exists(inside):
			databases = append(databases, inside)
		default:
			paths = append(paths, filepath.Clean(path))
		}
	}
	return databases, paths, nil
}

// choose returns the commands for a file, or for the files beneath a directory.
func choose(path string, known []*command) ([]*command, error) {
	directory, wanted := isDirectory(path), identity(path)
	if !directory && isForeign(path) {
		return nil, fmt.Errorf("%s: only C can be checked, not C++ or assembly", path)
	}
	var chosen []*command
	for _, c := range known {
		if c.identity == wanted {
			c.file.Path = path
			return []*command{c}, nil
		} else if _, inside := beneath(wanted, c.identity); directory && inside {
			chosen = append(chosen, c)
		}
	}
	switch {
	case hasC(chosen):
		return chosen, nil
	case directory:
		return walk(path)
	}
	return []*command{newCommand(path)}, nil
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
	if err == nil && !hasC(commands) {
		err = fmt.Errorf("%s: the directory holds no C files and no %s", root, databaseName)
	}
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
	return slices.ContainsFunc(commands, func(c *command) bool { return !c.isForeign() })
}

func (c *command) isForeign() bool { return isForeign(c.file.Path) }

func isForeign(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".cc", ".cpp", ".cxx", ".c++", ".ino", ".s", ".sx", ".asm", ".a51":
		return true
	}
	return false
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
