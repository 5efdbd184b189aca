package ir

import "fmt"

// Pos is a place in the source. Lines and columns count from 1.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// SiteID identifies a Site. Zero is none.
type SiteID int32

// Site is one operation in the source. The read and the write of x++ are two sites.
type Site struct {
	Pos    Pos
	Action Action
	Text   string // the lvalue, callee or asserted condition as the user wrote it
	Shape  *Shape // of the value read or written, if known
	// Bits is, for an access to single bits of one byte (sbi, sbit), which; else zero.
	// Accesses that name bits conflict only if they share one.
	Bits uint8
	// Updates marks the read of an update such as x++ or x |= 1.
	Updates bool
	// Scratch marks an access to memory in which the compiler or the hardware keeps a value for one context, from a
	// write to its reads. All that can go wrong is that another context overwrites it before one of those reads.
	Scratch bool
	// Hidden marks a model's own bookkeeping, which is part of no race.
	Hidden bool
	// Output marks the site of an Instr.Output.
	Output bool
	// Atomic marks C11 and GNU atomics; Weak, those not sequentially consistent;
	// Relaxed, those that do not even acquire or release.
	Atomic, Weak, Relaxed bool
	// Volatile marks an access that the compiler must make each time.
	Volatile bool
	// Spins marks a Branch in a loop that can repeat with no call, barrier or plain store, so that a compiler need
	// not read again what is not Volatile.
	Spins bool
	// Rereads marks a read of what the activation has just written there, which goes on to decide another write of it.
	Rereads bool
	// Fault, on an Assert that a model of the hardware or the kernel makes, says what its failure means; Text is then what it is about.
	Fault *Fault
	// Missing is the name of a missing function: one with no body, model or description. It is on an
	// Input that stands where that function is called, and that stays although nothing uses its value.
	Missing string
	// Guessed marks an access that a missing function may make.
	Guessed bool
	// Assumes is, on an Input, what an execution takes for granted if the value is not zero.
	Assumes string
}

// Fault words a failed check for the report.
type Fault struct{ Reason, Advice string }

// Action is what a site does, in the user's terms.
type Action uint8

const (
	Other Action = iota
	Reads
	Writes
	Masks   // a SetBits that closes gates, whatever their state was: cli, disable_isr
	Unmasks // a SetBits that opens them
)

// Writes reports whether an access at the site changes memory.
func (s *Site) Writes() bool { return s.Action >= Writes }

// Overlaps reports whether two sites that touch one byte share a bit of it. Two guesses never do:
// how missing code guards its own data is not known.
func (s *Site) Overlaps(other *Site) bool {
	return (s.Bits == 0 || other.Bits == 0 || s.Bits&other.Bits != 0) && (!s.Guessed || !other.Guessed)
}
