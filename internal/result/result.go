// Package result holds what a run found, as plain data in the user's terms. The root
// package exports these types, and every report format is a view of them.
package result

import (
	"time"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/textfile"
	"github.com/irqcheck/irqcheck/witness"
)

// Version is that of the JSON form of a Report.
const Version = 1

// Verdict says what is known about a finding.
type Verdict string

const (
	Confirmed Verdict = "confirmed" // replayed from reset
	Possible  Verdict = "possible"  // replayed under the assumptions listed
	Refuted   Verdict = "refuted"   // happens in no execution, whatever the bounds
	Bounded   Verdict = "bounded"   // does not happen within the bounds
	Unknown   Verdict = "unknown"   // not decided; the reason says why
)

// Severity says how much a finding matters if it happens.
type Severity string

const (
	Error   Severity = "error"   // harm is shown
	Warning Severity = "warning" // neither harm nor an idiom is shown
	Note    Severity = "note"    // a stated rule shows it to be an idiom
)

// Report is the outcome of one run.
type Report struct {
	Version  int       `json:"version"`
	Model    Model     `json:"model"`
	Shard    string    `json:"shard,omitempty"`    // I/N, if it holds only that part of the findings
	Encoding string    `json:"encoding,omitempty"` // of the source files
	Counts   Counts    `json:"counts"`
	Causes   Causes    `json:"causes"`
	Findings []Finding `json:"findings"`
	// Skipped lists the triaged warnings that are not about concurrency.
	Skipped []Link `json:"skipped,omitempty"`
	// Sharing says how each context uses each variable that contexts share.
	Sharing []Use   `json:"sharing,omitempty"`
	Stats   []Stage `json:"stats,omitempty"` // only on request, since times vary from run to run
	// Sources lists the files that the program was read from.
	Sources []string `json:"-"`
}

// Counts says how many candidates got each verdict, whether or not the report lists them.
type Counts struct {
	Confirmed int `json:"confirmed"`
	Possible  int `json:"possible"`
	Refuted   int `json:"refuted"`
	Bounded   int `json:"bounded"`
	Unknown   int `json:"unknown"`
	// Of those, Notes happen but are idioms, and Suppressed do not count.
	Notes      int `json:"notes"`
	Suppressed int `json:"suppressed"`
}

// Use is how one context accesses one variable.
type Use struct {
	Variable string `json:"variable"`
	Context  string `json:"context"`
	Reads    bool   `json:"reads"`
	Writes   bool   `json:"writes"`
	// Protection has an entry for each way in which these accesses are protected, or "unprotected".
	Protection []string `json:"protection,omitempty"`
}

// Stage is the cost of one stage of a run.
type Stage struct {
	Name string        `json:"name"`
	Time time.Duration `json:"nanoseconds"`
	// Sizes counts what the stage made, such as "terms" or "clauses".
	Sizes map[string]int `json:"sizes,omitempty"`
}

// Link points to a warning of another tool.
type Link struct {
	Number  int    `json:"number"` // in the order of its report, from 1
	Tool    string `json:"tool"`
	ID      string `json:"id,omitempty"` // the tool's own key for it
	Rule    string `json:"rule,omitempty"`
	Message string `json:"message,omitempty"`
	// Remark is set if the tool itself does not call it a warning: it is a summary, or says that all is well.
	Remark bool `json:"remark,omitempty"`
}

// Model states what was checked.
type Model struct {
	// Unchecked lists what the run could not see. Every format shows it before the findings.
	Unchecked []Gap `json:"unchecked,omitempty"`

	Target   string    `json:"target"`
	Contexts []Context `json:"contexts"`
	Bounds   Bounds    `json:"bounds"`
	// Bodiless names the functions that were taken to return any value.
	Bodiless []string `json:"bodiless,omitempty"`
	// Remarks state where the model is coarser than the chip.
	Remarks []string `json:"remarks,omitempty"`
}

// Gap is a part of the firmware that a run did not check.
type Gap struct {
	Place Place  `json:"place,omitzero"` // where it shows, if anywhere
	What  string `json:"what"`           // "HAL_UART_IRQHandler has no body"
	Add   string `json:"add,omitempty"`  // what closes the gap: "add the file that defines it"
}

// Context is the entry function, a task or a handler.
type Context struct {
	Name     string `json:"name"`
	Role     string `json:"role"` // entry, task or handler
	Priority string `json:"priority,omitempty"`
	Enable   string `json:"enable,omitempty"` // the bits that let a handler arrive
	// EnableFrom says where Enable was learnt: "avr/iom328p.h", "inferred from the name".
	EnableFrom string `json:"enable_from,omitempty"`
}

