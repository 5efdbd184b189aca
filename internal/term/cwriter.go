package term

import (
	_ "embed"
	"fmt"
	"io"

	"github.com/irqcheck/irqcheck/ir"
)

// CPrelude defines the functions that the statements of a CWriter call. It belongs at file scope.
//
//go:embed prelude.h
var CPrelude string

// CWriter prints terms as C99 declarations of uint64_t temporaries, for one block.
type CWriter struct {
	folder   folder[string]
	out      io.Writer
	variable func(Term) string
	err      error
}

// NewCWriter returns a writer that calls variable once for each variable that it needs,
// for a C expression. That is evaluated once, and cut to the variable's width.
func NewCWriter(b *Builder, out io.Writer, variable func(Term) string) *CWriter {
	w := &CWriter{out: out, variable: variable}
	w.folder = folder[string]{from: b, combine: w.declare}
	return w
}

// Name prints the declarations that t still lacks, and returns a primary expression for it.
func (w *CWriter) Name(t Term) string { return w.folder.fold(t) }

// Err returns the first error in writing.
func (w *CWriter) Err() error { return w.err }

func (w *CWriter) declare(t Term, args [3]string) string {
	b := w.folder.from
	var expression string
	switch n := b.Node(t); {
	case n.Op == Constant:
		return cLiteral(b.entries[t].lo)
	case n.Op == Not && n.Width == 1:
		return "(" + args[0] + " ^ 1)"
	case n.Op == Variable:
		expression = "(uint64_t)(" + w.variable(t) + ")"
	default:
		expression = b.cExpression(n, args)
	}
	if width := b.Width(t); width < 64 && !fitsUnmasked(b.op(t)) {
		expression = "(" + expression + ") & " + cLiteral(ir.Mask(width))
	}
	name := fmt.Sprint("t", t)
	if w.err == nil {
		_, w.err = fmt.Fprintf(w.out, "  uint64_t %s = %s;\n", name, expression)
	}
	return name
}

func cLiteral(bits uint64) string {
	if bits < 1<<12 {
		return fmt.Sprintf("%dull", bits)
	}
	return fmt.Sprintf("%#xull", bits)
}

func fitsUnmasked(op ir.Op) bool {
	switch op {
	case ir.And, ir.Or, ir.Xor, ir.Eq, ir.ULt, ir.SLt, ir.Select, Concat:
		return true
	}
	return false
}

// cForms gives the C for an operation: %[1]s and %[2]s are its operands, %[3]d its width.
var cForms = [...]string{
	ir.Add: "%[1]s + %[2]s", ir.Sub: "%[1]s - %[2]s", ir.Mul: "%[1]s * %[2]s",
	ir.UDiv: "bv_udiv(%[1]s, %[2]s)", ir.URem: "bv_urem(%[1]s, %[2]s)",
	ir.SDiv: "bv_sdiv(%[1]s, %[2]s)", ir.SRem: "bv_srem(%[1]s, %[2]s)",
	ir.And: "%[1]s & %[2]s", ir.Or: "%[1]s | %[2]s", ir.Xor: "%[1]s ^ %[2]s",
	ir.Shl: "bv_shl(%[1]s, %[2]s)", ir.LShr: "bv_lshr(%[1]s, %[2]s)", ir.AShr: "bv_ashr(%[1]s, %[2]s)",
	ir.Eq: "%[1]s == %[2]s", ir.ULt: "%[1]s < %[2]s", ir.SLt: "bv_slt(%[1]s, %[2]s)",
	ir.SExt: "%[1]s",
	ir.FAdd: "bv_bits(%[1]s + %[2]s, %[3]d)", ir.FSub: "bv_bits(%[1]s - %[2]s, %[3]d)",
	ir.FMul: "bv_bits(%[1]s * %[2]s, %[3]d)", ir.FDiv: "bv_bits(%[1]s / %[2]s, %[3]d)",
	ir.FEq: "%[1]s == %[2]s", ir.FLt: "%[1]s < %[2]s", ir.FLe: "%[1]s <= %[2]s",
	ir.SToF: "bv_stof(%[1]s, %[3]d)", ir.UToF: "bv_utof(%[1]s, %[3]d)",
	ir.FToS: "bv_ftos(%[1]s, %[3]d)", ir.FToU: "bv_ftou(%[1]s, %[3]d)", ir.FToF: "bv_bits(%[1]s, %[3]d)",
}

func (b *Builder) cExpression(n Node, args [3]string) string {
	x, y := args[0], args[1]
	read := func(function, operand string) string {
		return fmt.Sprintf("%s(%s, %d)", function, operand, b.Width(n.Args[0]))
	}
	switch n.Op {
	case Not:
		return "~" + x
	case Extract:
		return fmt.Sprintf("%s >> %d", x, n.Low)
	case Concat:
		return fmt.Sprintf("%s << %d | %s", x, b.Width(n.Args[1]), y)
	case ir.Select:
		return fmt.Sprintf("%s ? %s : %s", x, y, args[2])
	case ir.SDiv, ir.SRem, ir.SLt:
		x, y = read("bv_sext", x), read("bv_sext", y)
	case ir.AShr, ir.SExt, ir.SToF:
		x = read("bv_sext", x)
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FEq, ir.FLt, ir.FLe, ir.FToS, ir.FToU, ir.FToF:
		x, y = read("bv_float", x), read("bv_float", y)
	}
	return fmt.Sprintf(cForms[n.Op], x, y, n.Width)
}
