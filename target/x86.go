package target

import (
	"slices"
	"strings"
)

// x86 is the 32-bit processor with one core, whose handlers are entered through interrupt gates.
func x86(string) *Target {
	in := flagOnly("IF", reserved32)
	in.Shadow, in.Identify, in.Vector, in.Declaration = true, x86Identify, x86Vector, "__attribute__((interrupt))"
	abi := ilp32(4)
	abi.MaxAlign, abi.WcharType = 16, "long"
	return &Target{
		ABI: abi, AtomicBytes: 4, SleepNeedsFlag: true,
		Defines: []string{"__i386__=1", "__i386=1"},
		Idioms: slices.Concat(
			idioms(nothing, "nop", "pause", "rep; nop", "mfence", "lfence", "sfence", "cld",
				"outb ANY ANY", "outw ANY ANY", "outl ANY ANY"),
			idioms("__model_any", "inb ANY OUT", "inw ANY OUT", "inl ANY OUT"),
			idioms(closeFlag, "cli"),
			idioms(openFlag, "sti"),
			idioms(goToSleep, "hlt"),
			idioms("__model_get_flags", "pushf; pop OUT", "pushfl; popl OUT", "pushf; popl OUT", "pushfl; pop OUT"),
			idioms("__model_set_flags", "push IN; popf", "pushl IN; popfl", "pushl IN; popf", "push IN; popfl"),
		),
		Core:       []Model{flagModel, wrappersModel, {File: "x86.c"}},
		Interrupts: in,
		Advice: Advice{
			Sections: []Section{{
				Before: `unsigned long {saved}; __asm__ volatile("pushf; pop %0; cli" : "=r"({saved}) : : "memory");`,
				After:  `__asm__ volatile("push %0; popf" : : "r"({saved}) : "memory", "cc");`,
			}},
			Sleep: `run cli before the test, and sleep with "sti; hlt"`,
		},
	}
}

const x86NMI = 2

// x86Identify knows the NMI's handler by its name, since only the descriptor table says more.
func x86Identify(f Function, names Constants) (Vector, bool) {
	v, ok := marked(f, names)
	if ok && slices.Contains(strings.Split(strings.ToLower(f.Name), "_"), "nmi") {
		v = x86Vector(x86NMI, names)
	}
	return v, ok
}

func x86Vector(line int, _ Constants) Vector {
	v := Vector{Line: line, HasLine: true}
	if line == x86NMI {
		return topLevel(v)
	}
	return v
}
