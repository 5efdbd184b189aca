package ir

// Program is a linked program together with the machine that it runs on.
type Program struct {
	PointerBits int
	BigEndian   bool

	Objects   []*Object   // by ObjectID; entry 0 is nil and entry 1 is the device
	Functions []*Function // those with a body
	Sites     []Site      // by SiteID; entry 0 is unused
	Instrs    []*Instr    // by InstrID; entry 0 is nil

	Entry      *Function
	Controller Controller
	Scheduler  Scheduler

	// Related lists pairs of variables, members of them or registers whose values belong together, the smaller
	// span first. Declared has those among them that the user has named, and Neighbours, in order, those that
	// are related only because two contexts handle them together.
	Related, Declared, Neighbours [][2]Span
	// WakeTests maps the site of a Sleep to the loads that decide whether it is reached.
	WakeTests map[SiteID][]SiteID
	// Bodiless names, sorted, the functions that are called but defined nowhere, and the
	// assembly that is taken to give any value.
	Bodiless []string
}

// Function is a control-flow graph. Blocks[0] is the entry and has no predecessor.
type Function struct {
	Name   string
	Pos    Pos
	Object ObjectID // what a pointer to it has as origin
	Params []Reg
	Regs   []Register // by Reg; entry 0 is unused
	Blocks []*Block
	// Model is set on library and kernel functions that stand in for code of the platform.
	Model bool
}

// Reg names a register of a function. Zero is none.
type Reg int32

// Register describes one register.
type Register struct {
	Width   int
	Name    string // of the local variable that it holds, if any
	Integer bool   // that variable is declared as an integer
}

// Block is a run of instructions of which the last, and no other, is a terminator.
type Block struct {
	Index  int // in Function.Blocks
	Func   *Function
	Instrs []*Instr
	Succs  []*Block
	Preds  []*Block
	Loop   *Loop // the innermost loop around it, or nil
}

// Loop is a cycle of blocks. After [Program.Finish] they are Blocks[First] to
// Blocks[Last], and an edge that does not go to a later block goes to the First of a
// loop around its source. A goto may enter a loop at any block.
type Loop struct {
	First, Last int
	Parent      *Loop
	Pos         Pos
	// Endless is set if it is left only to halt, if at all: a main loop.
	Endless bool
}

// InstrID identifies an instruction in a finished program.
type InstrID int32

// Instr is one instruction.
type Instr struct {
	Op    Op
	Dst   Reg
	Args  []Operand
	ID    InstrID
	Block *Block
	// Site is where it stands in the source. Events, Input, Alloc, Call and Branch have one.
	// The pieces of one access share a site, and so do copies of one instruction.
	Site   SiteID
	Object ObjectID // of Alloc
	// Size is the number of bytes that an access touches. One that the machine cannot do at
	// once is a run of pieces in one block, by rising address; Before and After count the
	// bytes of the whole access that lie below and above this piece.
	Size, Before, After int
	// Limit, if not zero, is on an Add that indexes the array at Args[0]: the largest Args[1] that C
	// allows. It does not change what the instruction does.
	Limit int64
	// Output marks a Copy that is kept though nothing uses its result: its operand goes to code outside
	// the program. Site.Text names the callee and Site.Shape is the argument's.
	Output bool
}

// Operand is a register, or a constant if Reg is zero.
type Operand struct {
	Reg    Reg
	Width  uint8
	Origin ObjectID // of a constant: a Static or Code object, the Device, or none
	Bits   uint64   // of a constant
}

// Const returns a constant without origin.
func Const(width int, bits uint64) Operand {
	return Operand{Width: uint8(width), Bits: bits & Mask(width)}
}

// Use returns the operand that reads r.
func (f *Function) Use(r Reg) Operand { return Operand{Reg: r, Width: uint8(f.Regs[r].Width)} }

// Mask returns the value whose low width bits are set.
func Mask(width int) uint64 { return ^uint64(0) >> (64 - width) }

// Signed reads the low width bits as a two's complement number.
func Signed(bits uint64, width int) int64 { return int64(bits<<(64-width)) >> (64 - width) }

// BitOffset returns how far up in a value the bytes lie that have so many below and above them in memory.
func (p *Program) BitOffset(below, above int) uint64 {
	if p.BigEndian {
		return uint64(8 * above)
	}
	return uint64(8 * below)
}
