package fuzz

import "math/rand/v2"

func oneOf[T any](options []T, dice *rand.Rand) T { return options[dice.IntN(len(options))] }

// few returns a number below a limit, small ones by far the likeliest.
func (t *tester) few(limit int) int {
	for limit > 1 && t.dice.IntN(4) > 0 {
		limit /= 2
	}
	return t.dice.IntN(limit)
}

// tactic is one thing to try, with how often to choose it where it fits.
type tactic struct {
	weight int
	fits   bool
	run    func()
}

// choose runs one of some tactics, of which at least one must fit.
func (t *tester) choose(tactics ...tactic) {
	var chosen func()
	total := 0
	for _, option := range tactics {
		if !option.fits {
			continue
		}
		if total += option.weight; t.dice.IntN(total) < option.weight {
			chosen = option.run
		}
	}
	chosen()
}
