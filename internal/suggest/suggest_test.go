package suggest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHint(t *testing.T) {
	names := []string{"unwind", "arrivals", "isr_b", "isr_a"}
	assert.Equal(t, "; did you mean arrivals?", Hint("arivals", names))
	assert.Equal(t, "; did you mean unwind?", Hint("UNWIND", names))
	assert.Equal(t, "; did you mean isr_a?", Hint("isr_c", names), "a tie does not depend on order")
	assert.Empty(t, Hint("colour", names))
}
