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
func (l commandLine) split(text string) []string { return l.splitAt(text, "") }

// statements parts a line of a script into simple commands, each of at least one word.
func (l commandLine) statements(text string) (all [][]string) {
	for words := l.splitAt(text, ";&|()"); len(words) > 0; {
		end := slices.Index(append(words, separator), separator)
		if start := slices.IndexFunc(words[:end], func(word string) bool { return !slices.Contains(keywords, word) }); start >= 0 {
			all = append(all, words[start:end])
		}
		words = words[min(end+1, len(words)):]
	}
	return all
}

const separator = "\x00"

var keywords = []string{"if", "then", "else", "do", "{", "exec"}

// splitAt also yields a separator for each of the operators that is not quoted.
func (l commandLine) splitAt(text, operators string) []string {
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
		case quote == 0 && strings.IndexByte(operators, c) >= 0:
			if word != nil {
				words = append(words, string(word))
			}
			words, word = append(words, separator), nil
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
		if (words[i] == "--via" || words[i] == "-f") && i+1 < len(words) { // as Arm's and IAR's compilers spell it
			words = slices.Replace(words, i, i+2, "@"+words[i+1])
		}
		name, found := strings.CutPrefix(strings.Replace(words[i], "--via=", "@", 1), "@")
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
