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
			Sections: []Section{{"", "unsigned short {saved} = __get_interrupt_state(); __disable_interrupt();", "__set_interrupt_state({saved});"}},
			Sleep:    "call __disable_interrupt() before the test, and sleep with __bis_SR_register(LPM0_bits | GIE)",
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
	for _, source := range msp430Sources {
		for _, instance := range strings.Fields("0 1 2 3 4 5 6") {
			spell := strings.NewReplacer("#", instance).Replace
			if n, ok := names.Constant(spell(source.vector) + "_VECTOR"); ok && n == int64(line) {
				v.Linked = append(v.Linked, LinkedBits{whole(spell(source.registers)), source.mask})
				v.Direct, v.Inferred, v.From, v.Kinds = true, true, "the names of the registers", []string{source.vector[:3]}
			}
		}
	}
	return v
}

// msp430Sources lists the enable bits of each vector. # stands for the number of an instance.
var msp430Sources = []struct {
	vector, registers string
	mask              uint16
}{
	{"PORT#", "P#IE|P[A-D]IE(_[LH])?", 0xFFFF},
	{"TIMER#_A0", "TA#?CCTL0", 0x10}, {"TIMER#_A1", "TA#?CCTL[1-6]", 0x10}, {"TIMER#_A1", "TA#?CTL", 0x02},
	{"TIMER#_B0", "TB#?CCTL0", 0x10}, {"TIMER#_B1", "TB#?CCTL[1-6]", 0x10}, {"TIMER#_B1", "TB#?CTL", 0x02},
	{"TIMERA0", "TA0?CCTL0", 0x10}, {"TIMERA1", "TA0?CCTL[12]", 0x10}, {"TIMERA1", "TA0?CTL", 0x02},
	{"USCIAB0RX", "IE2", 0x05}, {"USCIAB0RX", "UCB0I2CIE", 0x0F}, {"USCIAB0TX", "IE2", 0x0E},
	{"USCI_A#", "UCA#(IE|ICTL)(_L)?", 0xFF}, {"USCI_B#", "UCB#(IE|ICTL)(_L)?", 0xFFFF},
	{"WDT", "IE1|SFRIE1(_L)?", 0x01}, {"ADC12", "ADC12IE.*", 0xFFFF}, {"ADC12", "ADC12CTL0(_L)?", 0x0C},
}
