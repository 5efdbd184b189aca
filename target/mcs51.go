package target

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

const (
	mcs51IE = 0xA8
	mcs51IP = 0xB8
)

// mcs51 is the 8051 and the 8052, laid out as SDCC does.
func mcs51(string) *Target {
	abi := ip16(1, 4)
	abi.SignedChar, abi.ShortEnums, abi.BitFields, abi.StaticLocals = false, true, Bytewise, true
	return &Target{
		ABI: abi, AtomicBytes: 1, Dialect: MCS51, ZeroSpaces: []string{"code", "xdata", "pdata"},
		Defines: []string{"SDCC=420", "__SDCC=4_2_0", "__SDCC_mcs51=1", "__SDCC_MODEL_SMALL=1", "__SDCC_CHAR_UNSIGNED=1",
			"__SDCC_VERSION_MAJOR=4", "__SDCC_VERSION_MINOR=2", "__SDCC_VERSION_PATCH=0"},
		SystemInclude: []string{"/usr/share/sdcc/include/mcs51", "/usr/share/sdcc/include"},
		// ORL and ANL update a special function register in place.
		BitOps: []BitOp{{From: 0x80, To: 0x100, Bytes: 1}},
		Idioms: slices.Concat(idioms(nothing, "nop"), idioms(closeFlag, "clr ea", "clr _ea"),
			idioms(openFlag, "setb ea", "setb _ea"), idioms("__model_return", "reti")),
		Arithmetic: Arithmetic{
			Reading: `nop|push`, Branches: `jn?[zcb]|cjne|djnz`, Prefix: "_", Return: "ret",
			Writing:  `mov|addc?|subb|inc|dec|mul|div|da|anl|orl|xrl|clr|setb|cpl|r[lr]c?|swap|pop`,
			Operands: `a|b|ab|c|acc(\.[0-7])?|a?r[0-7]|dp[lh]|dptr|#` + constant,
		},
		Helpers: map[string]string{"__critical_enter": "__critical", "__critical_leave": "__critical"},
		Core:    []Model{flagModel, {File: "mcs51.c", Replaces: true}},
		Interrupts: Interrupts{
			Reserved: reserved16, Flag: bit("EA", mcs51IE, 7), Shadow: true,
			Sleep:    ir.Bits{Address: 0x87, Mask: 0x03, Name: "PCON"},
			Identify: mcs51Identify, Vector: mcs51Vector, Declaration: "void name(void) __interrupt(N)",
			Registers: []Register{
				control("IE", mcs51IE, 0), control("IP", mcs51IP, 0),
				status("TCON", 0x88, 1, 0xAA), status("SCON", 0x98, 1, 0x07), port("SBUF", 0x99, 1),
				status("TL0", 0x8A, 1, 0xFF), status("TL1", 0x8B, 1, 0xFF), status("TH0", 0x8C, 1, 0xFF), status("TH1", 0x8D, 1, 0xFF),
				status("T2CON", 0xC8, 1, 0xC0), status("TL2", 0xCC, 1, 0xFF), status("TH2", 0xCD, 1, 0xFF),
				status("P0", 0x80, 1, 0xFF), status("P1", 0x90, 1, 0xFF), status("P2", 0xA0, 1, 0xFF), status("P3", 0xB0, 1, 0xFF),
				status("PCON", 0x87, 1, 0x03), port("SP", 0x81, 1), port("DPTR", 0x82, 2),
				port("PSW", 0xD0, 1), port("ACC", 0xE0, 1), port("B", 0xF0, 1),
			},
		},
		Advice: Advice{
			Before: "__critical {", After: "}",
			Sleep: "clear EA before the test, and set it immediately before the write to PCON",
		},
	}
}

func mcs51Identify(f Function, names Constants) (Vector, bool) {
	v, ok := marked(f, names)
	if v.HasLine {
		v = mcs51Vector(v.Line, names)
	}
	return v, ok
}

func mcs51Vector(line int, _ Constants) Vector {
	sources := []string{"X0", "T0", "X1", "T1", "S", "T2"}
	if line < 0 || line >= len(sources) {
		return Vector{Line: line, HasLine: true, PriorityText: "low", Remark: "is taken to have low priority, as after reset"}
	}
	high := apply(ir.Ne, apply(ir.And, byteAt(mcs51IP), number(1<<line)), number(0))
	return Vector{
		Line: line, HasLine: true, Enable: []ir.Bits{bit("E"+sources[line], mcs51IE, line)},
		Priority: apply(ir.Add, high, number(1)), PriorityText: "set by P" + sources[line],
	}
}
