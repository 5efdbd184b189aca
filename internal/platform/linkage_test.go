package platform_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// TestEachModelStandsAlone links each modelled function by itself. It must lower, and all that it calls must be there.
func TestEachModelStandsAlone(t *testing.T) {
	var refusing []string
	check := func(c config.Config, models []target.Model) {
		c.ISR = []string{"tick"}
		for _, m := range models {
			_, names := m.Excerpt(func(string) bool { return true })
			for _, name := range names {
				p := load(t, c, "int "+cmp.Or(m.Sign, "unused")+"; void tick(void) {} void "+name+"(); void (*volatile f)() = "+name+"; int main(void) { f(); }").Program
				assert.Empty(t, p.Bodiless, name)
				if slices.ContainsFunc(p.Instrs[1:], func(instr *ir.Instr) bool { return instr.Op == ir.Unsupported }) {
					refusing = append(refusing, name)
				}
			}
		}
	}
	check(config.Config{}, target.Library())
	for _, name := range []string{"avr", "cortex-m3", "mcs51", "msp430", "riscv32", "stm8", "sparc", "x86", "c6000"} {
		machine, _ := target.Lookup(name, "")
		check(config.Config{Target: name}, slices.Concat(machine.Core, machine.Models))
	}
	assert.ElementsMatch(t, []string{"__bic_SR_register_on_exit", "_BIC_SR_IRQ",
		"__bic_status_register_on_exit"}, refusing)
}
