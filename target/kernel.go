package target

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
)

// Framework is a body of code that models stand in for: a kernel, or a vendor's library.
type Framework struct {
	// Signs lists names whose use shows that a program is built on it.
	Signs []string
	// Models are linked if the program names one of their functions.
	Models   []Model
	Settings []Setting
	// Sources is a pattern for the names of its own files, which the models replace, and Inside one for what each holds.
	Sources, Inside string
	// Needs lists the functions of the target's models that its own call.
	Needs []string
}

// Kernel describes an operating system.
type Kernel struct {
	Name, Title string
	Policy      ir.Policy
	Framework
	// Parameters has, for a sign that another kernel has too, how many it must be declared with.
	Parameters map[string]int
	// Describable says that it is not recognised in a program whose tasks the user describes.
	Describable bool
	// Calls is a pattern for the names of its functions. Without a model or a body, they are unsupported.
	Calls string
	// OtherStems lists what its headers may put in the place of Stem at the start of a function's name.
	Stem       string
	OtherStems []string
	// Makers describes the functions that create a mutex, a semaphore or a queue.
	Makers map[string]Maker
	// Hooks lists the names that the models ask about. Each that the program has sets a macro NAMES_name.
	Hooks []string
	// Groups gives a pattern for the functions whose use sets each further macro USES_key.
	Groups map[string]string
	// Measured names a function whose last parameter is a pointer. The models get the size of what it points to as POINTEE_SIZE.
	Measured string
	// Start names the function before whose call no task runs, if there is one.
	Start string
	// Handlers names the interrupt handlers that its ports define.
	Handlers []string
	// Tick is the name in reports of its timer's handler, which a model has if that runs code of the program.
	Tick string
	// Main gives, from the settings, the priority of the entry function if that is a thread. The models get it as MAIN_PRIORITY.
	Main func(settings map[string]int64) int64
	// Section is its own critical section for tasks, if that is not just the chip's.
	Section Section
	// Inverted says that a smaller priority is more urgent.
	Inverted bool
}

// Maker says what kind of object a function creates.
type Maker struct {
	Mutex bool
	// SizeArgument counts from 1 to the argument that is the size of an item, if there are items.
	SizeArgument int
	// InPlace says that the first argument is the object's handle. Otherwise the result is.
	InPlace bool
}

// A model whose last parameter is called KnownParameter takes in it what is known of the handle in its first:
// zero for nothing, SoleMutex if the program has no other, KnownMutex, or KnownQueue plus the size of an item.
const (
	KnownParameter = "known"
	SoleMutex      = 1
	KnownMutex     = 2
	KnownQueue     = 3
)

// Functions of the kernels' models that the platform knows.
const (
	TickHandler    = "__model_tick"
	ThreadRunner   = "run_task"
	StartScheduler = "start_scheduler"
)

// Settings of FreeRTOS that more than its models depend on.
const (
	Preemption      = "configUSE_PREEMPTION"
	SyscallPriority = "configMAX_SYSCALL_INTERRUPT_PRIORITY"
)

// LookupKernel returns the named kernel, or nil for "none".
func LookupKernel(name string) (*Kernel, error) {
	names := []string{"none"}
	for _, k := range Kernels() {
		if k.Name == name {
			return k, nil
		}
		names = append(names, k.Name)
	}
	if name == "none" {
		return nil, nil
	}
	return nil, fmt.Errorf("unknown rtos %q: choose one of %s", name, strings.Join(names, ", "))
}

// Owns returns a test for the names of the kernel's functions.
func (k *Kernel) Owns() func(name string) bool { return regexp.MustCompile(k.Calls).MatchString }

// urgencyOfZero is what URGENCY of irqcheck_kernel.h gives priority zero.
const urgencyOfZero = 0xFE00

// Urgency returns the scheduler's priority for one of a kernel, which may be nil.
func (k *Kernel) Urgency(priority int) int {
	if k == nil || !k.Inverted {
		return priority
	}
	return urgencyOfZero - 2*priority
}

// Priority is the inverse of Urgency.
func (k *Kernel) Priority(urgency int) int {
	if k == nil || !k.Inverted {
		return urgency
	}
	return (urgencyOfZero - urgency) / 2
}
