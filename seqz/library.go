package seqz

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// Library holds the code of each context, unrolled once and on demand. It is safe for concurrent use.
type Library struct {
	facts *flow.Facts
	codes []func() *Code
	// aliases lists, for a device byte, the bytes whose writes change it.
	aliases map[uint64][]uint64
	// described holds the addresses of the known device bytes, in order.
	described []uint64
	// opening holds, by address, the gates and the values that open them.
	opening map[uint64]flow.Settled
	// widest is the most bytes that the other pieces of an access reach beyond one.
	widest int64
}

// NewLibrary returns the library of traces made with options.
func NewLibrary(ctx context.Context, facts *flow.Facts, unroller *unroll.Unroller, options unroll.Options) *Library {
	l := &Library{facts: facts, aliases: facts.Program.Controller.Ports(), described: facts.Program.Controller.Addresses()}
	l.opening = openingOf(&facts.Program.Controller)
	for _, c := range facts.Contexts {
		l.codes = append(l.codes, sync.OnceValue(func() *Code { return Index(unroller.Activation(ctx, c, options)) }))
	}
	for _, instr := range facts.Program.Instrs[1:] {
		l.widest = max(l.widest, int64(instr.Before), int64(instr.After))
	}
	return l
}

// Code returns the code of one activation of a context.
func (l *Library) Code(c *flow.Context) *Code { return l.codes[c.ID]() }

// Code is a trace with the indexes that slicing needs to cost no more than the slice.
type Code struct {
	*unroll.Trace
	// Cuts holds the steps at which a bound or an unsupported construct ends a path.
	Cuts []*unroll.Step

	objects  map[ir.ObjectID]*placed
	sites    map[ir.SiteID][]int // but for accesses that are sure to be valid
	kinds    map[unroll.Kind][]int
	sections map[int][]int // the steps that open and close each

	bracketed sync.Once
	brackets  brackets

	controlled    sync.Once
	controlWrites []int
}

// narrowSpan is the most bytes that a step may span and still be found by binary search.
const narrowSpan = 16

// placed holds the steps on one object.
type placed struct {
	narrow []int // by the start of their spans
	wide   []int
	lives  []int // Born and Free
}

// Index prepares a trace for slicing.
func Index(trace *unroll.Trace) *Code {
	c := &Code{
		Trace: trace, objects: map[ir.ObjectID]*placed{}, sites: map[ir.SiteID][]int{},
		kinds: map[unroll.Kind][]int{}, sections: map[int][]int{},
	}
	for i := range trace.Steps {
		step := &trace.Steps[i]
		if step.Object != nil {
			c.place(i, step)
		}
		if step.IsAccess() && !step.Object.IsDynamic() {
			continue
		}
		c.kinds[step.Kind] = append(c.kinds[step.Kind], i)
		c.sites[step.Site()] = append(c.sites[step.Site()], i)
		switch step.Kind {
		case unroll.Begin, unroll.Wait, unroll.End:
			c.sections[step.Section] = append(c.sections[step.Section], i)
		case unroll.Cut, unroll.Unsupported:
			c.Cuts = append(c.Cuts, step)
		}
	}
	for _, p := range c.objects {
		slices.SortStableFunc(p.narrow, func(i, j int) int { return cmp.Compare(c.Steps[i].Span.From, c.Steps[j].Span.From) })
	}
	return c
}

func (c *Code) place(i int, step *unroll.Step) {
	p := c.objects[step.Object.ID]
	if p == nil {
		p = &placed{}
		c.objects[step.Object.ID] = p
	}
	switch {
	case step.Kind == unroll.Born || step.Kind == unroll.Free:
		p.lives = append(p.lives, i)
	case step.Span.To-step.Span.From <= narrowSpan:
		p.narrow = append(p.narrow, i)
	default:
		p.wide = append(p.wide, i)
	}
}

// on yields the steps that can touch a span, but for births and deaths.
func (c *Code) on(span ir.Span) iter.Seq2[int, *unroll.Step] {
	return c.among(c.objects[span.Object], span)
}

func (c *Code) among(p *placed, span ir.Span) iter.Seq2[int, *unroll.Step] {
	return func(yield func(int, *unroll.Step) bool) {
		if p == nil {
			return
		}
		from := func(offset int64) int {
			at, _ := slices.BinarySearchFunc(p.narrow, offset, func(i int, offset int64) int {
				return cmp.Compare(c.Steps[i].Span.From, offset)
			})
			return at
		}
		for _, list := range [][]int{p.narrow[from(span.From-narrowSpan):from(span.To)], p.wide} {
			for _, i := range list {
				if step := &c.Steps[i]; step.Span.Overlaps(span) && !yield(i, step) {
					return
				}
			}
		}
	}
}

// Has reports whether the code holds a step at a site: an access to one of spans, or any other.
func (c *Code) Has(site ir.SiteID, spans ...ir.Span) bool {
	for _, span := range spans {
		for _, step := range c.on(span) {
			if step.Site() == site {
				return true
			}
		}
	}
	return len(c.sites[site]) > 0
}
