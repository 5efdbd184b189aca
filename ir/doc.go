// Package ir is the program that every stage after the front end works on: a
// control-flow graph over virtual registers, with explicit loads and stores.
//
// # Values
//
// A value is a vector of 1 to 64 bits and an origin: the object that it points
// into, if any. Floats are their IEEE bits. Registers are mutable, private to one
// call, and start as zero. Memory keeps an origin for each byte; a load takes that
// of its lowest-addressed byte. [Op.OriginRule] says how arithmetic carries origins.
//
// # Memory
//
// An access goes to the object that its address's origin names, at the offset
// (address - Object.Address), computed in Program.PointerBits. If there is no
// origin, the object is dead or a function, a store aims at a read-only object, or
// any byte is out of bounds, the access is invalid: it touches nothing, a load
// gives any value without origin, and execution goes on. Origin [Device] is the
// space of fixed addresses, which [DeviceByte] describes.
//
// # Time
//
// Instructions for which [Op.IsEvent] holds are visible to other contexts. Control
// may pass to another context when an activation starts and between any two of its
// events, except inside an atomic section. The entry context stays preemptible
// after it has returned or while it spins. [Controller] says when a handler may
// arrive, and [Scheduler] which task may run.
//
// Each instruction is defined beside its [Op].
package ir
