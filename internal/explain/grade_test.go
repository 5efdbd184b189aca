package explain

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/harm"
	"github.com/irqcheck/irqcheck/internal/idiom"
	"github.com/irqcheck/irqcheck/ir"
)

func TestUnderflowOfTheIntruderBetweenTurnsIsNotTheRacesDoing(t *testing.T) {
	victim, intruder := &ir.Function{}, &ir.Function{}
	c := &flow.Candidate{Pairs: []flow.Pair{{Victim: &flow.Context{Func: victim}, Intruder: &flow.Context{Func: intruder}}}}
	counts := func(effect harm.Effect, in *ir.Function, lapped bool) bool {
		return overrules(c, &harm.Outcome{Effect: effect, Context: in, Lapped: lapped}, &idiom.Rule{}, false)
	}
	assert.False(t, counts(harm.Underflow, intruder, true))
	assert.True(t, counts(harm.Underflow, intruder, false))
	assert.True(t, counts(harm.Underflow, victim, true))
	assert.True(t, counts(harm.InvalidAccess, intruder, true))
}
