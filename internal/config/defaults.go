package config

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/irqcheck/irqcheck/internal/tuning"
)

const (
	defaultEntry   = "main"
	defaultTimeout = 50 * time.Second
)

// Optimizations are the values of Config.Optimize, from the least optimising.
var Optimizations = []string{"0", "g", "1", "z", "s", "2", "3", "fast"}

// count is a setting that is a number from 1 to most.
type count struct {
	name           string
	value          *int
	fallback, most int
}

func (n count) outOfRange() error {
	return fmt.Errorf("%s is %d, but must be from 1 to %d", n.name, *n.value, n.most)
}

func (c *Config) counts() []count {
	return []count{
		{"arrivals", &c.Arrivals, 4, 64},
		{"nesting", &c.Nesting, 3, 16},
		{"unwind", &c.Unwind, 3, 10000},
		{"switches", &c.Switches, 3, 64},
		{"memory", &c.Memory, 4096, 1 << 30},
		{"jobs", &c.Jobs, runtime.GOMAXPROCS(0), 4096},
	}
}

// WithDefaults fills in the entry function and the limits of the search. Target and RTOS
// stay as they are, since the project's own files may name them.
func (c Config) WithDefaults() Config {
	for _, n := range c.counts() {
		*n.value = cmp.Or(*n.value, n.fallback)
	}
	c.Entry = cmp.Or(c.Entry, defaultEntry)
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	return c
}

// Defaults returns the default of each setting that has one, by its name.
func Defaults() map[string]string {
	defaults := map[string]string{"entry": defaultEntry, "timeout": defaultTimeout.String()}
	for _, n := range new(Config).counts() {
		defaults[n.name] = strconv.Itoa(n.fallback)
	}
	return defaults
}

// Validate reports the first setting that is out of range. Names of targets, functions
// and variables are checked as the program is loaded.
func (c Config) Validate() error {
	for _, n := range c.counts() {
		if *n.value < 0 || *n.value > n.most {
			return n.outOfRange()
		}
	}
	switch {
	case c.Timeout < 0:
		return fmt.Errorf("timeout is %s, but must be positive", c.Timeout)
	case !slices.Contains([]int{0, 1, 2, 4, 8}, c.AtomicBytes):
		return fmt.Errorf("atomic-bytes is %d, but must be 1, 2, 4 or 8", c.AtomicBytes)
	case !slices.Contains([]string{"", "on", "off"}, c.IRQsAtStart):
		return fmt.Errorf("irqs-at-start is %q, but must be on or off", c.IRQsAtStart)
	}
	for _, f := range c.Functions {
		if err := f.Validate(); err != nil {
			return err
		}
	}
	for _, stage := range c.Dump {
		if err := oneOf("dump", stage, []string{"ir", "facts"}); err != nil {
			return err
		}
	}
	if c.Optimize != "" {
		if err := oneOf("optimize", c.Optimize, Optimizations); err != nil {
			return err
		}
	}
	_, _, badShard := ParseShard(c.Shard)
	_, badSwitch := tuning.Choose(c.Least, c.Disable)
	return cmp.Or(badShard, badSwitch, c.validateVendor())
}

// ParseShard reads I/N, where I counts from 1. The empty text is part 1 of 1.
func ParseShard(text string) (index, total int, err error) {
	first, second, _ := strings.Cut(cmp.Or(text, "1/1"), "/")
	index, badIndex := strconv.Atoi(first)
	total, badTotal := strconv.Atoi(second)
	if badIndex != nil || badTotal != nil || index < 1 || index > total {
		return 0, 0, fmt.Errorf("shard is %q, but must be I/N with I from 1 to N", text)
	}
	return index, total, nil
}
