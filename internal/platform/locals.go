package platform

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/ir"
)

// SDCC gives a function that is not reentrant one place for each variable in memory, and for each parameter but the
// first. In the small model, all functions that call no other have their parameters in the same bytes, the overlay.
// So do the library's routines for arithmetic on more than a byte.

// slot is where a parameter is passed.
type slot struct {
	name   string
	offset int64 // in the overlay
	size   int
	users  []*ir.Function
	place  ir.Operand
}

type sharer struct {
	*loader
	slots, overlaid []*slot
	params          map[*ir.Function]map[ir.Reg]*slot
	helpers         map[string]*slot
	operands        map[*ir.Instr]*slot
}

// shareLocals puts in static memory what the compilers of the 8051 do, wherever two contexts may use it.
// Whether a plain scalar gets a register depends on the compiler, so those stay private, and the report says where that matters.
func (l *loader) shareLocals() {
	if !l.target.ABI.StaticLocals {
		return
	}
	s := &sharer{loader: l, params: map[*ir.Function]map[ir.Reg]*slot{}, helpers: map[string]*slot{}, operands: map[*ir.Instr]*slot{}}
	// Keil's compiler passes three parameters in registers, and its linker overlays by the call tree.
	isKeil := slices.ContainsFunc(l.handlers, func(h *handler) bool { return hasAttribute(h.symbol, "keil") })
	contexts, onStack, helpersOnStack := l.contextsOf(), l.defines("__SDCC_STACK_AUTO"), l.defines("__SDCC_INT_LONG_REENT")
	var exposed []string
	for _, f := range l.linked.Functions() {
		if len(contexts[f.Func]) == 0 || f.Func.Name != f.Name || f.Model || !f.Defined || onStack {
			continue
		}
		calls := !isKeil && s.findHelpers(f.Func, !helpersOnStack)
		if f.Inline || hasAttribute(f, "reentrant") {
			continue
		}
		if !isKeil {
			s.findParams(f.Func, !calls && !hasAttribute(f, "nooverlay"))
		}
		if contexts.shared(f.Func) {
			if l.makeStatic(f); hasScalars(f.Func) {
				exposed = append(exposed, f.Name)
			}
		}
	}
	s.allot(contexts)
	if slices.Sort(exposed); len(exposed) > 0 {
		l.remark("not reentrant, yet called from more than one context: %s; the compiler may keep scalar locals "+
			"at fixed addresses, and races on those are not reported", enumerate(slices.Compact(exposed)))
	}
}

func (s *sharer) add(name string, offset int64, size int, overlays bool) *slot {
	added := &slot{name: name, offset: offset, size: size}
	if overlays && s.chip.smallModel {
		s.overlaid = append(s.overlaid, added)
	} else {
		s.slots = append(s.slots, added)
	}
	return added
}

func (s *sharer) findParams(f *ir.Function, overlays bool) {
	s.params[f] = map[ir.Reg]*slot{}
	var offset int64
	for i, reg := range f.Params {
		if r := f.Regs[reg]; i > 0 && r.Name != "" {
			p := s.add(fmt.Sprintf("%s_PARM_%d", f.Name, i+1), offset, r.Width/8, overlays)
			p.users, s.params[f][reg], offset = []*ir.Function{f}, p, offset+int64(p.size)
		}
	}
}

// findHelpers finds the arithmetic of a function that is left to the library, and reports whether it makes any call.
func (s *sharer) findHelpers(f *ir.Function, areStatic bool) (calls bool) {
	for instr := range f.Instructions() {
		name := s.helperOf(instr)
		callee := s.program.Callee(instr)
		if calls = calls || name != "" || instr.Op.IsFloat() || instr.Op == ir.Call && (callee == nil || !callee.Model) || s.missingName(instr) != ""; name == "" || !areStatic {
			continue
		}
		if s.helpers[name] == nil {
			s.helpers[name] = s.add(name+"_PARM_2", 0, int(instr.Args[0].Width/8), true)
		}
		s.helpers[name].users, s.operands[instr] = append(s.helpers[name].users, f), s.helpers[name]
	}
	return calls
}

// helperOf returns the routine that does an instruction, or nothing if the machine or a shift can.
func (s *sharer) helperOf(instr *ir.Instr) string {
	name := map[ir.Op]string{ir.Mul: "_mul", ir.UDiv: "_divu", ir.SDiv: "_divs", ir.URem: "_modu", ir.SRem: "_mods"}[instr.Op]
	if name == "" || instr.Args[0].Width < 16 {
		return ""
	}
	// extension returns how a value comes from a byte, or zero.
	extension := func(o ir.Operand) ir.Op {
		def := definition(o, instr)
		if def != nil && (def.Op == ir.ZExt || def.Op == ir.SExt) && def.Args[0].Width == 8 && o.Width == 16 {
			return def.Op
		}
		return 0
	}
	isShift := func(o ir.Operand) bool { return o.Reg == 0 && bits.OnesCount64(o.Bits) <= 1 }
	x, y, rest := instr.Args[0], instr.Args[1], instr.Block.Instrs[instr.Index()+1:]
	toByte := rest[0].Op == ir.Trunc && !slices.ContainsFunc(rest, func(use *ir.Instr) bool {
		return slices.Contains(use.Args, use.Block.Func.Use(instr.Dst)) && (use.Op != ir.Trunc || use.Block.Func.Regs[use.Dst].Width > 8)
	})
	var inline bool
	switch {
	case instr.Op == ir.Mul:
		inline = extension(x) != 0 && extension(y) != 0 || isShift(x) || isShift(y) || toByte
	case y.Reg != 0:
		inline = extension(x) != 0 && extension(y) != 0
	default:
		// A constant is an int, so the division is signed unless all else is an unsigned byte.
		stored := s.program.Sites[rest[min(1, len(rest)-1)].Site].Shape
		if inline = extension(x) == ir.ZExt && y.Bits < 0x100 && toByte && (stored == nil || stored.Kind != ir.SignedInt); isShift(y) {
			inline = instr.Op == ir.UDiv || instr.Op == ir.URem || instr.Op == ir.SRem && extension(x) == ir.ZExt
		}
	}
	if inline {
		return ""
	}
	return name + map[uint8]string{16: "int", 32: "long", 64: "longlong"}[x.Width]
}

