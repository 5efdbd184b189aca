package target

// generic is a 32-bit machine on which no scalar access tears and each handler has a line.
func generic(string) *Target {
	return &Target{
		ABI: ilp32(4), AtomicBytes: 8,
		Idioms: idioms("", "nop"),
		Interrupts: Interrupts{
			Reserved: reserved32, Numbered: true,
			// Only a kernel's critical sections use the flag.
			Flag:      bit("the critical section", reserved32, 0),
			Registers: []Register{State("the critical section", reserved32, 1)},
		},
		Advice: Advice{Sections: []Section{{"", "disable_isr({line});", "enable_isr({line});"}}},
	}
}
