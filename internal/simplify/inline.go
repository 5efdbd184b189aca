package simplify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
)

// smallFunction is the most instructions that a function of the program may have to be inlined.
const smallFunction = 40

// largestFactory is the same for a function that creates a task or another object for its caller.
const largestFactory = 400

// profile is what decides whether a simplified function is inlined.
type profile struct {
	smallLeaf bool
	// onlyMasks is set if it does nothing visible but read and write control registers.
	onlyMasks bool
	// factory is set if it creates a task or an object of the kernel, and returns a value.
	// Each call of a wrapper such as osThreadCreate then has a record, and so a priority, of its own.
	factory bool
}

func (f *function) isFactory() bool {
	size, creates, yields := 0, false, false
	for instr := range f.Instructions() {
		size++
		creates = creates || instr.Op == ir.Alloc && f.program.Objects[instr.Object].Storage == ir.Heap && f.program.Sites[instr.Site].Hidden || instr.Op == ir.Spawn
		yields = yields || instr.Op == ir.Return && len(instr.Args) > 0
	}
	return size <= largestFactory && creates && yields
}

func (f *function) measure() profile {
	size, onlyMasks := 0, true
	for instr := range f.Instructions() {
		if size++; size > smallFunction || instr.Op == ir.Call || instr.Op == ir.Alloc {
			return profile{factory: f.isFactory()}
		}
		onlyMasks = onlyMasks && (!instr.Op.IsEvent() || f.program.TouchesControl(instr))
	}
	return profile{smallLeaf: true, onlyMasks: onlyMasks}
}

// inline simplifies each direct callee, and replaces the call by its body if it is a model, a
// wrapper of mask operations, a factory, or a small function that is handed the address of a local.
func (f *function) inline() {
	locals := make([]bool, len(f.Regs)+1) // the registers that may point to a local
	for _, b := range f.Blocks {
		instrs, succs := b.Instrs, b.Succs
		start := 0
		for at, instr := range instrs {
			pointsToLocal := slices.ContainsFunc(instr.Args, func(arg ir.Operand) bool { return locals[arg.Reg] })
			if instr.Op == ir.Alloc || instr.Op.IsPure() && pointsToLocal {
				locals[instr.Dst] = instr.Dst != 0
			}
			if callee := f.program.Callee(instr); callee != nil && f.wants(f.simplified(callee), pointsToLocal) {
				b = f.splice(b, instrs[start:at:at], instr, f.simplified(callee))
				start = at + 1
			}
		}
		b.Instrs, b.Succs = instrs[start:], succs
	}
	f.reorder()
}

func (f *function) wants(callee *function, handedLocal bool) bool {
	if callee.Model {
		return callee.done
	}
	p := callee.profile
	return !f.options.NoInlining && !f.Model && (p.factory || p.smallLeaf && (handedLocal || p.onlyMasks))
}

// splice ends block b with the instructions ahead of a call and a copy of the callee.
// It returns the empty block in which the caller goes on.
func (f *function) splice(b *ir.Block, ahead []*ir.Instr, call *ir.Instr, callee *function) *ir.Block {
	c := copier{builder: builder{f: f.Function, instrs: ahead}, program: f.program, call: call}
	// Names with two underscores belong to the compiler's headers, where no user would look.
	if callee.Model || strings.HasPrefix(callee.Name, "__") {
		c.sites = map[ir.SiteID]ir.SiteID{}
	}
	c.bindRegisters(callee)
	copies := make([]ir.Block, len(callee.Blocks)+1)
	rest := &copies[len(callee.Blocks)]
	c.jump(b, &copies[0])
	for i, source := range callee.Blocks {
		for _, instr := range source.Instrs {
			c.add(c.copyOf(instr))
		}
		if source.Terminator().Op == ir.Return {
			c.passResult()
			c.jump(&copies[i], rest)
			continue
		}
		copies[i].Instrs, c.instrs = c.instrs, nil
		for _, succ := range source.Succs {
			copies[i].Succs = append(copies[i].Succs, &copies[succ.Index])
		}
	}
	return rest
}

// copier copies the body of a function for one call.
type copier struct {
	builder
	program *ir.Program
	call    *ir.Instr
	shift   ir.Reg                  // from the callee's registers to their copies
	sites   map[ir.SiteID]ir.SiteID // nil if the copies keep their sites
}

// bindRegisters passes the arguments, and clears what a call would find as zero.
func (c *copier) bindRegisters(callee *function) {
	c.shift = ir.Reg(max(len(c.f.Regs), 1) - 1)
	for r := 1; r < len(callee.Regs); r++ {
		reg := newRegister(c.f, callee.Regs[r].Width, callee.Regs[r].Name)
		c.f.Regs[reg].Integer = callee.Regs[r].Integer
	}
	for _, r := range callee.liveness()[0] {
		value := ir.Const(callee.Regs[r].Width, 0)
		if i := slices.Index(callee.Params, r); i >= 0 && i+1 < len(c.call.Args) {
			value = c.call.Args[i+1]
		}
		c.fit(r+c.shift, value)
	}
}

func (c *copier) copyOf(source *ir.Instr) *ir.Instr {
	instr := clone(source)
	renameRegisters(instr, func(r ir.Reg) ir.Reg { return r + c.shift })
	if instr.Op == ir.Alloc && c.program.Objects[instr.Object].Storage == ir.Heap {
		instr.Object = c.ownHeapObject(*c.program.Objects[instr.Object])
	}
	if c.sites == nil || instr.Site == 0 {
		return instr
	}
	if c.sites[instr.Site] == 0 {
		site, call := c.program.Sites[instr.Site], c.program.Sites[c.call.Site]
		site.Pos = call.Pos
		if instr.Op != ir.Assert && instr.Op != ir.Unsupported {
			site.Text = call.Text
		}
		c.sites[instr.Site] = ir.SiteID(len(c.program.Sites))
		c.program.Sites = append(c.program.Sites, site)
	}
	instr.Site = c.sites[instr.Site]
	return instr
}

// ownHeapObject keeps what one call of an allocator returns apart from what the others do.
func (c *copier) ownHeapObject(o ir.Object) ir.ObjectID {
	call := c.program.Sites[c.call.Site]
	o.ID, o.Pos, o.Name = ir.ObjectID(len(c.program.Objects)), call.Pos, fmt.Sprintf("%s@%d", call.Text, call.Pos.Line)
	c.program.Objects = append(c.program.Objects, &o)
	return o.ID
}

// passResult replaces the Return that was copied last.
func (c *copier) passResult() {
	result := c.instrs[len(c.instrs)-1].Args
	c.instrs = c.instrs[:len(c.instrs)-1]
	switch {
	case c.call.Dst == 0:
	case len(result) == 0:
		c.fit(c.call.Dst, ir.Const(1, 0))
	default:
		c.fit(c.call.Dst, result[0])
	}
}
