// Package flow is the static analysis. A finished [ir.Program] goes in; out come [Facts] that
// hold for any number of arrivals and loop turns, and the candidates for every kind of defect.
// Every [race.Key] that can happen is a candidate that is not refuted.
//
// It works in three stages.
//
// The fixed point (solve.go) interprets each context on sets of values. Registers, the control
// bits of the device and the mutexes that are held follow the flow of control. A load has a view
// (view.go) of what any store may put there, less what is ruled out by the phase of the execution
// (phase.go), by stores that have certainly happened (written.go, owned.go, enabled.go), and by
// what its own call has stored or tested (recent.go, pointee.go). Accesses in pieces count as one (wide.go,
// fill.go) unless they can tear (tearing.go).
// A function has an [Instance] for each context and, as
// far as a budget allows, for each state of the masks and each list of constant arguments.
// Between two events lies a gap (gap.go), in which handlers and other tasks may act.
//
// Its work is bounded (effort.go). Where a pointer of a large program may be anything, it starts
// again under an assumption (discipline.go), and the facts hold as far as that does.
//
// The survey (survey.go) keeps what the fixed point finally reaches, decides which mutexes,
// joins and priorities can be trusted, and gives each gap its exposure: who can run there.
//
// The enumeration (candidate.go) splits shared objects into locations, pairs each access to one
// with those that can come next (trace.go), and asks who is exposed in between. Its cost
// follows the accesses to a location, not the size of the code around them.
package flow
