package source

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

// cc/v4 cannot be cancelled, recurses without limit, panics on some typos, and has two loops that
// spin at the end of its input; all its other loops consume a token or stop there. The text that
// it gets therefore has checkpoints: pragmas that call back into this file, which can then unwind
// the parser. One loop spins if the last token is enum, so the text ends in a plain declaration.
// The other is in typeQualifierList, and the last checkpoint sees to it that this is not running.
const (
	ending          = "\n;int __predefined_declarator;\n#pragma end\n"
	checkpointEvery = 2048 // tokens
	tokensOnALine   = 128

	maxFrames      = 12_000 // of the parser's stack: about 5,000 links of an else-if chain
	maxTreeTokens  = 1_200_000
	maxParsedBytes = 64 << 20
	// maxRetriedTokens limits what is parsed again, several times, to explain a crash.
	maxRetriedTokens = 100_000
)

// attempt is one run of cc/v4.
type attempt struct {
	ctx    context.Context
	table  *lex.Table
	tokens []lex.Token
	// From this token on, for two intervals, every token has a checkpoint.
	dense int

	text    []byte
	end     int // of the tokens in text
	marks   marks
	reached int // the token after the last checkpoint passed
	// halt is why a checkpoint unwound the parser. The panic cannot carry it, since the
	// parser's deferred calls may panic in turn.
	halt error
}

var errCrashed = errors.New("the parser crashed")

func buildTree(ctx context.Context, table *lex.Table, tokens []lex.Token) (*cc.AST, marks, error) {
	if len(tokens) > maxTreeTokens {
		return nil, nil, table.Errorf(tokens[len(tokens)-1].Place, "the unit has more than %d tokens in use: split it", maxTreeTokens)
	}
	a := attempt{ctx: ctx, table: table, tokens: tokens, dense: len(tokens)}
	ast, err := a.run()
	if errors.Is(err, errCrashed) {
		err = a.explainCrash()
	}
	return ast, a.marks, err
}

// explainCrash finds the token at which the parser crashed, and then the error before it that
// led there, if there is one.
func (a *attempt) explainCrash() error {
	const lookahead = 3
	near := a.tokens[a.reached].Place
	a.tokens, a.dense = surroundings(a.tokens, a.reached)
	tokens := a.tokens
	if len(tokens) > maxRetriedTokens {
		return a.table.Errorf(near, "syntax error within the next %d tokens", checkpointEvery)
	}
	a.reached = a.dense
	if _, err := a.run(); !errors.Is(err, errCrashed) {
		return err
	}
	crash := a.reached
	for end := crash; end > 0 && end >= crash-lookahead; end-- {
		a.tokens, a.dense = tokens[:end], end
		if _, err := a.run(); err != nil && !errors.Is(err, errCrashed) {
			if placed, ok := errors.AsType[*lex.Error](err); !ok || !strings.HasPrefix(placed.Message, unexpectedEnd) {
				return err
			}
			break
		}
	}
	t := lex.At(tokens, max(crash-1, 0))
	return a.table.Errorf(t.Place, "syntax error near %s", lex.Excerpt(t.Text))
}

// surroundings returns the declarations of the interval that starts at a token, after the earlier
// ones that may define a type, and the new index of that token.
func surroundings(tokens []lex.Token, at int) (kept []lex.Token, index int) {
	start, depth, typedef, inFunction := 0, 0, false, false
	for i, t := range tokens {
		switch t.Text {
		case "{", "(":
			if depth++; depth == 1 {
				inFunction = !typedef && lex.At(tokens, i-1).Text == ")" && lex.At(tokens, i-2).Text != ")"
			}
		case "}", ")":
			depth--
		case "typedef":
			typedef = typedef || depth == 0
		}
		if depth > 0 || t.Text != ";" && (t.Text != "}" || !inFunction) {
			continue
		}
		switch {
		case i >= at+2*checkpointEvery:
			return append(kept, tokens[start:i+1]...), len(kept) + at - start
		case i >= at:
			continue
		case typedef:
			kept = append(kept, tokens[start:i+1]...)
		}
		start, typedef = i+1, false
	}
	return append(kept, tokens[start:]...), len(kept) + at - start
}

