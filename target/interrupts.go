package target

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/irqcheck/irqcheck/ir"
)

// Interrupts describes the interrupt hardware, and how a program declares its handlers.
type Interrupts struct {
	// Reserved is the first of the addresses that hold what has none on the chip. See [Pseudo].
	Reserved uint64
	// Flag is the global enable bit, with the value that lets handlers in.
	Flag ir.Bits
	// Gates lists what else keeps out every handler that can be masked.
	Gates     []ir.Bits
	Threshold *ir.Formula
	// SwitchGates lists what must hold, beyond Flag and Gates, for a kernel to switch tasks.
	SwitchGates []ir.Bits
	// ClosesFlag says that the hardware closes Flag as a handler arrives and opens it on return,
	// and that nothing else limits nesting.
	ClosesFlag bool
	// Transfer lists the writes that hardware makes whenever a context is entered or left.
	Transfer []ir.Bits
	// OnReturn lists those that it makes as a handler that can be masked returns.
	OnReturn []ir.Bits
	// StatedBase is added to a priority that the user states, to put it on the machine's scale.
	StatedBase uint16
	// Numbered says that every handler has a line of its own, for enable_isr and disable_isr.
	Numbered bool

	// Identify says whether a function is a handler; nil finds none.
	Identify func(Function, Constants) (Vector, bool)
	// Vector describes the handler of a line; nil knows none.
	Vector func(line int, names Constants) Vector
	// Declaration shows how a program declares a handler that Identify finds.
	Declaration string

	// Registers describes the device's registers, the reserved ones included.
	Registers []Register
	Quirks    []Quirk
	Flags     []Flags
	// HasPeripherals says that a CMSIS device header or an SVD file may describe what raises each line.
	HasPeripherals bool
	// Sleep, if it has a Mask, has the bits whose setting stops the processor.
	Sleep ir.Bits
	// Shadow says that no handler arrives between the opening of Flag and the next instruction.
	Shadow bool
}

// NoLine asks Interrupts.Vector about a handler whose line is not known.
const NoLine = math.MinInt32

// Function is what Identify may know of a function that the program defines.
type Function struct {
	Name string
	// Attributes has the arguments of each attribute, by its name without underscores.
	Attributes   map[string][]string
	Params       int
	Static, Weak bool
}

// Constants gives what the program and its headers say about the chip.
type Constants interface {
	// Constant returns the value of an enumerator or an integer macro.
	Constant(name string) (int64, bool)
	// Header returns the macros that describe the part, or nil.
	Header() Header
	// Placed returns the variables at fixed addresses, with the mask of each that is one bit.
	Placed() []ir.Bits
}

// Header is the macros of one translation unit.
type Header interface {
	// Name says, for reports, where they come from.
	Name() string
	// Macros returns their names, sorted.
	Macros() []string
	// Cast returns the value of a macro that may hold casts, and the type that they make it point to.
	Cast(name string) (pointee string, value uint64, ok bool)
}

