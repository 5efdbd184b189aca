// Package cpp is the C preprocessor, with the GNU extensions that firmware uses. Compiled files
// go in and the tokens of one unit come out. A token from a macro's body has the place of the
// macro's use, and one from an argument keeps its own. Time and memory are limited whatever the
// input is.
package cpp

import (
	"context"
	"iter"
	"slices"

	"github.com/irqcheck/irqcheck/frontend/internal/abort"
	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

const (
	maxIncludeDepth  = 200
	maxArgumentDepth = 1000
	// maxWork limits the tokens read, the directives run and the bytes pasted, in one unit.
	maxWork = 40_000_000
	// maxPending limits the tokens that unfinished expansions hold.
	maxPending = lex.MaxTokens
)

// Include is a request for a header.
type Include struct {
	Name   string
	Quoted bool
	Next   bool // #include_next
	After  bool // asks not for Name, but for what is to be read after From
	From   *File
}

// Finder locates headers.
type Finder interface {
	// Find returns the header, or nil if there is none.
	Find(Include) (*File, error)
	// Same reports whether two files are one, reached by different paths.
	Same(a, b *File) bool
}

// Preprocessor holds the state of one unit.
type Preprocessor struct {
	ctx    context.Context
	table  *lex.Table
	finder Finder

	bindings lex.Map[binding]
	readers  []reader
	once     []*File
	pragmas  pragmaState
	counter  int

	frames []frame
	// floor is the number of frames, and the files with them, hidden from the expansion under way.
	floor, depth int
	inCondition  bool
	spare        [][]lex.Token
	work         int
	pending      int
	here         lex.Place // the last place read from a file
}

type binding struct {
	macro  *macro
	active bool
}

// New returns a preprocessor in which only the built-in macros are defined.
func New(ctx context.Context, table *lex.Table, finder Finder) *Preprocessor {
	p := &Preprocessor{ctx: ctx, table: table, finder: finder}
	p.defineBuiltins()
	return p
}

// Run preprocesses the files one after the other, and appends their tokens to out.
func (p *Preprocessor) Run(out []lex.Token, files ...*File) (_ []lex.Token, err error) {
	defer abort.Catch(&err)
	for _, f := range files {
		p.readers, out = append(p.readers, reader{file: f}), slices.Grow(out, f.text+f.text/16)
		for t := p.expanded(); t.Kind != lex.End; t = p.expanded() {
			if t.Text == "_Pragma" {
				p.pragmaOperator(t)
				continue
			}
			if len(out) == lex.MaxTokens {
				p.fail(p.here, "the unit has more than %d tokens once its macros are expanded", lex.MaxTokens)
			}
			t.Pack = p.pragmas.pack
			out = append(out, t)
		}
	}
	return p.declareWeak(out), nil
}

// Defined yields the names of the macros that are defined, in no particular order.
func (p *Preprocessor) Defined() iter.Seq[*lex.Symbol] {
	return func(yield func(*lex.Symbol) bool) {
		for b := range p.bindings.Values() {
			if b.macro != nil && b.macro.builtin == nil && !yield(b.macro.name) {
				return
			}
		}
	}
}

// Names lists the macros that are defined, in order.
func (p *Preprocessor) Names() []string {
	var names []string
	for name := range p.Defined() {
		names = append(names, name.Text)
	}
	slices.Sort(names)
	return names
}

// Expansion returns what the name of a macro expands to once Run is done.
func (p *Preprocessor) Expansion(name string) ([]lex.Token, bool) {
	word := p.table.Snippet(p.here, name)
	if len(word) != 1 || p.lookup(word[0]) == nil {
		return nil, false
	}
	var tokens []lex.Token
	err := p.query(func() { tokens = p.expandAll(nil, word) })
	return tokens, err == nil
}

// Value returns the value of a macro that expands to an integer constant expression.
func (p *Preprocessor) Value(name string) (int64, bool) {
	tokens, ok := p.Expansion(name)
	var v value
	ok = ok && p.query(func() { v = (&evaluator{p: p, tokens: tokens, strict: true}).whole(p.here) }) == nil
	return v.n, ok
}

// query runs f after the unit has ended, and cleans up if it fails halfway.
func (p *Preprocessor) query(f func()) (err error) {
	defer func() {
		for len(p.frames) > 0 {
			p.pop()
		}
		p.floor, p.depth, p.work, p.pending = 0, 0, 0, 0
	}()
	defer abort.Catch(&err)
	f()
	return nil
}

func (p *Preprocessor) fail(at lex.Place, format string, args ...any) {
	panic(abort.Failure{Err: p.table.Errorf(at, format, args...)})
}

// spend counts work, and now and then checks the limit and the context.
func (p *Preprocessor) spend(work int) {
	const interval = 1 << 16
	before := p.work
	if p.work += work; before/interval == p.work/interval {
		return
	}
	if p.work > maxWork {
		p.fail(p.here, "macros or includes multiply without end here: stopped after %d steps", maxWork)
	}
	if err := p.ctx.Err(); err != nil {
		panic(abort.Failure{Err: err})
	}
}

func (p *Preprocessor) lookup(t lex.Token) *macro { return p.bindings.Get(t.Symbol).macro }

func (p *Preprocessor) bind(name *lex.Symbol, m *macro) { p.bindings.Slot(name).macro = m }
