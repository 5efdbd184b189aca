package project

import (
	"fmt"
	"path"
	"strings"

	"github.com/irqcheck/irqcheck/internal/textfile"
)

// entry is one element of a JSON compilation database.
type entry struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Command   string   `json:"command"`
	Arguments []string `json:"arguments"`
}

// readDatabase returns the commands that compile C, C++ or assembly.
func readDatabase(name string) ([]*command, error) {
	text, err := textfile.Read(name, "")
	if err != nil {
		return nil, err
	}
	var entries []entry
	if err := textfile.DecodeJSON(text, &entries); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	paths, err := newLocator(name)
	if err != nil {
		return nil, err
	}
	var commands []*command
	for i, e := range entries {
		c, err := e.command(paths)
		if err != nil {
			return nil, fmt.Errorf("%s: entry %d: %w", name, i+1, err)
		}
		if c != nil {
			commands = append(commands, c)
		}
	}
	if !hasC(commands) {
		return nil, fmt.Errorf("%s: no entry compiles a C file", name)
	}
	return commands, nil
}

// command interprets an entry, and returns nil if it is for some other language.
func (e entry) command(paths *locator) (*command, error) {
	if e.File == "" || e.Command == "" && len(e.Arguments) == 0 {
		return nil, fmt.Errorf("it needs %q, and %q or %q", "file", "command", "arguments")
	}
	file := paths.join(e.Directory, e.File)
	if extension := strings.ToLower(path.Ext(file)); extension != ".c" && extension != ".i" && !isForeign(file) {
		return nil, nil
	}
	if paths.to == "" && !exists(paths.local(file)) {
		paths.findMoved(file)
	}
	c := newCommand(paths.local(file))
	if c.isForeign() {
		return c, nil
	}
	line := commandLine{
		windows: hasDrive(e.Directory) || hasDrive(e.File) || strings.Contains(e.Directory+e.File, `\`),
		locate:  func(name string) string { return paths.local(paths.join(e.Directory, name)) },
	}
	words := e.Arguments
	if len(words) == 0 {
		words = line.split(e.Command)
	}
	words, err := line.expand(words)
	if err != nil {
		return nil, err
	}
	c.readOptions(words, line.locate)
	return c, nil
}
