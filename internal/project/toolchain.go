package project

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// toolchain says where a compiler's installation keeps headers, relative to the parent of its
// bin directory.
type toolchain struct {
	target, compiler string
	// headers names one header in each directory, so that no other directory is taken for it.
	headers []string
}

func toolchains() []toolchain {
	return []toolchain{
		{"avr", "avr-gcc", []string{"avr/include/stdlib.h", "lib/avr/include/stdlib.h"}},
		{"cortex", "arm-none-eabi-gcc", []string{"arm-none-eabi/include/stdlib.h", "lib/arm-none-eabi/include/stdlib.h"}},
		{"mcs51", "sdcc", []string{"share/sdcc/include/mcs51/8051.h", "share/sdcc/include/stdlib.h", "include/mcs51/8051.h"}},
		{"stm8", "sdcc", []string{"share/sdcc/include/stdlib.h"}},
		{"msp430", "msp430-elf-gcc", []string{"include/msp430.h", "msp430-elf/include/stdlib.h"}},
		{"msp430", "msp430-gcc", []string{"msp430/include/stdlib.h"}},
	}
}

// toolchainHeaders returns the header directories of the target's compiler, if it is on the PATH.
func toolchainHeaders(target string) []string {
	var dirs []string
	for _, t := range toolchains() {
		if !strings.HasPrefix(target, t.target) {
			continue
		}
		program, err := exec.LookPath(t.compiler)
		if err != nil {
			continue
		}
		root := filepath.Dir(filepath.Dir(identity(program)))
		for _, header := range t.headers {
			if path := filepath.Join(root, header); exists(path) {
				dirs = append(dirs, filepath.Dir(path))
			}
		}
	}
	return dirs
}

// cmsisCore returns the directory of CMSIS's core headers for a command that has none. Keil and IAR
// supply them from their own installations, but the tree that has the device's headers usually has these too.
func cmsisCore(include []string) []string {
	holdsCore := func(dir string) bool {
		return exists(filepath.Join(dir, "core_cm3.h")) || exists(filepath.Join(dir, "core_cm0.h"))
	}
	if slices.ContainsFunc(include, holdsCore) {
		return nil
	}
	for _, dir := range include {
		for range 5 {
			for _, below := range []string{"Include", "Core/Include", "CMSIS/Include", "CMSIS/Core/Include"} {
				if found := filepath.Join(dir, below); holdsCore(found) {
					return []string{found}
				}
			}
			dir = filepath.Join(dir, "..")
		}
	}
	packs := cmp.Or(os.Getenv("CMSIS_PACK_ROOT"), filepath.Join(os.Getenv("LOCALAPPDATA"), "Arm", "Packs"))
	installed, _ := filepath.Glob(filepath.Join(packs, "ARM", "CMSIS", "*", "CMSIS", "Core", "Include"))
	return installed[max(0, len(installed)-1):]
}
