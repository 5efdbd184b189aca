package tuning_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/tuning"
)

func TestEveryLimitHasItsTags(t *testing.T) {
	assert.NotEqual(t, tuning.Default(), tuning.Least())
}

func TestSwitches(t *testing.T) {
	all, usual := tuning.Switches(), tuning.Default()
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(all))), len(all), "two switches have one name")
	for _, name := range all {
		p, err := usual.Without(string(name))
		require.NoError(t, err)
		for _, other := range all {
			assert.Equal(t, other == name, p.Off(other))
		}
		assert.False(t, usual.Off(name))
	}
	_, err := usual.Without("nonsense")
	assert.ErrorContains(t, err, `cannot disable "nonsense"`)
}
