package target

import (
	"math"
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

// Constants gives the program's enumerators and integer macros.
type Constants interface {
	Constant(name string) (int64, bool)
	// Macro returns the longest name of a macro that ends in suffix and has the value, or "".
	Macro(suffix string, value int64) string
}

// Vector describes one source of interrupts.
type Vector struct {
	// Name is the handler's name in the source, if that is not the function's.
	Name    string
	Line    int
	HasLine bool
	// Enable has its own enable bits, and is empty if they are not known.
	Enable []ir.Bits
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

func number(value uint16) *ir.Formula   { return &ir.Formula{Value: value} }
func byteAt(address uint64) *ir.Formula { return &ir.Formula{Op: ir.Load, Address: address} }

func apply(op ir.Op, args ...*ir.Formula) *ir.Formula { return &ir.Formula{Op: op, Args: args} }
