package target

func riscv32(string) *Target {
	abi := ilp32(8)
	abi.SignedChar, abi.MaxAlign = false, 16
	in := flagOnly("mstatus.MIE", reserved32)
	in.Identify, in.Declaration = marked, "__attribute__((interrupt))"
	return &Target{ABI: abi, AtomicBytes: 4, Defines: []string{"__riscv=1", "__riscv_xlen=32"}, Core: []Model{flagModel}, Interrupts: in}
}
