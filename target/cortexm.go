package target

import (
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
)

// KeepPacked is implied by Arm Compiler 5. A header that sees __GNUC__ would make an attribute of its keyword,
// which packs nothing where the keyword stands, and so give some files another layout.
const KeepPacked = "__packed=__packed"

// Addresses in the system control space.
const (
	sysTickControl = 0xE000E010
	nvicISER       = 0xE000E100
	nvicICER       = 0xE000E180
	nvicISPR       = 0xE000E200
	nvicICPR       = 0xE000E280
	nvicIABR       = 0xE000E300
	nvicIPR        = 0xE000E400
	scbICSR        = 0xE000ED04
	scbVTOR        = 0xE000ED08
	nvicSTIR       = 0xE000EF00
	scbPRIGROUP    = 0xE000ED0D
	scbSHPR        = 0xE000ED18
)

// The IRQn of the system exceptions that may be handlers, and the number of external ones.
const (
	nmiLine     = -14
	pendSVLine  = -2
	sysTickLine = -1
	nvicLines   = 240
	// The PFIC numbers its own exceptions with the rest.
	pficSysTickLine = 12
)

// SystemExceptions is the exception number of line 0.
const SystemExceptions = 16

const (
	priorityBits = "__NVIC_PRIO_BITS"
	// armCompiler tells the models that the program is for Arm's own compiler.
	armCompiler = "__IRQCHECK_ARM_COMPILER"
)

// nvic is the interrupt controller of Cortex-M, whose priorities may have groups, or WCH's PFIC.
type nvic struct{ groups, pfic bool }

// armFeatures says what a core has beyond ARMv6-M.
type armFeatures uint8

const (
	v6M armFeatures = 0
	v7M armFeatures = 1 << iota // also the main line of ARMv8-M
	v8M
	dsp
	bitBands
)

func (has armFeatures) defines() []string {
	name := map[armFeatures]string{v6M: "6M", v7M: "7M", v7M | dsp: "7EM", v8M: "8M_BASE", v7M | v8M | dsp: "8M_MAIN"}[has&^bitBands]
	defines := []string{"__ARM_ARCH=" + name[:1], "__ARM_ARCH_" + name + "__=1", "__ARM_PCS=1"}
	add := func(feature armFeatures, more string) {
		if has&feature != 0 {
			defines = append(defines, strings.Fields(more)...)
		}
	}
	add(v7M|v8M, "__ARM_FEATURE_LDREX=7 __ARM_FEATURE_IDIV=1 __ARM_ARCH_EXT_IDIV__=1")
	add(v7M, "__ARM_ARCH_ISA_THUMB=2 __thumb2__=1 __ARM_32BIT_STATE=1 __ARM_FEATURE_CLZ=1 __ARM_FEATURE_QBIT=1 __ARM_FEATURE_SAT=1 __ARM_FEATURE_UNALIGNED=1")
	add(v8M, "__ARM_FEATURE_CMSE=1")
	add(dsp, "__ARM_FEATURE_DSP=1 __ARM_FEATURE_SIMD32=1")
	if has&v7M == 0 {
		defines = append(defines, "__ARM_ARCH_ISA_THUMB=1")
	}
	return defines
}

func cortexM(has armFeatures) func(string) *Target {
	return func(string) *Target {
		n := nvic{groups: has&v7M != 0}
		t := n.target(has.defines()...)
		in := &t.Interrupts
		if has != v6M {
			in.Transfer = []ir.Bits{{Address: in.Address(Monitor), Mask: 1, Name: "the exclusive monitor"}}
			in.Registers = append(in.Registers, State("the exclusive monitor", in.Address(Monitor), 0))
		}
		if has&bitBands != 0 {
			t.BitBands = []uint64{0x20000000, 0x40000000}
		}
		if n.groups {
			n.addMainLine(t)
		}
		return t
	}
}

