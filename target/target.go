// Package target describes the machines and kernels that irqcheck knows: the layout of C
// types, the compiler's dialect, the interrupt hardware, and C models of library and kernel
// functions. It holds data only. [Lookup] takes a name and returns a fresh description; the
// front end and the platform package act on it, and no engine imports it.
package target

import (
	"fmt"
	"strings"
)

// Target is one machine together with its usual compiler.
type Target struct {
	Name string
	MCU  string // the part, in lower case, if the target has several
	ABI  ABI
	// AtomicBytes is the size of the widest access that no handler can split.
	AtomicBytes int
	Dialect     Dialect
	// Defines lists, as NAME=BODY, the macros that the compiler predefines for this machine,
	// beyond those that follow from the ABI.
	Defines []string
	// Implied lists more of them for a program that defines the macro of another compiler.
	Implied map[string][]string
	// SystemInclude lists where the toolchain's headers usually are. They may be absent.
	SystemInclude []string
	InPlace       InPlace
	// CoreRegisters has the state that a variable stands for if its asm label names a register of the core.
	CoreRegisters map[string]Pseudo
	// BitBands lists the addresses whose bits each have a word of their own, [BitBandAlias] further up.
	BitBands []uint64
	// HighByteFirst says that the compiler may store the two bytes of a word from the top down.
	HighByteFirst bool
	// SplitsLogic says that the compiler may move a word a byte at a time, unless it only copies it, adds to it or tests it.
	SplitsLogic bool
	// SleepNeedsFlag says that no interrupt ends a sleep while the global enable bit is closed.
	SleepNeedsFlag bool
	// RegistersAtZero says that a cast of 0 to a pointer to volatile is the address of a register.
	RegistersAtZero bool
	// ZeroSpaces names the address spaces in which address 0 is memory like any other.
	ZeroSpaces []string
	// SFRPage is added to the address of each special function register, which has a space of its own.
	SFRPage uint64
	// LinkedRegisters says that headers declare registers as extern variables, which the linker places.
	LinkedRegisters bool
	// Idioms lists the instructions of inline assembly that have a model.
	Idioms []Idiom
	// Numbers gives the words that stand for a number in them.
	Numbers map[string]int64
	// Arithmetic describes those that need none.
	Arithmetic Arithmetic
	// Helpers gives, for a function that a macro or a keyword calls, what the user wrote.
	Helpers map[string]string

	Interrupts Interrupts
	// Core and Models list the C models of the machine's own functions. Those of Core, which Idioms
	// call, are always linked; the others only if the program names one of their functions.
	Core, Models []Model
	// Settings lists the program's macros that the models and Interrupts depend on.
	Settings []Setting
	// Wrappers gives, for an attribute of a function, the models that run at its start and its end.
	Wrappers map[string]Wrapper
	// Header, if not empty, is where the toolchain describes the part. Sign is a macro that only it defines.
	Header, Sign string
	// Fit, if not nil, completes the description from the program's headers.
	Fit func(*Target, Constants)
	// Remarks state where this description is coarser than the chip.
	Remarks []string
	Advice  Advice
}

// Wrapper names two models. Enter gets the handler's line, if any, and Leave gets what Enter has returned.
// Their names start with WrapperPrefix.
type Wrapper struct{ Enter, Leave string }

// WrapperPrefix marks the models that are linked although the program does not name them.
const WrapperPrefix = "__wrapper_"

// Dialect names the extensions of C that the target's compilers add to GNU C.
type Dialect uint8

const (
	GNU   Dialect = iota
	AVR           // __flash, __memx, __int24, __uint24
	MCS51         // SDCC and Keil: sfr, sbit, bit, address spaces, interrupt n, using n, __critical
	SDCC          // only the keywords that start with two underscores
	TI            // the keywords interrupt, cregister, near and far; #pragma vector
)

// InPlace says which updates of a byte at a constant address compile to one indivisible instruction.
// Setting and clearing bits always does.
type InPlace struct {
	// Fixed addresses from From up to, but without, To can be updated so, and with Variables any plain variable.
	From, To  uint64
	Variables bool
	// OneBit limits it to changes of exactly one bit, which must be constant.
	OneBit bool
	// Toggles allows x ^= k, and Counts allows x++ and x-- unless x is volatile.
	Toggles, Counts bool
	// Folds says that the compiler sees through any spelling: bit-fields, several operators, and const variables of the same unit.
	Folds bool
	// NeedsOptimizer says that none of this happens at -O0 or -Og.
	NeedsOptimizer bool
}

// A region of BitBandSize bytes has its aliases from BitBandAlias above its start.
const (
	BitBandSize  = 1 << 20
	BitBandAlias = 32 * BitBandSize
)

// Advice holds the target's own ways to keep a handler out of some lines.
type Advice struct {
	// Sections lists the ways to write a critical section, the most usual first.
	Sections []Section
	// Sleep says how to test a flag and go to sleep without losing the wake-up.
	Sleep string
}

// Section is one way to write a critical section.
type Section struct {
	// Needs, if not empty, is a name that the file or one of its headers must have.
	Needs string
	// Before and After are the statements to put around the lines. In both, {line} stands for
	// the handler's line, and {saved} for the name of a new variable.
	Before, After string
}

var builders = []struct {
	name  string
	build func(mcu string) *Target // nil for a part that does not fit the description
}{
	{"generic", generic},
	{"avr", avr},
	{"cortex-m0", cortexM(v6M)},
	{"cortex-m0plus", cortexM(v6M)},
	{"cortex-m3", cortexM(v7M | bitBands)},
	{"cortex-m4", cortexM(v7M | dsp | bitBands)},
	{"cortex-m7", cortexM(v7M | dsp)},
	{"cortex-m23", cortexM(v8M)},
	{"cortex-m33", cortexM(v7M | v8M | dsp)},
	{"cortex-m55", cortexM(v7M | v8M | dsp)},
	{"mcs51", mcs51},
	{"msp430", msp430},
	{"riscv32", riscv32},
	{"stm8", stm8},
	{"sparc", sparc},
	{"x86", x86},
	{"c6000", c6000},
}

// Names lists the names that Lookup accepts.
func Names() []string {
	names := make([]string, len(builders))
	for i, b := range builders {
		names[i] = b.name
	}
	return names
}

// Lookup returns the named target, or generic for no name. The caller may change the result.
func Lookup(name, mcu string) (*Target, error) {
	if name == "" {
		name = "generic"
	}
	for _, b := range builders {
		if b.name == name {
			t := b.build(strings.ToLower(mcu))
			if t == nil {
				return nil, fmt.Errorf("the interrupt controller of %s is not modelled", mcu)
			}
			t.Name = name
			return t, nil
		}
	}
	return nil, fmt.Errorf("unknown target %q: choose one of %s", name, strings.Join(Names(), ", "))
}

// RegisterAddress returns where the register lies that the chip's manual gives an address.
func (t *Target) RegisterAddress(address uint64) uint64 {
	if address >= 0x80 && address <= 0xFF {
		return t.SFRPage + address
	}
	return address
}
