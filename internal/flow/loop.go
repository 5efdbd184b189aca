package flow

import "github.com/irqcheck/irqcheck/ir"

// During returns the other contexts that may run while an instance is in one of its loops, and whether it may ever repeat that.
func (f *Facts) During(in *Instance, loop *ir.Loop) (others ContextSet, repeats bool) {
	head := in.layout.firstOf[loop.First]
	for i := head; int(i) < len(in.nodes) && loop.Contains(in.layout.segments[i].block); i++ {
		if !in.nodes[i].reached {
			continue
		}
		others.ids = others.ids.union(f.dangers[in.passing[i]].contexts)
		for edge, next := range in.layout.segments[i].succs {
			repeats = repeats || next == head && in.nodes[i].edges>>edge&1 != 0
		}
	}
	return others, repeats
}
