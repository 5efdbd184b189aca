package target

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

const (
	stm8SPR   = 0x7F70
	stm8Lines = 32
)

// stm8 is ST's STM8, laid out as SDCC does.
func stm8(mcu string) *Target {
	abi := ip16(1, 4)
	abi.BigEndian, abi.SignedChar, abi.ShortEnums, abi.BitFields = true, false, true, Bytewise
	in := flagOnly("the interrupt mask", reserved16)
	in.Identify, in.Vector, in.Declaration = numbered(stm8Vector), stm8Vector, "void name(void) __interrupt(N)"
	in.Threshold = ir.ByteAt(in.Address(Level))
	priorities := State("ITC_SPR", stm8SPR, 0xFF)
	priorities.Size = stm8Lines / 4
	in.Registers = append(in.Registers, State("the level in CC", in.Address(Level), 0), priorities)
	return &Target{
		MCU: mcu, ABI: abi, AtomicBytes: 2, Dialect: SDCC, SplitsLogic: true,
		Defines:       append(sdccDefines(), "__SDCC_stm8=1", "__SDCC_MODEL_MEDIUM=1", "__SDCC_STACK_AUTO=1", "__SDCCCALL=1"),
		SystemInclude: []string{"/usr/share/sdcc/include"},
		InPlace:       InPlace{To: 0x10000, Variables: true, OneBit: true, Toggles: true, Counts: true},
		Idioms: slices.Concat(idioms(nothing, "nop"), idioms(closeFlag, "sim"), idioms("__model_rim", "rim"),
			idioms("__model_wfi", "wfi", "halt"), idioms("", "wfe"), idioms("__model_return", "iret")),
		Helpers:    map[string]string{"__critical_enter": "__critical", "__critical_leave": "__critical"},
		Core:       []Model{flagModel, wrappersModel, {File: "stm8.c", Replaces: true}},
		Interrupts: in,
		Advice:     Advice{Sections: []Section{{"", "__critical {", "}"}}, Sleep: "run sim before the test; wfi enables interrupts as it sleeps"},
	}
}

func stm8Vector(line int, _ Constants) Vector {
	v := Vector{Line: line, HasLine: true}
	switch {
	case line == 0:
		v = topLevel(v)
	case line > 0 && line < stm8Lines:
		// Two bits stand for the levels 2, 1, 0 and 3, which 0xC6 lists.
		rank := ir.Bits{Address: stm8SPR + uint64(line/4), Mask: 3 << (line % 4 * 2), Value: 3 << (line % 4 * 2)}
		code := ir.Apply(ir.And, ir.Apply(ir.LShr, ir.ByteAt(rank.Address), ir.Number(uint16(line%4*2))), ir.Number(3))
		level := ir.Apply(ir.And, ir.Apply(ir.LShr, ir.Number(0xC6), ir.Apply(ir.Shl, code, ir.Number(1))), ir.Number(3))
		v.Priority, v.PriorityText = ir.Apply(ir.Select, level, level, ir.Number(3)), "set by ITC_SPR"
		v.Wrapper = Wrapper{"__wrapper_level_enter", "__wrapper_level_leave"}
	}
	return v
}
