// Package config says what to check and how: one struct serves the flags, irqcheck.toml
// and the Go API.
package config

import "time"

// Config describes a program and the search. Every zero field takes its default.
type Config struct {
	Files           []string `toml:"files"`
	CompileCommands string   `toml:"compile-commands"`
	Include         []string `toml:"include"`
	Define          []string `toml:"define"`
	Undefine        []string `toml:"undefine"`
	Encoding        string   `toml:"encoding"`

	Target      string   `toml:"target"`
	MCU         string   `toml:"mcu"`
	AtomicBytes int      `toml:"atomic-bytes"`
	RTOS        string   `toml:"rtos"`
	Entry       string   `toml:"entry"`
	ISR         []string `toml:"isr"` // NAME[:PRIORITY[:LINE]]
	IRQsAtStart string   `toml:"irqs-at-start"`
	MaskFn      []string `toml:"mask-fn"` // NAME[=LINE]
	UnmaskFn    []string `toml:"unmask-fn"`
	Input       []string `toml:"input"`

	Task      []string   `toml:"task"`    // NAME[:PRIORITY], for a kernel without a model
	LockFn    []string   `toml:"lock-fn"` // functions that take a mutex: their first argument, or one of their own
	UnlockFn  []string   `toml:"unlock-fn"`
	DelayFn   []string   `toml:"delay-fn"`
	Model     []string   `toml:"model"` // C files whose functions replace the program's
	Related   [][]string `toml:"related"`
	Registers []Register `toml:"register"`

	Arrivals int           `toml:"arrivals"`
	Nesting  int           `toml:"nesting"`
	Unwind   int           `toml:"unwind"`
	Switches int           `toml:"switches"`
	Timeout  time.Duration `toml:"timeout"`
	Jobs     int           `toml:"jobs"`
	Solver   string        `toml:"solver"`
	Shard    string        `toml:"shard"` // I/N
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
