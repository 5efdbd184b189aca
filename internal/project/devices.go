package project

import (
	"regexp"
	"strings"
	"sync"
)

// devices gives, for each target, a pattern for the start of the names of its parts. The first match counts.
var devices = []struct{ target, parts string }{
	{"cortex-m0plus", `stm32(c0|g0|l0|u0|wb0|wl3)|(at)?sam([cd][012]|l2|r[23])|rp2040|mk[lem]\d\dz|lpc8|mspm0|py32f0|hc32l|efm32[hz]g`},
	{"cortex-m0", `(stm|apm|mm|hk)32f0|nrf51|lpc1[12]|xmc1|nuc[012]`},
	{"cortex-m23", `gd32(e23|l23)|(at)?saml1|r7fa2`},
	{"cortex-m33", `stm32(h5|l5|u[35]|wba)|nrf(53|54|91)|lpc55|rp235|gd32e5|efr32.g2|mcx[an]`},
	{"cortex-m55", `stm32n6`},
	{"cortex-m7", `stm32[fh]7|gd32h7|(at)?sam[esv]7|mimxrt1`},
	{"cortex-m4", `(stm|gd|apm)32f[34]|stm32(g4|l4|mp1|w[bl])|at32f4|hc32f4|nrf52|(at)?sam(4|[deg]5)|mk\d\d|lpc(4|54)|[lt]m4[cf]|msp432|xmc4|efm32[pw]g`},
	{"cortex-m3", `(stm|gd|apm|ch|hk)32f[12]|stm32l1|(at)?sam3|lpc1[3578]|lm3s|efm32[gjlt]`},
	{"riscv32", `ch32[hlvx]\d|ch5[6-9]\d|gd32v|fe310|esp32-?[ch]\d`},
	{"stm8", `stm8`},
	{"mcs51", `stc\d|at89|n76e|c8051|efm8|ch55\d|cc(111|25[134])`},
	{"avr", `at(mega|tiny|xmega|90)`},
	{"msp430", `(msp|cc)430`},
}

// partName has a group for each entry of devices.
var partName = sync.OnceValue(func() *regexp.Regexp {
	var groups []string
	for _, d := range devices {
		groups = append(groups, "("+strings.ReplaceAll(d.parts, "(", "(?:")+")")
	}
	return regexp.MustCompile("(?i)^(?:" + strings.Join(groups, "|") + ")")
})

// targetOf returns the target of a part, or nothing if the name says nothing.
func targetOf(part string) string {
	if part == "" {
		return ""
	}
	for i, group := range partName().FindStringSubmatch(part) {
		if i > 0 && group != "" {
			return devices[i-1].target
		}
	}
	return ""
}