// addMainLine adds what ARMv7-M has beyond ARMv6-M.
func (n nvic) addMainLine(t *Target) {
	t.ABI.Unaligned = true
	// The intrinsics of Arm Compiler 5 take a pointer of any width.
	t.Implied["__CC_ARM"] = append(t.Implied["__CC_ARM"], KeepPacked,
		"__ldrex(p)=(sizeof *(p) == 1 ? (__LDREXB)(p) : sizeof *(p) == 2 ? (__LDREXH)(p) : (__LDREXW)(p))",
		"__strex(v,p)=(sizeof *(p) == 1 ? (__STREXB)(v, p) : sizeof *(p) == 2 ? (__STREXH)(v, p) : (__STREXW)(v, p))")
	t.Settings[0] = Setting{Name: priorityBits, Default: 4, Remark: priorityBits + " is not defined, so it is taken to be 4",
		Matters: []string{"NVIC_SetPriority", "HAL_NVIC_SetPriority", "__set_BASEPRI", "__set_BASEPRI_MAX"}}
	in := &t.Interrupts
	level := in.Address(Level)
	in.Gates = []ir.Bits{{Address: in.Address(FaultMask), Mask: 1, Name: "FAULTMASK"}}
	in.OnReturn = in.Gates
	in.Threshold = ir.Apply(ir.Select, ir.ByteAt(level), n.urgency(ir.ByteAt(level)), ir.Number(0))
	in.SwitchGates = []ir.Bits{{Address: level, Mask: 0xFF, Name: "BASEPRI"}}
	// A write to AIRCR counts only with the key 0x05FA in its upper half, which reads as 0xFA05.
	key := ir.Apply(ir.Or, ir.Written(scbPRIGROUP+1), ir.Apply(ir.Shl, ir.Written(scbPRIGROUP+2), ir.Number(8)))
	keyed := ir.Apply(ir.Select, ir.Apply(ir.Eq, key, ir.Number(0x05FA)), ir.Covered(scbPRIGROUP), ir.Number(0))
	in.Registers = append(in.Registers, State("FAULTMASK", in.Address(FaultMask), 0), State("BASEPRI", level, 0),
		ruled(State("AIRCR.PRIGROUP", scbPRIGROUP, 0), ir.Rule{Target: scbPRIGROUP, Mask: keyed, Value: ir.Written(scbPRIGROUP)}),
		readOnly("AIRCR", scbPRIGROUP+1, 0x05), readOnly("AIRCR", scbPRIGROUP+2, 0xFA),
		State("the priority of the running handler", in.Address(ActiveLevel), 0xFF), port("DWT.CYCCNT", 0xE0001004, 4))
}

