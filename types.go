package irqcheck

import (
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
)

type (
	// Config describes a program and the search. Every zero field takes its default.
	Config = config.Config
	// Report is the outcome of one run.
	Report = result.Report
	// Finding is one defect, or one suspicion of it.
	Finding = result.Finding
	// Access is one of the operations that make up a finding.
	Access = result.Access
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
