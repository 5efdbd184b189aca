package target

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

const (
	mcs51IE = 0xA8
	mcs51IP = 0xB8
	// mcs51Page keeps the special function registers apart from the same addresses in external memory.
	mcs51Page = 0xBE00
)

// mcs51 is the 8051 and the 8052, laid out as SDCC does.
func mcs51(string) *Target {
	abi := ip16(1, 4)
	abi.SignedChar, abi.ShortEnums, abi.BitFields, abi.StaticLocals = false, true, Bytewise, true
	return &Target{
		ABI: abi, AtomicBytes: 1, Dialect: MCS51, ZeroSpaces: []string{"code", "xdata", "pdata"},
		Defines:       append(sdccDefines(), "__SDCC_mcs51=1", "__SDCC_MODEL_SMALL=1"),
		SystemInclude: []string{"/usr/share/sdcc/include/mcs51", "/usr/share/sdcc/include"},
		SFRPage:       mcs51Page, Fit: fitMCS51,
		InPlace: InPlace{From: mcs51Page + 0x80, To: mcs51Page + 0x100, Variables: true, Toggles: true, Counts: true},
		Idioms: slices.Concat(idioms(nothing, "nop"), idioms(closeFlag, "clr ea", "clr _ea"),
			idioms(openFlag, "setb ea", "setb _ea"), idioms("__model_return", "reti")),
		Arithmetic: Arithmetic{
			Reading: `nop|push`, Branches: `jn?[zcb]|cjne|djnz`, Prefix: "_", Return: "ret",
			Writing:  `mov|addc?|subb|inc|dec|mul|div|da|anl|orl|xrl|clr|setb|cpl|r[lr]c?|swap|pop`,
			Operands: `a|b|ab|c|acc(\.[0-7])?|a?r[0-7]|dp[lh]|dptr|#` + constant,
		},
		Helpers:    map[string]string{"__critical_enter": "__critical", "__critical_leave": "__critical"},
		Core:       []Model{flagModel, {File: "mcs51.c", Replaces: true}},
		Interrupts: mcs51Interrupts(),
		Advice: Advice{
			Sections: []Section{{"__critical", "__critical {", "}"}, {"EA", "unsigned char {saved} = EA; EA = 0;", "EA = {saved};"}, {"", "__critical {", "}"}},
			Sleep:    "clear EA before the test, and set it immediately before the write to PCON",
		},
	}
}

func sdccDefines() []string {
	return []string{"SDCC=420", "__SDCC=4_2_0", "__SDCC_CHAR_UNSIGNED=1",
		"__SDCC_VERSION_MAJOR=4", "__SDCC_VERSION_MINOR=2", "__SDCC_VERSION_PATCH=0"}
}

func mcs51Interrupts() Interrupts {
	const page = mcs51Page
	registers := []Register{
		control("IE", mcs51IE, 0), control("IP", mcs51IP, 0),
		status("TCON", 0x88, 1, 0xAA), status("SCON", 0x98, 1, 0x07), port("SBUF", 0x99, 1),
		status("TL0", 0x8A, 1, 0xFF), status("TL1", 0x8B, 1, 0xFF), status("TH0", 0x8C, 1, 0xFF), status("TH1", 0x8D, 1, 0xFF),
		status("T2CON", 0xC8, 1, 0xC0), status("TL2", 0xCC, 1, 0xFF), status("TH2", 0xCD, 1, 0xFF),
		status("P0", 0x80, 1, 0xFF), status("P1", 0x90, 1, 0xFF), status("P2", 0xA0, 1, 0xFF), status("P3", 0xB0, 1, 0xFF),
		status("PCON", 0x87, 1, 0x03), port("SP", 0x81, 1), port("DPTR", 0x82, 2),
		port("PSW", 0xD0, 1), port("ACC", 0xE0, 1), port("B", 0xF0, 1),
	}
	for i := range registers {
		registers[i].Address += page
	}
	var plain sfrs
	return Interrupts{
		Reserved: reserved16, Flag: bit("EA", page+mcs51IE, 7), Shadow: true, Registers: registers,
		Sleep:    ir.Bits{Address: page + 0x87, Mask: 0x03, Name: "PCON"},
		Identify: numbered(plain.vector), Vector: plain.vector, Declaration: "void name(void) __interrupt(N)",
	}
}
