package target

import "slices"

// c6000 is TI's C6000 under the EABI, little-endian.
func c6000(string) *Target {
	// CSR is a word, so it lies clear of the other reserved bytes.
	const csr = reserved32 - 4
	in := flagOnly("GIE", csr)
	in.Reserved, in.Identify, in.Declaration = reserved32, marked, "interrupt void name(void)"
	in.Registers = append(in.Registers, port("CSR", csr+1, 3))
	abi := ilp32(8)
	abi.WcharType = "unsigned short"
	return &Target{
		ABI: abi, AtomicBytes: 4, Dialect: TI,
		Defines: []string{"_TMS320C6X=1", "__TMS320C6X__=1", "__TI_EABI__=1", "_LITTLE_ENDIAN=1"},
		Idioms: slices.Concat(idioms("", "nop", "nop ANY"), idioms(goToSleep, "idle"),
			idioms("__model_dint", "dint"), idioms("__model_rint", "rint")),
		Core:       []Model{flagModel, {File: "c6000.c", Replaces: true}},
		Interrupts: in,
		Advice:     Advice{Sections: []Section{{"", "unsigned {saved} = _disable_interrupts();", "_restore_interrupts({saved});"}}},
	}
}
