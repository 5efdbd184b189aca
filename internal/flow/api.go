// Package flow is the static analysis.
package flow

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Options adjusts Analyze.
type Options struct {
	// DataRaces asks for race.DataRace between any two contexts. Free threads always get it.
	DataRaces bool
	// NoPruning leaves open the candidates that would be refuted.
	NoPruning bool
}

// Analyze interprets the program abstractly and lists its candidates.
func Analyze(ctx context.Context, program *ir.Program, options Options) (*Facts, error) {
	return nil, errors.New("flow: not yet implemented")
}

// Facts is what holds in every execution.
type Facts struct {
	Program    *ir.Program
	Contexts   []*Context
	Candidates []*Candidate
}

// Context is the entry function, a handler or a task function.
type Context struct {
	ID      int
	Func    *ir.Function
	Handler *ir.Handler
	Many    bool
	Roots   []*Instance
}

// ContextSet is an immutable set of Context.ID.
type ContextSet struct{ ids []int }

func (s ContextSet) Has(id int) bool    { return slices.Contains(s.ids, id) }
func (s ContextSet) Len() int           { return len(s.ids) }
func (s ContextSet) All() iter.Seq[int] { return slices.Values(s.ids) }

// Candidate is a defect that may happen, or a near miss with the reason why it cannot.
type Candidate struct {
	Key         race.Key
	Span, Other ir.Span
	Pairs       []Pair
	Scopes      []Scope
	Refuted     string
}

// Pair is a context that suffers a defect and the one that causes it, if any.
type Pair struct{ Victim, Intruder *Context }

// Scope is where the victim's first and last operation meet.
type Scope struct {
	Instance    *Instance
	First, Last *ir.Instr
}

// Instance is a function as analysed for one context and some of its calls.
type Instance struct {
	Func    *ir.Function
	Context *Context
	Callers []CallEdge
}

// CallEdge is a Call in an instance.
type CallEdge struct {
	Instance *Instance
	Instr    *ir.Instr
}

// Value is a set of values.
type Value struct {
	Lo, Hi      uint64
	Zeros, Ones uint64
	// Targets holds each origin that it may have, with offsets From <= offset < To, which may be out of bounds.
	Targets []ir.Span
	Plain   bool
}

// State is what holds at one place.
type State struct{}

// Access is one access site that can be reached.
type Access struct {
	Site       ir.SiteID
	Contexts   ContextSet
	Spans      []ir.Span
	Protection string
}

func (State) Register(ir.Reg) Value                        { return Value{} }
func (State) Control(address uint64) Value                 { return Value{} }
func (*Instance) Callees(*ir.Instr) []*Instance            { return nil }
func (*Instance) Reached(*ir.Block) bool                   { return true }
func (*Instance) Feasible(from, to *ir.Block) bool         { return true }
func (*Instance) Before(*ir.Instr) State                   { return State{} }
func (*Instance) Touches(*ir.Instr) []ir.Span              { return nil }
func (*Facts) Preempts(inner, outer *Context) bool         { return true }
func (*Facts) Targets(*ir.Instr) []ir.Span                 { return nil }
func (*Facts) Callees(*ir.Instr) []*ir.Function            { return nil }
func (*Facts) Writers(ir.Span) ContextSet                  { return ContextSet{} }
func (*Facts) Readers(ir.Span) ContextSet                  { return ContextSet{} }
func (*Facts) Escapes(ir.ObjectID) bool                    { return true }
func (*Facts) Content(ir.ObjectID, int64) (ir.Span, Value) { return ir.Span{}, Value{} }
func (*Facts) WhyNot(race.Key) string                      { return "" }
func (*Facts) Accesses() []Access                          { return nil }
