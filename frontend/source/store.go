package source

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/irqcheck/irqcheck/frontend/source/cpp"
	"github.com/irqcheck/irqcheck/frontend/source/lex"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

const maxFileBytes = 32 << 20

// The compiler's own headers depend on the layout of types, so they replace a C library's. The
// library's headers here are used only when no other is found.
var (
	//go:embed include/compiler
	compilerHeaders embed.FS
	//go:embed include/library
	libraryHeaders embed.FS
)

// store reads and compiles each file once. It is safe for concurrent use.
type store struct {
	table    *lex.Table
	encoding string
	extra    []fs.FS
	edits    []textfile.Edit

	files     memo[*cpp.File]
	builtIns  memo[*cpp.File]
	stats     memo[fs.FileInfo]
	spellings memo[[]fs.DirEntry]
}

func newStore(table *lex.Table, options Options) *store {
	return &store{table: table, encoding: options.Encoding, extra: options.Headers, edits: options.Edits}
}

// memo computes a value for each key once.
type memo[T any] struct{ results sync.Map }

func (m *memo[T]) get(key string, compute func(string) (T, error)) (T, error) {
	result, known := m.results.Load(key)
	if !known {
		result, _ = m.results.LoadOrStore(key, sync.OnceValues(func() (T, error) { return compute(key) }))
	}
	return result.(func() (T, error))()
}

// stat describes the file at path, or returns nil if there is none.
func (s *store) stat(path string) fs.FileInfo {
	if info, err := s.stats.get(path, os.Stat); err == nil && !info.IsDir() {
		return info
	}
	return nil
}

// disk returns the file at path, or nil if there is none.
func (s *store) disk(path string) (*cpp.File, error) {
	info := s.stat(path)
	switch {
	case info == nil:
		return nil, nil
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s is larger than %d MB", path, maxFileBytes>>20)
	}
	return s.files.get(path, func(path string) (*cpp.File, error) {
		text, err := textfile.Read(path, s.encoding)
		if err != nil {
			return nil, err
		}
		return cpp.Compile(s.table, path, []byte(s.edited(path, text)))
	})
}

// edited makes the edits of one file. A new line gets the number of the one at which its edit begins.
func (s *store) edited(path, text string) string {
	edits := slices.DeleteFunc(textfile.Sorted(s.edits), func(e textfile.Edit) bool { return e.File != path })
	if len(edits) == 0 {
		return text
	}
	lines := slices.Collect(strings.Lines(text))
	for _, e := range slices.Backward(edits) {
		var added []string
		for line := range strings.Lines(e.Text) {
			added = append(added, fmt.Sprintf("#line %d\n%s\n", e.Line, line))
		}
		lines = slices.Replace(lines, min(e.Line-1, len(lines)), min(e.Line-1+e.Lines, len(lines)), append(added, fmt.Sprintf("#line %d\n", e.Line+e.Lines))...)
	}
	return strings.Join(lines, "")
}

// compilerHeader returns a built-in header that replaces a C library's, or nil.
func (s *store) compilerHeader(name string) (*cpp.File, error) {
	for _, headers := range s.extra {
		if f, err := s.builtIn(headers, name, name); f != nil || err != nil {
			return f, err
		}
	}
	return s.builtIn(compilerHeaders, "include/compiler/"+name, name)
}

// libraryHeader returns a built-in header of last resort, or nil.
func (s *store) libraryHeader(name string) (*cpp.File, error) {
	return s.builtIn(libraryHeaders, "include/library/"+name, name)
}

func (s *store) builtIn(headers fs.FS, path, name string) (*cpp.File, error) {
	if info, err := fs.Stat(headers, path); err != nil || info.IsDir() {
		return nil, nil
	}
	return s.builtIns.get(name, func(name string) (*cpp.File, error) {
		text, err := fs.ReadFile(headers, path)
		if err != nil {
			return nil, err
		}
		return cpp.Compile(s.table, "<"+name+">", text)
	})
}

// holdsLibrary reports whether dir holds the headers of a compiler or a C library.
func (s *store) holdsLibrary(dir string) bool {
	return s.stat(filepath.Join(dir, "stdlib.h")) != nil || s.stat(filepath.Join(dir, "stdarg.h")) != nil
}

// respell returns the path below dir that differs from name only in case, as far as there is one.
func (s *store) respell(dir, name string) string {
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := s.spellings.get(filepath.Clean(dir), os.ReadDir) // unreadable is as good as empty
		best := part
		for _, entry := range entries {
			if entry.Name() == part {
				best = part
				break
			} else if strings.EqualFold(entry.Name(), part) {
				best = entry.Name()
			}
		}
		dir = filepath.Join(dir, best)
	}
	return dir
}
