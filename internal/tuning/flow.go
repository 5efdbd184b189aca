package tuning

// Flow has the limits of the static analysis.
type Flow struct {
	Work         int `default:"2_000_000" least:"40" help:"Steps after which ranges widen at once and arguments no longer tell calls apart. After twice as many, a value that grows becomes any value."`
	WorkPerInstr int `default:"200" least:"0" help:"Steps added to that for each instruction of the program."`
}

func flowSwitches() []Switch { return nil }
