package tuning

// Flow has the limits of the static analysis.
type Flow struct {
	Work         int `default:"2_000_000" least:"40" help:"Steps after which ranges widen at once and arguments no longer tell calls apart. After twice as many, a value that grows becomes any value."`
	WorkPerInstr int `default:"200" least:"0" help:"Steps added to that for each instruction of the program."`

	SweepWork        int `default:"20_000" least:"10" help:"Steps between two sweeps for instances that nothing calls any more."`
	LoopDelay        int `default:"1" least:"0" help:"Changes of a register at the head of a loop before it is widened."`
	MemoryDelay      int `default:"3" least:"0" help:"The same for what a load sees."`
	CallDelay        int `default:"8" least:"0" help:"The same for parameters, results and the starts of loops."`
	Clones           int `default:"20_000" least:"0" help:"Instructions that may be analysed again for other masks or constant arguments."`
	ClonesPerInstr   int `default:"6" least:"0" help:"Instructions added to that for each one of the program."`
	FineBytes        int `default:"12" least:"0" help:"Control bytes above which a handler is analysed apart only for masks that concern several handlers,"`
	FineWork         int `default:"50_000" least:"0" help:"provided that handlers times instructions is above this."`
	NestedHandlers   int `default:"256" least:"0" help:"Handlers up to which nesting is then still worked out from each state of the tasks."`
	SeparateHandlers int `default:"32" least:"0" help:"Handlers above which, without a kernel, each is analysed once for all the states in which any arrives."`
	Forwarded        int `default:"12" least:"1" help:"Variables whose last store or test one call remembers."`
	ModifiedSpans    int `default:"96" least:"0" help:"Separate places that a callee may write before its caller forgets all of those."`
	Initialised      int `default:"4_096" least:"0" help:"Variables and members that are known to have been written. Half are kept for pointers."`
	InductionBlocks  int `default:"64" least:"0" help:"Blocks of a loop in which a counter bounds other variables."`
	TearingViews     int `default:"2_000" least:"0" help:"Kinds of load of one variable above which any is taken to see a store half done."`

	StrayWork         int `default:"20_000" least:"0" help:"Steps before which no write that may go anywhere makes the analysis start again under assumptions."`
	StrayWrites       int `default:"64" least:"0" help:"After those, it does so once it has met such writes this often,"`
	StrayWorkPerInstr int `default:"16" least:"0" help:"or has taken this many steps for each instruction of the program."`

	Listed           int `default:"60_000" least:"1" help:"Open candidates of one kind on one variable."`
	ListedForCauses  int `default:"12_000" least:"1" help:"The same without --all."`
	Members          int `default:"500" least:"0" help:"Without --all, the multi-variable candidates on one variable after which those between the same two accesses are listed as one."`
	Sample           int `default:"4" least:"1" help:"Past those limits, the accesses of each intruder that are still listed against an access and its closest partner."`
	ListingSteps     int `default:"8_000_000" least:"100" help:"Steps to find the candidates of one kind on one variable."`
	TracedCallees    int `default:"16" least:"0" help:"Targets of one call, unrelated to a variable, above which the call is taken to pass without an access."`
	TracedAccesses   int `default:"256" least:"0" help:"Accesses of one variable in one function above which those of one site are followed together."`
	Refuted          int `default:"5_000" least:"0" help:"Refuted candidates of one kind that are listed."`
	RefutedForCauses int `default:"200" least:"0" help:"The same without --all."`
}

// The rules of the static analysis. Without one it knows less, so that there are more candidates.
const (
	StoreForwarding   Switch = "store-forwarding"
	PointerForwarding Switch = "pointer-forwarding"
	TestNarrowing     Switch = "test-narrowing"
	PendingStores     Switch = "pending-stores"
	Phases            Switch = "phases"
	DefiniteWrites    Switch = "definite-writes"
	Publication       Switch = "publication"
	FreshObjects      Switch = "fresh-objects"
	Recency           Switch = "recency"
	WideAccesses      Switch = "wide-accesses"
	Fills             Switch = "fills"
	ReentryGuards     Switch = "reentry-guards"
	Enabling          Switch = "enabling"
	Induction         Switch = "induction"
	SaveRestore       Switch = "save-restore"
	StringEnds        Switch = "string-ends"
	// Pruning refutes the candidates whose intruder is kept out.
	Pruning Switch = "pruning"
)

// FlowSwitches returns them all.
func FlowSwitches() []Switch {
	return []Switch{
		StoreForwarding, PointerForwarding, TestNarrowing, PendingStores, Phases, DefiniteWrites, Publication, FreshObjects,
		Recency, WideAccesses, Fills, ReentryGuards, Enabling, Induction, SaveRestore, StringEnds, Pruning,
	}
}
