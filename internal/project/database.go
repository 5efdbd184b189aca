package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/textfile"
)

// entry is one element of a JSON compilation database.
type entry struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Command   string   `json:"command"`
	Arguments []string `json:"arguments"`
	Output    string   `json:"output"`

	number int
}

// group has the entries of one target of CMake or Meson, or those of none.
type group struct {
	name    string
	objects string // the directory of its objects, from that of the entries
	entries []entry
	main    string
}

var objectDirectory = regexp.MustCompile(`^(?:.*/)?(?:CMakeFiles/([^/]+)\.dir|([^/]+)\.p)/`)

// readDatabase returns a build for each executable, with the libraries that it links.
func readDatabase(d description) ([]build, error) {
	var entries []entry
	if err := textfile.DecodeJSON(d.text, &entries); err != nil {
		return nil, fmt.Errorf("%s: %w", d.path, err)
	}
	var groups []*group
	byName := map[string]*group{}
	for i, e := range entries {
		if e.number = i + 1; e.File == "" || e.Command == "" && len(e.Arguments) == 0 {
			return nil, fmt.Errorf("%s: entry %d: it needs %q, and %q or %q", d.path, e.number, "file", "command", "arguments")
		}
		if !isSource(e.File) {
			continue
		}
		g := &group{}
		if m := objectDirectory.FindStringSubmatch(slashed(e.output())); m != nil {
			g.name, g.objects = m[1]+m[2], m[0]
		}
		if byName[g.name] == nil {
			byName[g.name], groups = g, append(groups, g)
		}
		byName[g.name].entries = append(byName[g.name].entries, e)
	}
	programs := d.programs(groups)
	if len(programs) < 2 {
		name := cmp.Or(append(programs, &group{})[0].name, "all")
		return []build{{name: name, commands: func() ([]*command, error) { return d.commands(groups) }}}, nil
	}
	var builds []build
	for _, p := range programs {
		builds = append(builds, build{name: p.name, main: p.main, commands: func() ([]*command, error) {
			link := d.linkCommand(p)
			return d.commands(append([]*group{p}, slices.DeleteFunc(slices.Clone(groups), func(g *group) bool {
				return g.main != "" || link != "" && !strings.Contains(link, "/"+g.name+".dir/") && !strings.Contains(link, "lib"+g.name+".a")
			})...))
		}})
	}
	return builds, nil
}

func (e entry) output() string {
	if i := slices.Index(e.Arguments, "-o"); i >= 0 && i+1 < len(e.Arguments) {
		return e.Arguments[i+1]
	}
	_, rest, _ := strings.Cut(e.Command, " -o ")
	return cmp.Or(e.Output, rest)
}

var mainDefinition = regexp.MustCompile(`\bmain\s*\([^;{}]*\{`)

// programs returns the groups that define main: a database does not say which are executables.
func (d description) programs(groups []*group) (programs []*group) {
	defines := map[string]bool{}
	for _, g := range groups {
		for _, e := range g.entries {
			if len(groups) < 2 || g.name == "" || g.main != "" {
				break
			}
			file := d.paths.source(e.Directory, e.File)
			if _, read := defines[file]; !read {
				text := peek(file)
				defines[file] = strings.Contains(text, "main") && mainDefinition.MatchString(text)
			}
			if defines[file] && !strings.Contains(d.linkText(g), " qc ") {
				g.main, programs = file, append(programs, g)
			}
		}
	}
	return programs
}

// linkText returns the command that links or archives a group, if CMake wrote Makefiles.
func (d description) linkText(g *group) string {
	return peek(d.paths.locate(g.entries[0].Directory, g.objects+"link.txt"))
}

// linkCommand returns the text that names all that an executable links, or nothing if that is not known.
func (d description) linkCommand(g *group) string {
	if text := d.linkText(g); text != "" && !strings.Contains(text, " @") {
		return slashed(text)
	}
	for line := range strings.Lines(peek(filepath.Join(filepath.Dir(d.path), "build.ninja"))) {
		if strings.Contains(line, "_EXECUTABLE_LINKER__") && strings.Contains(slashed(line), "/"+g.name+".dir/") {
			return slashed(line)
		}
	}
	return ""
}

// peek returns the text of an ordinary file, or nothing.
func peek(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := textfile.Read(path, "")
	return text
}

func (d description) commands(groups []*group) (commands []*command, err error) {
	var entries []entry
	for _, g := range groups {
		entries = append(entries, g.entries...)
	}
	for _, e := range entries {
		c, err := e.command(d.paths)
		if err != nil {
			return nil, fmt.Errorf("%s: entry %d: %w", d.path, e.number, err)
		}
		commands = append(commands, c)
	}
	return commands, nil
}

func (e entry) command(paths *locator) (*command, error) {
	c := newCommand(paths.source(e.Directory, e.File))
	line := commandLine{
		windows: hasDrive(e.Directory) || hasDrive(e.File) || strings.Contains(e.Directory+e.File, `\`),
		locate:  func(name string) string { return paths.locate(e.Directory, name) },
	}
	words := e.Arguments
	if len(words) == 0 {
		words = line.split(e.Command)
	}
	words, err := line.expand(words)
	if err != nil && !c.foreign {
		return nil, err
	}
	c.readOptions(words, line.locate)
	return c, nil
}
