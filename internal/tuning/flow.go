package tuning

// Flow has the limits of the static analysis.
type Flow struct {
	Work         int `default:"2_000_000" least:"40" help:"Steps after which ranges widen at once and arguments no longer tell calls apart. After twice as many, a value that grows becomes any value."`
	WorkPerInstr int `default:"200" least:"0" help:"Steps added to that for each instruction of the program."`

	StrayWork         int `default:"20_000" least:"0" help:"Steps before which no write that may go anywhere makes the analysis start again under assumptions."`
	StrayWrites       int `default:"64" least:"0" help:"After those, it does so once it has met such writes this often,"`
	StrayWorkPerInstr int `default:"16" least:"0" help:"or has taken this many steps for each instruction of the program."`

	Listed           int `default:"60_000" least:"1" help:"Open candidates of one kind on one variable."`
	ListedForCauses  int `default:"12_000" least:"1" help:"The same without --all."`
	Members          int `default:"500" least:"0" help:"Without --all, the multi-variable candidates on one variable after which those between the same two accesses are listed as one."`
	Sample           int `default:"4" least:"1" help:"Past those limits, the accesses of each intruder that are still listed against an access and its closest partner."`
	ListingSteps     int `default:"8_000_000" least:"100" help:"Steps to find the candidates of one kind on one variable."`
	Refuted          int `default:"5_000" least:"0" help:"Refuted candidates of one kind that are listed."`
	RefutedForCauses int `default:"200" least:"0" help:"The same without --all."`
}

func flowSwitches() []Switch { return nil }
