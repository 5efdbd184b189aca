package target

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
)

// Kernel describes an operating system.
type Kernel struct {
	Name, Title string
	Policy      ir.Policy
	// Signs lists functions whose use shows that a program runs on it.
	Signs []string
	// Models are linked if the program names one of their functions.
	Models   []Model
	Settings []Setting
	// Calls is a pattern for the names of its functions. Without a model or a body, they are unsupported.
	Calls string
	// Sources maps the names of its own files, which the models replace, to a name that each mentions.
	Sources map[string]string
	// Makers describes the functions that return the handle of a mutex, a semaphore or a queue.
	Makers map[string]Maker
	// Start names the function before whose call no task runs, if there is one.
	Start string
	// Handlers names the interrupt handlers that its ports define.
	Handlers []string
	// TickHook names a function of the program that the kernel calls from its timer's handler.
	TickHook string
	// Inverted says that a smaller priority is more urgent. Its model subtracts it from 0xFFFF.
	Inverted bool
}

// Maker says what kind of object a function creates.
type Maker struct {
	Mutex bool
	// SizeArgument counts from 1 to the argument that is the size of an item, if there are items.
	SizeArgument int
}

// A model whose last parameter is called KnownParameter takes in it what is known of the handle
// in its first: zero for nothing, KnownMutex, or KnownQueue plus the size of an item.
const (
	KnownParameter = "known"
	KnownMutex     = 1
	KnownQueue     = 2
)

// Settings of FreeRTOS that more than its models depend on.
const (
	UsesTickHook    = "configUSE_TICK_HOOK"
	preemption      = "configUSE_PREEMPTION"
	syscallPriority = "configMAX_SYSCALL_INTERRUPT_PRIORITY"
)

// Kernels lists the kernels that have a model.
func Kernels() []*Kernel {
	return []*Kernel{freeRTOS(), {
		Name: "spaceos", Title: "SpaceOS", Policy: ir.FixedPriority, Inverted: true,
		Signs: []string{"OSTaskSpawn"}, Calls: `^OS[A-Z][a-z]`,
		Models: []Model{{File: "spaceos.c", Replaces: true}},
	}, {
		Name: "pthreads", Title: "POSIX threads", Policy: ir.FreeThreads,
		Signs: []string{"pthread_create", "thrd_create"}, Calls: `^(pthread|sem|thrd|mtx|cnd|tss)_|^call_once$`,
		Models: []Model{{File: "posix_threads.c"}, {File: "posix_locks.c"}, {File: "posix_waits.c"}, {File: "posix_sleep.c"}},
	}}
}

func freeRTOS() *Kernel {
	k := &Kernel{
		Name: "freertos", Title: "FreeRTOS", Policy: ir.FixedPriority, Start: "vTaskStartScheduler", TickHook: "vApplicationTickHook",
		Handlers: []string{"PendSV_Handler", "SysTick_Handler"},
		Signs: []string{
			"xTaskCreate", "xTaskCreateStatic", "xTaskCreatePinnedToCore", "vTaskStartScheduler", "osKernelStart", "vTaskDelay",
			"vPortEnterCritical", "taskENTER_CRITICAL", "xQueueGenericSendFromISR", "xQueueGiveFromISR",
		},
		Calls: `^(v|x|e|u[xlc]|p[vcx])(Task|Queue|Semaphore|Timer|EventGroup|StreamBuffer|MessageBuffer|Port|CoRoutine)[A-Z]` +
			`|^(task|port)[A-Z]{2}|^os(Kernel|Thread|Delay|Mutex|Semaphore|Message|Mail|Signal|Timer|EventFlags|Pool|MemoryPool)`,
		Makers: map[string]Maker{
			"xQueueCreateMutex": {Mutex: true}, "xQueueCreateMutexStatic": {Mutex: true},
			"xSemaphoreCreateMutex": {Mutex: true}, "xSemaphoreCreateMutexStatic": {Mutex: true},
			"xQueueGenericCreate": {SizeArgument: 2}, "xQueueGenericCreateStatic": {SizeArgument: 2},
			"xQueueCreate": {SizeArgument: 2}, "xQueueCreateStatic": {SizeArgument: 2},
			"xQueueCreateCountingSemaphore": {}, "xQueueCreateCountingSemaphoreStatic": {},
			"xSemaphoreCreateBinary": {}, "xSemaphoreCreateBinaryStatic": {},
			"xSemaphoreCreateCounting": {}, "xSemaphoreCreateCountingStatic": {},
		},
		Settings: []Setting{
			{Name: syscallPriority},
			{Name: preemption, Default: 1},
			{Name: UsesTickHook, Default: 1},
			{Name: "configMAX_PRIORITIES", Default: 0xFFFF},
			{Name: "configMAX_TASK_NAME_LEN", Default: 16},
			{Name: "configUSE_16_BIT_TICKS"},
			{Name: "configTICK_TYPE_WIDTH_IN_BITS", Default: 1},
			{Name: "configUSE_IDLE_HOOK"},
			{Name: "configTASK_NOTIFICATION_ARRAY_ENTRIES", Default: 1},
			{Name: "configTIMER_TASK_PRIORITY", Default: 2},
			{Name: "tskKERNEL_VERSION_MAJOR", Default: 11},
			{Name: "tskKERNEL_VERSION_MINOR"},
		},
		Sources: map[string]string{
			"tasks.c": "pxCurrentTCB", "queue.c": "prvCopyDataToQueue", "timers.c": "prvTimerTask", "port.c": "xPortStartScheduler",
			"event_groups.c": "prvTestWaitCondition", "stream_buffer.c": "prvBytesInBuffer", "croutine.c": "pxCurrentCoRoutine",
			"portasm.c": "pxCurrentTCB", "mpu_wrappers.c": "xPortRaisePrivilege",
		},
	}
	for _, part := range []string{"tasks", "critical", "queues", "notify", "events", "timers"} {
		k.Models = append(k.Models, Model{File: "freertos_" + part + ".c", Replaces: true})
	}
	return k
}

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

// Remarks states where the kernel's model departs from a program with the given settings.
func (k *Kernel) Remarks(t *Target, settings map[string]int64) []string {
	var remarks []string
	if value, ok := settings[preemption]; ok && value == 0 {
		remarks = append(remarks, preemption+" is 0, but "+k.Title+" is modelled as preemptive")
	}
	if value, ok := settings[syscallPriority]; ok && value == 0 && slices.Contains(t.Defines, "__thumb2__=1") {
		remarks = append(remarks, syscallPriority+" is not defined, so a critical section is taken to mask every handler")
	}
	return remarks
}