// Vector describes one source of interrupts.
type Vector struct {
	// Name is the handler's name in the source, if that is not the function's.
	Name    string
	Line    int
	HasLine bool
	// Enable has its own enable bits, and is empty if they are not known.
	Enable []ir.Bits
	// Sources has the bits of the peripheral of which one must be set for it to raise a request. The request
	// then stays pending until it is taken, unless Direct is set.
	Sources []ir.Bits
	Direct  bool
	// Linked has more sources, in registers that only the linker places.
	Linked []LinkedBits
	// Blocks has the peripherals of which nothing is known but that they raise no request before they are written to.
	Blocks []Block
	// Kinds has words by which a function's name shows that it may set the peripheral up.
	Kinds []string
	// Latches says that Enable, too, only decides whether a request is raised.
	Latches bool
	// Triggers lists the writes by which the program itself raises or withdraws a request.
	Triggers []Trigger
	// Inferred says that Sources is a guess. From says where Enable and Sources were found, unless they are built in.
	Inferred bool
	From     string
	// RankedBy has, if its priority is not known, the bits that may hold it. Reranked is then the other extreme from Priority.
	RankedBy []ir.Bits
	Reranked uint16
	Wrapper  Wrapper
	// Priority is nil for a constant 1; PriorityText says it in words.
	Priority     *ir.Formula
	PriorityText string
	// Level is the address of the byte that holds its priority, if there is one.
	Level uint64
	// Registers describes the registers that Enable and Priority use, unless Interrupts does.
	Registers []Register
	// Unmaskable vectors ignore every gate. Open ones leave Flag open as they arrive.
	Unmaskable, Open bool
	// Requested vectors arrive only after the program has set Enable, which arrival clears.
	Requested bool
	// Guessed says that only its name makes it a handler, so it is none if the program calls it.
	Guessed bool
	// Remark states what is assumed about it, beyond an unknown Enable.
	Remark string
}

// LinkedBits is some bits of each register whose name matches.
type LinkedBits struct {
	Name *regexp.Regexp
	Mask uint16
}

// BlockSize is the room that a peripheral usually has on a chip with an NVIC.
const BlockSize = 0x400

// Block is the addresses of a peripheral, from From up to, but without, To.
type Block struct {
	Name     string
	From, To uint64
}

// Trigger says that a write to Address for which When is not zero raises a request, or withdraws it.
type Trigger struct {
	Address uint64
	When    *ir.Formula
	Raises  bool
}

func onBit(address uint64, n int, raises bool) Trigger {
	return Trigger{address, ir.Apply(ir.And, ir.Written(address), ir.Number(1<<n)), raises}
}

// Rule returns what the trigger does to the bit that holds the request.
func (t Trigger) Rule(pending ir.Bits) ir.Rule {
	rule := ir.Rule{Target: pending.Address, Mask: ir.Apply(ir.Select, t.When, ir.Number(uint16(pending.Mask)), ir.Number(0)), Value: ir.Number(0)}
	if t.Raises {
		rule.Value = ir.Number(0xFF)
	}
	return rule
}

// Flags describes a register of event flags, which hardware sets and a write clears.
type Flags struct {
	Name                  string
	Address               uint64
	Size                  int
	OneClears, ZeroClears uint64
	// Enable, if not zero, is the register that has an enable bit in the position of each flag.
	Enable uint64
}

// Quirk describes a register whose accesses do more than read or write it.
type Quirk struct {
	Kind           QuirkKind
	Address, Other uint64
	Name           string // of Other, or of the latch
	Bypassed       bool   // reads do not use the latch
}

// QuirkKind says what they do.
type QuirkKind uint8

const (
	Toggles QuirkKind = iota // each 1 that is written inverts that bit of Other
	Latched                  // the high byte of two goes through a latch that other registers share
	Points                   // it holds an address, which is valid even if it is zero
	Claims                   // a read gives zero, or the number of a bit that is set at Other
)

// Register describes Size device bytes, or one if Size is zero, that behave alike.
type Register struct {
	Address uint64
	Size    int
	ir.DeviceByte
}

// Pseudo is the offset from Interrupts.Reserved of a byte of state that has no address on the chip.
type Pseudo uint64

// The reserved bytes.
const (
	FlagByte     Pseudo = iota // the global enable bit
	FaultMask                  // FAULTMASK, or whether PIL is 15
	Level                      // BASEPRI or PIL
	Monitor                    // 1 from a load-exclusive until its store or an exception
	ActiveNumber               // the number of the running handler; platform keeps it up to date
	Pending                    // the requests for software interrupts
	Nesting                    // the depth of a kernel's critical sections
	Stopped                    // 1 until the scheduler starts
	Suspended                  // the depth to which the scheduler is suspended
	ActiveLevel                // the running handler's priority as its register has it, or 0xFF; platform keeps it up to date
	Lines        Pseudo = 16   // from here on, the enable bits of lines
	Latches      Pseudo = 48   // from here on, what the platform remembers of each handler and its peripheral
)

