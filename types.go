package irqcheck

import (
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

type (
	// Config describes a program and the search. Every zero field takes its default.
	Config = config.Config
	// Register states facts about a device register, in a Config.
	Register = config.Register
	// Function states what a function without a body does, in a Config.
	Function = config.Function
	// Suspicion is a variable, up to three places of the form FILE:LINE[:read|write], or both.
	Suspicion = config.Suspicion

	// Report is the outcome of one run.
	Report = result.Report
	// Model states what was checked.
	Model = result.Model
	// Gap is a part of the firmware that a run did not check.
	Gap = result.Gap
	// Context is the entry function, a task or a handler.
	Context = result.Context
	// Bounds limit the search for executions. Refutations do not depend on them.
	Bounds = result.Bounds
	// Counts says how many candidates got each verdict.
	Counts = result.Counts
	// Causes counts the causes by their most urgent finding.
	Causes = result.Causes
	// Group is the findings that a report shows together.
	Group = result.Group
	// Use is how one context accesses one variable.
	Use = result.Use
	// Stage is the cost of one stage of a run.
	Stage = result.Stage

	// Finding is one defect, or one suspicion of it.
	Finding = result.Finding
	// Access is one of the operations that make up a finding.
	Access = result.Access
	// Step is one line of a finding's interleaving.
	Step = result.Step
	// Fix is a change to the sources.
	Fix = result.Fix
	// Edit replaces some whole lines of a file.
	Edit = textfile.Edit
	// Place is a place in the source.
	Place = result.Place
	// Link points to a warning of another tool.
	Link = result.Link
	// Remark is a labelled sentence about a finding.
	Remark = result.Remark
	// Kind is a class of defect.
	Kind = race.Kind
	// Verdict says what is known about a finding.
	Verdict = result.Verdict
	// Severity says how much a finding matters if it happens.
	Severity = result.Severity
)

// The kinds of finding.
const (
	AccessOrder   = race.AccessOrder
	MultiVariable = race.MultiVariable
	Torn          = race.Torn
	Transient     = race.Transient
	EndlessWait   = race.EndlessWait
	Lock          = race.Lock
	Order         = race.Order
	LostWakeup    = race.LostWakeup
	Deadlock      = race.Deadlock
	DataRace      = race.DataRace
	Assertion     = race.Assertion
	InvalidAccess = race.InvalidAccess
	Unsupported   = race.Unsupported
)

// The verdicts.
const (
	Confirmed = result.Confirmed
	Possible  = result.Possible
	Refuted   = result.Refuted
	Bounded   = result.Bounded
	Unknown   = result.Unknown
)

// The severities.
const (
	Error   = result.Error
	Warning = result.Warning
	Note    = result.Note
)
