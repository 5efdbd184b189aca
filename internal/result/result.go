// Package result holds what a run found, as plain data in the user's terms. The root
// package exports these types, and every report format is a view of them.
package result

import "github.com/irqcheck/irqcheck/internal/race"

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
	Findings []Finding `json:"findings"`
}

// Model states what was checked.
type Model struct {
	Target   string    `json:"target"`
	Contexts []Context `json:"contexts"`
	Bounds   Bounds    `json:"bounds"`
	// Bodiless names the functions that were taken to return any value.
	Bodiless []string `json:"bodiless,omitempty"`
	// Remarks state where the model is coarser than the chip.
	Remarks []string `json:"remarks,omitempty"`
}

// Context is the entry function, a task or a handler.
type Context struct {
	Name     string `json:"name"`
	Role     string `json:"role"` // entry, task or handler
	Priority string `json:"priority,omitempty"`
	Enable   string `json:"enable,omitempty"` // the bits that let a handler arrive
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

	Harm        string   `json:"harm,omitempty"`   // what goes wrong, with values
	Rule        string   `json:"rule,omitempty"`   // the idiom that makes it a note
	Advice      string   `json:"advice,omitempty"` // what to protect, in the target's idiom
	Assumptions []string `json:"assumptions,omitempty"`
	Trace       []Step   `json:"trace,omitempty"`
}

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
}
