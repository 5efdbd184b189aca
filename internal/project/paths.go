package project

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// identity is the same for all the paths of one file.
func identity(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// beneath returns name relative to dir, if it lies there.
func beneath(dir, name string) (string, bool) {
	relative, err := filepath.Rel(dir, name)
	return relative, err == nil && filepath.IsLocal(relative)
}

func hasDrive(name string) bool { return len(name) > 1 && name[1] == ':' }

// locator turns the paths of a database, which may come from another machine, into local ones.
type locator struct {
	home              string // the directory of the database, absolute
	working, physical string // the working directory, as it is spelled and as it is
	// The tree that was at from when the database was written is now at to.
	from, to string
	located  map[[2]string]string
}

func newLocator(database string) (*locator, error) {
	working, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	// After a symbolic link, .. leads from where the link points.
	physical, home := identity(working), filepath.Dir(database)
	if !filepath.IsAbs(home) {
		home = filepath.Join(physical, home)
	}
	return &locator{home: home, working: working, physical: physical, located: map[[2]string]string{}}, nil
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// locate returns the local path of one that a description gives from a directory, or from its own.
func (l *locator) locate(dir, name string) string {
	key := [2]string{dir, name}
	if l.located[key] == "" {
		l.located[key] = respell(l.local(l.join(dir, name)))
	}
	return l.located[key]
}

func (d description) locate(name string) string { return d.paths.locate("", name) }

// source is locate for a source file. The first that is not where it should be shows where the tree has moved.
func (l *locator) source(dir, name string) string {
	if l.to == "" && !exists(l.locate(dir, name)) && (isAbsolute(dir) || isAbsolute(name)) && !strings.HasPrefix(slashed(name), slashed(l.home)) {
		l.findMoved(l.join(dir, name))
		clear(l.located)
	}
	return l.locate(dir, name)
}

func isAbsolute(name string) bool { return path.IsAbs(slashed(name)) || hasDrive(name) }

// respell returns the path on disk that Windows would take a path for, or the path itself if there is none.
// An archive that was made there may have left the names in GBK.
func respell(name string) string {
	dir, base := filepath.Dir(name), filepath.Base(name)
	if dir == name || exists(name) {
		return name
	}
	dir = respell(dir)
	entries, _ := os.ReadDir(dir)
	raw, _ := simplifiedchinese.GBK.NewEncoder().String(base)
	for _, entry := range entries {
		if entry.Name() == base || entry.Name() == raw {
			return filepath.Join(dir, entry.Name())
		}
	}
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), strings.TrimSpace(base)) {
			return filepath.Join(dir, entry.Name())
		}
	}
	return filepath.Join(dir, base)
}

// join resolves a path of an entry against the entry's directory, and spells it with slashes.
func (l *locator) join(dir, name string) string {
	if name = slashed(name); isAbsolute(name) {
		return path.Clean(name)
	}
	if dir == "" {
		return path.Join(filepath.ToSlash(l.home), name)
	}
	return path.Join(l.join("", dir), name)
}

// local returns the path to use for a joined one: relative, unless it has nothing to do with the working directory.
func (l *locator) local(name string) string {
	// Windows tools do not agree on the case of a drive letter.
	if n := len(l.from); l.to != "" && len(name) >= n && strings.EqualFold(name[:n], l.from) && (name + "/")[n] == '/' {
		name = l.to + name[n:]
	}
	name = filepath.Clean(filepath.FromSlash(name))
	if relative, inside := beneath(l.working, name); inside {
		return relative
	}
	// What shares more than the root with the working directory is part of the checkout, wherever that lies.
	if relative, err := filepath.Rel(l.physical, name); err == nil && strings.Count(filepath.ToSlash(relative), "../") < strings.Count(filepath.ToSlash(l.physical), "/") {
		return relative
	}
	return name
}

// findMoved looks for a file that is not where the database says: the longest end of its path
// that exists at or above the database shows where the whole tree has moved.
func (l *locator) findMoved(name string) {
	for cut := range len(name) {
		if name[cut] != '/' {
			continue
		}
		for root, previous := l.home, ""; root != previous; root, previous = filepath.Dir(root), root {
			if exists(filepath.Join(root, name[cut:])) {
				l.from, l.to = name[:cut], root
				return
			}
		}
	}
}
