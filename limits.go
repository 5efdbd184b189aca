package irqcheck

import (
	"context"
	"fmt"
	"runtime/metrics"
	"time"
)

// withLimits returns a context that ends at the limit of time or of memory, with that as its cause.
func withLimits(ctx context.Context, c Config) (context.Context, context.CancelFunc) {
	c = c.WithDefaults()
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("the time limit of %v was reached; try a larger --timeout", c.Timeout))
	ctx, stop := context.WithCancelCause(ctx)
	go func() {
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-ticker.C:
				if liveMegabytes() > uint64(c.Memory) {
					stop(fmt.Errorf("the memory limit of %d MB was reached; try a larger --memory", c.Memory))
				}
			}
		}
	}()
	return ctx, cancel
}

func liveMegabytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64() >> 20
}
