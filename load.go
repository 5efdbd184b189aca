package irqcheck

import (
	"context"

	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/ir"
)

// Load returns the program that [Check] would analyse: the sources linked with the models of the chip and the kernel.
// Packages seqz and encode go on from there.
func Load(ctx context.Context, c Config) (*ir.Program, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	loaded, err := platform.Load(ctx, c.WithDefaults())
	if err != nil {
		return nil, err
	}
	return loaded.Program, nil
}
