package project

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/target"
)

// machine is a target and its chip. The zero value is a compiler that names none.
type machine struct{ target, mcu string }

func (m machine) String() string { return strings.TrimSpace(m.target + " " + m.mcu) }

// infer completes c from the commands. Those for the host, such as a build's own tools, have no
// say when others name a target.
func infer(c config.Config, commands []*command) (config.Config, error) {
	if strings.Contains(c.Target, "-") && !slices.Contains(target.Names(), c.Target) {
		if m, err := (&command{triple: c.Target}).inferMachine(); err == nil && m.target != "" {
			c.Target = m.target
		}
	}
	var found machine
	speaker := commands[0]
	for _, command := range commands {
		m, err := command.inferMachine()
		switch {
		case err != nil && c.Target == "":
			return c, fmt.Errorf("%s: %w: choose a target with --target", command.file.Path, err)
		case m.target == "" || m == found || c.Target != "" && family(m.target) != family(c.Target):
		case found.target == "":
			found, speaker = m, command
		case c.Target == "" && m.target != found.target || c.MCU == "" && m.mcu != found.mcu:
			return c, fmt.Errorf("%s is compiled for %s, but %s for %s: name the files of one program, or give --target and --mcu",
				speaker.file.Path, found, command.file.Path, m)
		}
	}
	c.Target, c.MCU = cmp.Or(c.Target, found.target), cmp.Or(c.MCU, found.mcu)
	if c.Layout == nil {
		c.Layout = speaker.layout()
	}
	c.Target, c.Optimize = cmp.Or(c.Target, targetOf(c.MCU)), cmp.Or(c.Optimize, leastOptimization(commands))
	return c, nil
}

func family(target string) string {
	name, _, _ := strings.Cut(target, "-")
	return name
}

func leastOptimization(commands []*command) string {
	for _, level := range config.Optimizations {
		if slices.ContainsFunc(commands, func(c *command) bool { return c.optimization() == level }) {
			return level
		}
	}
	return ""
}

// processor returns the core or, if none is named, the architecture.
func (c *command) processor() string {
	architecture, _, _ := strings.Cut(c.triple, "-")
	return cmp.Or(c.option("-mcpu="), c.option("-march="), architecture)
}

func (c *command) inferMachine() (machine, error) {
	mcu, cpu := c.option("-mmcu="), c.processor()
	switch {
	case c.isA("msp430", "cl430", "icc430") || strings.HasPrefix(mcu, "msp430"):
		return machine{"msp430", mcu}, nil
	case c.isA("avr", "iccavr") || strings.HasPrefix(mcu, "at") && !c.isA("arm", "iccarm", "c51", "icc8051"):
		return machine{"avr", cmp.Or(mcu, c.option("-mcpu="))}, nil
	case c.isA("iccstm8") || c.has("-mstm8"):
		return machine{"stm8", mcu}, nil
	case c.isA("sdcc", "c51", "cx51", "icc8051") || c.has("-mmcs51"):
		if port := c.option("-m"); c.isA("sdcc") && port != "" && port != "mcs51" {
			return machine{}, fmt.Errorf("no target matches -m%s", port)
		}
		return machine{"mcs51", mcu}, nil
	case strings.HasPrefix(cpu, "rv32") || c.isA("riscv", "iccriscv") && !strings.HasPrefix(cpu, "rv64") && !c.isA("riscv64"):
		return machine{"riscv32", cmp.Or(mcu, c.partByMacro("riscv32"))}, nil
	case c.isA("arm", "thumb", "iccarm") || strings.HasPrefix(cpu, "cortex-"):
		core, err := cortex(cmp.Or(cpu, targetOf(mcu)), mcu)
		return machine{core, mcu}, err
	case c.isA("sparc"):
		return machine{target: "sparc"}, nil
	case c.isA("cl6x", "tic6x", "c6x"):
		return machine{target: "c6000"}, nil
	case c.isA("i386-elf", "i486-elf", "i586-elf", "i686-elf"):
		return machine{target: "x86"}, nil
	case c.isA("riscv", "xtensa", "mips", "powerpc", "aarch64-none", "m68k", "xc8", "xc16", "xc32", "icc", "c251", "c166"):
		return machine{}, fmt.Errorf("no target matches the compiler %s", cmp.Or(c.triple, c.compiler))
	}
	return machine{}, nil
}

// partByMacro returns the part that a definition such as -DCH32V003 names.
func (c *command) partByMacro(target string) string {
	for _, definition := range c.file.Define {
		if name := strings.ToLower(macroName(definition)); targetOf(name) == target {
			return name
		}
	}
	return ""
}

var coreName = regexp.MustCompile(`^(?:cortex-m\d+(?:plus|\+$)?|(?:arm|thumb)v[\d.]+[es]?-?m(?:\.base|\.main)?)`)

func cortex(cpu, mcu string) (string, error) {
	core := strings.NewReplacer("thumb", "arm", "-m", "m", "+", "plus").Replace(coreName.FindString(cpu))
	switch core {
	case "cortexm0", "cortexm1", "armv6m", "armv6sm":
		return "cortex-m0", nil
	case "armv7m":
		return "cortex-m3", nil
	case "armv7em":
		return "cortex-m4", nil
	case "armv8m.base":
		return "cortex-m23", nil
	case "cortexm35", "armv8m.main":
		return "cortex-m33", nil
	case "cortexm52", "cortexm85", "armv8.1m.main":
		return "cortex-m55", nil
	}
	switch name := strings.Replace(core, "cortex", "cortex-", 1); {
	case slices.Contains(target.Names(), name):
		return name, nil
	case cpu == "" && mcu != "":
		return "", fmt.Errorf("the core of the device %s is not known", mcu)
	case cpu == "" || cpu == "arm":
		return "", errors.New("its command has no -mcpu")
	}
	return "", fmt.Errorf("no target matches the processor %s", cpu)
}
