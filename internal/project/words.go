package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/textfile"
)

const maxResponseFiles = 100 // for one command

// commandLine reads the words of one command.
type commandLine struct {
	windows bool
	locate  func(path string) string
}

// split parts text into words as a shell does. On Windows a backslash escapes nothing but a
// double quote, and single quotes are ordinary.
func (l commandLine) split(text string) []string {
	var words []string
	var word []byte // nil between words
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && l.escapes(quote, text[i+1]):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\'' && !l.windows):
			quote, word = c, append([]byte{}, word...)
		case quote != 0 || c > ' ':
			word = append(word, c)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words
}

func (l commandLine) escapes(quote, next byte) bool {
	switch {
	case l.windows:
		return next == '"'
	case quote == '"':
		return strings.IndexByte("\"\\$`", next) >= 0
	}
	return quote == 0
}

// expand replaces each @FILE by the words in that file.
func (l commandLine) expand(words []string) ([]string, error) {
	for i, files := 0, 0; i < len(words); {
		name, found := strings.CutPrefix(words[i], "@")
		if !found {
			i++
			continue
		}
		if files++; files > maxResponseFiles {
			return nil, fmt.Errorf("more than %d response files: does %s name itself?", maxResponseFiles, name)
		}
		text, err := textfile.Read(l.locate(name), "")
		if err != nil {
			return nil, fmt.Errorf("response file: %w", err)
		}
		words = slices.Replace(words, i, i+1, l.split(text)...)
	}
	return words, nil
}
