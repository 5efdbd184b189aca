package question

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// paths finds the source file that a path from another machine means: the one that shares
// the longest tail with it, in any case and with either slash.
type paths struct {
	byName map[string][]sourceFile
	// claimed is the longest tail that any path asked about shares with each file.
	claimed map[string]int
}

type sourceFile struct {
	name     string // as the program spells it
	absolute string
	parts    []string
}

func newPaths(files []string, questions []Question) *paths {
	p := &paths{byName: map[string][]sourceFile{}, claimed: map[string]int{}}
	for _, name := range files {
		absolute, err := filepath.Abs(name)
		if err != nil {
			absolute = name
		}
		parts := tailFirst(absolute)
		p.byName[parts[0]] = append(p.byName[parts[0]], sourceFile{name, absolute, parts})
	}
	for _, q := range questions {
		for _, place := range q.Places {
			if files, shared := p.nearest(place.File); len(files) > 0 {
				p.claimed[files[0].absolute] = max(p.claimed[files[0].absolute], shared)
			}
		}
	}
	return p
}

func tailFirst(name string) []string {
	parts := strings.Split(path.Clean(strings.ToLower(strings.ReplaceAll(name, `\`, "/"))), "/")
	slices.Reverse(parts)
	if up := slices.Index(parts, ".."); up > 0 {
		return parts[:up]
	}
	return parts
}

// nearest returns the files that share the longest tail with a path, and its length.
func (p *paths) nearest(name string) (files []sourceFile, longest int) {
	parts := tailFirst(name)
	for _, file := range p.byName[parts[0]] {
		shared := 0
		for shared < min(len(parts), len(file.parts)) && parts[shared] == file.parts[shared] {
			shared++
		}
		if shared > longest {
			files, longest = nil, shared
		}
		if shared == longest {
			files = append(files, file)
		}
	}
	if absolute, err := filepath.Abs(name); err == nil && slices.ContainsFunc(files, func(f sourceFile) bool { return f.absolute == absolute }) {
		files = slices.DeleteFunc(files, func(f sourceFile) bool { return f.absolute != absolute })
	}
	return files, longest
}

// resolve returns each of the program's spellings of the file.
func (p *paths) resolve(name string) (spellings []string, err error) {
	files, shared := p.nearest(name)
	// spi/init.c is not uart/init.c if another path fits that better.
	if len(files) == 0 || shared < len(tailFirst(name)) && shared < p.claimed[files[0].absolute] {
		return nil, fmt.Errorf("%s is not among the sources that were checked", name)
	}
	for _, file := range files {
		if file.absolute != files[0].absolute {
			return nil, fmt.Errorf("%s could be %s or %s; give more of its path", name, files[0].name, file.name)
		}
		spellings = append(spellings, file.name)
	}
	return spellings, nil
}
