package target

func stm8(string) *Target {
	abi := ip16(1, 4)
	abi.BigEndian, abi.SignedChar, abi.ShortEnums, abi.BitFields = true, false, true, Bytewise
	in := flagOnly("the interrupt mask", reserved16)
	in.Identify, in.Declaration = marked, "void name(void) __interrupt(N)"
	return &Target{ABI: abi, AtomicBytes: 1, Dialect: MCS51, Core: []Model{flagModel}, Interrupts: in}
}
