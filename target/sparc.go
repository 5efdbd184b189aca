package target

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// sparc is SPARC V8, as in LEON, once start-up code has enabled traps.
func sparc(string) *Target {
	abi := ilp32(8)
	abi.BigEndian = true
	in := Interrupts{Reserved: reserved32, Flag: bit("ET", reserved32, 0)}
	level := in.Address(Level)
	// No PIL keeps out level 15.
	in.Threshold = ir.Apply(ir.Sub, ir.ByteAt(level), ir.Apply(ir.Eq, ir.ByteAt(level), ir.Number(15)))
	in.SwitchGates = []ir.Bits{{Address: in.Address(FaultMask), Mask: 1, Name: "PIL"}}
	in.Registers = []Register{State("ET", reserved32, 1), State("PIL", level, 0), State("PIL", in.Address(FaultMask), 0)}
	return &Target{
		ABI: abi, AtomicBytes: 4,
		Defines: []string{"__sparc__=1", "__sparc=1", "__sparc_v8__=1"},
		Idioms: slices.Concat(
			idioms("", "nop", "stbar", "flush"),
			idioms("bcc_get_psr", "rd %psr OUT", "mov %psr OUT"),
			idioms("bcc_set_psr", "wr IN %psr", "mov IN %psr", "wr IN 0 %psr", "wr IN %g0 %psr", "wr %g0 IN %psr"),
			idioms("__model_xor_psr", "wr IN IN %psr"),
			idioms(goToSleep, "wr %g0 %asr19", "mov %g0 %asr19"),
		),
		Core:       []Model{flagModel, {File: "sparc.c", Replaces: true}},
		Interrupts: in,
		Advice: Advice{
			Sections: []Section{{"", "int {saved} = bcc_int_disable();", "bcc_int_enable({saved});"}},
			Sleep:    "raise PIL before the test, and restore it after the power-down",
		},
	}
}
