package target

func avr(mcu string) *Target {
	if mcu == "" {
		mcu = "atmega328p"
	}
	abi := ip16(1, 4)
	abi.BitFields = Packed
	return &Target{MCU: mcu, ABI: abi, AtomicBytes: 1, Dialect: AVR,
		Defines:       []string{"__AVR=1", "__AVR__=1", "AVR=1", "__AVR_ARCH__=5", "__AVR_ATmega328P__=1", "__OPTIMIZE__=1"},
		SystemInclude: []string{"/usr/lib/avr/include"},
		BitOps:        []BitOp{{From: 0x20, To: 0x40, Bytes: 1, OneBit: true}}}
}

func cortexM0(string) *Target {
	abi := ilp32(8)
	abi.SignedChar, abi.ShortEnums, abi.BitFields, abi.WcharType = false, true, AAPCS, "unsigned int"
	return &Target{ABI: abi, AtomicBytes: 4, Defines: []string{"__arm__=1", "__thumb__=1", "__ARM_ARCH_6M__=1"}}
}

func cortexM3(mcu string) *Target {
	t := cortexM0(mcu)
	t.Defines = []string{"__arm__=1", "__thumb__=1", "__ARM_ARCH_7M__=1", "__ARM_ARCH=7", "__ARM_ARCH_PROFILE='M'"}
	return t
}

func cortexM4(mcu string) *Target { return cortexM3(mcu) }

func mcs51(string) *Target {
	abi := ip16(1, 4)
	abi.SignedChar, abi.ShortEnums, abi.BitFields = false, true, Bytewise
	return &Target{ABI: abi, AtomicBytes: 1, Dialect: MCS51,
		SystemInclude: []string{"/usr/share/sdcc/include/mcs51", "/usr/share/sdcc/include"},
		BitOps:        []BitOp{{From: 0x80, To: 0x100, Bytes: 1}}}
}

func msp430(string) *Target {
	return &Target{ABI: ip16(2, 8), AtomicBytes: 2, Dialect: TI, BitOps: []BitOp{{From: 0, To: 0x10000, Bytes: 2}}}
}

func sparc(string) *Target {
	abi := ilp32(8)
	abi.BigEndian = true
	return &Target{ABI: abi, AtomicBytes: 4}
}

func x86(string) *Target { return &Target{ABI: ilp32(4), AtomicBytes: 4} }

func c6000(string) *Target { return &Target{ABI: ilp32(8), AtomicBytes: 4, Dialect: TI} }
