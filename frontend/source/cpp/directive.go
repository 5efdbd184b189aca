package cpp

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/internal/abort"
	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

// reader is the progress through one inclusion of a file.
type reader struct {
	file *File
	next int         // the next step
	text []lex.Token // what is left of the current one
	// #line gives the file another name, unless that is 0, and shifts its lines.
	name, shift int32
}

func (r *reader) place(p lex.Place) lex.Place {
	if p.Line += r.shift; r.name != 0 {
		p.File = r.name
	}
	return p
}

func (p *Preprocessor) reader() *reader { return &p.readers[len(p.readers)-1] }

// advance runs the next step of the innermost file.
func (p *Preprocessor) advance() {
	r := p.reader()
	if r.next == len(r.file.steps) {
		p.readers = p.readers[:len(p.readers)-1]
		return
	}
	s := &r.file.steps[r.next]
	r.next++
	if s.verb == "" {
		r.text = s.tokens
		return
	}
	p.here = r.place(s.at)
	p.spend(1)
	p.run(s)
}

func (p *Preprocessor) run(s *step) {
	switch s.verb {
	case "define":
		if s.macro == nil {
			p.fail(p.here, "%s", s.problem)
		}
		if !p.bindings.Slot(s.macro.name).macro.isKeptKeyword() {
			p.bind(s.macro.name, s.macro)
		}
	case "undef":
		p.bind(p.macroName(s).Symbol, nil)
	case "if", "ifdef", "ifndef":
		for r := p.reader(); !p.holds(s); {
			r.next, s = s.next+1, &r.file.steps[s.next]
			p.here = r.place(s.at)
			p.spend(1)
		}
	case "elif", "elifdef", "elifndef", "else": // the branch that was taken ends here
		for r := p.reader(); s.verb != "endif"; p.spend(1) {
			r.next, s = s.next+1, &r.file.steps[s.next]
		}
	case "include", "include_next":
		p.include(s)
	case "line":
		p.renumber(s)
	case "pragma":
		p.pragma(p.operands(s))
	case "error":
		p.fail(p.here, "#error %s", lex.Spell(s.tokens))
	case "endif", "warning", "ident", "sccs":
	default:
		p.fail(p.here, "unknown directive %s", lex.Excerpt("#"+s.verb))
	}
}

// operands returns a copy of a directive's tokens, placed at the directive.
func (p *Preprocessor) operands(s *step) []lex.Token {
	p.spend(len(s.tokens))
	tokens := slices.Clone(s.tokens)
	for i := range tokens {
		tokens[i].Place = p.here
	}
	return tokens
}

func (p *Preprocessor) macroName(s *step) lex.Token {
	if lex.At(s.tokens, 0).Kind != lex.Word {
		p.fail(p.here, "#%s needs the name of a macro", s.verb)
	}
	return s.tokens[0]
}

// holds reports whether the text after a conditional directive is to be read.
func (p *Preprocessor) holds(s *step) bool {
	switch s.verb {
	case "ifdef", "elifdef":
		return p.lookup(p.macroName(s)) != nil
	case "ifndef", "elifndef":
		return p.lookup(p.macroName(s)) == nil
	case "if", "elif":
		p.inCondition = true
		tokens := p.expandAll(p.buffer(), p.operands(s))
		p.inCondition = false
		defer p.release(tokens)
		return (&evaluator{p: p, tokens: tokens}).whole(p.here).n != 0
	}
	return true
}

func (p *Preprocessor) include(s *step) {
	name := s.tokens
	if lex.At(name, 0).Kind != lex.Header {
		name = p.expandAll(nil, p.operands(s))
	} else {
		name = name[:1]
	}
	f := p.find(name, s.verb == "include_next")
	switch {
	case f == nil:
		p.fail(p.here, "cannot find the header %s: add its directory with -I", lex.Spell(name))
	case slices.ContainsFunc(p.once, func(seen *File) bool { return p.finder.Same(seen, f) }):
	case len(p.readers) >= maxIncludeDepth:
		p.fail(p.here, "includes are nested more than %d deep: %s includes itself without a guard", maxIncludeDepth, f.Path)
	default:
		if after := p.epilogue(f); after != nil {
			p.readers = append(p.readers, reader{file: after})
		}
		p.readers = append(p.readers, reader{file: f})
	}
}

// epilogue returns the built-in text that is read after a header, if it has one.
func (p *Preprocessor) epilogue(header *File) *File {
	// Only a built-in file is found, and tests read each of those.
	f, _ := p.finder.Find(Include{After: true, From: header})
	return f
}

func (p *Preprocessor) find(name []lex.Token, next bool) *File {
	const cost = 50 // of a search, in steps
	p.spend(cost)
	text := lex.Spell(name)
	quoted := strings.HasPrefix(text, `"`) && strings.HasSuffix(text, `"`)
	angled := strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">")
	if len(text) < 3 || !quoted && !angled {
		p.fail(p.here, `expected "FILE" or <FILE>, found %s`, lex.Excerpt(text))
	}
	request := Include{Name: strings.TrimSpace(text[1 : len(text)-1]), Quoted: quoted, Next: next, From: p.reader().file}
	f, err := p.finder.Find(request)
	if _, placed := errors.AsType[*lex.Error](err); placed {
		panic(abort.Failure{Err: err})
	} else if err != nil {
		p.fail(p.here, "%v", err)
	}
	return f
}

// renumber runs #line 12 "file.c".
func (p *Preprocessor) renumber(s *step) {
	tokens := p.expandAll(nil, p.operands(s))
	line, err := strconv.ParseUint(lex.At(tokens, 0).Text, 10, 30)
	if err != nil {
		p.fail(p.here, "#line needs a line number")
	}
	r := p.reader()
	r.shift = int32(line) - s.tokens[len(s.tokens)-1].Line - 1
	if name := lex.At(tokens, 1); name.Kind == lex.String {
		r.name = p.table.File(lex.Unquote(name.Text))
	}
}
