package frontend

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// asmOperand is one operand of an asm statement: [name] "constraint" (expression)
type asmOperand struct {
	name, constraint string
	place            value // of an output
	value            value // what the instructions read: for memory, its address
	written          bool
}

func (o *asmOperand) isOutput() bool { return o.place.typ != nil }

func (o *asmOperand) isMemory() bool {
	return strings.ContainsAny(o.constraint, "mQo") && !strings.ContainsAny(o.constraint, "rg")
}

// Barrier is the text of an Input that nothing uses, and that marks where a compiler must read memory again.
const Barrier = "a compiler barrier"

// assembly lowers an asm statement to the calls of models that the target has for its instructions.
func (l *lowerer) assembly(n *cc.Asm) {
	template, operands := l.plainText(&n.Token3), l.asmOperands(n)
	if strings.TrimSpace(template) == "" || l.clobbersMemory(n) {
		l.input(&n.Token, Barrier, 1)
	}
	steps, known := l.target.Assembly(template)
	if known = known && !isAsmGoto(n) && resolvable(steps, operands); known {
		for _, step := range steps {
			l.asmStep(step, operands, &n.Token)
		}
	} else if isAsmGoto(n) || !l.computation(template, operands, &n.Token) {
		var values []value
		for _, o := range operands {
			if o.value.typ != nil {
				values = append(values, o.value)
			}
		}
		l.unsupported(&n.Token, "inline assembly: "+opening(template), pointersAmong(values)...)
	}
	for _, o := range operands {
		switch {
		case !o.isOutput() || o.written || o.isMemory():
		case known && o.value.typ != nil:
			l.store(o.place, o.value)
		default:
			l.scramble(o.place, "asm")
		}
	}
	if isAsmGoto(n) {
		l.when(&n.Token, l.input(&n.Token, "asm goto", 1), func() { l.jumpAnywhere(&n.Token) })
	}
}

// computation lowers assembly that only computes, like a function without a body, and reports
// whether the template is such. It may read single bytes, and read or write a device's bits.
func (l *lowerer) computation(template string, operands []*asmOperand, at *cc.Token) bool {
	c, ok := l.target.Computes(template)
	if !ok || slices.ContainsFunc(operands, func(o *asmOperand) bool { return o.isMemory() || o.isOutput() && o.place.typ.Kind == ctype.Pointer }) {
		return false
	}
	places := make([]value, len(c.Names))
	for i, name := range c.Names {
		b := l.scope.lookup([]byte(name.Variable))
		if b == nil || b.symbol == nil || !b.typ.IsInteger() || b.typ.Size() != 1 || b.symbol.threadLocal {
			return false
		}
		places[i] = l.symbolPlace(b, at)
		isPin := places[i].bit != 0 && places[i].op.Origin == ir.Device && l.target.Interrupts.IsPin(places[i].op.Bits)
		if !isPin && (name.Written || c.Branches) {
			return false
		}
	}
	for i, name := range c.Names {
		first := len(l.sites)
		if name.Written {
			l.scramble(places[i], "asm")
		} else {
			l.load(places[i])
		}
		for k := first; k < len(l.sites); k++ {
			l.sites[k].Text, l.sites[k].quoted = name.Variable, false
		}
	}
	// The instructions take time, which matters directly after one that enables interrupts.
	l.input(at, "asm", 1)
	pos := l.unit.position(at)
	l.guesses = append(l.guesses, guess{fmt.Sprintf("the assembly at %s:%d", pos.File, pos.Line), l.block})
	if c.Returns {
		l.leave(l.void(), at)
	}
	return true
}

func (l *lowerer) clobbersMemory(n *cc.Asm) bool {
	for section, lists := 0, n.AsmArgList; lists != nil; section, lists = section+1, lists.AsmArgList {
		for list := lists.AsmExpressionList; section == 2 && list != nil; list = list.AsmExpressionList {
			if l.argumentText(list.AssignmentExpression) == "memory" {
				return true
			}
		}
	}
	return false
}

