package flow

import "slices"

// findNesting finds the handlers that may run in each gap, directly or inside one another.
func (f *Facts) findNesting() {
	if f.crowd != nil {
		f.nestCrowd()
	}
	within, able := f.limitNesting()
	for changed := true; changed; {
		changed = false
		for _, g := range slices.Backward(f.liveGap) {
			for _, root := range g.arrivals {
				if outer, limited := within[g.context]; limited && !outer.has(root.Context.ID) {
					continue
				}
				nested := root.handlers
				if set, limited := able[g]; limited {
					nested = nested.intersect(set)
				}
				g.handlers = g.handlers.union(nested).with(root.Context.ID)
				g.context.preemptedBy = g.context.preemptedBy.with(root.Context.ID)
			}
		}
		for _, in := range f.live {
			if in.Context.Handler == nil {
				continue
			}
			before := in.handlers
			in.eachGap(func(g *gap) { in.handlers = in.handlers.union(g.handlers) })
			for i := range in.nodes {
				for _, callee := range in.nodes[i].callees {
					in.handlers = in.handlers.union(callee.handlers)
				}
			}
			changed = changed || in.handlers != before
		}
	}
	for _, c := range f.Contexts {
		for _, root := range c.Roots {
			c.Many = c.Many || c.Handler != nil && c.Handler.Reentrant && root.handlers.has(c.ID)
		}
	}
}

// limitNesting wins back what is lost where arrivals in different states share an instance. Whatever
// handlers do in a gap of a task, the states stay within those of the gap and the handlers' writes.
// It returns the handlers that can preempt each handler, and those that can run at all in a gap.
func (f *Facts) limitNesting() (within map[*Context]bitset, able map[*gap]bitset) {
	if !f.coarse || f.crowd != nil || len(f.handlers) > f.Params.Flow.NestedHandlers { // the cost grows with the square
		return nil, nil
	}
	h, writes := f.hardware, f.hardware.identity
	within, able = map[*Context]bitset{}, map[*gap]bitset{}
	handlers := slices.DeleteFunc(slices.Clone(f.Contexts), func(c *Context) bool { return c.Handler == nil })
	for _, c := range handlers {
		within[c], writes = "", writes.join(c.writes).join(h.set(writes, c.Handler.OnEntry)).join(h.set(writes, c.Handler.OnReturn))
	}
	for _, g := range f.liveGap {
		if g.context.Handler != nil || len(g.arrivals) == 0 {
			continue
		}
		states := g.states.join(g.after).then(writes)
		admitted := slices.DeleteFunc(slices.Clone(handlers), func(c *Context) bool { return !h.admits(states, c.Handler, nil) })
		var set bitset
		for _, outer := range admitted {
			set = set.with(outer.ID)
			for _, inner := range admitted {
				if !within[outer].has(inner.ID) && f.mayPreempt(states, inner, outer) {
					within[outer] = within[outer].with(inner.ID)
				}
			}
		}
		if !g.switches {
			able[g] = set
		}
	}
	return within, able
}
