package project

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/irqcheck/irqcheck/internal/textfile"
)

// IsMakefile reports whether a path has the name of a Makefile.
func IsMakefile(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return !isSource(name) && !isDirectory(path) &&
		(strings.HasPrefix(name, "makefile") || slices.Contains([]string{"gnumakefile", ".mk", ".mak", ".make"}, cmp.Or(filepath.Ext(name), name)))
}

// DryRun returns the commands that make would run, for config.Config.DryRun. Even a dry run executes
// parts of a Makefile, so only the user's own word may lead here.
func DryRun(ctx context.Context, makefile string, args []string) (string, error) {
	if !exists(makefile) {
		return "", fmt.Errorf("%s: no such file or directory", makefile)
	}
	run := exec.CommandContext(ctx, "make", slices.Concat([]string{"-nBwk", "-f", filepath.Base(makefile)}, args)...)
	var output, complaints bytes.Buffer
	run.Dir, run.Stdout, run.Stderr, run.WaitDelay = filepath.Dir(makefile), &output, &complaints, time.Second
	run.Env = append(os.Environ(), "LC_ALL=C", "MAKEFLAGS=")
	err := run.Run()
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s: make was stopped: %w", makefile, context.Cause(ctx))
	case err != nil:
		// What make leaves out after a fault would be taken for all of the program.
		lines := textfile.Lines(strings.TrimSpace(complaints.String()))
		return "", fmt.Errorf("%s: the dry run of make failed: %w%s", makefile, err, strings.TrimRight(listed(lines[max(0, len(lines)-10):]), " \n"))
	}
	return output.String(), nil
}

// step is one run of a compiler's driver, which compiles, links or both.
type step struct {
	output   string
	links    bool
	objects  []string // the inputs that are no sources
	commands []*command
}

var (
	directoryChange = regexp.MustCompile("^\\S*make\\S*: (Entering|Leaving) directory [`'](.*)'$")
	driverName      = regexp.MustCompile(`(^|-)(g?cc|[gc]\+\+|clang(\+\+)?|armcc|armclang|sdcc|icc\w+|cl430|cl6x|as|ld)(-[\d.]+)?$`)
)

// readDryRun returns a build for each program that is linked. Tools for the host count only if all are.
func readDryRun(d description) ([]build, error) {
	if d.text == "" {
		return nil, fmt.Errorf("%s: make runs only for a Makefile on the command line, or in a file named with --config", d.path)
	}
	steps, err := d.steps()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.path, err)
	}
	if slices.ContainsFunc(steps, step.isCross) {
		steps = slices.DeleteFunc(steps, func(s step) bool { return len(s.commands) > 0 && !s.isCross() })
	}
	linked := map[string]bool{}
	for _, s := range steps {
		for _, object := range s.objects {
			linked[object] = linked[object] || s.links
		}
	}
	// An object that no link names reaches the programs through an archive.
	commandsFor := func(link step) (own, all []*command) {
		own = slices.Clone(link.commands)
		for _, s := range steps {
			if !s.links && slices.Contains(link.objects, s.output) {
				own = append(own, s.commands...)
			} else if !s.links && !linked[s.output] {
				all = append(all, s.commands...)
			}
		}
		return own, append(own, all...)
	}
	var builds []build
	for _, s := range steps {
		name := strings.TrimSuffix(filepath.Base(s.output), filepath.Ext(s.output))
		if !s.links {
			continue
		}
		if slices.ContainsFunc(builds, func(b build) bool { return b.name == name }) {
			name = filepath.ToSlash(s.output)
		}
		if own, all := commandsFor(s); hasC(own) {
			builds = append(builds, build{name: name, commands: func() ([]*command, error) { return all, nil }})
		}
	}
	if len(builds) == 0 {
		_, all := commandsFor(step{})
		if len(all) == 0 {
			return nil, fmt.Errorf("%s: the dry run of make compiles nothing: name the goal that does with --make GOAL", d.path)
		}
		builds = append(builds, build{name: "all", commands: func() ([]*command, error) { return all, nil }})
	}
	return builds, nil
}

func (s step) isCross() bool {
	return slices.ContainsFunc(s.commands, func(c *command) bool {
		m, err := c.inferMachine()
		return err != nil || m.target != ""
	})
}

// steps follows make and the shell from one directory to another.
func (d description) steps() (steps []step, err error) {
	stack := []string{""}
	for _, line := range textfile.Lines(strings.ReplaceAll(strings.ReplaceAll(d.text, "\r\n", "\n"), "\\\n", " ")) {
		if m := directoryChange.FindStringSubmatch(line); m != nil {
			if m[1] == "Entering" {
				stack = append(stack, m[2])
			} else {
				stack = stack[:max(1, len(stack)-1)]
			}
			continue
		}
		dir := stack[len(stack)-1]
		for _, words := range (commandLine{windows: hasDrive(dir)}).statements(line) {
			if words[0] == "cd" && len(words) > 1 {
				dir = d.paths.join(dir, words[1])
				continue
			}
			words = words[max(0, slices.IndexFunc(words, func(word string) bool { return compilerName(word) != "" })):]
			if driverName.MatchString(compilerName(words[0])) {
				s, err := d.step(dir, words)
				if err != nil {
					return nil, err
				}
				steps = append(steps, s)
			}
		}
	}
	return steps, nil
}

func (d description) step(dir string, words []string) (s step, err error) {
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains([]string{"-E", "-M", "-MM", "--version"}, word) }) {
		return s, nil
	}
	locate := func(name string) string { return d.paths.locate(dir, name) }
	compiles := slices.Contains(words, "-c") || slices.Contains(words, "-S") || strings.HasSuffix(compilerName(words[0]), "as")
	// The response file of a link is usually written by the build itself.
	if expanded, err := (commandLine{windows: hasDrive(dir), locate: locate}).expand(slices.Clone(words)); err == nil {
		words = expanded
	} else if compiles {
		return s, err
	}
	s.links, s.output = !compiles, "a.out"
	options(words[1:], func(option, value string) {
		switch {
		case option == "-o":
			s.output = value
		case option != "" || strings.HasPrefix(value, "-"):
		case isSource(value):
			c := newCommand(d.paths.source(dir, value))
			c.readOptions(words, locate)
			if !c.foreign || exists(c.file.Path) {
				s.commands = append(s.commands, c)
			}
			if compiles && s.output == "a.out" {
				s.output = strings.TrimSuffix(path.Base(value), path.Ext(value)) + ".o"
			}
		default:
			s.objects = append(s.objects, locate(value))
		}
	})
	s.output = locate(s.output)
	return s, nil
}
