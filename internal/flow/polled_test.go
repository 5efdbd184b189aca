package flow_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

func TestPolledBitsAreThoseThatOnlyHardwareCanChange(t *testing.T) {
	ready := []ir.Bits{{Address: 0x4002, Mask: 2}}
	for body, want := range map[string][]ir.Bits{
		"void isr(void) {} int main(void) { CR |= 1 << 16; while (!(CR & 1 << 17)) {} }":                    ready,
		"void isr(void) {} int main(void) { for (int n = 0; (CR & 1 << 17) == 0; n++) if (n > 99) break; }": ready,
		"void isr(void) { CR = ~0; } int main(void) { while (!(CR & 1 << 17)) {} }":                         nil,
		"void isr(void) {} int main(void) { while (!(CR & 1 << 17)) CR <<= 1; }":                            nil,
		"volatile int x; void isr(void) {} int main(void) { for (;;) if (CR & 1 << 17) x = 1; }":            nil,
	} {
		facts := analyzeWith(t, oneHandler, flow.Options{}, "#define CR (*(volatile unsigned *)0x4000)\n"+body)
		assert.Equal(t, want, facts.Polled(), body)
	}
}
