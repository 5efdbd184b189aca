package advice

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/irqcheck/irqcheck/internal/textfile"
	"github.com/irqcheck/irqcheck/target"
)

// longestRegion is the most lines for which it is sensible to hold interrupts off.
const longestRegion = 30

// region is the smallest part of a function that holds two tokens and can be a critical section.
type region struct {
	*file
	first, last int
	body        *statement
	// statements follow each other in one block. If there is an expression, the section is only that part of the one.
	statements []*statement
	expression [2]int
}

// regionOf returns nil if there is none.
func (f *file) regionOf(first, last int) *region {
	body := holding(f.bodies, first)
	if body == nil || last < first || last > body.to {
		return nil
	}
	s := body
	for child := holding(s.children, first); child != nil && last <= child.to; child = holding(s.children, first) {
		s = child
	}
	r := &region{file: f, first: first, last: last, body: body, statements: []*statement{s}}
	switch word := f.text(s.from); {
	case word == "{":
		r.statements = slices.DeleteFunc(slices.Clone(s.children), func(child *statement) bool { return child.to < first || child.from > last })
	case word == "if" && last < s.head:
		r.expression = [2]int{s.from + 2, s.head - 1}
	case word == "return" && r.resultType() != "":
		r.expression = [2]int{s.from + 1, s.to - 1}
	case word == "while" || word == "do":
		return nil // it may be waiting for the handler
	}
	if len(r.statements) == 0 || r.lastLine()-r.firstLine() >= longestRegion ||
		slices.ContainsFunc(f.directives, func(line int) bool { return line > r.firstLine() && line < r.lastLine() }) ||
		!r.isExpression() && slices.ContainsFunc(r.statements, func(s *statement) bool { return !f.isClosed(s, false, false) }) {
		return nil
	}
	return r
}

func (r *region) isExpression() bool { return r.expression[1] != 0 }
func (r *region) from() int          { return r.statements[0].from }
func (r *region) to() int            { return r.statements[len(r.statements)-1].to }
func (r *region) firstLine() int     { return r.line(r.from()) }

func (r *region) lastLine() int { return r.line(cmp.Or(r.expression[1], r.to())) }

func (r *region) resultType() string {
	_, result := r.signature(r.body)
	return result
}

// needsBraces reports whether the region stands where only one statement, or no declaration, may.
func (r *region) needsBraces() bool {
	return r.text(r.statements[0].parent.from) != "{" || r.text(r.from()-1) == ":"
}

// touches reports whether the edits of two regions could meet. The other must not begin earlier.
func (r *region) touches(other *region) bool {
	end := r.to()
	if r.isExpression() && !r.needsBraces() {
		end = r.expression[1]
	}
	return r.file == other.file && other.firstLine() <= r.line(end)
}

// fits reports whether a kind of section can enclose the region. A block would end the scope of what is declared in it.
func (r *region) fits(s target.Section) bool {
	return s.After != "}" || r.isExpression() || !slices.ContainsFunc(r.statements, r.declares)
}

// edits encloses the region in a section. It returns none if it would have to rewrite text whose encoding it does not know.
func (r *region) edits(s target.Section, temporary string) []textfile.Edit {
	before, after := []string{s.Before}, []string{s.After}
	changes := lineChanges{r.file, map[int]*lineChange{}}
	if r.isExpression() {
		from, to := r.expression[0], r.expression[1]
		declared, value := r.resultType(), r.source(from, to)
		if r.text(r.from()) == "if" {
			declared, value = "int", "!!("+value+")"
		}
		before, after = []string{declared + " " + temporary + ";", s.Before, temporary + " = " + value + ";", s.After}, nil
		if r.line(from) != r.line(to) || r.line(from) != r.firstLine() {
			return nil
		}
		changes.replace(from, to, temporary)
	}
	if r.needsBraces() {
		before, after = append([]string{"{"}, before...), append(after, "}")
	}
	indent := r.lines[r.firstLine()-1]
	indent = indent[:len(indent)-len(strings.TrimLeft(indent, " \t"))]
	changes.insertBefore(r.from(), indent, before)
	changes.insertAfter(r.to(), indent, after)
	return changes.edits()
}

// source returns the text of some tokens on one line.
func (f *file) source(from, to int) string {
	if f.line(from) != f.line(to) {
		return ""
	}
	return f.lines[f.line(from)-1][f.start(from):f.end(to)]
}

func (f *file) start(token int) int {
	return min(int(f.tokens[token].Column)-1, len(f.lines[f.line(token)-1]))
}

func (f *file) end(token int) int {
	return min(f.start(token)+len(f.text(token)), len(f.lines[f.line(token)-1]))
}

// lineChanges collects changes by line. It adds whole lines where it can, which leaves the user's own as they are.
type lineChanges struct {
	*file
	byLine map[int]*lineChange
}

type lineChange struct {
	above   string
	closes  bool
	splices []splice
}

// splice replaces some bytes of a line.
type splice struct {
	from, to int
	text     string
}

func (c lineChanges) at(line int) *lineChange {
	if c.byLine[line] == nil {
		c.byLine[line] = &lineChange{}
	}
	return c.byLine[line]
}

func (c lineChanges) replace(from, to int, text string) {
	change := c.at(c.line(from))
	change.splices = append(change.splices, splice{c.start(from), c.end(to), text})
}

func (c lineChanges) addLines(line int, indent string, texts []string) {
	end := "\n"
	if strings.HasSuffix(c.lines[0], "\r\n") {
		end = "\r\n"
	}
	for _, text := range texts {
		c.at(line).above += indent + text + end
	}
}

func (c lineChanges) insertBefore(token int, indent string, texts []string) {
	line, start := c.line(token), c.start(token)
	if strings.TrimSpace(c.lines[line-1][:start]) == "" {
		c.addLines(line, indent, texts)
		return
	}
	c.at(line).splices = append(c.at(line).splices, splice{start, start, strings.Join(texts, " ") + " "})
}

func (c lineChanges) insertAfter(token int, indent string, texts []string) {
	line, end := c.line(token), c.end(token)
	rest := strings.TrimSpace(c.lines[line-1][end:])
	switch isLast := token+1 < len(c.tokens) && c.line(token+1) > line; {
	case len(texts) == 0:
	case isLast && strings.Count(rest, "/*") <= strings.Count(rest, "*/") && !strings.HasSuffix(rest, `\`):
		c.addLines(line+1, indent, texts)
		c.at(line + 1).closes = true
	default:
		c.at(line).splices = append(c.at(line).splices, splice{end, end, " " + strings.Join(texts, " ")})
	}
}

func (c lineChanges) edits() (edits []textfile.Edit) {
	for line, change := range c.byLine {
		edit := textfile.Edit{File: c.path, Line: line, Text: change.above, Closes: change.closes}
		if len(change.splices) > 0 {
			text := c.lines[line-1]
			slices.SortFunc(change.splices, func(a, b splice) int { return b.from - a.from })
			for _, s := range change.splices {
				text = text[:s.from] + s.text + text[s.to:]
			}
			edit.Lines, edit.Text = 1, edit.Text+text
		}
		if strings.ContainsFunc(edit.Text, func(r rune) bool { return r == unicode.ReplacementChar }) {
			return nil
		}
		edits = append(edits, edit)
	}
	slices.SortFunc(edits, func(a, b textfile.Edit) int { return a.Line - b.Line })
	return edits
}
