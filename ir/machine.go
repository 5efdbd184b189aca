package ir

// Controller is the interrupt hardware. All its state is bits of the Device, at real
// addresses or, for such things as PRIMASK, at addresses that the target reserves.
//
// Handler h may arrive when all its Gates hold, its Request is not zero, its Priority is above Threshold,
// and either it is Reentrant or its Priority is above the present Priority of every active handler.
type Controller struct {
	Handlers  []*Handler
	Threshold *Formula // nil is zero
	// Bytes describes the device bytes that the target or the user knows, by address.
	Bytes map[uint64]DeviceByte
}

// Handler is one interrupt handler.
type Handler struct {
	Func      *Function
	Gates     []Bits
	Priority  *Formula // larger is more urgent; at least 1
	Reentrant bool
	OnEntry   []Bits // written by hardware as it arrives
	OnReturn  []Bits // and as it returns
	// Request says whether the peripheral can raise the line. Nil means that it always can.
	Request     *Formula
	RequestName string // for reports
	// Inferred is set if Request is a guess, so that no proof may rest on it. The engines treat it like any other.
	Inferred bool
}

// Bits is some bits of one device byte and values for them: a test, or a write.
type Bits struct {
	Address     uint64
	Mask, Value uint8
	Name        string // for reports: "PRIMASK", "TOIE0", "line 2"
}

// DeviceByte describes one byte at a fixed address. The zero value is an ordinary
// register: it reads as any value until the program writes it (SetBits counts, and
// keeps the other bits of the stored byte, which starts as Reset); after that, any
// value but the stored one is an assumption that makes a finding merely possible.
type DeviceByte struct {
	Name  string
	Reset uint8
	// Control marks bits that always read as stored. Gates and formulas use only these.
	Control uint8
	// Driven marks bits that hardware sets: they read as any value, with no assumption.
	Driven uint8
	// Private keeps the byte out of races: a status word that each context saves, or a
	// register whose writes do not disturb each other.
	Private bool
	// Rules, if there are any, are all that a write does, in order. The bytes of one write go by address.
	Rules []Rule
	// Shows, unless it is zero, is the byte that a read gives in place of this one.
	Shows uint64
	// Effect and Target abbreviate one rule and Shows.
	Effect Effect
	Target uint64
}

// Rule is a part of what a write does: the bits Mask of the byte at Target become those of Value,
// and that byte counts as written. It changes state only: races are on the address in the instruction.
type Rule struct {
	Target      uint64
	Mask, Value *Formula
}

// Effect is what writing a device byte does.
type Effect uint8

const (
	Plain     Effect = iota
	OnesSet          // each 1 written sets that bit of Target
	OnesClear        // each 1 written clears it
)

// Scheduler says which task may run. The entry context is a task too, with Record.
//
// A task is live from its Spawn until it returns, while its TaskHeld byte is zero. A live
// task is ready unless its next event is a Wait or Lock whose condition fails and whose
// Patience is not NoWait. It may also run, though not ready, if that Patience is Timed.
//
// No task runs while a handler is active. Control passes from one task to another only
// while all Gates hold, or when the one that ran last is not ready. Under FixedPriority a
// task's event also needs that no ready task is more urgent, unless it ran last and a gate
// fails. The urgency of a task is the largest of its TaskPriority and the TaskPriority of
// each task whose next event is a blocked Lock of an inheriting mutex that it owns.
type Scheduler struct {
	Policy   Policy
	Gates    []Bits
	OnSwitch []Bits   // written whenever control passes from one task to another
	Record   ObjectID // a Static task record for the entry context; set unless Policy is NoTasks
}

// Policy is a way to choose among tasks.
type Policy uint8

const (
	NoTasks       Policy = iota
	FixedPriority        // equal priorities share time
	// FreeThreads interleave in any way. The execution ends when the entry function
	// returns, though not when it leaves by Exit.
	FreeThreads
)

// Offsets in the record of a task. Models may add fields from TaskRecordSize on.
const (
	TaskPriority   = 0 // 2 bytes, unsigned; larger is more urgent
	TaskHeld       = 2 // 1 byte; suspended or deleted if not zero
	TaskDone       = 3 // 1 byte; set to 1 as the task returns
	TaskResult     = 4 // a pointer; set to its result as it returns
	TaskRecordSize = 8
)

// Offsets in a mutex. All zero is a free, plain mutex.
const (
	MutexOwner     = 0 // a pointer to the owner's task record, or null
	MutexReaders   = 4 // 1 byte; how many hold it shared
	MutexDepth     = 5 // 1 byte; how many times the owner took it again
	MutexRecursive = 6 // 1 byte; not zero if the owner may take it again
	MutexInherits  = 7 // 1 byte; not zero if its owner inherits priority
	MutexSize      = 8
)
