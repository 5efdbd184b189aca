package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/config"
)

// machine is a target and its chip. The zero value is a compiler that names none.
type machine struct{ target, mcu string }

func (m machine) String() string { return strings.TrimSpace(m.target + " " + m.mcu) }

// infer completes c from the commands. Those for the host, such as a build's own tools, have no
// say when others name a target.
func infer(c config.Config, commands []*command) (config.Config, error) {
	var found machine
	speaker := commands[0]
	for _, command := range commands {
		m, err := command.inferMachine()
		switch {
		case err != nil && c.Target == "":
			return c, fmt.Errorf("%s: %w: choose a target with --target", command.file.Path, err)
		case m.target == "" || m == found || c.Target != "" && m.target != c.Target:
		case found.target == "":
			found, speaker = m, command
		case m.target != found.target || c.MCU == "":
			return c, fmt.Errorf("%s is compiled for %s, but %s for %s: name the files of one program, or give --target and --mcu",
				speaker.file.Path, found, command.file.Path, m)
		}
	}
	c.Target, c.MCU = cmp.Or(c.Target, found.target), cmp.Or(c.MCU, found.mcu)
	if c.Layout == nil {
		c.Layout = speaker.layout
	}
	return c, nil
}

// option returns the value of the last -m option with this prefix.
func (c *command) option(prefix string) string {
	for _, word := range slices.Backward(c.machine) {
		if value, found := strings.CutPrefix(word, prefix); found {
			return value
		}
	}
	return ""
}

func (c *command) inferMachine() (machine, error) {
	mcu, cpu := c.option("-mmcu="), cmp.Or(c.option("-mcpu="), c.option("-march="))
	named := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(c.compiler, p) })
	}
	switch {
	case named("msp430", "cl430", "icc430") || strings.HasPrefix(mcu, "msp430"):
		return machine{"msp430", mcu}, nil
	case named("avr", "iccavr") || strings.HasPrefix(mcu, "at"):
		return machine{"avr", mcu}, nil
	case named("sdcc", "c51", "cx51") || slices.Contains(c.machine, "-mmcs51"):
		if port := c.option("-m"); port != "" && port != "mcs51" {
			return machine{}, fmt.Errorf("no target matches -m%s", port)
		}
		return machine{target: "mcs51"}, nil
	case named("arm", "thumb", "iccarm") || strings.HasPrefix(cpu, "cortex-"):
		return cortex(cpu)
	case named("sparc"):
		return machine{target: "sparc"}, nil
	case named("cl6x", "tic6x", "c6x"):
		return machine{target: "c6000"}, nil
	case named("i386-elf", "i486-elf", "i586-elf", "i686-elf"):
		return machine{target: "x86"}, nil
	case named("riscv", "xtensa", "mips", "powerpc", "aarch64-none", "m68k", "xc8", "xc16", "xc32"):
		return machine{}, fmt.Errorf("no target matches the compiler %s", c.compiler)
	}
	return machine{}, nil
}

func cortex(cpu string) (machine, error) {
	switch core, _, _ := strings.Cut(strings.ReplaceAll(cpu, ".fp", "+"), "+"); core {
	case "cortex-m0", "cortex-m0plus", "cortex-m1", "cortex-m23", "armv6-m", "armv6s-m", "armv8-m.base":
		return machine{target: "cortex-m0"}, nil
	case "cortex-m3", "armv7-m":
		return machine{target: "cortex-m3"}, nil
	case "cortex-m4", "cortex-m33", "armv7e-m", "armv8-m.main":
		return machine{target: "cortex-m4"}, nil
	case "cortex-m7":
		return machine{target: "cortex-m7"}, nil
	case "":
		return machine{}, errors.New("its command has no -mcpu")
	}
	return machine{}, fmt.Errorf("no target matches the processor %s", cpu)
}