func (n nvic) target(defines ...string) *Target {
	abi := ilp32(8)
	abi.SignedChar, abi.ShortEnums, abi.BitFields, abi.WcharType, abi.CopiesWords = false, true, AAPCS, "unsigned int", true
	return &Target{
		ABI: abi, AtomicBytes: 4,
		Implied:       map[string][]string{"__CC_ARM": {armCompiler + "=1"}, "__ARMCC_VERSION": {armCompiler + "=1"}},
		Settings:      []Setting{{Name: priorityBits, Default: 2}, {Name: armCompiler}, {Name: "TICK_INT_PRIORITY", Default: 15}},
		CoreRegisters: map[string]Pseudo{"primask": FlagByte, "faultmask": FaultMask, "basepri": Level, "ipsr": ActiveNumber},
		Defines: append(defines, "__arm__=1", "__thumb__=1", "__ARMEL__=1", "__THUMBEL__=1", "__ARM_EABI__=1",
			"__ARM_ARCH_PROFILE=77", "__SOFTFP__=1", "__VFP_FP__=1"),
		SystemInclude: []string{"/usr/lib/arm-none-eabi/include", "/usr/arm-none-eabi/include"},
		Idioms:        cortexIdioms(),
		Arithmetic: Arithmetic{
			Reading: `nop|cmp|cmn|tst|teq|\.syntax`, Branches: `(b(eq|ne|cs|cc|hs|lo|mi|pl|hi|ls|ge|lt|gt|le)|cbn?z)(\.[nw])?`,
			Writing: `(mov[wt]?|mvn|ad[dc]|sub|sbc|rsb|mul|ml[as]|[su]div|and|or[rn]|eor|bic|ls[lr]|asr|ror|rrx|clz|rbit|rev(16|sh)?)s?(\.[nw])?` +
				`|[su](sat(16)?|xta?[bh](16)?|bfx|m(ull|lal))|[su]?[qh]?(add|sub)(8|16)?|sm(la|ls|ua|us)l?dx?|smmla|pkh(bt|tb)|v(sqrt|abs)\.f32`,
			Operands: `r(\d|1[0-2])|ls[lr]|asr|ror|unified|#?` + constant + `|` + asmOperand,
		},
		Core: []Model{flagModel, {File: "cortexm.c", Replaces: true}},
		Models: []Model{
			{File: "cortexm_nvic.c", Replaces: true},
			{File: "cortexm_vendor.c"},
			{File: "cortexm_stdperiph.c", Replaces: true, Sign: "NVIC_IRQChannelPreemptionPriority"},
		},
		Interrupts: Interrupts{
			Reserved: reserved32, Flag: ir.Bits{Address: reserved32, Mask: 1, Name: "PRIMASK"}, StatedBase: 256,
			Identify: n.identify, Vector: n.vector, Declaration: "void NAME_IRQHandler(void)",
			Quirks: []Quirk{{Kind: Points, Address: scbVTOR}}, HasPeripherals: true,
			Registers: []Register{
				State("PRIMASK", reserved32, 0), State("IPSR", reserved32+uint64(ActiveNumber), 0),
				control("SysTick.CTRL", sysTickControl, 0), status("SysTick.CTRL", sysTickControl+2, 1, 1),
				port("SysTick.VAL", sysTickControl+8, 3), port("SCB.ICSR", scbICSR, 3), icsrTop(),
				port("NVIC.ISPR", nvicISPR, 32), port("NVIC.ICPR", nvicICPR, 32), port("NVIC.IABR", nvicIABR, 32),
			},
		},
		Advice: Advice{
			Sections: []Section{
				{"__get_PRIMASK", "unsigned long {saved} = __get_PRIMASK(); __disable_irq();", "__set_PRIMASK({saved});"},
				{"save_and_disable_interrupts", "unsigned long {saved} = save_and_disable_interrupts();", "restore_interrupts({saved});"},
				{"", `unsigned long {saved}; __asm volatile("mrs %0, primask\n cpsid i" : "=r"({saved}) : : "memory");`, `__asm volatile("msr primask, %0" : : "r"({saved}) : "memory");`},
			},
			Sleep: "call __disable_irq() before the test and __enable_irq() after __WFI(), which still wakes",
		},
	}
}

