package explain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/irqcheck/irqcheck/internal/race"
)

func TestWideAccessesOfTwoThreadsMayOverlap(t *testing.T) {
	f := worst(t, threads, race.Torn, `#include <pthread.h>
		struct range { long low, high; } limits, narrow = {1, 2}, wide = {3, 4};
		void *run(void *p) { limits = narrow; return p; }
		void main(void) { pthread_t t; pthread_create(&t, 0, run, 0); limits = wide; pthread_join(t, 0); }`)
	assert.True(t, f.Verdict.Happens(), f.Reason)
	assert.Equal(t, []string{"limits"}, f.Variables)
}
