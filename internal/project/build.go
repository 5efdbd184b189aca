package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/suggest"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

// build is one program that a description can make: a target, a configuration or an executable.
type build struct {
	name string
	main string // the file that defines main, if the description has several programs
	// current is set on the one that the IDE has selected.
	current bool
	// commands is called only for the chosen build, so a fault in another does no harm.
	commands func() ([]*command, error)
}

// description is a file that says how programs are built.
type description struct {
	path, text string
	paths      *locator
}

// reader returns the builds of one kind of description.
type reader func(description) ([]build, error)

func readerOf(path string) reader {
	switch name := strings.ToLower(filepath.Base(path)); filepath.Ext(name) {
	case ".json":
		return readDatabase
	case ".uvprojx", ".uvproj":
		return readKeil
	case ".ewp":
		return readIAR
	case ".cproject":
		return readEclipse
	}
	if IsMakefile(path) {
		return readDryRun
	}
	return nil
}

// readBuilds hands the builds of a description to use. Windows tools write paths in the local code page whatever
// they declare, so text that is not UTF-8 is taken to be in the first encoding in which use finds its files.
func readBuilds(path string, c config.Config, use func([]build) error) (err error) {
	d, read := description{path: path, text: c.DryRun}, readerOf(path)
	if read == nil {
		read = readDatabase // --compile-commands takes any name
	}
	attempt := func() (err error) {
		if d.paths, err = newLocator(path); err != nil {
			return err
		}
		builds, err := read(d)
		if err != nil {
			return err
		}
		return use(builds)
	}
	if IsMakefile(path) {
		return attempt()
	}
	if d.text, err = textfile.Read(path, ""); err != nil {
		return err
	}
	if !strings.ContainsRune(d.text, '\ufffd') {
		return attempt()
	}
	var first error
	for _, encoding := range []string{cmp.Or(c.Encoding, "gbk"), "latin1", "utf-8"} {
		if d.text, err = textfile.Read(path, encoding); err != nil {
			return err
		}
		if err = attempt(); err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

// commandsOf returns the commands of one build of a description, and a remark if there were others.
func commandsOf(path string, c config.Config, sources []string) (commands []*command, remark string, err error) {
	err = readBuilds(path, c, func(builds []build) error {
		b, err := chooseBuild(builds, c.Build, sources)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if len(builds) > 1 {
			remark = fmt.Sprintf("only the build %s of %s is checked; --build chooses another", b.name, filepath.ToSlash(path))
		}
		if commands, err = b.commands(); err == nil && !hasC(commands) {
			err = fmt.Errorf("%s: %w", path, noC("no entry compiles a C file", commands))
		}
		return err
	})
	return commands, remark, err
}

// chooseBuild takes the named build, the only one, or the one whose main is among the sources. Else it takes the
// one that the IDE would build: the selected one, or Debug of the two that it makes unasked.
func chooseBuild(builds []build, name string, sources []string) (build, error) {
	names := make([]string, len(builds))
	for i, b := range builds {
		names[i] = b.name
	}
	named := func(name string) int {
		if i := slices.Index(names, name); i >= 0 {
			return i
		}
		return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
	}
	current := slices.IndexFunc(builds, func(b build) bool { return b.current })
	switch own := buildsOf(builds, sources); {
	case len(builds) == 0:
		return build{}, fmt.Errorf("it describes no build")
	case name != "" && named(name) >= 0:
		return builds[named(name)], nil
	case name != "":
		return build{}, fmt.Errorf("it has no build %q%s%s", name, suggest.Hint(name, names), listed(names))
	case len(builds) == 1:
		return builds[0], nil
	case len(own) == 1:
		return own[0], nil
	case current >= 0:
		return builds[current], nil
	case len(builds) == 2 && named("Debug") >= 0 && named("Release") >= 0:
		return builds[named("Debug")], nil
	}
	return build{}, fmt.Errorf("it has %d builds: choose one with --build NAME%s", len(builds), listed(names))
}

// buildsOf returns the builds whose main is in one of the files or beneath one of the directories.
func buildsOf(builds []build, sources []string) (own []build) {
	for _, b := range builds {
		if b.main != "" && slices.ContainsFunc(sources, func(source string) bool { _, inside := beneath(identity(source), identity(b.main)); return inside }) {
			own = append(own, b)
		}
	}
	return own
}

// listed puts names on lines of their own, to end a message with.
func listed(names []string) string {
	return "\n  " + strings.Join(names, "\n  ")
}

// add appends the command that compiles a file of an IDE's project, which names the file at a line.
func (d description) add(commands []*command, file string, line int, words []string, locate func(string) string) ([]*command, error) {
	if !isSource(file) {
		return commands, nil
	}
	c := newCommand(d.paths.source("", file))
	switch {
	case !exists(c.file.Path) && c.foreign:
		return commands, nil
	case !exists(c.file.Path):
		return nil, fmt.Errorf("%s:%d: %s: no such file; if it is part of an SDK, put that where the project expects it", d.path, line, c.file.Path)
	}
	words, err := commandLine{windows: true, locate: locate}.expand(words)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", d.path, line, err)
	}
	c.readOptions(words, locate)
	return append(commands, c), nil
}

// flagged returns each of the values that is not blank after a flag.
func flagged(flag string, values []string) (words []string) {
	for _, value := range values {
		if value = strings.TrimSpace(value); value != "" {
			words = append(words, flag, value)
		}
	}
	return words
}
