package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Confine refuses what a file that was merely found may not ask for: to run a program, or to write
// outside its directory. given reports whether a flag replaces the setting.
func (s Settings) Confine(given func(name string) bool) error {
	refuse := func(key, what string) error {
		return fmt.Errorf("%s: %s %s, which only the command line or a file named with --config may ask for", FileName, key, what)
	}
	if s.Solver != "" && !given("solver") {
		return refuse("solver", "runs a program")
	}
	for _, setting := range [][2]string{{"output", s.Path}, {"write-baseline", s.WriteBaseline}, {"save-witnesses", s.SaveWitnesses}} {
		if key, path := setting[0], setting[1]; path != "" && !given(key) && !inTree(path) {
			return refuse(key, "writes outside the project")
		}
	}
	return nil
}

// inTree reports whether a path, its links followed, lies beneath the working directory and outside git's own files.
func inTree(path string) bool {
	here, err := os.Getwd()
	if err != nil {
		return false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(here, path)
	}
	relative, err := filepath.Rel(resolved(here), resolved(filepath.Clean(path)))
	return err == nil && filepath.IsLocal(relative) && !slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(relative)), "/"), ".git")
}

// resolved follows the links in the part of a path that exists. It returns nothing for a link that leads nowhere.
func resolved(path string) string {
	if _, err := os.Lstat(path); err != nil && filepath.Dir(path) != path {
		return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
	}
	target, _ := filepath.EvalSymlinks(path)
	return target
}
