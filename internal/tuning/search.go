package tuning

// Search has the limits of the scheduler, the formula, the fuzzer and the concolic search.
type Search struct{}

func searchSwitches() []Switch { return nil }
