// Package prove refutes candidates that need more than the static analysis knows: the order of
// stores, or a relation between values. A [flow.Candidate] goes in; out comes the reason why it
// happens in no execution, for any number of arrivals and loop turns, or nothing.
//
// It has four methods, which all drive the monitors of package defect.
//
// Must-alias analysis (mustalias.go) finds that the victim always touches the same bytes in between.
//
// Explicit-state model checking cuts a slice (slice.go): the few cells of memory that decide whether and
// where the accesses happen, and the control bits of the handlers that matter. It visits every state of that
// slice (explore.go). Whatever the slice leaves out may have any value, so the states include those of every execution.
//
// Path conditions (conditions.go) are the tests and addresses on the way to each access, as one term that
// every execution with the defect satisfies. The solver shows that nothing does.
//
// Summaries (package summary) follow a few flags through the whole program, as decision diagrams.
//
// Budgets count work and not time, so the answer does not depend on the machine.
package prove
