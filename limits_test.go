package irqcheck

import (
	"context"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheMemoryLimitEndsTheRunWithItsReason(t *testing.T) {
	held := make([]byte, 4<<20)
	runtime.GC()
	ctx, cancel := withLimits(t.Context(), Config{Memory: 2})
	defer cancel()
	<-ctx.Done()
	runtime.KeepAlive(held)
	require.ErrorContains(t, context.Cause(ctx), "the memory limit of 2 MB")
}
