// Package prove refutes candidates that need more than the static analysis knows: the order of
// stores, or a relation between values. A [flow.Candidate] goes in; out comes the reason why it
// happens in no execution, for any number of arrivals and loop turns, or nothing.
//
// The main method cuts a slice for the candidate (slice.go): the few cells of memory that decide
// whether and where its accesses happen, and the control bits of the handlers that matter. It visits
// every state of that slice (explore.go), beside a monitor that watches for the defect (monitor.go).
// Whatever the slice leaves out may have any value, so the states include those of every execution.
// One such exploration can serve all the candidates of two handlers (barrier.go).
//
// Another method writes the tests and addresses on the way to each access as one term
// (conditions.go), which every execution with the defect satisfies, and shows that nothing does.
//
// Two quick ones look only at addresses (bytes.go, twin.go).
//
// [Prover.Summarise] asks package summary, which follows a few flags through the whole program.
//
// A [Tracker] is for programs that are too large for those. It follows the victim through calls, from its first
// access to its last (route.go), and learns from each route that it finds which values to keep (route_refine.go).
//
// Budgets count work and not time, so the answer does not depend on the machine.
package prove
