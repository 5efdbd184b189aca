// Package witness describes one execution of the original program as plain data: the
// inputs, and which context runs when. It holds nothing of the solver.
//
// An [Execution] refers to a program in memory. A [File] is the form that is saved: versioned
// JSON that names things by their place in the source, and carries the configuration and
// the hashes of the sources. The same execution always gives the same bytes.
package witness
