package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/ir"
)

// jumps holds the places that statements of a function can go to.
type jumps struct {
	breaks, continues *label
	cases             *switchCases
	cleanups          *cleanup // of the variables in scope, innermost first
	labels            []*label
	labelsByName      map[string]*label
	gotos             []pendingJump
}

// label is where a goto, break or continue leads.
type label struct {
	block    *ir.Block
	cleanups *cleanup
	token    *cc.Token
	placed   bool
}

// pendingJump is a goto, which is lowered once it is known which scopes it leaves.
type pendingJump struct {
	from     *ir.Block
	cleanups *cleanup
	to       *label    // nil if it may be any
	token    *cc.Token // of a jump that may go to any
}

// cleanup is what happens at the end of a variable's scope: the call that the attribute cleanup
// asks for or, without a function, the death of a variable-length array.
type cleanup struct {
	outer              *cleanup
	function, variable value
	at                 *cc.Token
}

// runCleanups calls the cleanups from one on that are not also in force at the destination.
func (l *lowerer) runCleanups(from, destination *cleanup) {
	for c := from; c != nil && !destination.includes(c); c = c.outer {
		if c.function.typ == nil {
			l.emit(ir.Free, l.siteAt(c.at, c.at.SrcStr()), c.variable.op)
		} else {
			l.call(c.function, []value{c.variable}, c.at)
		}
	}
}

func (c *cleanup) includes(other *cleanup) bool {
	for c != nil && c != other {
		c = c.outer
	}
	return c != nil
}

// jumpOut lowers break or continue.
func (l *lowerer) jumpOut(to *label, keyword *cc.Token) {
	if to == nil {
		l.fail(keyword, "%s stands outside a loop or switch", keyword.Src())
	}
	l.runCleanups(l.cleanups, to.cleanups)
	l.jump(to.block)
}

// suspend returns a block in which the present path can be continued later.
func (l *lowerer) suspend() *ir.Block {
	b := &ir.Block{}
	l.jump(b)
	return b
}

// jumpAnywhere lets static analysis see that an Unsupported jump may reach any label.
func (l *lowerer) jumpAnywhere(at *cc.Token) {
	l.gotos = append(l.gotos, pendingJump{from: l.suspend(), token: at})
}

func (l *lowerer) addLabel(name *cc.Token) *label {
	l.labels = append(l.labels, &label{block: newLabel(), token: name})
	return l.labels[len(l.labels)-1]
}

func (l *lowerer) findLabel(token *cc.Token) *label {
	name := token.SrcStr()
	for s := l.scope; s != nil; s = s.outer {
		if local := s.labels[name]; local != nil {
			return local
		}
	}
	if l.labelsByName[name] == nil {
		put(&l.labelsByName, name, l.addLabel(token))
	}
	return l.labelsByName[name]
}

// labeled lowers a statement with its labels, of which a switch may have thousands in a row.
func (l *lowerer) labeled(n *cc.LabeledStatement) {
	for l.placeLabel(n); n.Statement != nil && n.Statement.Case == cc.StatementLabeled; l.placeLabel(n) {
		n = n.Statement.LabeledStatement
	}
	l.statement(n.Statement)
}

func (l *lowerer) placeLabel(n *cc.LabeledStatement) {
	if n.Case != cc.LabeledStatementLabel {
		l.caseLabel(n)
		return
	}
	to := l.findLabel(&n.Token)
	if to.placed {
		l.fail(&n.Token, "the label %s is defined twice", n.Token.Src())
	}
	to.placed, to.cleanups = true, l.cleanups
	l.enter(to.block)
}

func (l *lowerer) resolveJumps() {
	for _, j := range l.gotos {
		l.block = j.from
		if j.to != nil {
			if !j.to.placed {
				l.fail(j.to.token, "the label %s is not defined", j.to.token.Src())
			}
			l.runCleanups(j.cleanups, j.to.cleanups)
			l.jump(j.to.block)
			continue
		}
		for _, to := range l.labels {
			if to.placed {
				l.when(j.token, l.input(j.token, "goto", 1), func() { l.jump(to.block) })
			}
		}
		l.terminate(ir.Halt, 0, nil)
	}
}
