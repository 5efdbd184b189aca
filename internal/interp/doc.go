// Package interp runs a finished [ir.Program] on concrete values. It is the readable
// definition of the ir, and has its own detector for every [race.Kind].
//
// [Replay] follows one [witness.Execution] and checks that each turn is legal. [Explore]
// tries every schedule of a small program. Both drive one machine, which shares no code
// with the static analysis or the encoder, so that each can check the other.
//
// The machine moves in steps. A step is an event, a return at which locals die or the
// activation ends, a Halt, or an invalid Call. All else is private to an activation and
// commutes with what others do, so it runs whenever the next step has to be known. An
// activation whose private code fails an Assume or spins is stuck, which is an error
// only if a turn asks it to go on.
//
// A [Replayer] serves the many executions of one large program, which mostly run the same code on
// the same values. It notes what the machine reads and writes between two anchors, and when a later
// replay finds those bytes and registers unchanged, it makes the writes without running the code.
// Such stretches join into longer ones, so a replay costs about the logarithm of its length.
package interp
