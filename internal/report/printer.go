package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"

	"github.com/irqcheck/irqcheck/internal/textfile"
)

// printer writes lines of text. Every string argument is made harmless to a terminal, so
// escape sequences come only from values of type painted.
type printer struct {
	out     *bufio.Writer
	sources *textfile.Sources
	Options
}

// painted is text that is ready for the terminal.
type painted string

func newPrinter(w io.Writer, sources *textfile.Sources, options Options) *printer {
	return &printer{out: bufio.NewWriter(w), sources: sources, Options: options}
}

// line prints one line. A failure to write shows when the output is flushed.
func (p *printer) line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = Plain(text)
		}
	}
	_, _ = p.out.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

func (p *printer) paint(text string, attributes ...color.Attribute) painted {
	if !p.Colour || len(attributes) == 0 {
		return painted(Plain(text))
	}
	style := color.New(attributes...)
	style.EnableColor()
	return painted(style.Sprint(Plain(text)))
}

// Plain replaces the characters that would move a terminal's cursor or reorder its text.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n':
			return ' '
		case unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, text)
}

// width counts terminal cells, the same in every locale.
func width(text string) int {
	return (&runewidth.Condition{StrictEmojiNeutral: true}).StringWidth(Plain(text))
}

// padding returns the spaces that fill text up to a width.
func padding(text string, cells int) string { return strings.Repeat(" ", max(cells-width(text), 0)) }
