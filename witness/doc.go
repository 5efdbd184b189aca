// Package witness describes one execution of the original program as plain data: the
// inputs, and which context runs when. It holds nothing of the solver.
package witness
