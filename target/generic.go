package target

func generic(string) *Target {
	return &Target{
		ABI: ilp32(4), AtomicBytes: 8,
		Idioms: []Idiom{{Pattern: "nop"}},
		Advice: Advice{Before: "disable_isr({line});", After: "enable_isr({line});"},
	}
}
