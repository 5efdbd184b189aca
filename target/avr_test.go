package target

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/testenv"
)

// TestAVRTablesMatchAvrLibc has the compiler compare every number in the tables with its headers.
func TestAVRTablesMatchAvrLibc(t *testing.T) {
	testenv.Need(t, "avr-gcc")
	for _, mcu := range []string{"atmega48", "atmega168p", "atmega328p", "atmega640", "atmega2560"} {
		part := avrPartNamed(mcu)
		require.NotEmpty(t, part.vectors)
		checks := []string{"#define _SFR_ASM_COMPAT 1\n#include <avr/io.h>"}
		check := func(format string, args ...any) {
			checks = append(checks, fmt.Sprintf("_Static_assert(%s, %[1]q);", fmt.Sprintf(format, args...)))
		}
		names := map[uint64]string{}
		for _, r := range part.registers {
			check("%s == %d", r.Name, r.Address)
			names[r.Address] = r.Name
		}
		for i, v := range part.vectors {
			enable := v.Enable[0]
			check("%s_num == %d && 1 << %s == %d", v.Name, i+1, enable.Name, enable.Mask)
			assert.Contains(t, names, enable.Address, v.Name)
		}
		check("_VECTORS_SIZE / (FLASHEND > 0x1FFF ? 4 : 2) == %d", len(part.vectors)+1)

		compile := exec.Command("avr-gcc", "-mmcu="+mcu, "-fsyntax-only", "-xc", "-")
		compile.Stdin = strings.NewReader(strings.Join(checks, "\n"))
		output, err := compile.CombinedOutput()
		assert.NoError(t, err, "%s: %s", mcu, output)
	}
}

func TestEnableBitsAreControlBits(t *testing.T) {
	for _, part := range []avrPart{avrPartNamed("atmega328p"), avrPartNamed("atmega2560")} {
		control := map[uint64]uint8{}
		for _, r := range part.registers {
			control[r.Address] = r.Control
		}
		for _, v := range part.vectors {
			assert.NotZero(t, control[v.Enable[0].Address]&v.Enable[0].Mask, v.Name)
		}
	}
}
