package target

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
)

// The control and status registers that have state here, and the PLIC of hart 0 where SiFive and QEMU have it.
const (
	riscvMIE    = reserved32 - 8
	riscvCause  = reserved32 - 4
	plicEnables = 0x0C002000
	plicClaim   = 0x0C200004
)

// riscv32 is RV32 in machine mode, with the standard interrupts or with WCH's PFIC.
func riscv32(mcu string) *Target {
	abi := ilp32(8)
	abi.SignedChar, abi.MaxAlign, abi.CopiesWords = false, 16, true
	in := flagOnly("mstatus.MIE", reserved32)
	in.Identify, in.Vector, in.Declaration = riscvIdentify, riscvVector, "__attribute__((interrupt))"
	mie := State("mie", riscvMIE, 0)
	mie.Size = 4
	in.Registers = append(in.Registers, mie, State("mcause", riscvCause, 0))
	in.Quirks = []Quirk{{Kind: Claims, Address: plicClaim, Other: plicEnables, Name: "PLIC.ENABLE"}}
	return &Target{
		MCU: mcu, ABI: abi, AtomicBytes: 4, Fit: fitRISCV,
		Defines:       []string{"__riscv=1", "__riscv_xlen=32"},
		SystemInclude: []string{"/usr/lib/picolibc/riscv64-unknown-elf/include"},
		Idioms:        riscvIdioms(),
		Numbers: map[string]int64{
			"zero": 0, "x0": 0, "mstatus": 0x300, "misa": 0x301, "mie": 0x304, "mtvec": 0x305, "mcountinhibit": 0x320,
			"mscratch": 0x340, "mepc": 0x341, "mcause": 0x342, "mtval": 0x343, "mip": 0x344, "fcsr": 0x003,
			"mcycle": 0xB00, "minstret": 0xB02, "mcycleh": 0xB80, "minstreth": 0xB82, "cycle": 0xC00, "time": 0xC01,
			"mvendorid": 0xF11, "marchid": 0xF12, "mimpid": 0xF13, "mhartid": 0xF14,
		},
		Arithmetic: Arithmetic{
			Reading: `nop`, Branches: `b(eq|ne|lt|ge|gt|le)[uz]?`,
			Writing:  `(c\.)?(li|lui|mv|not|neg|(add|and|x?or|s[lr]l|sra)i?|sub|slti?u?|s(eq|ne)z|mul(h(s?u)?)?|(div|rem)u?|c[lt]z|cpop|rev8)`,
			Operands: `zero|x0|[ta][0-7]|s\d\d?|` + constant + `|` + asmOperand,
		},
		Core:       []Model{flagModel, {File: "riscv.c", Replaces: true}},
		Models:     []Model{{File: "riscv_pfic.c", Replaces: true}},
		Interrupts: in,
		Advice: Advice{
			Sections: []Section{{
				Before: `unsigned {saved}; __asm__ volatile("csrrci %0, mstatus, 8" : "=r"({saved}) : : "memory");`,
				After:  `__asm__ volatile("csrs mstatus, %0" : : "r"({saved} & 8) : "memory");`,
			}},
			Sleep: "clear mstatus.MIE before the test, and set it after wfi, which still wakes",
		},
	}
}

func riscvIdioms() []Idiom {
	list := slices.Concat(
		idioms("", "nop", "c.nop", "ebreak", "fence", "fence ANY ANY", "fence.i", ".option ANY", ".option arch ANY"),
		idioms(goToSleep, "wfi"),
		idioms("__model_return", "mret"),
		idioms("__model_set_mtvec", "csrw mtvec IN", "csrw 0x305 IN"),
		idioms("__model_csr_read", "csrr OUT IN"),
		idioms("__model_any", "rdcycle OUT", "rdcycleh OUT", "rdtime OUT", "rdtimeh OUT", "rdinstret OUT"),
	)
	for _, verb := range []string{"write", "set", "clear"} {
		for _, form := range []string{"csr%c%s IN IN", "csrr%c%s OUT IN IN", "csrr%c%s zero IN IN", "csrr%c%s x0 IN IN"} {
			list = append(list, idioms("__model_csr_"+verb, fmt.Sprintf(form, verb[0], ""), fmt.Sprintf(form, verb[0], "i"))...)
		}
	}
	return list
}

func riscvIdentify(f Function, names Constants) (Vector, bool) {
	_, marked := f.Attributes["interrupt"]
	if !marked {
		return Vector{}, false
	}
	return riscvVector(NoLine, names), true
}

// riscvVector describes the handler of one cause or, without a line, a trap entry that serves them all.
func riscvVector(line int, _ Constants) Vector {
	v := Vector{Wrapper: Wrapper{"__wrapper_trap_enter", "__wrapper_trap_leave"}}
	if line >= 0 && line < 32 {
		v.Line, v.HasLine, v.Enable = line, true, []ir.Bits{bit(fmt.Sprintf("bit %d of mie", line), riscvMIE+uint64(line/8), line%8)}
		return v
	}
	for i := range uint64(4) {
		v.Sources = append(v.Sources, ir.Bits{Name: "mie", Address: riscvMIE + i, Mask: 0xFF})
	}
	v.Direct = true
	return v
}

// fitRISCV recognises WCH's PFIC, which has the registers of an NVIC. Their start-up code opens the flag.
func fitRISCV(t *Target, names Constants) {
	if h := names.Header(); (h == nil || !slices.Contains(h.Macros(), "PFIC")) && !strings.HasPrefix(t.MCU, "ch") {
		return
	}
	in, n := &t.Interrupts, nvic{pfic: true}
	in.ClosesFlag, in.OnReturn, in.StatedBase, in.Quirks = false, []ir.Bits{in.Flag}, 256, nil
	in.Identify, in.Vector, in.Declaration = n.identify, n.vector, "void NAME_IRQHandler(void) __attribute__((interrupt))"
	in.Registers = append(in.Registers, State(in.Flag.Name, in.Flag.Address, 1), port("PFIC.IPSR", nvicISPR, 32), port("PFIC.IPRR", nvicICPR, 32))
	in.HasPeripherals = true
}
