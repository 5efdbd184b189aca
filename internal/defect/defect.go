// Package defect holds the definitions of package race as small automata, for the engines to drive.
//
// A [Monitor] watches one activation, the victim, on one byte X, and for [race.MultiVariable] on a second
// byte Y. Its state is a few marks. An engine tells it the facts of each event, and gets back which marks
// the event sets, whether it drops them all, and whether it completes the defect.
//
// An engine that knows everything answers "may" and "must" alike. One that proves may err towards "may"
// and away from "must": a step that sets a mark asks what may hold, and one that drops the marks what
// must, so the error only ever adds executions.
//
// Kinds that depend on the scheduler's state rather than on a sequence of events have no monitor.
package defect

import (
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Facts is a set of statements about an event. Those that are cheap to decide come first.
type Facts uint32

// The facts.
const (
	// Site0 to Site3 say that it stands at that site of the key.
	Site0 Facts = 1 << iota
	Site1
	Site2
	Site3
	Own     // the victim does it
	Foreign // another activation does
	FirstPiece
	LastPiece
	Sleeps
	Frees
	Sheltered // it lies in an atomic section
	// TouchesX and TouchesY say that it is an access to that byte, and SpansX and SpansY that some piece of its whole is.
	TouchesX
	TouchesY
	SpansX
	SpansY
	Overwrites   // it writes X, even if it is hidden
	Initialises  // it is a Store of other than zero, by a task outside its main loop
	Aims         // its address points into the instance of X, dead or alive
	Synchronises // it ends a region
	Fails        // it is invalid, or an assertion that does not hold
)

// Sites is all four of them.
const Sites = Site0 | Site1 | Site2 | Site3

// Site returns the fact for one site of the key.
func Site(index int) Facts { return Site0 << index }

// Marks is the state of a monitor.
type Marks uint8

// The marks. Done and Drop are never kept.
const (
	Begun Marks = 1 << iota
	SawX        // the intruder has done its part, or the first of two
	SawY
	ownFirst
	ownSecond
	Done
	Drop

	// MostMarks is how many a monitor can keep.
	MostMarks = 5
)

// Step says that once the marks After are set, an event with all the facts When and none of Unless leads to Then.
type Step struct {
	After        Marks
	When, Unless Facts
	Then         Marks
}

// Start says when a monitor has begun.
type Start uint8

// The starts.
const (
	// AtStep leaves it to a step. The defect then lies within one activation of the victim.
	AtStep Start = iota
	// AtReset begins once, and outlasts the activations.
	AtReset
	// AtRegion begins anew with each region of the victim's.
	AtRegion
)

// Monitor recognises one kind of defect. An event that drops the marks may yet complete it, and set them again.
type Monitor struct {
	Start Start
	Steps []Step
}

var (
	accessOrder = Monitor{Steps: []Step{
		{When: Own | Site0 | TouchesX, Then: Begun},
		{After: Begun, When: Foreign | Site1 | TouchesX, Then: SawX},
		{After: Begun | SawX, When: Own | Site2 | TouchesX, Then: Done},
		{When: Own | TouchesX, Then: Drop},
	}}
	multiVariable = Monitor{Steps: []Step{
		{When: Own | Site0 | TouchesX, Unless: SpansY, Then: Begun},
		{After: Begun, When: Foreign | Site1 | TouchesX, Then: SawX},
		{After: Begun, When: Foreign | Site2 | TouchesY, Then: SawY},
		{After: Begun | SawX | SawY, When: Own | Site3 | TouchesY, Unless: SpansX, Then: Done},
		{When: Own | TouchesX, Then: Drop},
		{When: Own | TouchesY, Then: Drop},
	}}
	torn = Monitor{Steps: []Step{
		{When: Own | Site0 | FirstPiece | SpansX, Unless: LastPiece, Then: Begun},
		{After: Begun, When: Foreign | Site1 | TouchesX, Then: SawX},
		{After: Begun | SawX, When: Own | Site0 | LastPiece, Then: Done},
		{When: Own | Site0 | LastPiece, Then: Drop},
	}}
	lostWakeup = Monitor{Steps: []Step{
		{When: Own | Site0 | TouchesX, Then: Begun},
		{After: Begun, When: Foreign | Site1 | TouchesX, Then: SawX},
		{After: Begun | SawX, When: Own | Site2 | Sleeps, Then: Done},
		{When: Own | TouchesX, Then: Drop},
		{When: Own | Sleeps, Then: Drop},
	}}
	// The victim may make either access, and either may come first.
	dataRace = Monitor{Start: AtRegion, Steps: []Step{
		{After: Begun, When: Own | Site0 | TouchesX, Unless: Sheltered | Synchronises, Then: ownFirst},
		{After: Begun, When: Own | Site1 | TouchesX, Unless: Sheltered | Synchronises, Then: ownSecond},
		{After: Begun, When: Foreign | Site0 | TouchesX, Then: SawX},
		{After: Begun, When: Foreign | Site1 | TouchesX, Then: SawY},
		{After: ownFirst, When: Foreign | Site1 | TouchesX, Then: Done},
		{After: ownSecond, When: Foreign | Site0 | TouchesX, Then: Done},
		{After: SawY, When: Own | Site0 | TouchesX, Unless: Sheltered | Synchronises, Then: Done},
		{After: SawX, When: Own | Site1 | TouchesX, Unless: Sheltered | Synchronises, Then: Done},
		{When: Own | Synchronises, Then: Drop},
	}}
	usedBeforeSet = Monitor{Start: AtReset, Steps: []Step{
		{After: Begun, When: Foreign | Site0 | TouchesX, Then: SawX},
		{After: Begun | SawX, When: Own | Site1 | TouchesX | Initialises, Then: Done},
		{When: Overwrites, Then: Drop},
	}}
	usedAfterFree = Monitor{Start: AtReset, Steps: []Step{
		{After: Begun, When: Own | Site0 | Frees, Then: SawX},
		{After: Begun | SawX, When: Foreign | Site1 | Aims, Then: Done},
	}}
	failure = Monitor{Steps: []Step{{When: Site0 | Fails, Then: Done}}}
)

// For returns the monitor of a key, or nil if its kind has none.
func For(p *ir.Program, key race.Key) *Monitor {
	switch key.Kind {
	case race.AccessOrder:
		return &accessOrder
	case race.MultiVariable:
		return &multiVariable
	case race.Torn:
		return &torn
	case race.LostWakeup:
		return &lostWakeup
	case race.DataRace:
		return &dataRace
	case race.Assertion, race.InvalidAccess:
		return &failure
	case race.Order:
		if p.Sites[key.Sites[0]].Action == ir.Reads {
			return &usedBeforeSet
		}
		return &usedAfterFree
	default:
		return nil
	}
}

// Needs returns all the facts that the steps to some marks ask for.
func (m *Monitor) Needs(marks Marks) (facts Facts) {
	for _, s := range m.Steps {
		if s.Then&marks != 0 {
			facts |= s.When
		}
	}
	return facts
}

// Kept returns all the marks that it can have.
func (m *Monitor) Kept() (marks Marks) {
	for _, s := range m.Steps {
		marks |= s.After
	}
	return marks
}