func isAsmGoto(n *cc.Asm) bool {
	for list := n.AsmQualifierList; list != nil; list = list.AsmQualifierList {
		if list.AsmQualifier.Case == cc.AsmQualifierGoto {
			return true
		}
	}
	return false
}

// asmOperands evaluates the outputs and the inputs.
func (l *lowerer) asmOperands(n *cc.Asm) (operands []*asmOperand) {
	for section, lists := 0, n.AsmArgList; section < 2 && lists != nil; section, lists = section+1, lists.AsmArgList {
		for list := lists.AsmExpressionList; list != nil; list = list.AsmExpressionList {
			o := l.asmOperand(list, section == 0, &n.Token)
			// An input with the constraint "0" is what output 0 starts with.
			if tied := findOperand(operands, strings.Trim(o.constraint, "[]")); tied != nil {
				tied.value = o.value
			}
			operands = append(operands, o)
		}
	}
	return operands
}

func (l *lowerer) asmOperand(n *cc.AsmExpressionList, output bool, keyword *cc.Token) *asmOperand {
	// The parser sees "constraint" (expression) as a call.
	call, ok := n.AssignmentExpression.(*cc.PostfixExpression)
	if !ok || call.ArgumentExpressionList == nil {
		l.fail(keyword, `an operand of asm must have the form "constraint" (expression)`)
	}
	o := &asmOperand{constraint: l.argumentText(call.PostfixExpression)}
	if n.AsmIndex != nil {
		o.name = identifier(n.AsmIndex.ExpressionList)
	}
	e := call.ArgumentExpressionList.AssignmentExpression
	v := l.expression(e)
	if output {
		if o.place = v; v.class == computed {
			l.fail(e, "an output of asm cannot be assigned to")
		}
	}
	switch {
	case o.isMemory() && v.class != computed:
		o.value = l.addressOf(v, e)
	case !output || strings.Contains(o.constraint, "+"):
		o.value = l.read(v)
	}
	return o
}

// findOperand returns the operand with a number or a name, or nil.
func findOperand(operands []*asmOperand, reference string) *asmOperand {
	for i, o := range operands {
		if reference != "" && (reference == o.name || reference == strconv.Itoa(i)) {
			return o
		}
	}
	return nil
}

// resolvable reports whether the steps mention only operands that can serve them.
func resolvable(steps []target.Step, operands []*asmOperand) bool {
	for _, step := range steps {
		if o := findOperand(operands, step.Result); step.Result != "" && (o == nil || !o.isOutput() || !o.place.typ.IsScalar()) {
			return false
		}
		for _, arg := range step.Args {
			if arg.Operand != "" && findOperand(operands, arg.Operand) == nil {
				return false
			}
		}
	}
	return true
}

func (l *lowerer) asmStep(step target.Step, operands []*asmOperand, at *cc.Token) {
	args := make([]value, len(step.Args))
	for i, arg := range step.Args {
		switch o := findOperand(operands, arg.Operand); {
		case o == nil:
			args[i] = l.number(l.types.Long, arg.Value)
		case o.value.typ == nil:
			args[i] = l.anyValue(o.place.typ, "asm", at)
		default:
			args[i] = o.value
		}
	}
	if l.definition(step.Call) == nil {
		l.unsupported(at, "inline assembly whose model, "+step.Call+", is missing", pointersAmong(args)...)
		return
	}
	result := l.callNamed(step.Call, args, at)
	if o := findOperand(operands, step.Result); o != nil && result.typ.Kind != ctype.Void {
		if stored := l.store(o.place, result); !o.isMemory() {
			o.value = stored
		}
		o.written = true
	}
}

// opening returns enough of some assembly to recognise it by.
func opening(template string) string {
	const mostWords = 8
	words := strings.Fields(template)
	if len(words) > mostWords {
		words = append(words[:mostWords], "...")
	}
	return strings.Join(words, " ")
}
