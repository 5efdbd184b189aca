// Package textfile reads users' files as UTF-8 text, and keeps the lines of source files
// for reports to quote.
package textfile

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most text that Read takes from one file.
const MaxSize = 256 << 20

// Read returns the text of a file in the named encoding, or in UTF-8 if the name is
// empty. A byte order mark overrides the name.
func Read(path, encoding string) (string, error) {
	charset, err := htmlindex.Get(cmp.Or(encoding, "utf-8"))
	if err != nil {
		return "", fmt.Errorf("unknown encoding %q", encoding)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	var text strings.Builder
	if info, err := file.Stat(); err == nil {
		text.Grow(int(min(info.Size(), MaxSize)))
	}
	decoded := transform.NewReader(file, unicode.BOMOverride(charset.NewDecoder()))
	if _, err := io.CopyBuffer(&text, io.LimitReader(decoded, MaxSize+1), make([]byte, 4096)); err != nil {
		return "", err
	}
	if text.Len() > MaxSize {
		return "", fmt.Errorf("%s: larger than the limit of %d MB", path, MaxSize>>20)
	}
	return text.String(), nil
}

// Lines splits text at LF, CRLF and CR.
func Lines(text string) []string {
	return strings.Split(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), "\n")
}

// Sources reads each source file once, when it is first asked for.
type Sources struct {
	encoding string
	files    map[string][]string
}

// NewSources returns the source files on disk, in the named encoding.
func NewSources(encoding string) *Sources {
	return &Sources{encoding: encoding, files: map[string][]string{}}
}

// Lines returns the lines of a file, or none if it cannot be read. A #line directive
// may name anything at all, so only regular files are opened.
func (s *Sources) Lines(path string) []string {
	lines, known := s.files[path]
	if known {
		return lines
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if text, err := Read(path, s.encoding); err == nil {
			lines = Lines(text)
		}
	}
	s.files[path] = lines
	return lines
}

// Line returns a line of a file, counted from 1, or nothing if there is no such line.
func (s *Sources) Line(path string, number int) string {
	if lines := s.Lines(path); number >= 1 && number <= len(lines) {
		return lines[number-1]
	}
	return ""
}

// Split cuts a line ahead of a column, which counts bytes from 1.
func Split(line string, column int) (before, after string) {
	at := min(max(column-1, 0), len(line))
	return line[:at], line[at:]
}
