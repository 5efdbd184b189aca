// Package config says what to check and how: one struct serves the flags, irqcheck.toml
// and the Go API. Defaults and ranges are stated here and nowhere else.
package config

import (
	"io"
	"time"
)

// Config describes a program and the search. Every zero field takes its default.
type Config struct {
	Files           []string `toml:"files" arg:"" optional:"" help:"C files, directories, or a build description: compile_commands.json, .uvprojx, .ewp, .cproject or Makefile."`
	CompileCommands string   `toml:"compile-commands" group:"Sources" placeholder:"FILE" help:"Take files and flags from a compile_commands.json."`
	Build           string   `toml:"build" group:"Sources" placeholder:"NAME" help:"The target, configuration or executable, if the build description has several."`
	Make            []string `toml:"make" group:"Sources" sep:"none" placeholder:"ARG" help:"A goal or a NAME=VALUE for the dry run of a Makefile."`
	// DryRun is what make -nBw prints for the Makefile in Files. The command fills it in, so nothing else runs make.
	DryRun   string   `toml:"dry-run" kong:"-"`
	Force    []string `toml:"force-include" group:"Sources" name:"force-include" sep:"none" placeholder:"FILE" help:"Read FILE before each source file; also written -include FILE."`
	Include  []string `toml:"include" group:"Sources" short:"I" sep:"none" placeholder:"DIR" help:"Search DIR for headers."`
	Define   []string `toml:"define" group:"Sources" short:"D" sep:"none" placeholder:"NAME[=VALUE]" help:"Define a macro."`
	Undefine []string `toml:"undefine" group:"Sources" short:"U" sep:"none" placeholder:"NAME" help:"Undefine a macro."`
	Encoding string   `toml:"encoding" group:"Sources" placeholder:"NAME" help:"Encoding of the sources, such as gbk or latin1 (default utf-8)."`
	Vendor   []string `toml:"vendor" group:"Sources" sep:"none" placeholder:"PATTERN" help:"Files that are not your own, such as lib/**; !PATTERN says that they are."`
	Layout   []string `toml:"layout" group:"Machine" sep:"none" placeholder:"FLAG" help:"A compiler flag that changes types, as in --layout=-fshort-enums."`

	Target      string   `toml:"target" group:"Machine" placeholder:"NAME" help:"generic (default), avr, cortex-m0 and the other Cortex-M cores, riscv32, mcs51, stm8, msp430, sparc, x86 or c6000."`
	MCU         string   `toml:"mcu" group:"Machine" placeholder:"PART" help:"The chip, such as atmega328p."`
	SVD         string   `toml:"svd" group:"Machine" name:"svd" placeholder:"FILE" help:"The chip's CMSIS-SVD description."`
	Optimize    string   `toml:"optimize" group:"Machine" short:"O" placeholder:"LEVEL" help:"The compiler's optimisation level: 0, 1, 2, 3, s, z, g or fast."`
	AtomicBytes int      `toml:"atomic-bytes" group:"Machine" placeholder:"N" help:"Widest indivisible access, if not the target's."`
	RTOS        string   `toml:"rtos" group:"Machine" placeholder:"NAME" help:"none, freertos, cmsis-rtos2, threadx, zephyr, rt-thread, ucos2, ucos3, spaceos or pthreads."`
	Entry       string   `toml:"entry" group:"Machine" placeholder:"NAME" help:"The function that runs at reset (default ${entry})."`
	Library     bool     `toml:"library" group:"Machine" help:"There is no entry function: the exported functions are called in any order."`
	ISR         []string `toml:"isr" group:"Machine" placeholder:"NAME[:PRIORITY[:LINE]]" help:"A handler; a larger priority is more urgent."`
	IRQsAtStart string   `toml:"irqs-at-start" group:"Machine" name:"irqs-at-start" placeholder:"on|off" help:"Whether interrupts are enabled at reset."`
	MaskFn      []string `toml:"mask-fn" group:"Machine" placeholder:"NAME[=LINE]" help:"A function that masks one line, or all."`
	UnmaskFn    []string `toml:"unmask-fn" group:"Machine" placeholder:"NAME[=LINE]" help:"A function that unmasks one line, or all."`
	Input       []string `toml:"input" group:"Machine" placeholder:"VAR" help:"A variable that starts with any value."`

	Task            []string   `toml:"task" group:"Other kernels" placeholder:"NAME[:PRIORITY]" help:"The entry function of a task."`
	LockFn          []string   `toml:"lock-fn" group:"Other kernels" placeholder:"NAME" help:"A function that takes a mutex: its first argument, or one of its own."`
	UnlockFn        []string   `toml:"unlock-fn" group:"Other kernels" placeholder:"NAME" help:"A function that releases a mutex."`
	RecursiveLockFn []string   `toml:"recursive-lock-fn" group:"Other kernels" placeholder:"NAME" help:"A lock function whose mutex its owner may take again."`
	SaveFn          []string   `toml:"save-fn" group:"Other kernels" placeholder:"NAME" help:"A function that masks every handler and returns the earlier state."`
	RestoreFn       []string   `toml:"restore-fn" group:"Other kernels" placeholder:"NAME" help:"A function that restores the state in its first argument."`
	DelayFn         []string   `toml:"delay-fn" group:"Other kernels" placeholder:"NAME" help:"A function that blocks the task for a while."`
	Model           []string   `toml:"model" group:"Other kernels" sep:"none" placeholder:"FILE" help:"A C file whose functions replace the program's."`
	Related         [][]string `toml:"related" kong:"-"` // groups of variables whose values belong together
	Functions       []Function `toml:"function" kong:"-"`
	Registers       []Register `toml:"register" kong:"-"`

	Arrivals int           `toml:"arrivals" group:"Search" placeholder:"N" help:"Handler activations in one execution (default ${arrivals})."`
	Nesting  int           `toml:"nesting" group:"Search" placeholder:"N" help:"Handlers active at once (default ${nesting})."`
	Unwind   int           `toml:"unwind" group:"Search" placeholder:"N" help:"Turns of a loop whose exit depends on inputs or the schedule (default ${unwind})."`
	Switches int           `toml:"switches" group:"Search" placeholder:"N" help:"Changes of the running task (default ${switches})."`
	Timeout  time.Duration `toml:"-" group:"Search" placeholder:"TIME" help:"Report what is still open after this long as unknown (default ${timeout})."`
	Memory   int           `toml:"memory" group:"Search" placeholder:"MB" help:"Report what is still open as unknown once this much memory is in use (default ${memory})."`
	Jobs     int           `toml:"jobs" group:"Search" short:"j" placeholder:"N" help:"Workers (default: one for each core)."`
	Solver   string        `toml:"solver" group:"Search" placeholder:"COMMAND" help:"A DIMACS solver to run instead of the built-in one."`
	Shard    string        `toml:"shard" group:"Search" placeholder:"I/N" help:"Decide only part I of N; join the parts with merge."`
	Stats    bool          `toml:"stats" group:"Search" help:"Add time and formula size by stage to the report."`
	Disable  []string      `toml:"disable" group:"Search" placeholder:"NAME" help:"Switch off an engine, or a rule of the static analysis."`
	Dump     []string      `toml:"dump" group:"Search" placeholder:"STAGE" help:"Print ir or facts on standard error."`

	// DumpTo receives the stages that Dump names. If it is nil, nothing is printed.
	DumpTo io.Writer `toml:"-" json:"-" kong:"-"`
	// Causes makes Check decide causes, and not every candidate. The command sets it unless --all is given.
	Causes bool `toml:"-" json:"-" kong:"-"`
	// Accepted, if not empty, is the path of a baseline. With Causes, Check goes on past the places that it covers.
	Accepted string `toml:"-" json:"-" kong:"-"`
	// Least sets every internal limit to its least, for tests of what a limit may cost.
	Least bool `toml:"-" json:"-" kong:"-"`
	// Progress, if not nil, is told how many candidates are decided. Calls do not overlap.
	Progress func(done, total int) `toml:"-" json:"-" kong:"-"`
}

// Register states facts about a device register.
type Register struct {
	Name    string `toml:"name"`
	Address uint64 `toml:"address"`
	Size    int    `toml:"size"`
	// Driven has the bits that hardware sets, and Stable those that always read back.
	Driven uint64 `toml:"driven"`
	Stable uint64 `toml:"stable"`
	Reset  uint64 `toml:"reset"`
}