// allot gives memory to the slots that two contexts may use, and passes their values through it.
func (s *sharer) allot(contexts contextSets) {
	overlay, users := &ir.Shape{Kind: ir.Union}, []*ir.Function(nil)
	for _, p := range s.overlaid {
		overlay.Members = append(overlay.Members, ir.Member{Name: p.name, Offset: p.offset, Shape: &ir.Shape{Size: int64(p.size)}})
		overlay.Size, users = max(overlay.Size, p.offset+int64(p.size)), append(users, p.users...)
	}
	if contexts.shared(users...) {
		id := s.addObject(ir.Object{Name: "overlay", Pos: users[0].Pos, Size: overlay.Size, Shape: overlay})
		for _, p := range s.overlaid {
			p.place = s.address(id, uint64(p.offset))
		}
	}
	for _, p := range s.slots {
		if size := int64(p.size); contexts.shared(p.users...) {
			p.place = s.address(s.addObject(ir.Object{Name: p.name, Pos: p.users[0].Pos, Size: size, Shape: &ir.Shape{Size: size}}), 0)
		}
	}
	s.rewrite(s.pass)
}

func (s *sharer) pass(c *coder, instr *ir.Instr) {
	move := func(op ir.Op, p *slot, args ...ir.Operand) ir.Operand {
		return c.scratch(op, p.name, p.size, append([]ir.Operand{p.place}, args...)...)
	}
	inMemory := func(reg ir.Reg) *slot {
		if p := s.params[c.f][reg]; p != nil && p.place.Origin != 0 {
			return p
		}
		return nil
	}
	for i := 0; instr == c.f.Blocks[0].Instrs[0] && i < len(c.f.Params); i++ {
		if p := inMemory(c.f.Params[i]); p != nil {
			move(ir.Store, p, c.f.Use(c.f.Params[i]))
		}
	}
	for i, arg := range instr.Args {
		if p := inMemory(arg.Reg); p != nil && instr.Before == 0 {
			instr.Args[i] = move(ir.Load, p)
		}
	}
	if p := s.operands[instr]; p != nil && p.place.Origin != 0 {
		if instr.Op == ir.Mul && instr.Args[1].Reg == 0 {
			slices.Reverse(instr.Args) // a constant factor goes in registers
		}
		move(ir.Store, p, instr.Args[1])
		instr.Args[1] = move(ir.Load, p)
	}
	c.keep(instr)
	if p := inMemory(instr.Dst); p != nil {
		move(ir.Store, p, c.f.Use(instr.Dst))
	}
}

// contextSets has, for each function, the first functions of the contexts that may call it.
type contextSets map[*ir.Function][]*ir.Function

func (l *loader) contextsOf() contextSets {
	calls := l.callGraph()
	roots := append([]*ir.Function{l.program.Entry}, calls.tasks...)
	for i, h := range l.handlers {
		if h.symbol != nil {
			roots = append(roots, h.symbol.Func)
		} else {
			roots = append(roots, l.program.Controller.Handlers[i].Func)
		}
	}
	for _, f := range l.program.Functions {
		if slices.ContainsFunc(l.named.tasks, func(t contextSpec) bool { return t.name == f.Name }) {
			roots = append(roots, f)
		}
	}
	sets := contextSets{}
	for _, root := range roots {
		for f := range calls.reach(root) {
			sets[f] = append(sets[f], root)
		}
	}
	delete(sets, nil)
	return sets
}

// shared reports whether more than one context may call one of some functions.
func (sets contextSets) shared(functions ...*ir.Function) bool {
	var first *ir.Function
	for _, f := range functions {
		for _, root := range sets[f] {
			if first = cmp.Or(first, root); root != first {
				return true
			}
		}
	}
	return false
}

func hasAttribute(s *frontend.Symbol, name string) bool {
	return slices.ContainsFunc(s.Attributes, func(a frontend.Attribute) bool { return a.Name == name })
}

func (l *loader) makeStatic(function *frontend.Symbol) {
	for _, local := range function.Locals {
		if o := local.Object; o != nil {
			o.Storage, o.Arbitrary = ir.Static, true
		}
	}
	for _, instr := range function.Func.Blocks[0].Instrs {
		if instr.Op == ir.Alloc && l.program.Objects[instr.Object].Storage == ir.Static {
			instr.Op, instr.Args, instr.Object, instr.Site = ir.Copy, []ir.Operand{l.address(instr.Object, 0)}, 0, 0
		}
	}
}

func hasScalars(f *ir.Function) bool {
	for reg, r := range f.Regs {
		if r.Name != "" && slices.Index(f.Params, ir.Reg(reg)) < 1 {
			return true
		}
	}
	return false
}
