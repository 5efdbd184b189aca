package vm

import (
	"github.com/irqcheck/irqcheck/ir"
)

// Code is a program laid out for speed. It does not change, so any number of machines can share it.
type Code struct {
	program   *ir.Program
	ops       []op
	at        []int32    // by InstrID: the index of its op
	routines  []*routine // by the ObjectID of a function
	registers []value    // of every function, and the constants
	layout
	// Branches has them all. The ways out of number i are the edges 2i and 2i+1.
	Branches []*ir.Instr
}

// Edges returns their number.
func (c *Code) Edges() int { return 2 * len(c.Branches) }

// EdgeOf returns the first of a branch.
func (c *Code) EdgeOf(branch *ir.Instr) int32 { return c.ops[c.at[branch.ID]].edge }

// lap stands at the head of each loop.
const lap = ir.Halt + 1

// op is an instruction whose operands are indices of one file of registers.
type op struct {
	code ir.Op
	// step is set if another context may run before it, and trapped if the script has something to do there.
	step, trapped bool
	// watched is set if the observer is to see it.
	watched bool
	// from is the width of the operands, and to that of the result.
	from, to     uint8
	dst, x, y, z int32
	// A terminator goes on at dst or else at z, and its block is so long. edge numbers the first way of a branch.
	length, edge int32
	mask         uint64
	instr        *ir.Instr
	// args has the arguments of a call, or what is live at a lap.
	args []int32
}

// routine is a function. It has one place for its registers, which a second call must first clear.
type routine struct {
	*ir.Function
	entry    int32
	from, to int32
	// zeroed has the registers that may be read before they are written.
	zeroed []int32
}

// The first two registers are for operands and results that an instruction does not have.
const (
	absent = iota
	discarded
)

// Compile lays out a program. It returns nil if its variables are too large.
func Compile(program *ir.Program) *Code {
	c := &Code{
		program: program, at: make([]int32, len(program.Instrs)), routines: make([]*routine, len(program.Objects)),
		registers: make([]value, 2), ops: make([]op, 1, len(program.Instrs)),
	}
	if !c.layOut(program) {
		return nil
	}
	compiler := compiler{Code: c, constants: map[ir.Operand]int32{}}
	for _, f := range program.Functions {
		compiler.function(f)
	}
	return c
}

type compiler struct {
	*Code
	*routine
	constants map[ir.Operand]int32
}

func (c *compiler) function(f *ir.Function) {
	live, first := f.Liveness(), len(c.ops)
	c.routine = &routine{Function: f, entry: int32(first), from: int32(len(c.registers))}
	c.routines[f.Object], c.registers = c.routine, append(c.registers, make([]value, len(f.Regs))...)
	c.zeroed = c.indices(live[0])
	signatures := map[*ir.Block]int32{}
	for _, block := range f.Blocks {
		if block.IsHeader() {
			signatures[block], c.zeroed = int32(len(c.registers)), append(c.zeroed, int32(len(c.registers)))
			c.registers = append(c.registers, value{})
		}
	}
	c.to = int32(len(c.registers))
	starts := make([]int32, len(f.Blocks))
	for _, block := range f.Blocks {
		starts[block.Index] = int32(len(c.ops))
		if signature, isHead := signatures[block]; isHead {
			c.ops = append(c.ops, op{code: lap, dst: signature, instr: block.Instrs[0], args: c.indices(live[block.Index])})
		}
		for _, instr := range block.Instrs {
			c.at[instr.ID], c.ops = int32(len(c.ops)), append(c.ops, c.compile(instr))
		}
	}
	for i := range c.ops[first:] {
		if o := &c.ops[first+i]; o.code == ir.Jump || o.code == ir.Branch {
			succs := o.instr.Block.Succs
			o.dst, o.z = starts[succs[0].Index], starts[succs[len(succs)-1].Index]
		}
	}
}

func (c *compiler) compile(instr *ir.Instr) op {
	o := op{code: instr.Op, step: instr.Op.IsEvent(), dst: discarded, instr: instr, length: int32(len(instr.Block.Instrs))}
	if instr.Dst != 0 {
		o.dst, o.mask = c.from+int32(instr.Dst), ir.Mask(c.Regs[instr.Dst].Width)
		o.to = uint8(c.Regs[instr.Dst].Width)
	}
	operands := make([]int32, max(3, len(instr.Args)))
	for i, arg := range instr.Args {
		operands[i], o.from = c.operand(arg), instr.Args[0].Width
	}
	o.x, o.y, o.z = operands[0], operands[1], operands[2]
	switch instr.Op {
	case ir.Call:
		o.args = operands[1:len(instr.Args)]
	case ir.Branch:
		o.edge, c.Branches = int32(c.Edges()), append(c.Branches, instr)
	case ir.Return, ir.Exit:
		o.step = c.program.Scheduler.Policy != ir.NoTasks
	}
	return o
}

func (c *compiler) indices(regs []ir.Reg) []int32 {
	indices := make([]int32, len(regs))
	for i, reg := range regs {
		indices[i] = c.from + int32(reg)
	}
	return indices
}

func (c *compiler) operand(arg ir.Operand) int32 {
	if arg.Reg != 0 {
		return c.from + int32(arg.Reg)
	}
	if _, known := c.constants[arg]; !known {
		c.constants[arg], c.registers = int32(len(c.registers)), append(c.registers, value{bits: arg.Bits, origin: origin(arg.Origin)})
	}
	return c.constants[arg]
}
