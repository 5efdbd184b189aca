package target

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const avrSREG = 0x5F

func avr(mcu string) *Target {
	if strings.HasPrefix(mcu, "atxmega") {
		return nil
	}
	abi := ip16(1, 4)
	abi.BitFields = Packed
	t := &Target{
		MCU: cmp.Or(mcu, "atmega328p"), ABI: abi, AtomicBytes: 1, Dialect: AVR,
		SystemInclude: []string{"/usr/lib/avr/include", "/usr/avr/include"},
		BitOps:        []BitOp{{From: 0x20, To: 0x40, Bytes: 1, OneBit: true}},
		Idioms:        avrIdioms(),
		Helpers: map[string]string{
			"__iCliRetVal": "ATOMIC_BLOCK", "__iSeiParam": "ATOMIC_FORCEON", "__iRestore": "ATOMIC_RESTORESTATE",
			"__iSeiRetVal": "NONATOMIC_BLOCK", "__iCliParam": "NONATOMIC_FORCEOFF",
		},
		Arithmetic: Arithmetic{
			Reading: `nop|cp[ci]?|tst|clc|sec`, Branches: `br(ne|eq|cc|cs|sh|lo|mi|pl|ge|lt)`,
			Writing:  `ldi|movw?|ad[dc]|adiw|subi?|sbci?|sbiw|inc|dec|andi?|ori?|eor|com|neg|clr|ser|ls[lr]|ro[lr]|asr|swap|f?mul(su?)?`,
			Operands: `r\d\d?|__(tmp|zero)_reg__|%(?-i:[A-D])?(\d+|\[\w+\])|` + constant,
		},
		Core:   []Model{flagModel, {File: "avr.c", Replaces: true}},
		Models: []Model{{File: "avr_bare.c"}, {File: "avr_flash.c"}, {File: "avr_eeprom.c"}},
		Advice: Advice{
			Before: "ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {", After: "}",
			Sleep: "call cli() before the test, and sei() immediately before sleep_cpu()",
		},
	}
	t.Defines = avrDefines(t.MCU)
	part := avrPartNamed(t.MCU)
	t.Interrupts = Interrupts{
		Reserved: reserved16, Flag: bit("the I flag", avrSREG, 7), ClosesFlag: true, Shadow: true,
		Identify: part.identify, Vector: part.vector, Declaration: "ISR(NAME_vect)",
		Registers: append(part.registers, State("SREG", avrSREG, 0), port("SP", 0x5D, 2)),
	}
	switch {
	case mcu == "":
		t.Remarks = []string{"no --mcu is given, so the part is taken to be an ATmega328P"}
	case part.vectors == nil:
		t.Remarks = []string{fmt.Sprintf("the registers of %s are not known, so only the I flag masks its handlers", mcu)}
	}
	return t
}

func avrDefines(mcu string) []string {
	spelling := strings.NewReplacer("ATMEGA", "ATmega", "ATTINY", "ATtiny").Replace(strings.ToUpper(mcu))
	// Every part is given the enhanced core, so that avr-libc uses one form of each idiom.
	defines := []string{
		"AVR=1", "__AVR=1", "__AVR__=1", "__AVR_" + spelling + "__=1", "__AVR_DEVICE_NAME__=" + mcu, "__AVR_ARCH__=5",
		"__AVR_ENHANCED__=1", "__AVR_HAVE_LPMX__=1", "__AVR_HAVE_MOVW__=1", "__AVR_SFR_OFFSET__=0x20",
		"__WITH_AVRLIBC__=1", "__OPTIMIZE__=1", "__FLASH=1",
	}
	if strings.HasPrefix(mcu, "atmega") {
		defines = append(defines, "__AVR_MEGA__=1", "__AVR_HAVE_JMP_CALL__=1", "__AVR_HAVE_MUL__=1")
	}
	if strings.HasPrefix(mcu, "atmega128") || strings.HasPrefix(mcu, "atmega256") {
		defines = append(defines, "__AVR_HAVE_RAMPZ__=1", "__AVR_HAVE_ELPM__=1", "__AVR_HAVE_ELPMX__=1")
	}
	return defines
}

func avrIdioms() []Idiom {
	viaZ := func(operand string) *Step { return &Step{Result: "0", Args: []Argument{{Operand: operand}}} }
	return slices.Concat(
		// An instruction that does nothing still ends the shadow of sei, so it stays a call.
		idioms(nothing, "nop", "wdr", "rjmp .+0", "1: dec ANY; brne 1b", "1: sbiw ANY 1; brne 1b",
			"in ANY %[mcucr]; ori ANY ANY; out %[mcucr] ANY; andi ANY ANY; out %[mcucr] ANY"),
		idioms(closeFlag, "cli"),
		idioms(openFlag, "sei"),
		idioms(goToSleep, "sleep"),
		idioms("__model_return", "reti"),
		idioms("__model_get_sreg", "in OUT __sreg__", "in OUT 0x3f"),
		idioms("__model_set_sreg", "out __sreg__ IN", "out 0x3f IN"),
		idioms("__model_sbi", "sbi IN IN"),
		idioms("__model_cbi", "cbi IN IN"),
		[]Idiom{
			{Pattern: "lpm %0 z", Call: "__model_flash8", Implicit: viaZ("1")},
			{Pattern: "lpm %a0 z+; lpm %b0 z", Call: "__model_flash16", Implicit: viaZ("2")},
			{Pattern: "lpm %a0 z+; lpm %b0 z+; lpm %c0 z+; lpm %d0 z", Call: "__model_flash32", Implicit: viaZ("2")},
		},
	)
}

func (p avrPart) identify(f Function, names Constants) (Vector, bool) {
	_, blocks := f.Attributes["signal"]
	_, opens := f.Attributes["interrupt"]
	digits, named := strings.CutPrefix(f.Name, "__vector_")
	line, err := strconv.Atoi(digits)
	var v Vector
	switch {
	case named && err == nil:
		v = p.vector(line, names)
	case f.Name == "__vector_default":
		v.Name = "BADISR_vect"
	case !blocks && !opens:
		return v, false
	}
	v.Open = opens
	return v, true
}

func (p avrPart) vector(line int, names Constants) Vector {
	if line >= 1 && line <= len(p.vectors) {
		v := p.vectors[line-1]
		v.Line, v.HasLine = line, true
		return v
	}
	macro := names.Macro("_vect_num", int64(line))
	return Vector{Name: strings.TrimSuffix(macro, "_num"), Line: line, HasLine: true}
}
