// Package suggest finds the name that a user probably meant.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint returns `; did you mean NAME?` for the name nearest to word, to end an error
// message with. It is empty if no name is near.
func Hint(word string, names []string) string {
	best, least := "", max(2, len(word)/3)+1
	for _, name := range names {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name))
		if distance < least || distance == least && name < best {
			best, least = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}
