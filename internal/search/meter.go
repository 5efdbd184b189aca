package search

import (
	"sync"

	"github.com/irqcheck/irqcheck/internal/result"
)

// meter adds up what the stages cost over all groups.
type meter struct {
	lock  sync.Mutex
	costs map[int]result.Stage
}

func (m *meter) add(stage int, cost result.Stage) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.costs == nil {
		m.costs = map[int]result.Stage{}
	}
	sum := m.costs[stage]
	sum.Time += cost.Time
	sum.Terms += cost.Terms
	sum.Clauses += cost.Clauses
	sum.Queries += cost.Queries
	m.costs[stage] = sum
}

func (m *meter) stages() (costs []result.Stage) {
	for i, stage := range stages {
		cost := m.costs[i]
		cost.Name = stage.name
		costs = append(costs, cost)
	}
	return costs
}
