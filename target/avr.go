package target

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
)

// avrCore is a kind of processor.
type avrCore uint8

const (
	avrClassic avrCore = iota
	avrReduced         // ATtiny4, 5, 9, 10, 20, 40, 102 and 104
	avrXT              // megaAVR 0, tinyAVR 0, 1 and 2, and AVR Dx and Ex, whose handlers leave the I flag set
)

const avrLevel1Vector = 0x113

func avrCoreOf(mcu string) avrCore {
	switch {
	case whole(`atmega(8|16|32|48)0[89]|attiny(2|4|8|16|32)[012][2467]|avr\d+[a-z]{2}\d+`).MatchString(mcu):
		return avrXT
	case whole(`attiny(4|5|9|10|20|40|102|104)`).MatchString(mcu):
		return avrReduced
	}
	return avrClassic
}

func avr(mcu string) *Target {
	if strings.HasPrefix(mcu, "atxmega") {
		return nil
	}
	// The classic core has its working registers at the addresses below the I/O space.
	core, io := avrCoreOf(mcu), uint64(0)
	if core == avrClassic {
		io = 0x20
	}
	abi := ip16(1, 4)
	abi.BitFields = Packed
	t := &Target{
		MCU: cmp.Or(mcu, "atmega328p"), ABI: abi, AtomicBytes: 1, Dialect: AVR,
		SystemInclude: []string{"/usr/lib/avr/include", "/usr/avr/include"},
		InPlace:       InPlace{From: io, To: io + 0x20, OneBit: true, Folds: true, NeedsOptimizer: true},
		Header:        "avr/io.h", Sign: "_AVR_SFR_DEFS_H_", Fit: fitAVR, HighByteFirst: core == avrClassic, RegistersAtZero: core != avrClassic,
		Idioms: avrIdioms(),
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
			Sections: []Section{
				{"ATOMIC_BLOCK", "ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {", "}"},
				{"cli", "unsigned char {saved} = SREG; cli();", "SREG = {saved};"},
				{"", `unsigned char {saved}; __asm__ volatile("in %0, __SREG__\n cli" : "=r"({saved}) : : "memory");`, `__asm__ volatile("out __SREG__, %0" : : "r"({saved}) : "memory");`},
			},
			Sleep: "call cli() before the test, and sei() immediately before sleep_cpu()",
		},
	}
	t.Defines = avrDefines(t.MCU, core, io)
	part := avrPart(t.MCU)
	t.Interrupts = Interrupts{
		Reserved: reserved16, Flag: bit("the I flag", io+0x3F, 7), ClosesFlag: true, Shadow: true,
		Identify: avrIdentify(part.vector), Vector: part.vector, Declaration: "ISR(NAME_vect)",
		Registers: []Register{State("SREG", io+0x3F, 0), port("SP", io+0x3D, 2)},
	}
	if in := &t.Interrupts; core == avrXT {
		t.Fit, in.ClosesFlag, in.Identify, in.Vector = nil, false, avrIdentify(part.xtVector), part.xtVector
		in.Registers = append(in.Registers, control("CPUINT.LVL1VEC", avrLevel1Vector, 0))
	}
	if mcu == "" {
		t.Remarks = []string{"no --mcu is given, so the part is taken to be an ATmega328P"}
	}
	return t
}

func avrDefines(mcu string, core avrCore, io uint64) []string {
	spelling := strings.NewReplacer("ATMEGA", "ATmega", "ATTINY", "ATtiny").Replace(strings.ToUpper(mcu))
	// Every part is given the enhanced instructions, so that avr-libc uses one form of each idiom.
	defines := []string{
		"AVR=1", "__AVR=1", "__AVR__=1", "__AVR_" + spelling + "__=1", "__AVR_DEVICE_NAME__=" + mcu,
		"__AVR_ENHANCED__=1", "__AVR_HAVE_LPMX__=1", "__AVR_HAVE_MOVW__=1", fmt.Sprintf("__AVR_SFR_OFFSET__=%#x", io),
		"__WITH_AVRLIBC__=1", "__OPTIMIZE__=1", "__FLASH=1",
	}
	defines = append(defines, [][]string{
		avrClassic: {"__AVR_ARCH__=5"}, avrReduced: {"__AVR_ARCH__=100", "__AVR_TINY__=1"}, avrXT: {"__AVR_ARCH__=103", "__AVR_XMEGA__=1"},
	}[core]...)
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

func avrIdentify(vector func(int, Constants) Vector) func(Function, Constants) (Vector, bool) {
	return func(f Function, names Constants) (Vector, bool) {
		_, blocks := f.Attributes["signal"]
		_, opens := f.Attributes["interrupt"]
		digits, named := strings.CutPrefix(f.Name, "__vector_")
		line, err := strconv.Atoi(digits)
		var v Vector
		switch {
		case named && err == nil:
			v = vector(line, names)
		case f.Name == "__vector_default":
			v.Name = "BADISR_vect"
		case !blocks && !opens:
			return v, false
		}
		v.Open = opens
		return v, true
	}
}

// xtVector describes a vector of CPUINT. The first is the NMI, and one other may be raised above the rest.
func (p avrPart) xtVector(line int, names Constants) Vector {
	v := Vector{Name: p.vector(line, names).Name, Line: line, HasLine: true, PriorityText: "set by CPUINT.LVL1VEC"}
	v.Priority = ir.Apply(ir.Add, ir.AnyOf(ir.Bits{Address: avrLevel1Vector, Mask: 0xFF, Value: uint8(line)}), ir.Number(1))
	if line == 1 {
		v.Unmaskable, v.Priority, v.PriorityText = true, ir.Number(3), "above all others"
	}
	return v
}
