package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/irqcheck/irqcheck/internal/suggest"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

// FileName is the file that Load looks for in the current directory.
const FileName = "irqcheck.toml"

// document is Settings as TOML spells them: it has no type for a duration.
type document struct {
	Settings
	TimeoutText any `toml:"timeout"`
}

// Load reads the settings in a file, and makes its paths relative to the current
// directory. With no path it reads FileName, if there is one.
func Load(path string) (Settings, error) {
	if path == "" {
		if _, err := os.Stat(FileName); errors.Is(err, fs.ErrNotExist) {
			return Settings{}, nil
		}
		path = FileName
	}
	text, err := textfile.Read(path, "")
	if err != nil {
		return Settings{}, err
	}
	var doc document
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&doc); err != nil {
		return Settings{}, locate(path, err)
	}
	if err := doc.finish(text, filepath.Dir(path)); err != nil {
		return Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	return doc.Settings, nil
}

func (d *document) finish(text, dir string) (err error) {
	if d.TimeoutText != nil {
		if d.Timeout, err = ParseTimeout(fmt.Sprint(d.TimeoutText)); err != nil {
			return fmt.Errorf("timeout: %w", err)
		}
	}
	var keys map[string]any
	if err := toml.Unmarshal([]byte(text), &keys); err != nil {
		return err
	}
	if err := d.rejectZeros(func(name string) bool { return keys[name] != nil }); err != nil {
		return err
	}
	if err := d.Validate(); err != nil {
		return err
	}
	for _, path := range d.paths() {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, filepath.FromSlash(strings.ReplaceAll(*path, `\`, "/")))
		}
	}
	d.Files, err = expand(d.Files)
	return err
}

func (s *Settings) paths() []*string {
	return append(s.Config.paths(), &s.Path, &s.Baseline, &s.WriteBaseline, &s.SaveWitnesses, &s.Warnings)
}

func (c *Config) paths() []*string {
	paths := []*string{&c.CompileCommands, &c.SVD}
	for _, list := range [][]string{c.Files, c.Include, c.Force, c.Model} {
		for i := range list {
			paths = append(paths, &list[i])
		}
	}
	return paths
}

// expand does for patterns such as src/*.c what a shell does on the command line.
func expand(patterns []string) (files []string, err error) {
	for _, pattern := range patterns {
		matches := []string{pattern}
		if strings.ContainsAny(pattern, "*?") {
			if matches, _ = filepath.Glob(pattern); len(matches) == 0 {
				return nil, fmt.Errorf("no file matches %s", pattern)
			}
		}
		files = append(files, matches...)
	}
	return files, nil
}

// locate words a decoding error with its line.
func locate(path string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s:%d: %s", path, line, unknownKey(unknown.Errors[0].Key()))
	}
	malformed, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", path, err)
	}
	line, _ := malformed.Position()
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if key := malformed.Key(); len(key) == 1 && strings.HasPrefix(cause, "cannot ") {
		if field, ok := keysOf(reflect.TypeFor[document]())[key[0]]; ok {
			cause = key[0] + " must be " + describe(key[0], field)
		}
	}
	return fmt.Errorf("%s:%d: %s", path, line, cause)
}

func unknownKey(key toml.Key) string {
	word, known := key[0], keysOf(reflect.TypeFor[document]())
	if table := known[word]; len(key) > 1 && isTables(table) {
		if word = key[1]; known[word] != nil {
			return fmt.Sprintf("%s must stand above the first [[%s]]", word, key[0])
		}
		known = keysOf(table.Elem())
	}
	var names []string
	for name := range known {
		names = append(names, name)
	}
	return fmt.Sprintf("unknown key %q%s", word, suggest.Hint(word, names))
}

func keysOf(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		if name := field.Tag.Get("toml"); name != "" && name != "-" {
			keys[name] = field.Type
		}
	}
	return keys
}

func isTables(t reflect.Type) bool {
	return t != nil && t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct
}

func describe(key string, t reflect.Type) string {
	if isTables(t) {
		return "a list of tables, each headed [[" + key + "]]"
	}
	switch t {
	case reflect.TypeFor[string]():
		return "a string in quotes"
	case reflect.TypeFor[bool]():
		return "true or false"
	case reflect.TypeFor[[]string]():
		return `a list of strings, such as ["a", "b"]`
	case reflect.TypeFor[[][]string]():
		return `a list of lists, such as [["a", "b"]]`
	default:
		return "a whole number"
	}
}
