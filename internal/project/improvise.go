package project

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/config"
)

// signs gives the target whose compilers or headers have a spelling.
var signs = []struct {
	target   string
	spelling string
}{
	{"avr", `include\s*[<"]avr/`},
	{"msp430", `include\s*[<"]msp430`},
	{"stm8", `(?i)include\s*[<"](io)?stm8`},
	{"mcs51", `\b(__)?sbit\b|\b__sfr\b|\)\s*(__)?interrupt[\s(]+\d`},
}

// Improvise describes a small project that has no build description: it is all the C files in a directory, with
// all its headers, for the target that they show. It reports whether there is such a project, with one main.
func Improvise(dir string, c *config.Config) bool {
	if hintFor(dir) != "" {
		return false
	}
	const mostFiles = 2000 // beyond these, it is a collection of projects or a home directory
	var sources, include []string
	files := 0
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch files++; {
		case err != nil:
			return err
		case files > mostFiles:
			return ErrNotFound
		case entry.IsDir() && path != dir && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case hasExtension(path, ".c"):
			sources = append(sources, peek(path))
		case hasExtension(path, ".h"):
			sources, include = append(sources, peek(path)), append(include, filepath.Dir(path))
		}
		return nil
	})
	if mains := slices.DeleteFunc(slices.Clone(sources), func(text string) bool { return !mainDefinition.MatchString(text) }); err != nil || len(mains) != 1 {
		return false
	}
	c.Target = cmp.Or(c.Target, targetOf(c.MCU))
	for _, sign := range signs {
		if c.Target == "" && slices.ContainsFunc(sources, regexp.MustCompile(sign.spelling).MatchString) {
			c.Target = sign.target
		}
	}
	slices.Sort(include)
	c.Files, c.Include = []string{dir}, append(c.Include, slices.Compact(include)...)
	return true
}
