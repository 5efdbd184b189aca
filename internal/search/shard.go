package search

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
)

// Shard returns part number index, from 0, of count parts of the candidates. It never splits a cause.
func Shard(facts *flow.Facts, candidates []*flow.Candidate, index, count int) []*flow.Candidate {
	if count == 1 {
		return candidates
	}
	names, parts := newNamer(facts.Program, candidates), map[string]int{}
	return slices.DeleteFunc(slices.Clone(candidates), func(c *flow.Candidate) bool {
		variable := names.of(c).cause
		if _, known := parts[variable]; !known {
			parts[variable] = len(parts) % count
		}
		return parts[variable] != index
	})
}
