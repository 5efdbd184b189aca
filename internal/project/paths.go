package project

import (
	"os"
	"path"
	"path/filepath"
	"strings"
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
	home    string // the directory of the database, absolute
	working string
	// The tree that was at from when the database was written is now at to.
	from, to string
}

func newLocator(database string) (*locator, error) {
	working, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	home, err := filepath.Abs(filepath.Dir(database))
	return &locator{home: home, working: working}, err
}

// join resolves a path of an entry against the entry's directory, and spells it with slashes.
func (l *locator) join(dir, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if path.IsAbs(name) || hasDrive(name) {
		return path.Clean(name)
	}
	if dir == "" {
		return path.Join(filepath.ToSlash(l.home), name)
	}
	return path.Join(l.join("", dir), name)
}

// local returns the path to use for a joined one: relative, if it is in the working directory.
func (l *locator) local(name string) string {
	// Windows tools do not agree on the case of a drive letter.
	if n := len(l.from); l.to != "" && len(name) >= n && strings.EqualFold(name[:n], l.from) && (name + "/")[n] == '/' {
		name = l.to + name[n:]
	}
	name = filepath.Clean(filepath.FromSlash(name))
	if relative, inside := beneath(l.working, name); inside {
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