// PseudoMacros has the macro by which the models know each reserved byte, in order from FlagByte.
var PseudoMacros = [...]string{
	"FLAG_BYTE", "FAULT_MASK", "LEVEL", "MONITOR", "ACTIVE_NUMBER", "PENDING", "NESTING", "STOPPED", "SUSPENDED", "ACTIVE_LEVEL",
}

// No memory or register of a known part lies at these addresses.
const (
	reserved16 = 0xFFC0
	reserved32 = 0xFFFF0000
)

// Address returns where a reserved byte lies.
func (in *Interrupts) Address(p Pseudo) uint64 { return in.Reserved + uint64(p) }

// IsPin reports whether an address is that of a port, all of whose bits hardware drives.
func (in *Interrupts) IsPin(address uint64) bool {
	return slices.ContainsFunc(in.Registers, func(r Register) bool { return r.Address == address && r.Driven == 0xFF && !r.Private })
}

// State describes a byte that belongs to the interrupt controller and is part of no race.
func State(name string, address uint64, reset uint8) Register {
	return Register{Address: address, DeviceByte: ir.DeviceByte{Name: name, Reset: reset, Control: 0xFF, Private: true}}
}

// control describes a register of enable bits, apart from those that hardware drives.
func control(name string, address uint64, driven uint8) Register {
	return Register{Address: address, DeviceByte: ir.DeviceByte{Name: name, Control: ^driven, Driven: driven}}
}

// status describes a register in which hardware drives some bits.
func status(name string, address uint64, size int, driven uint8) Register {
	return Register{Address: address, Size: size, DeviceByte: ir.DeviceByte{Name: name, Driven: driven}}
}

// port describes a register whose reads do not show what was written: pins, data and event flags.
func port(name string, address uint64, size int) Register {
	return Register{Address: address, Size: size, DeviceByte: ir.DeviceByte{Name: name, Driven: 0xFF, Private: true}}
}

// bit is the test that one bit is set.
func bit(name string, address uint64, n int) ir.Bits {
	return ir.Bits{Address: address, Mask: 1 << n, Value: 1 << n, Name: name}
}

// flagOnly describes a machine that starts with its one enable bit clear, and clears it for a handler.
func flagOnly(name string, reserved uint64) Interrupts {
	return Interrupts{
		Reserved: reserved, Flag: bit(name, reserved, 0), ClosesFlag: true,
		Registers: []Register{State(name, reserved, 0)},
	}
}

// marked finds the handlers that carry the attribute interrupt, whose argument is the line.
func marked(f Function, _ Constants) (Vector, bool) {
	args, ok := f.Attributes["interrupt"]
	if len(args) == 0 {
		return Vector{}, ok
	}
	line, err := strconv.Atoi(args[0])
	return Vector{Line: line, HasLine: err == nil}, true
}

// numbered finds the same handlers, and describes each by its line.
func numbered(vector func(int, Constants) Vector) func(Function, Constants) (Vector, bool) {
	return func(f Function, names Constants) (Vector, bool) {
		v, ok := marked(f, names)
		if v.HasLine {
			v = vector(v.Line, names)
		}
		return v, ok
	}
}

// keepFlag saves and closes the global enable bit, and later restores it.
var keepFlag = Wrapper{"__wrapper_save_flag", "__wrapper_restore_flag"}

var wrappersModel = Model{File: "wrappers.c"}

// topLevel makes a vector the one that nothing masks, on a machine whose other handlers close the flag.
func topLevel(v Vector) Vector {
	v.Unmaskable, v.Priority, v.PriorityText, v.Wrapper = true, ir.Number(0xFFFF), "above all others", keepFlag
	return v
}