// Bounds limit the search for executions. Refutations do not depend on them.
type Bounds struct {
	Arrivals int `json:"arrivals"` // handler activations in one execution
	Nesting  int `json:"nesting"`  // handlers active at once
	Unwind   int `json:"unwind"`   // turns of a loop whose exit depends on inputs or the schedule
	Switches int `json:"switches"` // changes of the running task
}

// Finding is one defect, or one suspicion of it.
type Finding struct {
	Kind      race.Kind `json:"kind"`
	Verdict   Verdict   `json:"verdict"`
	Severity  Severity  `json:"severity"`
	Variables []string  `json:"variables"`
	Reason    string    `json:"reason"`
	Accesses  []Access  `json:"accesses"` // in execution order

	// Cause is the same for all findings that one fix would cure. Also lists the other places at which
	// that cause is open and has no finding of its own.
	Cause string  `json:"cause,omitempty"`
	Also  []Place `json:"also,omitempty"`
	// Covers lists every access of the candidates that the finding speaks for. A baseline records them.
	Covers []Place `json:"covers,omitempty"`
	// DecidedBy names the engine that gave the verdict.
	DecidedBy string `json:"decided_by,omitempty"`
	// Vendor is set if the finding lies wholly in code that is not the user's. Such causes come last.
	Vendor bool `json:"vendor,omitempty"`
	// VendorAccesses is set if its accesses do, whatever else is open under Also.
	VendorAccesses bool `json:"vendor_accesses,omitempty"`

	Harm        string   `json:"harm,omitempty"`   // what goes wrong, with values
	Rule        string   `json:"rule,omitempty"`   // why it is only a note
	Advice      string   `json:"advice,omitempty"` // what to protect, in the target's idiom
	Assumptions []string `json:"assumptions,omitempty"`
	Trace       []Step   `json:"trace,omitempty"`

	// Fix is the advice as a change to the sources, if it can be written as one.
	Fix *Fix `json:"fix,omitempty"`

	// Fingerprint identifies the finding from one run to the next, even if its lines move.
	Fingerprint string `json:"fingerprint"`
	// Spelt names the variables as the accesses do, which the fingerprint rests on.
	Spelt []string `json:"-"`
	// Suppressed says why the finding does not count: a comment's reason, or InBaseline.
	Suppressed string `json:"suppressed,omitempty"`
	// Warning is the warning that this finding answers, in a triage.
	Warning *Link `json:"warning,omitempty"`
	// Execution is the run behind a confirmed or possible finding.
	Execution *witness.Execution `json:"-"`
	// Witness returns that run in a form that can be saved, and is nil if there is none.
	Witness func() (*witness.File, error) `json:"-"`
}

// Fix is a change to the sources.
type Fix struct {
	// Checked is set if the cause is gone with the change, and nothing new can happen. If not, Provided says what must hold.
	Checked bool `json:"checked"`
	// Ends is set if a check has shown at least the errors of the cause to be gone, and nothing new.
	Ends     bool     `json:"ends"`
	Provided []string `json:"provided,omitempty"`
	Edits    []Edit   `json:"edits"` // by file and line; they do not overlap
	Diff     string   `json:"diff"`  // the edits as a unified diff
}

// Edit replaces some whole lines of a file.
type Edit = textfile.Edit

// InBaseline is what Finding.Suppressed says of a finding that a baseline records.
const InBaseline = "in the baseline"

// Place is a place in the source.
type Place struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Access is one of the operations that make up a finding.
type Access struct {
	Place
	Op      string `json:"op"` // read, write, mask, unmask, or an Op of Step
	Context string `json:"context"`
	// Protection names the masks and locks that hold there.
	Protection []string `json:"protection,omitempty"`
}

// Step is one line of an interleaving.
type Step struct {
	Place
	Context string `json:"context"`
	// Op is arrive, return, read, write, mask, unmask, input, call, assert, lock, unlock,
	// wait, sleep, spawn, free, or skip for a run of steps left out.
	Op       string `json:"op"`
	Variable string `json:"variable,omitempty"`
	Value    string `json:"value,omitempty"`
	// Access is 1 + the index in Finding.Accesses of the access that this step is, or 0.
	Access int `json:"access,omitempty"`
	// LastAccess is set if the step is the accesses from Access up to this one.
	LastAccess int `json:"last_access,omitempty"`
	// AfterGap marks a read of a value that no step has put there: hardware has, or a step that is left out.
	AfterGap bool `json:"after_gap,omitempty"`
	// Note adds what the step does not show: that a write masks, or the whole of which it is a piece.
	Note string `json:"note,omitempty"`
}
