package tuning

// Search has the limits of the scheduler, the formula, the fuzzer and the concolic search.
type Search struct {
	Budget         int `default:"300_000_000" least:"20_000" help:"Work that settles nothing, after which the search ends."`
	WorkPerSecond  int `default:"30_000_000" least:"0" help:"Work added to that for each second by which the time limit exceeds its default."`
	PatienceShare  int `default:"10" least:"1" help:"An engine that has spent the budget divided by this to no avail stops improving witnesses."`
	Shares         int `default:"100" least:"8" help:"In each sweep an engine gets the budget divided by this, and more or less by how it has lately paid."`
	ExplorerShares int `default:"3" least:"1" help:"Shares that the fuzzer gets."`
	Reward         int `default:"1_000_000" least:"0" help:"Work that an engine earns by settling a cause, or a candidate if each is asked for."`
	FirstTrial     int `default:"3_000_000" least:"2_400" help:"Work of an engine's first trial on a candidate."`
	TrialGrowth    int `default:"6" least:"2" help:"Factor by which each further trial is larger."`
	TrialOverhead  int `default:"10_000" least:"100" help:"Work that a trial counts as, on top of what it does."`
	ReplayPerInstr int `default:"64" least:"64" help:"Instructions that a replay may take for each of the program, on top of the work of its trial."`
	ShownOnCredit  int `default:"3" least:"1" help:"Members of a cause after which the fuzzer pays for the replay of further ones like any engine."`
	RecheckShare   int `default:"5" least:"1" help:"Per cent of the budget for the search that checks fixes."`
	WorkPerStep    int `default:"300" least:"1" help:"Fixes are checked only if the steps of the static analysis, times this, are within the budget."`
	GoalsPerTrial  int `default:"64" least:"1" help:"Candidates in one trial."`

	TermsPerStep     int `default:"30" least:"1" help:"Terms of a trial's largest formula for each step of its longest slice."`
	TermsPerGate     int `default:"4" least:"1" help:"The same for each gate that one query may add."`
	FormulasPerTrial int `default:"4" least:"1" help:"Windows of the largest size that the terms of one trial are for."`
	MissesPerFormula int `default:"2" least:"1" help:"Queries that may run out of work before a formula is dropped."`
	PathsPerGoal     int `default:"2" least:"1" help:"Narrow windows for a candidate in its first trial."`
	PrintedTerms     int `default:"4_000_000" least:"4_000_000" help:"Terms in the program that seqz prints."`

	ForksFromReset      int `default:"5_000" least:"0" help:"Branches taken both ways in one context, beyond four for each block that it gets to."`
	InstructionsPerFork int `default:"2_000" least:"20" help:"Instructions that may be unrolled for each of those branches."`
	TermsPerFork        int `default:"80" least:"20" help:"Terms likewise."`
	LazyFrom            int `default:"4_000" least:"0" help:"Instructions in a program from which accesses at unknown offsets are resolved only after slicing."`
	CutsToHope          int `default:"32" least:"1" help:"Loops of unknown length from which the first search lets them end freely."`

	ConcolicShare int `default:"6" least:"1" help:"A concolic search gets a trial's work divided by this."`

	FuzzTaskPerInstr int `default:"10" least:"1" help:"Instructions that the fuzzer spends on one input, for each of the program."`
	FuzzTask         int `default:"150_000" least:"2_000" help:"The most that it spends so."`
	FuzzPatience     int `default:"1_500" least:"10" help:"Instructions, for each of the program, before the fuzzer may give up for lack of news."`
	FuzzForFailures  int `default:"3_000_000" least:"100" help:"The least that this comes to for a failure that lies beyond the bounds, if anywhere."`
	FuzzForUndecided int `default:"60_000_000" least:"100" help:"The same for a candidate that is undecided."`
}

// The engines of the search, as findings name them.
const (
	Static          Switch = "static" // cannot be turned off
	Formula         Switch = "formula"
	FormulaWide     Switch = "formula-wide"
	FormulaNarrow   Switch = "formula-narrow"
	FormulaHarm     Switch = "formula-harm"
	FormulaSnapshot Switch = "formula-snapshot"
	Joins           Switch = "joins"
	Provers         Switch = "provers"
	Concolic        Switch = "concolic"
	Fuzzer          Switch = "fuzzer"
)

// The reductions of the formula. They change no verdict.
const (
	Slicing     Switch = "slicing"
	FewPoints   Switch = "few-points"
	FoldedReads Switch = "folded-reads"
	LoopExits   Switch = "loop-exits"
)

// Engines returns those that can be turned off.
func Engines() []Switch {
	return []Switch{Formula, FormulaWide, FormulaNarrow, FormulaHarm, FormulaSnapshot, Joins, Provers, Concolic, Fuzzer}
}

func searchSwitches() []Switch { return append(Engines(), Slicing, FewPoints, FoldedReads, LoopExits) }
