package target

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/irqcheck/irqcheck/internal/testenv"
)

// TestAVRTablesMatchAvrLibc has the compiler compare every number in the built-in tables with its headers.
func TestAVRTablesMatchAvrLibc(t *testing.T) {
	testenv.Need(t, "avr-gcc")
	for _, mcu := range []string{"atmega48", "atmega168p", "atmega328p", "atmega640", "atmega2560"} {
		checks, vectors := []string{"#define _SFR_ASM_COMPAT 1\n#include <avr/io.h>"}, 0
		for name, macro := range avrPart(mcu).builtIn() {
			// The table has a few bits that only the larger parts have.
			checks = append(checks, fmt.Sprintf("#if defined %s || %d\n_Static_assert(%[1]s == %[3]d, %[1]q);\n#endif", name, strings.Count(name, "_vect"), macro.value))
			vectors += strings.Count(name, "_vect")
		}
		checks = append(checks, fmt.Sprintf(`_Static_assert(_VECTORS_SIZE / (FLASHEND > 0x1FFF ? 4 : 2) == %d, "vectors");`, vectors+1))
		compile := exec.Command("avr-gcc", "-mmcu="+mcu, "-fsyntax-only", "-xc", "-")
		compile.Stdin = strings.NewReader(strings.Join(checks, "\n"))
		output, err := compile.CombinedOutput()
		assert.NoError(t, err, "%s: %s", mcu, output)
	}
}

type noHeader struct{ Constants }

func (noHeader) Header() Header { return nil }

func TestEachBuiltInVectorHasAControlBit(t *testing.T) {
	for mcu, vectors := range map[string]int{"atmega328p": 25, "atmega2560": 56} {
		machine := avr(mcu)
		machine.Fit(machine, noHeader{})
		control := map[uint64]uint8{}
		for _, r := range machine.Interrupts.Registers {
			control[r.Address] = r.Control
		}
		for line := 1; line <= vectors; line++ {
			if v := machine.Interrupts.Vector(line, noHeader{}); assert.Len(t, v.Enable, 1, v.Name) {
				assert.NotZero(t, control[v.Enable[0].Address]&v.Enable[0].Mask, v.Name)
			}
		}
	}
}
