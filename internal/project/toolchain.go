package project

import (
	"os/exec"
	"path/filepath"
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
