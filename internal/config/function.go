package config

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Function states all that a function without a body does, beyond returning any value.
// In its lists, $1 is the first argument, $* is every argument, and anything else is a name in the program.
type Function struct {
	Name string `toml:"name" json:"name"` // may be a pattern, as in HAL_GPIO_*
	// Reads and Writes list variables, and arguments for what they point to.
	Reads  []string `toml:"reads" json:"reads,omitempty"`
	Writes []string `toml:"writes" json:"writes,omitempty"`
	// Calls lists the functions that it may call before it returns, and Installs those that an interrupt may call from then on.
	Calls    []string `toml:"calls" json:"calls,omitempty"`
	Installs []string `toml:"installs" json:"installs,omitempty"`
	// Enables lists the handlers that it enables.
	Enables []string `toml:"enables" json:"enables,omitempty"`
	Blocks  bool     `toml:"blocks" json:"blocks,omitempty"`
}

// Validate checks what can be checked without the program.
func (f Function) Validate() error {
	if f.Name == "" {
		return errors.New("a [[function]] table has no name")
	}
	if _, err := path.Match(f.Name, ""); err != nil {
		return fmt.Errorf("function %s: %w", f.Name, err)
	}
	for _, item := range slices.Concat(f.Reads, f.Writes, f.Calls, f.Installs) {
		number, isArgument := strings.CutPrefix(item, "$")
		if n, err := strconv.Atoi(number); isArgument && number != "*" && (err != nil || n < 1) {
			return fmt.Errorf("function %s: %s is no argument; write $1 for the first, or $* for all", f.Name, item)
		}
	}
	return nil
}
