package cpp

import (
	"slices"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

// File is a source file split into steps. It never changes, so one File serves every unit
// that includes it.
type File struct {
	Path  string
	steps []step
	text  int // the number of tokens outside directives
}

// step is a directive, or all the text between two directives.
type step struct {
	verb   string      // empty for text
	tokens []lex.Token // the text, or what follows the verb
	at     lex.Place
	// next is, for a conditional directive, the index of the next one of the same #if.
	next int
	// A #define has its macro, or else what is wrong with it, which matters only if it is reached.
	macro   *macro
	problem string
}

// Compile scans a file and matches its conditional directives.
func Compile(table *lex.Table, path string, text []byte) (*File, error) {
	tokens, err := table.Scan(table.File(path), text)
	if err != nil {
		return nil, err
	}
	directives := 0
	for _, t := range tokens {
		if startsDirective(t) {
			directives++
		}
	}
	f := &File{Path: path, steps: make([]step, 0, directives+directives/8+1)}
	for len(tokens) > 0 {
		directive := startsDirective(tokens[0])
		end := 1
		for end < len(tokens) && !startsDirective(tokens[end]) && (!directive || !tokens[end].First) {
			end++
		}
		if !directive {
			f.steps, f.text = append(f.steps, step{tokens: tokens[:end]}), f.text+end
		} else if end > 1 {
			f.steps = append(f.steps, directiveStep(tokens[:end]))
		}
		tokens = tokens[end:]
	}
	return f, f.matchConditionals(table)
}

func startsDirective(t lex.Token) bool { return t.First && t.Text == "#" }

func directiveStep(line []lex.Token) step {
	s := step{verb: line[1].Text, tokens: line[2:], at: line[0].Place}
	if line[1].Kind == lex.Number { // # 12 "file.c", as compilers write into preprocessed files
		s.verb, s.tokens = "line", line[1:]
	}
	if s.verb == "define" {
		s.macro, s.problem = parseMacro(s.tokens)
	}
	return s
}

func (f *File) matchConditionals(table *lex.Table) error {
	var open []int
	for i, s := range f.steps {
		switch s.verb {
		case "if", "ifdef", "ifndef":
			open = append(open, i)
		case "elif", "elifdef", "elifndef", "else", "endif":
			if len(open) == 0 {
				return table.Errorf(s.at, "#%s without #if", s.verb)
			}
			last := len(open) - 1
			previous := &f.steps[open[last]]
			if previous.verb == "else" && s.verb != "endif" {
				return table.Errorf(s.at, "#%s after #else", s.verb)
			}
			previous.next, open[last] = i, i
			if s.verb == "endif" {
				open = slices.Delete(open, last, last+1)
			}
		}
	}
	if len(open) > 0 {
		s := f.steps[open[len(open)-1]]
		return table.Errorf(s.at, "#%s without #endif", s.verb)
	}
	return nil
}
