package ir

// Op names an instruction.
type Op uint8

// Pure instructions compute Dst from Args; [Eval] defines their bits. Both operands
// of a binary one have the same width. Comparisons give one bit.
const (
	Copy Op = iota + 1
	Add
	Sub
	Mul
	UDiv // by zero: all ones
	SDiv // by zero: -1, or 1 for a negative dividend
	URem // by zero: the dividend
	SRem // by zero: the dividend
	And
	Or
	Xor
	Shl // shifts by the width or more move every bit out
	LShr
	AShr
	Eq
	Ne
	ULt
	ULe
	SLt
	SLe
	Same // pointer equality: equal bits, and not into two different objects
	ZExt
	SExt
	Trunc
	ToPointer // a copy; a value that is not zero and has no origin gets origin Device
	Select    // Args[0] ? Args[1] : Args[2], origin included
	FAdd      // floats have 32 or 64 bits, round to nearest even, and give one canonical NaN
	FSub
	FMul
	FDiv
	FEq
	FLt
	FLe
	SToF
	UToF
	FToS // towards zero; a NaN or a value that does not fit gives 0
	FToU
	FToF
)

// Instructions that are private to an activation.
const (
	// Input sets Dst to any value, without origin.
	Input Op = iota + FToF + 1
	// Alloc sets Dst to the address of a new instance of Instr.Object, whose bytes are
	// arbitrary and without origin. A Heap instance has Args[0] bytes and lives until it
	// is freed; a Local one has Object.Size, and dies when its function returns, too.
	Alloc
	// Extent sets Dst to the number of bytes from address Args[0] to the end of its
	// object, live or not; 0 if that is out of bounds, read-only, the device or none.
	Extent
	// Call calls the function at address Args[0] with the other Args. Arguments and the
	// result are truncated or zero-extended to fit; missing ones are zero. Any other
	// address is an invalid access, and ends the execution.
	Call
	// Assume discards the execution unless the bit Args[0] is set.
	Assume
	// Self sets Dst to the address of the running task's record; null in a handler.
	Self
	// AtomicEnd closes the innermost atomic section.
	AtomicEnd
)

// Events.
const (
	// Load reads Instr.Size bytes at Args[0] into Dst, in the program's byte order.
	Load Op = iota + AtomicEnd + 1
	// Store writes the Instr.Size bytes of Args[1] at Args[0].
	Store
	// SetBits is one indivisible write to the Instr.Size bytes at Args[0]: the bits set
	// in Args[1] take their values from Args[2], and the others stay.
	SetBits
	// Free ends the life of the instance that Args[0] points into. Null does nothing;
	// anything but a live Heap or Local instance is an invalid access.
	Free
	// Assert reports a failure unless the bit Args[0] is set. Execution goes on.
	Assert
	// Unsupported marks what is not modelled; Site.Text says what. No execution passes
	// it. Static analysis assumes that it may set Dst, write through Args, and change masks.
	Unsupported
	// AtomicBegin opens a section in which no other context runs. Sections nest, hold
	// no instruction that blocks, and close in the function that opened them.
	AtomicBegin
	// Sleep marks where the context goes to sleep to wait for an event. It has no effect.
	Sleep
	// Spawn creates a task that calls function Args[0] with Args[1]. Args[2] is the address
	// of its record (see TaskPriority).
	Spawn
	// Wait blocks until the byte at Args[0] is not zero, as far as the Patience Args[1]
	// (8 bits) allows, and sets the bit Dst to whether it is. It then opens an atomic
	// section. A byte that cannot be read counts as zero.
	Wait
	// Lock takes the mutex at Args[0] (see MutexOwner) with Patience Args[1], shared if
	// the bit Args[2] is set, and sets the bit Dst to whether it did. A shared lock needs
	// no owner; an exclusive one also no readers. The owner of a recursive mutex takes it
	// again at once. On an address that is invalid it fails at once.
	Lock
	// Unlock undoes one Lock of the mutex at Args[0]: the running task's own if it is the
	// owner, else one reader's. The bit Dst says whether there was one to undo.
	Unlock
)

// Terminators end a block.
const (
	// Jump goes to Block.Succs[0].
	Jump Op = iota + Unlock + 1
	// Branch goes to Block.Succs[0] if the bit Args[0] is set, else to Succs[1].
	Branch
	// Return leaves the function, with the result Args[0] if there is one.
	Return
	// Exit ends the activation as if each of its calls had returned, the outermost with
	// the result Args[0] if there is one.
	Exit
	// Halt ends the whole execution.
	Halt
)

// Patience says how long Wait and Lock block.
type Patience uint8

const (
	Forever Patience = iota // until the condition holds
	Timed                   // until it holds, or any earlier moment
	NoWait                  // not at all
	Parked                  // like Forever, but on purpose: never part of a deadlock
)

// IsPure reports whether the instruction only computes Dst from Args.
func (op Op) IsPure() bool { return op >= Copy && op <= FToF }

// IsFloat reports whether it computes with, or converts to or from, floating point.
func (op Op) IsFloat() bool { return op >= FAdd && op <= FToF }

// ReadsFloats reports whether its operands are floating point.
func (op Op) ReadsFloats() bool { return op.IsFloat() && op != SToF && op != UToF }

// IsEvent reports whether another context may run just before and after the instruction.
func (op Op) IsEvent() bool { return op >= Load && op <= Unlock }

// IsTerminator reports whether the instruction ends a block.
func (op Op) IsTerminator() bool { return op >= Jump }

// IsAccess reports whether the instruction is a load or a store of the program's data.
func (op Op) IsAccess() bool { return op == Load || op == Store || op == SetBits }

// OriginRule says which origin the result of a pure instruction has.
type OriginRule uint8

const (
	NoOrigin     OriginRule = iota
	FirstOrigin             // that of Args[0]
	EitherOrigin            // that of Args[0], or that of Args[1] if Args[0] has none
	OffsetOrigin            // that of Args[0] if Args[1] has none, else none
	OwnRule                 // see the instruction
)

// OriginRule returns the rule for a pure instruction.
func (op Op) OriginRule() OriginRule {
	switch op {
	case Copy, ZExt, SExt, Trunc, Shl, LShr:
		return FirstOrigin
	case Add, And, Or, Xor:
		return EitherOrigin
	case Sub:
		return OffsetOrigin
	case ToPointer, Select:
		return OwnRule
	default:
		return NoOrigin
	}
}
