package search

import (
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow"
)

// Shard returns part number index, from 0, of count parts of the candidates. It never splits a cause.
func Shard(facts *flow.Facts, candidates []*flow.Candidate, index, count int) []*flow.Candidate {
	if count == 1 {
		return candidates
	}
	names, parts := newNamer(facts.Program), map[string]int{}
	return slices.DeleteFunc(slices.Clone(candidates), func(c *flow.Candidate) bool {
		_, cause := names.of(c)
		variable, _, _ := strings.Cut(cause, " in ")
		if _, known := parts[variable]; !known {
			parts[variable] = len(parts) % count
		}
		return parts[variable] != index
	})
}
