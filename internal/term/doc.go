// Package term builds bit-vector expressions of 1 to 64 bits. Booleans have one bit.
//
// A [Builder] takes the pure operations of package ir and returns a [Term] that has
// exactly the bits of ir.Eval under every assignment to the variables. It rewrites as
// it builds, so the result may be a constant, an operand, or a different operation.
//
// What stays true:
//   - Two terms of one builder with the same operation and operands are the same Term.
//   - An operand is a smaller Term than its user, so ascending order is topological.
//   - [Builder.Range], [Builder.Known] and [Builder.Cases] hold under every assignment.
//   - Only methods that return a new Term write to the builder. Any number of
//     goroutines may copy, evaluate or walk a builder that nobody extends.
package term
