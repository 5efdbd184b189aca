package tuning

// Prove has the limits of the provers.
type Prove struct {
	Detour int `default:"64" least:"1" help:"Must-alias: blocks between an access and the one that has the same address."`

	StatesFromReset int `default:"4_000" least:"20" help:"Explicit states: states for one candidate, from reset."`
	SmallSlice      int `default:"2_500" least:"0" help:"Explicit states: instructions in the functions of a slice, beyond which it starts at the function that holds the accesses."`
	StatesInScopes  int `default:"1_500" least:"200" help:"Explicit states: states for one candidate, from there."`
	Cells           int `default:"10" least:"1" help:"Variables that explicit states or path conditions follow."`
	Flags           int `default:"3" least:"1" help:"Explicit states: variables that are followed in a slice that is not small."`
	Controls        int `default:"12" least:"1" help:"Explicit states: bytes of control bits that are followed."`
	Widenings       int `default:"3" least:"1" help:"Explicit states: times that a slice takes in the variables that decide those it has."`
	Frontier        int `default:"48" least:"2" help:"Explicit states: instructions that one widening looks at."`
	ValuesOfCell    int `default:"10" least:"1" help:"Explicit states: values of a variable, after which it gets its whole static range."`
	ValuesOfCounter int `default:"3" least:"1" help:"Explicit states: the same for an unbounded count of arrivals."`
	ValuesInLoop    int `default:"2" least:"0" help:"Explicit states: values of a register at the start of a loop, after which it may be anything."`
	EntriesOfBlock  int `default:"48" least:"1" help:"Explicit states: sets of registers at the start of a block, after which they may be anything."`
	Calls           int `default:"16" least:"1" help:"Explicit states: nested calls."`
	Tasks           int `default:"4" least:"1" help:"Explicit states: tasks beside the one that runs."`

	Scopes   int `default:"4" least:"1" help:"Path conditions: places at which the accesses of a candidate meet."`
	Function int `default:"500" least:"40" help:"Path conditions: instructions of one function."`
	Fuel     int `default:"1_500" least:"100" help:"Path conditions: instructions in all."`
	Clauses  int `default:"12_000" least:"100" help:"Path conditions: clauses."`

	SummarySteps int `default:"150_000" least:"500" help:"Summaries: operations on diagrams for one pass of the first trial. Each later trial has five times as many."`
	TurnsOfLoop  int `default:"300" least:"1" help:"Summaries: times that the states at the start of a loop may grow before they forget the registers."`
}

// The methods of proof.
const (
	MustAlias      Switch = "must-alias"
	ExplicitStates Switch = "explicit-states"
	PathConditions Switch = "path-conditions"
	Summaries      Switch = "summaries"
)

func proveSwitches() []Switch { return []Switch{MustAlias, ExplicitStates, PathConditions, Summaries} }
