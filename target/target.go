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
	// BitOps lists the updates of memory that compile to one indivisible instruction.
	BitOps []BitOp
	// ZeroSpaces names the address spaces in which address 0 is memory like any other.
	ZeroSpaces []string
	// SFRPage is added to the address of each special function register, which has a space of its own.
	SFRPage uint64
	// LinkedRegisters says that headers declare registers as extern variables, which the linker places.
	LinkedRegisters bool
	// Idioms lists the instructions of inline assembly that have a model.
	Idioms []Idiom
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
	// Remarks state where this description is coarser than the chip.
	Remarks []string
	Advice  Advice
}

// Dialect names the extensions of C that the target's compilers add to GNU C.
type Dialect uint8

const (
	GNU   Dialect = iota
	AVR           // __flash, __memx, __int24, __uint24
	MCS51         // SDCC and Keil: sfr, sbit, bit, address spaces, interrupt n, using n, __critical
	TI            // the keywords interrupt, cregister, near and far; #pragma vector
)

// BitOp says that x |= k and x &= k are one indivisible instruction (ir.SetBits) when x is at a
// constant address from From up to, but without, To, and is no wider than Bytes.
type BitOp struct {
	From, To uint64
	Bytes    int
	// OneBit limits it to a constant k that changes exactly one bit.
	OneBit bool
}

// Advice holds the target's own ways to keep a handler out of some lines.
type Advice struct {
	// Before and After are the statements to put around the lines. In both, {line} stands for
	// the handler's line, and {enable} for the name of its enable bit.
	Before, After string
	// Sleep says how to test a flag and go to sleep without losing the wake-up.
	Sleep string
}

var builders = []struct {
	name  string
	build func(mcu string) *Target // nil for a part that does not fit the description
}{
	{"generic", generic},
	{"avr", avr},
	{"cortex-m0", cortexM0},
	{"cortex-m0plus", cortexM0},
	{"cortex-m3", cortexM3},
	{"cortex-m4", cortexM4},
	{"cortex-m7", cortexM4},
	{"cortex-m23", cortexM0},
	{"cortex-m33", cortexM4},
	{"cortex-m55", cortexM4},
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
