package target

import (
	"slices"
	"strings"
)

func msp430(mcu string) *Target {
	in := flagOnly("GIE", reserved16)
	in.Identify, in.Vector, in.Declaration = msp430Identify, msp430Vector, "__attribute__((interrupt(NAME_VECTOR))) or #pragma vector"
	abi := ip16(2, 8)
	abi.WcharType = "long"
	t := &Target{
		MCU: mcu, ABI: abi, AtomicBytes: 2, Dialect: TI, LinkedRegisters: true, SleepNeedsFlag: true,
		Defines: []string{"__MSP430__=1"},
		Idioms: slices.Concat(
			idioms("", "nop"),
			idioms(closeFlag, "dint"),
			idioms(openFlag, "eint"),
			idioms("__get_SR_register", "mov sr OUT", "mov.w sr OUT", "mov r2 OUT"),
			idioms("__model_any", "mov pc OUT", "mov r0 OUT", "mov sp OUT", "mov r1 OUT"),
			idioms("__set_interrupt_state", "mov IN sr", "mov IN r2"),
			idioms("__bis_SR_register", "bis IN sr", "bis.w IN sr", "bis IN r2"),
			idioms("__bic_SR_register", "bic IN sr", "bic.w IN sr", "bic IN r2"),
		),
		Arithmetic: Arithmetic{
			Reading: `nop|clrc|setc|(cmp|tst|bit)(\.[bw])?`, Branches: `j(ne|nz|eq|z|nc|c|lo|hs|n|ge|l)`,
			Writing:  `(mov|addc?|subc?|and|xor|bis|bic|clr|incd?|decd?|inv|r[lr][ac]|swpb|sxt)(\.[bw])?`,
			Operands: `r([3-9]|1[0-5])|#` + constant + `|` + asmOperand,
		},
		Core:       []Model{flagModel, wrappersModel, {File: "msp430.c", Replaces: true}},
		Wrappers:   map[string]Wrapper{"critical": keepFlag, "reentrant": {"__wrapper_save_flag", "__wrapper_open_flag"}},
		Interrupts: in,
		Advice: Advice{
			Before: "unsigned short state = __get_interrupt_state(); __disable_interrupt();", After: "__set_interrupt_state(state);",
			Sleep: "call __disable_interrupt() before the test, and sleep with __bis_SR_register(LPM0_bits | GIE)",
		},
	}
	if mcu != "" {
		t.Defines = append(t.Defines, "__"+strings.ToUpper(mcu)+"__=1")
	}
	return t
}

func msp430Identify(f Function, names Constants) (Vector, bool) {
	v, ok := numbered(msp430Vector)(f, names)
	if slices.Contains(f.Attributes["interrupt"], "nmi") {
		v = topLevel(v)
	}
	return v, ok
}

func msp430Vector(line int, names Constants) Vector {
	v := Vector{Line: line, HasLine: true}
	for _, name := range []string{"NMI_VECTOR", "UNMI_VECTOR", "SYSNMI_VECTOR"} {
		if n, ok := names.Constant(name); ok && n == int64(line) {
			return topLevel(v)
		}
	}
	return v
}