func cortexIdioms() []Idiom {
	return slices.Concat(
		// An exception sets the event register, so wfe loses no wake-up.
		idioms("", "nop", "wfe", "sev", "yield", "bkpt", "bkpt ANY", ".syntax unified",
			"dsb", "dsb ANY", "dmb", "dmb ANY", "isb", "isb ANY", "msr msplim ANY", "msr psplim ANY"),
		idioms(closeFlag, "cpsid i"),
		idioms(openFlag, "cpsie i"),
		idioms(goToSleep, "wfi"),
		[]Idiom{
			{Pattern: "cpsid f", Call: "__disable_fault_irq"},
			{Pattern: "cpsie f", Call: "__enable_fault_irq"},
			{Pattern: "mrs OUT primask", Call: "__get_PRIMASK"},
			{Pattern: "msr primask IN", Call: "__set_PRIMASK"},
			{Pattern: "mrs OUT faultmask", Call: "__get_FAULTMASK"},
			{Pattern: "msr faultmask IN", Call: "__set_FAULTMASK"},
			{Pattern: "mrs OUT basepri", Call: "__get_BASEPRI"},
			{Pattern: "mov TMP IN; msr basepri TMP", Call: "__set_BASEPRI"},
			{Pattern: "msr basepri IN", Call: "__set_BASEPRI"},
			{Pattern: "msr basepri_max IN", Call: "__set_BASEPRI_MAX"},
			{Pattern: "mrs OUT ipsr", Call: "__get_IPSR"},
			{Pattern: "ldrex OUT IN", Call: "__LDREXW"},
			{Pattern: "ldrexh OUT IN", Call: "__LDREXH"},
			{Pattern: "ldrexb OUT IN", Call: "__LDREXB"},
			{Pattern: "strex OUT IN IN", Call: "__STREXW"},
			{Pattern: "strexh OUT IN IN", Call: "__STREXH"},
			{Pattern: "strexb OUT IN IN", Call: "__STREXB"},
			{Pattern: "ldaex OUT IN", Call: "__LDREXW"},
			{Pattern: "ldaexh OUT IN", Call: "__LDREXH"},
			{Pattern: "ldaexb OUT IN", Call: "__LDREXB"},
			{Pattern: "stlex OUT IN IN", Call: "__STREXW"},
			{Pattern: "stlexh OUT IN IN", Call: "__STREXH"},
			{Pattern: "stlexb OUT IN IN", Call: "__STREXB"},
			{Pattern: "clrex", Call: "__CLREX"},
			{Pattern: "clz OUT IN", Call: "__model_clz"},
			{Pattern: "rbit OUT IN", Call: "__model_rbit"},
			{Pattern: "rev OUT IN", Call: "__model_rev"},
			{Pattern: "rev16 OUT IN", Call: "__model_rev16"},
		},
		idioms("__model_any", "mrs OUT msp", "mrs OUT psp", "mrs OUT msplim", "mrs OUT psplim", "mrs OUT control", "mrs OUT apsr", "vmrs OUT fpscr"),
	)
}

func (n nvic) identify(f Function, names Constants) (Vector, bool) {
	if _, alias := f.Attributes["alias"]; f.Params > 0 || alias && f.Weak {
		return Vector{}, false
	}
	switch f.Name {
	case "SysTick_Handler", "sys_tick_handler":
		if n.pfic {
			return n.vector(pficSysTickLine, names), true
		}
		return n.vector(sysTickLine, names), true
	case "PendSV_Handler", "pend_sv_handler":
		return n.vector(pendSVLine, names), true
	case "NMI_Handler", "nmi_handler":
		return n.vector(nmiLine, names), true
	}
	// libopencm3 has usart1_isr for the line NVIC_USART1_IRQ.
	if stem, named := strings.CutSuffix(f.Name, "_isr"); named && !f.Static {
		if line, ok := names.Constant("NVIC_" + strings.ToUpper(stem) + "_IRQ"); ok {
			return n.vector(int(line), names), true
		}
	}
	stem, named := strings.CutSuffix(f.Name, "_IRQHandler")
	if named || strings.HasSuffix(stem, "_Handler") {
		if line, ok := names.Constant(strings.TrimSuffix(stem, "_Handler") + "_IRQn"); ok {
			// The other system exceptions are faults and SVC, which the program itself causes.
			return n.vector(int(line), names), line >= 0 && (!n.pfic || line >= pficSysTickLine)
		}
	}
	_, marked := f.Attributes["interrupt"]
	// ST's drivers have functions named like handlers, for the real handlers to call.
	guessed := named && !f.Static && !strings.HasPrefix(f.Name, "HAL_")
	synchronous := strings.Contains(f.Name, "Fault") || strings.HasPrefix(f.Name, "SVC") ||
		slices.Contains([]string{"Reset_Handler", "Default_Handler", "MemManage_Handler", "DebugMon_Handler"}, f.Name)
	v := n.vector(NoLine, names)
	v.Guessed = !marked
	return v, guessed || marked && !synchronous
}

