package source

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source/cpp"
)

// finder searches for the headers of one unit.
type finder struct {
	store *store
	// dirs has the directories of -iquote, then from index angled on those for all headers.
	dirs   []string
	angled int
	// origin gives, for each header found, the index in dirs at which #include_next goes on.
	origin map[*cpp.File]int
	found  map[cpp.Include]*cpp.File
	// read lists the files on disk that were found.
	read []string
}

func newFinder(s *store, file File, system []string) *finder {
	return &finder{
		store: s, dirs: slices.Concat(file.Quote, file.Include, system), angled: len(file.Quote),
		origin: map[*cpp.File]int{}, found: map[cpp.Include]*cpp.File{},
	}
}

// Same implements cpp.Finder.
func (f *finder) Same(a, b *cpp.File) bool {
	return a == b || os.SameFile(f.store.stat(a.Path), f.store.stat(b.Path))
}

// Find implements cpp.Finder. Only if no header has the name as it is spelled does it ignore
// case, as Windows does. Like Windows, it ignores trailing spaces.
func (f *finder) Find(request cpp.Include) (*cpp.File, error) {
	if header, known := f.found[request]; known {
		return header, nil
	}
	if request.After {
		// A kernel's model redefines there the macros that depend on the port or on the version.
		return f.store.compilerHeader("after/" + filepath.Base(request.From.Path))
	}
	name := strings.TrimRight(strings.ReplaceAll(request.Name, `\`, "/"), " ")
	header, err := f.search(request, name, func(dir string) string { return filepath.Join(dir, name) })
	if header == nil && err == nil {
		header, err = f.search(request, strings.ToLower(name), func(dir string) string { return f.store.respell(dir, name) })
	}
	f.found[request] = header
	return header, err
}

// search looks for a built-in header by name, and for one on disk at the path that within gives.
func (f *finder) search(request cpp.Include, name string, within func(dir string) string) (*cpp.File, error) {
	if filepath.IsAbs(name) {
		return f.open(within(""), 0)
	}
	name = path.Clean(name)
	builtIn, err := f.store.compilerHeader(name)
	if err != nil {
		return nil, err
	}
	dirs, first := f.directories(request)
	for i, dir := range dirs {
		if builtIn != nil && f.store.holdsLibrary(dir) {
			continue
		}
		if header, err := f.open(within(dir), first+i+1); header != nil || err != nil {
			return header, err
		}
	}
	if builtIn != nil {
		return builtIn, nil
	}
	return f.store.libraryHeader(name)
}

// directories returns where to look, and the index in dirs that the first of them has.
func (f *finder) directories(request cpp.Include) (dirs []string, first int) {
	switch {
	case request.Next:
		first = f.origin[request.From]
	case request.Quoted:
		return slices.Concat([]string{filepath.Dir(request.From.Path)}, f.dirs), -1
	default:
		first = f.angled
	}
	return f.dirs[first:], first
}

func (f *finder) open(path string, next int) (*cpp.File, error) {
	header, err := f.store.disk(path)
	if header != nil {
		f.record(header)
		f.origin[header] = next
	}
	return header, err
}

func (f *finder) record(file *cpp.File) {
	if _, seen := f.origin[file]; !seen {
		f.origin[file], f.read = 0, append(f.read, file.Path)
	}
}
