package fuzz

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
)

// entry is a script that was played from the end of another, and the state that it has left.
type entry struct {
	parent *entry // nil for reset, which has no script
	script *vm.Script
	end    *vm.Snapshot
	mode   vm.Mode
	cost
	halted, unfinished bool
	features           []feature // sorted
	// misses are those that were the nearest so far.
	misses []vm.Miss

	// spent is the work that has gone into variants of it, and flips a sample of what a study has found.
	spent   int
	studied bool
	flips   []vm.Flip
}

// cost says how good an entry is: quick to vary, quick to replay, simple, and free of assumptions.
type cost struct {
	// work is that of its script, and total and bulk those of all from reset.
	work, total, bulk int
	assumed           bool
}

func (c cost) then(script *vm.Script, work int, assumed bool) cost {
	const ofPart = 1_000
	return cost{work, c.total + work, c.bulk + ofPart*parts(script), assumed}
}

func (c cost) price() float32 {
	const ofAssuming = 1 << 12
	price := float32(c.work + (c.total+c.bulk)/2)
	if c.assumed {
		return price * ofAssuming
	}
	return price
}

func (e *entry) has(f feature) bool {
	_, has := slices.BinarySearch(e.features, f)
	return has
}

// resumable returns the entry, or the one before it if no script can follow.
func (e *entry) resumable() *entry {
	if e.halted {
		return e.parent
	}
	return e
}

// tail returns the entry with up to so many before it, in their order.
func (e *entry) tail(before int) (chain []*entry) {
	for ; e.parent != nil && before >= 0; e, before = e.parent, before-1 {
		chain = append(chain, e)
	}
	slices.Reverse(chain)
	return chain
}

// record is what is known of one feature.
type record struct {
	// best is the cheapest entry that shows it, give or take, and holders are a few others.
	best    *entry
	holders []*entry
	// bar is the price that a better one must beat.
	bar float32
}

const (
	// bargain is the share of the best price so far that is the bar.
	bargain     = 0.6
	mostHolders = 8
)

// corpus has a record for each feature.
type corpus []record

func newCorpus(features feature) corpus {
	return slices.Repeat(corpus{{bar: math.MaxFloat32}}, int(features))
}

// admit makes an entry the best for what it is, and reports whether there was anything.
func (c corpus) admit(e *entry) (admitted bool) {
	price := e.price()
	for _, f := range e.features {
		if price < c[f].bar {
			c[f].best, c[f].bar, admitted = e, price*bargain, true
		}
	}
	return admitted
}

// list makes an entry a holder of some of its features. Copies of a corpus share their lists, so it makes new ones.
func (c corpus) list(e *entry, dice *rand.Rand) {
	for _, f := range e.features {
		if holders := c[f].holders; len(holders) < mostHolders {
			c[f].holders = append(slices.Clip(holders), e)
		} else if i := dice.IntN(2 * mostHolders); i < mostHolders {
			c[f].holders = append(removed(holders, i, i+1), e)
		}
	}
}

func (c corpus) shows(f feature) bool { return c[f].best != nil }

// holder returns one of the entries that show a feature, or nil.
func (c corpus) holder(f feature, dice *rand.Rand) *entry {
	if len(c[f].holders) > 0 && dice.IntN(3) > 0 {
		return oneOf(c[f].holders, dice)
	}
	return c[f].best
}
