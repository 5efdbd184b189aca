package witness

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/moby/sys/atomicwriter"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

// Version is that of the format which Save writes, and the newest that Load reads.
const Version = 1

// File is a witness that stands on its own.
type File struct {
	// Config builds the program again. It has nothing that only steers a search.
	Config  config.Config
	Sources []Source
	Kind    race.Kind
	// Steps are for people and other tools. A replay shows them only if the execution no longer fits the program.
	Steps []Step

	defect    savedDefect
	execution savedExecution
}

// Source is a file that the program was built from.
type Source struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Step is one line of the interleaving, as a report shows it.
type Step struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Context  string `json:"context"`
	Op       string `json:"op"`
	Variable string `json:"variable,omitempty"`
	Value    string `json:"value,omitempty"`
}

// document is the JSON of a File.
type document struct {
	Version int `json:"witness"`
	// Directory is where relative paths start, as seen from the witness.
	Directory string         `json:"directory"`
	Config    settings       `json:"config"`
	Sources   []Source       `json:"sources"`
	Kind      race.Kind      `json:"kind"`
	Defect    savedDefect    `json:"defect"`
	Execution savedExecution `json:"execution"`
	Steps     []Step         `json:"steps,omitempty"`
}

func hashOf(path string) (string, error) {
	text, err := os.ReadFile(path)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:]), err
}

// relative returns the way from one directory to another, or the latter in full if there is none.
func relative(from, to string) (string, error) {
	from, err := filepath.Abs(from)
	if err != nil {
		return "", err
	}
	if to, err = filepath.Abs(to); err != nil {
		return "", err
	}
	if way, err := filepath.Rel(from, to); err == nil {
		return way, nil
	}
	return to, nil
}

func under(directory, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(directory, path)
}

// Save writes the file whole or not at all. It can be loaded from any directory, as long
// as it keeps its place relative to the sources.
func (f *File) Save(path string) error {
	directory, err := relative(filepath.Dir(path), ".")
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(document{
		Version, filepath.ToSlash(directory), settings(f.Config), f.Sources, f.Kind, f.defect, f.execution, f.Steps,
	}, "", "  ")
	if err != nil {
		return err
	}
	return atomicwriter.WriteFile(path, append(text, '\n'), 0o644)
}

// Load reads a witness, and refuses it if its format is newer or a source has changed. The
// paths of Config and Sources come back relative to the working directory.
func Load(path string) (*File, error) {
	text, err := textfile.Read(path, "")
	if err != nil {
		return nil, err
	}
	d, err := decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	directory, err := relative(".", under(filepath.Dir(path), filepath.FromSlash(d.Directory)))
	if err != nil {
		return nil, err
	}
	f := &File{forReplay(config.Config(d.Config)), d.Sources, d.Kind, d.Steps, d.Defect, d.Execution}
	f.rebase(directory)
	for _, source := range f.Sources {
		if hash, err := hashOf(source.Path); err != nil {
			return nil, fmt.Errorf("%s: cannot read a source of the witness: %w", path, err)
		} else if hash != source.SHA256 {
			return nil, fmt.Errorf("%s: %s has changed since the witness was saved; run the check again", path, source.Path)
		}
	}
	return f, nil
}

func decode(text string) (*document, error) {
	// The version comes first, since a newer format may not fit the rest of document.
	var head struct {
		Version int `json:"witness"`
	}
	switch err := textfile.DecodeJSON(text, &head); {
	case err != nil:
		return nil, fmt.Errorf("not a witness: %w", err)
	case head.Version < 1:
		return nil, fmt.Errorf("not a witness: it has no field %q with a version", "witness")
	case head.Version > Version:
		return nil, fmt.Errorf("the witness has version %d, and this irqcheck reads up to %d: use a newer irqcheck", head.Version, Version)
	}
	d := &document{}
	if err := textfile.DecodeJSON(text, d); err != nil {
		return nil, fmt.Errorf("the witness is damaged: %w", err)
	}
	for _, part := range []struct {
		key  string
		size int
	}{{"sources", len(d.Sources)}, {"kind", len(d.Kind)}, {"defect.places", len(d.Defect.Places)}, {"execution.turns", len(d.Execution.Turns)}} {
		if part.size == 0 {
			return nil, fmt.Errorf("the witness is damaged: %q is missing or empty", part.key)
		}
	}
	return d, nil
}

func (f *File) rebase(directory string) {
	if directory == "." {
		return
	}
	c := &f.Config
	c.CompileCommands, c.SVD = under(directory, c.CompileCommands), under(directory, c.SVD)
	for _, paths := range [][]string{c.Files, c.Include, c.Model, c.Force} {
		for i := range paths {
			paths[i] = under(directory, paths[i])
		}
	}
	for i := range f.Sources {
		f.Sources[i].Path = under(directory, f.Sources[i].Path)
	}
	for i, step := range f.Steps {
		// A step in a built-in model names no file of the user's.
		if path := under(directory, step.File); slices.ContainsFunc(f.Sources, func(s Source) bool { return s.Path == path }) {
			f.Steps[i].File = path
		}
	}
}

func hashAll(paths []string) ([]Source, error) {
	var sources []Source
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		hash, err := hashOf(path)
		if err != nil {
			return nil, err
		}
		sources = append(sources, Source{path, hash})
	}
	return sources, nil
}
