package irqcheck

import (
	"fmt"
	"slices"
)

// dump prints a stage if Config.Dump names it.
func (a *analysis) dump(name string, stage fmt.Stringer) {
	if a.config.DumpTo != nil && slices.Contains(a.config.Dump, name) {
		_, _ = fmt.Fprint(a.config.DumpTo, stage) // an aid to debugging, which must not fail the check
	}
}
