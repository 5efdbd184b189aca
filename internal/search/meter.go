package search

import (
	"sync"
	"time"

	"github.com/irqcheck/irqcheck/internal/result"
)

// cost is what one stage takes.
type cost struct {
	time                    time.Duration
	terms, clauses, queries int
}

// meter adds up the costs of the stages over all groups.
type meter struct {
	lock  sync.Mutex
	costs map[int]cost
}

func (m *meter) add(stage int, c cost) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.costs == nil {
		m.costs = map[int]cost{}
	}
	sum := m.costs[stage]
	m.costs[stage] = cost{sum.time + c.time, sum.terms + c.terms, sum.clauses + c.clauses, sum.queries + c.queries}
}

func (m *meter) stages() (costs []result.Stage) {
	for i, stage := range stages {
		c := m.costs[i]
		costs = append(costs, result.Stage{Name: stage.name, Time: c.time})
		if c.terms+c.queries > 0 {
			costs[i].Sizes = map[string]int{"terms": c.terms, "clauses": c.clauses, "queries": c.queries}
		}
	}
	return costs
}
