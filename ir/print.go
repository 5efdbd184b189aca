package ir

import (
	"fmt"
	"strings"
)

var opNames = [...]string{
	Copy: "copy", Add: "add", Sub: "sub", Mul: "mul", UDiv: "udiv", SDiv: "sdiv", URem: "urem", SRem: "srem",
	And: "and", Or: "or", Xor: "xor", Shl: "shl", LShr: "lshr", AShr: "ashr",
	Eq: "eq", Ne: "ne", ULt: "ult", ULe: "ule", SLt: "slt", SLe: "sle", Same: "same",
	ZExt: "zext", SExt: "sext", Trunc: "trunc", ToPointer: "topointer", Select: "select",
	FAdd: "fadd", FSub: "fsub", FMul: "fmul", FDiv: "fdiv", FEq: "feq", FLt: "flt", FLe: "fle",
	SToF: "stof", UToF: "utof", FToS: "ftos", FToU: "ftou", FToF: "ftof",
	Input: "input", Alloc: "alloc", Extent: "extent", Call: "call", Assume: "assume", Self: "self", AtomicEnd: "atomicend",
	Load: "load", Store: "store", SetBits: "setbits", Free: "free", Assert: "assert", Unsupported: "unsupported",
	AtomicBegin: "atomicbegin", Sleep: "sleep", Spawn: "spawn", Wait: "wait", Lock: "lock", Unlock: "unlock",
	Jump: "jump", Branch: "branch", Return: "return", Exit: "exit", Halt: "halt",
}

func (op Op) String() string {
	if op == 0 || int(op) >= len(opNames) {
		return fmt.Sprintf("op%d", uint8(op))
	}
	return opNames[op]
}

var storageNames = [...]string{Static: "static", Local: "local", Heap: "heap", Code: "code", Fixed: "fixed"}

// String returns the variables, contexts and functions of a finished program as text.
// The same program always gives the same text.
func (p *Program) String() string {
	var text strings.Builder
	for _, o := range p.Objects {
		if o != nil && o.Storage != Code && o.Storage != Fixed {
			text.WriteString(objectText(o) + "\n")
		}
	}
	if p.Entry != nil {
		text.WriteString("entry " + p.Entry.Name + "\n")
	}
	for _, h := range p.Controller.Handlers {
		text.WriteString("handler " + h.Func.Name + "\n")
	}
	for _, f := range p.Functions {
		text.WriteString("\n" + p.FunctionText(f))
	}
	return text.String()
}

func objectText(o *Object) string {
	text := fmt.Sprintf("%s %s: %d bytes at %#x", storageNames[o.Storage], o.Name, o.Size, o.Address)
	if o.ReadOnly {
		text += ", read-only"
	}
	switch {
	case o.Arbitrary:
		return text + " = any"
	case len(o.Init) > 0:
		return text + fmt.Sprintf(" = %x", o.Init)
	default:
		return text
	}
}

// FunctionText returns one function in the form of [Program.String].
func (p *Program) FunctionText(f *Function) string {
	params := make([]string, len(f.Params))
	for i, r := range f.Params {
		params[i] = definitionText(f, r)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "func %s(%s)\n", f.Name, strings.Join(params, ", "))
	for _, b := range f.Blocks {
		fmt.Fprintf(&text, "b%d:%s\n", b.Index, loopText(b))
		for _, instr := range b.Instrs {
			text.WriteString("\t" + p.instrText(f, b, instr) + "\n")
		}
	}
	return text.String()
}

func loopText(b *Block) string {
	switch {
	case !b.IsHeader():
		return ""
	case b.Loop.Endless:
		return fmt.Sprintf(" endless loop to b%d", b.Loop.Last)
	default:
		return fmt.Sprintf(" loop to b%d", b.Loop.Last)
	}
}

func (p *Program) instrText(f *Function, b *Block, instr *Instr) string {
	text := instr.Op.String()
	if instr.Dst != 0 {
		text = definitionText(f, instr.Dst) + " = " + text
	}
	if instr.Op.IsAccess() {
		text += fmt.Sprintf(".%d", instr.Size)
	}
	if instr.Before != 0 || instr.After != 0 {
		text += fmt.Sprintf("(%d below, %d above)", instr.Before, instr.After)
	}
	var operands []string
	if instr.Op == Alloc {
		operands = append(operands, p.objectName(instr.Object))
	}
	for _, arg := range instr.Args {
		operands = append(operands, p.operandText(f, arg))
	}
	if instr.Op.IsTerminator() {
		for _, succ := range b.Succs {
			operands = append(operands, fmt.Sprintf("b%d", succ.Index))
		}
	}
	if len(operands) > 0 {
		text += " " + strings.Join(operands, ", ")
	}
	return text + p.siteText(instr.Site)
}

func (p *Program) siteText(id SiteID) string {
	if !p.hasSite(id) {
		return ""
	}
	site := &p.Sites[id]
	text := strings.TrimSpace(fmt.Sprintf("s%d %d:%d %s", id, site.Pos.Line, site.Pos.Column, site.Text))
	if site.Hidden {
		text += " (hidden)"
	}
	return "  ; " + text
}

func definitionText(f *Function, r Reg) string {
	if !f.hasReg(r) {
		return registerText(f, r)
	}
	return fmt.Sprintf("%s:%d", registerText(f, r), f.Regs[r].Width)
}

func registerText(f *Function, r Reg) string {
	if f.hasReg(r) && f.Regs[r].Name != "" {
		return fmt.Sprintf("%s.%d", f.Regs[r].Name, r)
	}
	return fmt.Sprintf("r%d", r)
}

func (p *Program) operandText(f *Function, o Operand) string {
	switch {
	case o.Reg != 0:
		return registerText(f, o.Reg)
	case o.Origin == Device:
		return fmt.Sprintf("@%#x", o.Bits)
	case !p.hasObject(o.Origin):
		return fmt.Sprintf("%d:%d", o.Bits, o.Width)
	case o.Bits == p.Objects[o.Origin].Address:
		return "&" + p.objectName(o.Origin)
	default:
		return fmt.Sprintf("&%s%+d", p.objectName(o.Origin), int64(o.Bits-p.Objects[o.Origin].Address))
	}
}

func (p *Program) objectName(id ObjectID) string {
	if !p.hasObject(id) {
		return fmt.Sprintf("object%d", id)
	}
	return p.Objects[id].Name
}