func (n nvic) vector(line int, names Constants) Vector {
	v := Vector{Line: line, HasLine: true, PriorityText: "set in the NVIC"}
	priority := uint64(scbSHPR + SystemExceptions - 4 + int64(line))
	switch {
	case line == nmiLine:
		v.Unmaskable, v.Priority, v.PriorityText = true, ir.Number(0xFFFF), "above all others"
		return v
	case line == sysTickLine:
		v.Enable = []ir.Bits{bit("SysTick TICKINT", sysTickControl, 1), bit("SysTick ENABLE", sysTickControl, 0)}
		v.Latches, v.Triggers = true, []Trigger{onBit(scbICSR+3, 1, false), onBit(scbICSR+3, 2, true)}
	case line == pendSVLine:
		pending := bit("PENDSVSET", reserved32+uint64(Pending), 4)
		v.Requested, v.Enable = true, []ir.Bits{pending}
		v.Registers = []Register{State("SCB.ICSR", pending.Address, 0),
			ruled(icsrTop(), onBit(scbICSR+3, 3, false).Rule(pending), onBit(scbICSR+3, 4, true).Rule(pending))}
	case line >= 0 && line < nvicLines:
		priority = nvicIPR + uint64(line)
		v.Enable, v.Registers = nvicEnable(line)
		v.Triggers = []Trigger{onBit(nvicICPR+uint64(line/8), line%8, false), onBit(nvicISPR+uint64(line/8), line%8, true),
			{nvicSTIR, ir.Apply(ir.Eq, ir.Written(nvicSTIR), ir.Number(uint16(line))), true}}
	default:
		v = Vector{Priority: n.urgency(ir.Number(0)), PriorityText: "0 in the NVIC", Reranked: 1, Remark: "is taken to have NVIC priority 0, as after reset"}
		for line := range uint64(nvicLines) {
			v.RankedBy = append(v.RankedBy, ir.Bits{Address: nvicIPR + line, Mask: 0xFF})
		}
		return v
	}
	bits, _ := names.Constant(priorityBits)
	if n.pfic {
		bits = 8 // how many of them preempt varies, and all is the most that can
	}
	v.Priority = n.urgency(ir.Apply(ir.And, ir.ByteAt(priority), ir.Number(uint16(0xFF00>>uint64(bits)&0xFF))))
	v.Level, v.Registers = priority, append(v.Registers, State("NVIC.IPR", priority, 0))
	return v
}

// nvicEnable returns the enable bit of a line, and the words of ISER and ICER that hold it.
func nvicEnable(line int) ([]ir.Bits, []Register) {
	const state = reserved32 + uint64(Lines)
	var registers []Register
	for i := range uint64(4) {
		offset := uint64(line/32*4) + i
		registers = append(registers, State("NVIC.ISER", state+offset, 0),
			showing(state+offset, "NVIC.ISER", nvicISER+offset, ir.OnesSetting), showing(state+offset, "NVIC.ICER", nvicICER+offset, ir.OnesClearing))
	}
	return []ir.Bits{bit("its NVIC enable bit", state+uint64(line/8), line%8)}, registers
}

// showing describes a register that changes another byte by a rule, and reads as that byte.
func showing(shown uint64, name string, address uint64, rule func(port, target uint64) ir.Rule) Register {
	r := ruled(State(name, address, 0), rule(address, shown))
	r.Shows = shown
	return r
}

func ruled(r Register, rules ...ir.Rule) Register {
	r.Rules = rules
	return r
}

func readOnly(name string, address uint64, value uint8) Register {
	return ruled(State(name, address, value), ir.Forces(ir.Bits{Address: address}))
}

// icsrTop describes the byte of ICSR that pends the system exceptions. The bits that withdraw a request read as zero.
func icsrTop() Register {
	r := readOnly("SCB.ICSR", scbICSR+3, 0)
	r.Control, r.Driven = 0x0A, 0xF5
	return r
}

// urgency turns an NVIC priority, in which smaller is more urgent, into one from 1 to 256.
// Only the bits above PRIGROUP decide preemption.
func (n nvic) urgency(priority *ir.Formula) *ir.Formula {
	if n.groups {
		group := ir.Apply(ir.And, ir.ByteAt(scbPRIGROUP), ir.Number(7))
		priority = ir.Apply(ir.And, priority, ir.Apply(ir.Shl, ir.Number(0xFE), group))
	}
	return ir.Apply(ir.Sub, ir.Number(256), priority)
}
