package search

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
)

// Shard returns part number index, from 0, of count parts of the candidates. It never splits a
// group, so each candidate has the outcome that it has in a search of all.
func Shard(candidates []*flow.Candidate, index, count int) []*flow.Candidate {
	part := map[*flow.Candidate]int{}
	for i, g := range joinFaults(groupsOf(suspects(candidates))) {
		for _, c := range g {
			part[c.Candidate] = i % count
		}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(c *flow.Candidate) bool { return part[c] != index })
}
