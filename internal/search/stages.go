package search

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
)

// inquiry is the work on one group in one pass.
type inquiry struct {
	*searcher
	ctx    context.Context
	effort effort
	group  group
	cost   cost // of the present stage
	spent  int  // terms, in the stages before it
}

type stage struct {
	name string
	run  func(*inquiry)
	// methods are those of the passes in which it runs.
	methods method
}

// stages is the way of every candidate.
var stages = [...]stage{
	{"search past loops", (*inquiry).searchHopefully, encoding},
	{"shallow search from reset", (*inquiry).searchShallow, encoding},
	{"proof", (*inquiry).prove, walking | encoding},
	{"routes", (*inquiry).followRoutes, walking},
	{"walks", (*inquiry).searchOnFoot, walking},
	{soakStage, (*inquiry).pursue, soaking},
	{"deep search from reset", (*inquiry).searchDeep, encoding},
	{"search with shorter loops", (*inquiry).searchBriefly, encoding},
	{"search with longer loops", (*inquiry).searchPatiently, encoding},
	{"search with unstable registers", (*inquiry).searchUnstable, encoding},
	{"wide windows", (*inquiry).searchWide, encoding},
	{"windows for failures", (*inquiry).searchBeyondLoops, encoding},
	{"narrow windows", (*inquiry).searchNarrow, encoding},
	{"windows for harm", (*inquiry).searchHarm, walking | encoding},
}

func (q *inquiry) run() {
	for i, stage := range stages {
		if q.ctx.Err() != nil {
			return
		}
		if stage.methods&q.effort.method == 0 {
			continue
		}
		start := time.Now()
		q.cost = cost{}
		q.guarded(stage)
		q.cost.time = time.Since(start)
		q.meter.add(i, q.cost)
		q.spent += q.cost.terms
	}
}

// isSpent reports whether to make no more windows. In a sprawling program, a group can have thousands that lead nowhere.
func (q *inquiry) isSpent() bool {
	const formulas = 4
	return q.ctx.Err() != nil || q.sprawling && q.spent+q.cost.terms > formulas*max(q.effort.terms, light.terms)
}

// guarded keeps a fault in one stage from taking the other groups' results with it.
func (q *inquiry) guarded(s stage) {
	defer func() {
		if fault := recover(); fault != nil {
			for _, c := range q.group {
				c.fault = fmt.Sprintf("%s: %v", s.name, fault)
			}
		}
	}()
	s.run(q)
}

func (q *inquiry) prove() {
	for _, c := range q.group {
		if q.Prover == nil || c.Verdict != "" || c.tried || c.Key.Kind == race.Unsupported {
			continue
		}
		c.tried = true
		reason := q.joinProof(c)
		if reason == "" {
			reason = q.proof(c.Candidate)
		}
		if reason != "" {
			c.settle(result.Refuted, reason)
		}
	}
}

// proof returns why a candidate cannot happen; for a bundle, why its first member cannot, if none can.
func (q *inquiry) proof(c *flow.Candidate) string {
	if c.Bundle == nil {
		return q.Prover.Prove(q.ctx, c)
	}
	reason := ""
	for _, member := range slices.Backward(c.Bundle.Members) {
		if reason = q.Prover.Prove(q.ctx, member); reason == "" {
			break
		}
	}
	return reason
}
