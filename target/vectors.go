package target

import "strings"

// VectorTable describes a table of handlers' addresses that the hardware reads.
type VectorTable struct {
	// Reset is the index of the function that runs at reset, and First that of line 0.
	Reset, First int
	// Lines lists the lines below 0 that may be handlers.
	Lines []int
	// Register holds the address of the table.
	Register uint64
}

// VectorTable returns the layout of the machine's table, or nil if it has none that is made of addresses.
func (t *Target) VectorTable() *VectorTable {
	if !strings.HasPrefix(t.Name, "cortex-m") {
		return nil
	}
	return &VectorTable{Reset: 1, First: SystemExceptions, Lines: []int{nmiLine, pendSVLine, sysTickLine}, Register: 0xE000ED08}
}

// EarlyHooks lists the functions that the start-up code of SDCC, IAR and TI calls ahead of main, if the program has them.
var EarlyHooks = []string{"_sdcc_external_startup", "__sdcc_external_startup", "__low_level_init", "_system_pre_init"}