func (a *attempt) run() (ast *cc.AST, err error) {
	a.halt = nil
	if err := a.write(); err != nil {
		return nil, err
	}
	defer func() {
		if recover() != nil {
			err = cmp.Or(a.halt, errCrashed)
		}
	}()
	config := &cc.Config{ABI: &cc.ABI{}, PragmaHandler: a.checkpoint}
	if ast, err = cc.Parse(config, []cc.Source{{Name: "unit", Value: a.text}}); err != nil {
		return nil, a.syntaxError(err)
	}
	if !dropEnding(ast) {
		return nil, a.unfinished("';'")
	}
	return ast, nil
}

// write spells the tokens with as few spaces as will do, since each costs cc/v4 a token's time.
func (a *attempt) write() error {
	a.text, a.marks = make([]byte, 0, 4*len(a.tokens)+len(ending)), make(marks, len(a.tokens))
	open := 0
	for i, t := range a.tokens {
		switch t.Text {
		case "(":
			open++
		case ")":
			open--
		}
		switch {
		case i == 0:
		case i%checkpointEvery == 0 || a.dense <= i && i < a.dense+2*checkpointEvery:
			a.text = append(strconv.AppendInt(append(a.text, "\n#pragma "...), int64(i), 10), '\n')
		case i%tokensOnALine == 0:
			a.text = append(a.text, '\n')
		case mayMerge(a.tokens[i-1], t):
			a.text = append(a.text, ' ')
		}
		a.marks[i] = mark{t.Symbol, int32(len(a.text)), t.Place, t.Pack, t.Spaced}
		if a.text = appendToken(a.text, t); len(a.text) > maxParsedBytes {
			return a.table.Errorf(t.Place, "the unit has more than %d MB of text in use: split it", maxParsedBytes>>20)
		}
	}
	// The parser looks ahead to the end of a parenthesis, which must not take it past the last
	// checkpoint when the tokens have been cut short.
	a.end = len(a.text)
	a.text = append(append(a.text, strings.Repeat(")", open)...), ending...)
	return nil
}

// appendToken spells a token. Of the prefixes of literals, cc/v4 knows only L: see [Unit.Spelling].
func appendToken(text []byte, t lex.Token) []byte {
	if (t.Kind != lex.String && t.Kind != lex.Character) || t.Text[0]|0x20 != 'u' {
		return append(text, t.Text...)
	}
	if plain, isUTF8 := strings.CutPrefix(t.Text, "u8"); isUTF8 {
		return append(text, plain...)
	}
	return append(append(text, 'L'), t.Text[1:]...)
}

// mayMerge reports whether two tokens could read as others without a space between them.
func mayMerge(left, right lex.Token) bool {
	const inert = "()[]{},;"
	if strings.IndexByte(inert, left.Text[0]) >= 0 || strings.IndexByte(inert, right.Text[0]) >= 0 {
		return false
	}
	return (left.Kind == lex.Punctuator) == (right.Kind == lex.Punctuator) || left.Kind == lex.Number || left.Text == "." && right.Kind == lex.Number
}

func (a *attempt) checkpoint(pragma []cc.Token) error {
	if a.halt = cmp.Or(a.ctx.Err(), a.inspect(pragma[0].SrcStr())); a.halt != nil {
		panic(a.halt)
	}
	return nil
}

func (a *attempt) inspect(label string) error {
	index, err := strconv.Atoi(label)
	if err != nil { // the end
		if isRunning(".typeQualifierList") {
			return errCrashed
		}
		return nil
	}
	if a.reached = index; index%checkpointEvery == 0 && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return a.table.Errorf(a.tokens[index].Place, "statements or operators are nested too deeply here")
	}
	return nil
}

// dropEnding removes the two declarations of the ending from the tree. It fails if the first,
// a lone semicolon, has served to finish a declaration of the user's.
func dropEnding(ast *cc.AST) bool {
	link := &ast.TranslationUnit
	for (*link).TranslationUnit.TranslationUnit != nil {
		link = &(*link).TranslationUnit
	}
	d := (*link).ExternalDeclaration.Declaration
	*link = nil
	return d != nil && d.Case == cc.DeclarationDecl && d.DeclarationSpecifiers == nil && d.InitDeclaratorList == nil
}

// isRunning reports whether a function with this name is on the caller's stack.
func isRunning(name string) bool {
	var counters [64]uintptr
	for skip, n := 0, len(counters); n == len(counters); skip += n {
		n = runtime.Callers(skip, counters[:])
		if slices.ContainsFunc(counters[:n], func(pc uintptr) bool { return strings.HasSuffix(runtime.FuncForPC(pc-1).Name(), name) }) {
			return true
		}
	}
	return false
}
