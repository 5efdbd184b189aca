package frontend

import (
	"cmp"
	"slices"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/ir"
)

// switchCases collects the labels in the body of a switch.
type switchCases struct {
	subject   value
	cases     []switchCase
	seen      map[uint64]bool
	otherwise *ir.Block
}

// switchCase is a range of values, often of one, and where it leads.
type switchCase struct {
	low, high ir.Operand
	block     *ir.Block
	token     *cc.Token
}

// switchStatement lowers the body first, and then the tests that lead into it.
func (l *lowerer) switchStatement(n *cc.SelectionStatement) {
	s := &switchCases{subject: l.promote(l.integerValue(n.ExpressionList), &n.Token)}
	tests, done := l.suspend(), &ir.Block{}
	cases, breaks := l.cases, l.breaks
	l.cases, l.breaks = s, &label{block: done, cleanups: l.cleanups}
	l.statement(n.Statement)
	l.cases, l.breaks = cases, breaks
	l.jump(done)

	l.block = tests
	l.searchCases(s, s.inOrder(), cmp.Or(s.otherwise, done))
	l.enter(done)
}

// longestChain is how many cases are tested one after another.
const longestChain = 32

// inOrder sorts a long list of cases, and drops the ranges that are empty.
func (s *switchCases) inOrder() []switchCase {
	if len(s.cases) <= longestChain {
		return s.cases
	}
	op := instructionsFor(lessOrEqual).of(s.subject.typ)
	atMost := func(a, b ir.Operand) int { return int(ir.Eval(op, int(a.Width), 1, a.Bits, b.Bits)) }
	cases := slices.DeleteFunc(s.cases, func(c switchCase) bool { return atMost(c.low, c.high) == 0 })
	slices.SortStableFunc(cases, func(a, b switchCase) int { return atMost(b.low, a.low) - atMost(a.low, b.low) })
	return cases
}

// searchCases halves a long list of cases first, so that no case lies behind a test of every other.
func (l *lowerer) searchCases(s *switchCases, cases []switchCase, otherwise *ir.Block) {
	if len(cases) <= longestChain {
		l.testCases(s, cases, otherwise)
		return
	}
	middle, lower, upper := len(cases)/2, &ir.Block{}, &ir.Block{}
	l.branch(cases[middle].token, l.compare(instructionsFor(lessOrEqual).of(s.subject.typ), cases[middle].low, s.subject.op), upper, lower)
	l.block = lower
	l.searchCases(s, cases[:middle], otherwise)
	l.block = upper
	l.searchCases(s, cases[middle:], otherwise)
}

func (l *lowerer) testCases(s *switchCases, cases []switchCase, otherwise *ir.Block) {
	for _, c := range cases {
		next := &ir.Block{}
		if c.low == c.high {
			l.branch(c.token, l.compare(ir.Eq, s.subject.op, c.low), c.block, next)
		} else {
			atMost, above := instructionsFor(lessOrEqual).of(s.subject.typ), &ir.Block{}
			l.branch(c.token, l.compare(atMost, c.low, s.subject.op), above, next)
			l.block = above
			l.branch(c.token, l.compare(atMost, s.subject.op, c.high), c.block, next)
		}
		l.block = next
	}
	l.jump(otherwise)
}

// caseLabel places: case 1:, case 1 ... 3:, or default:
func (l *lowerer) caseLabel(n *cc.LabeledStatement) {
	s, block := l.cases, newLabel()
	if s == nil {
		l.fail(&n.Token, "%s stands outside a switch", n.Token.Src())
	}
	l.enter(block)
	if n.Case == cc.LabeledStatementDefault {
		if s.otherwise != nil {
			l.fail(&n.Token, "a switch has two default labels")
		}
		s.otherwise = block
		return
	}
	low := l.convert(l.integerConstant(n.ConstantExpression), s.subject.typ, &n.Token)
	high := low
	if n.Case == cc.LabeledStatementRange {
		high = l.convert(l.integerConstant(n.ConstantExpression2), s.subject.typ, &n.Token)
	}
	if s.seen[low.op.Bits] {
		l.fail(&n.Token, "a switch has two cases for %d", low.integer())
	}
	put(&s.seen, low.op.Bits, true)
	s.cases = append(s.cases, switchCase{low.op, high.op, block, &n.Token})
}
