package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLibraryAboveAnExampleIsVendorCode(t *testing.T) {
	home := filepath.Join(t.TempDir(), "examples", "blink")
	require.NoError(t, os.MkdirAll(home, 0o700))
	t.Chdir(home)
	assert.True(t, Config{}.IsVendor("../../src/core.c"))
	assert.False(t, Config{}.IsVendor("../shared/board.c"))
}

func TestIsVendor(t *testing.T) {
	home := filepath.Join(t.TempDir(), "vendor", "fw")
	require.NoError(t, os.MkdirAll(home, 0o700))
	t.Chdir(home)
	c := Config{Vendor: []string{"lib/", `..\shared\**`, "!lib/ours", "!Middlewares/App", "gen_*.c"}}
	for file, want := range map[string]bool{
		"Drivers/STM32F1xx_HAL_Driver/Src/uart.c": true,
		"../../pico-sdk/src/irq.c":                true,
		"Middlewares/usb/core.c":                  true,
		"Middlewares/App/cdc.c":                   false,
		"Core/Src/freertos.c":                     false,
		"Core/Src/cmsis_glue.c":                   false,
		"src/drivers/uart.c":                      false,
		"lib/fifo.c":                              true,
		"lib/ours/fifo.c":                         false,
		"library/fifo.c":                          false,
		"../shared/a/b.c":                         true,
		"src/gen_tables.c":                        true,
		filepath.Join(home, "main.c"):             false,
	} {
		assert.Equal(t, want, c.IsVendor(file), file)
	}
	assert.ErrorContains(t, Config{Vendor: []string{"lib/["}}.Validate(), `vendor is "lib/["`)
}
