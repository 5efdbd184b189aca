package harm

import (
	"iter"
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// fewestCalls is how many make a piece of code a dispatcher.
const fewestCalls = 8

// modules divides a program into parts that have no memory and no function in common. A run bypasses
// those that have nothing to do with its race, so that its cost and its outcome do not depend on them.
type modules struct {
	facts *flow.Facts
	// parent is a union-find forest. The module of node zero is never bypassed.
	parent    []module
	memory    map[ir.Span]module // by object, or by byte of the device
	functions map[*ir.Function]*footprint
	passages  map[*ir.Function][]passage
	starts    map[*ir.Instr]int // the index of the passage that begins there
	// within lists the indices of each module's passages in a function.
	within map[stretchOf][]int
}

type module int32

const indispensable module = 0

type stretchOf struct {
	module
	*ir.Function
}

// passage is code that is entered only at its first instruction, and left only for the next passage.
// No register lives from one to the next.
type passage struct {
	first *ir.Instr
	footprint
}

type footprint struct {
	module
	masks map[uint64]uint8 // the control bits that it writes
}

func divide(facts *flow.Facts) *modules {
	m := &modules{facts: facts, parent: []module{indispensable}, memory: map[ir.Span]module{}, functions: map[*ir.Function]*footprint{},
		passages: map[*ir.Function][]passage{}, starts: map[*ir.Instr]int{}, within: map[stretchOf][]int{}}
	for _, c := range facts.Contexts {
		m.cut(c.Func)
	}
	for i := range m.parent {
		m.parent[i] = m.find(module(i))
	}
	for f, passages := range m.passages {
		for i, p := range passages {
			key := stretchOf{m.parent[p.module], f}
			m.starts[p.first], m.within[key] = i, append(m.within[key], i)
		}
	}
	return m
}

func (m *modules) fresh() module {
	m.parent = append(m.parent, module(len(m.parent)))
	return module(len(m.parent) - 1)
}

func (m *modules) find(x module) module {
	for ; m.parent[x] != x; x = m.parent[x] {
		m.parent[x] = m.parent[m.parent[x]]
	}
	return x
}

func (m *modules) join(x, y module) {
	x, y = m.find(x), m.find(y)
	m.parent[max(x, y)] = min(x, y)
}

func (m *modules) cut(f *ir.Function) {
	if _, known := m.passages[f]; known {
		return
	}
	m.passages[f] = nil
	var passages []passage
	all, begins := slices.Collect(f.Instructions()), beginnings(f)
	for from, to := 0, 1; from < len(all); from, to = to, to+1 {
		for to < len(all) && !begins[all[to]] {
			to++
		}
		p := m.passageOf(all[from:to])
		if to < len(all) {
			m.checkBalance(&p, all[to])
		} else {
			m.join(p.module, indispensable)
		}
		passages = append(passages, p)
	}
	m.passages[f] = passages
}

// passageOf does not tie together what a dispatcher merely chooses between.
func (m *modules) passageOf(instrs []*ir.Instr) passage {
	p, chooses := passage{instrs[0], footprint{module: m.fresh()}}, isDispatcher(slices.Values(instrs))
	for _, instr := range instrs {
		switch callees := m.callees(instr); {
		case len(callees) == 1 && isDispatcher(callees[0].Instructions()):
			m.cut(callees[0])
		case len(callees) == 1 && chooses && len(instr.Args) == 1 && instr.Dst == 0:
			m.footprintOf(callees[0])
		case instr.Op != ir.Return:
			m.add(&p.footprint, instr)
			continue
		}
		m.join(p.module, indispensable)
	}
	return p
}

func (m *modules) callees(instr *ir.Instr) []*ir.Function {
	if instr.Op != ir.Call {
		return nil
	}
	return m.facts.Callees(instr)
}

func isDispatcher(code iter.Seq[*ir.Instr]) bool {
	calls := 0
	for instr := range code {
		if instr.Op == ir.Call {
			calls++
		}
	}
	return calls >= fewestCalls
}

// beginnings returns the instructions that run on every path, once in each turn of a main loop at most, and at which no register lives.
func beginnings(f *ir.Function) map[*ir.Instr]bool {
	found, entering, furthest := map[*ir.Instr]bool{}, f.Liveness(), 0
	for _, b := range f.Blocks {
		isOnEveryPath, live := furthest <= b.Index && (b.Loop == nil || b.Loop.Endless), map[ir.Reg]bool{}
		if len(b.Succs) == 0 {
			furthest = len(f.Blocks)
		}
		for _, succ := range b.Succs {
			if furthest = max(furthest, succ.Index); succ.Index <= b.Index {
				furthest = max(furthest, succ.Loop.Last+1)
			}
			for _, r := range entering[succ.Index] {
				live[r] = true
			}
		}
		for i := len(b.Instrs) - 1; i >= 0 && isOnEveryPath; i-- {
			delete(live, b.Instrs[i].Dst)
			for _, arg := range b.Instrs[i].Args {
				live[arg.Reg] = true
			}
			delete(live, 0)
			found[b.Instrs[i]] = len(live) == 0
		}
	}
	return found
}

// checkBalance keeps a passage that may not leave the masks as it finds them.
func (m *modules) checkBalance(p *passage, next *ir.Instr) {
	for address, bits := range p.masks {
		for _, in := range m.facts.Instances(next.Block.Func) {
			before, after := m.facts.Settled(in.Context, p.first, address), m.facts.Settled(in.Context, next, address)
			if !before.Has(bits, before.Values&bits) || !after.Has(bits, before.Values&bits) {
				m.join(p.module, indispensable)
			}
		}
	}
}

func (m *modules) add(to *footprint, instr *ir.Instr) {
	if instr.Output || m.mayHoldUp(instr) {
		m.join(to.module, indispensable)
	}
	if to.masks == nil {
		to.masks = map[uint64]uint8{}
	}
	for _, callee := range m.callees(instr) {
		theirs := m.footprintOf(callee)
		m.join(to.module, theirs.module)
		for address, bits := range theirs.masks {
			to.masks[address] |= bits
		}
	}
	for _, span := range m.facts.Targets(instr) {
		switch {
		case span.Object != ir.Device:
			m.share(to.module, ir.Span{Object: span.Object})
		case span.To-span.From > int64(instr.Before+instr.Size+instr.After):
			m.join(to.module, indispensable)
		default:
			m.addDevice(to, instr, span)
		}
	}
}

func (m *modules) addDevice(to *footprint, instr *ir.Instr, span ir.Span) {
	for at := span.From; at < span.To; at++ {
		switch bits := m.facts.Program.Controller.Bytes[uint64(at)].Control; {
		case bits == 0:
			if m.share(to.module, ir.Span{Object: ir.Device, From: at}); instr.Op != ir.Load {
				m.join(to.module, indispensable) // an output may be what makes the intruder come
			}
		case instr.Op == ir.SetBits && instr.Size == 1 && instr.Args[1].Reg == 0:
			to.masks[uint64(at)] |= bits & uint8(instr.Args[1].Bits)
		case instr.Op != ir.Load:
			to.masks[uint64(at)] |= bits
		}
	}
}

func (m *modules) share(x module, memory ir.Span) {
	if y, known := m.memory[memory]; known {
		m.join(x, y)
	} else {
		m.memory[memory] = x
	}
}

func (m *modules) footprintOf(f *ir.Function) *footprint {
	found := m.functions[f]
	if found == nil {
		found = &footprint{module: m.fresh()}
		m.functions[f] = found
		for instr := range f.Instructions() {
			m.add(found, instr)
		}
	}
	return found
}

// mayHoldUp reports whether a context may not get past an instruction by itself, or may start another there.
func (m *modules) mayHoldUp(instr *ir.Instr) bool {
	loop := instr.Block.Loop
	switch {
	case slices.Contains([]ir.Op{ir.Assume, ir.Unsupported, ir.AtomicBegin, ir.AtomicEnd, ir.Spawn, ir.Wait, ir.Lock, ir.Unlock, ir.Exit, ir.Halt}, instr.Op):
		return true
	case loop == nil:
		return false
	case loop.Endless:
		return instr.Op.IsTerminator() && slices.ContainsFunc(instr.Block.Succs, func(b *ir.Block) bool { return b.Index <= instr.Block.Index })
	}
	return instr.Op == ir.Call || instr.Op == ir.Input || instr.Op == ir.Load && slices.ContainsFunc(m.facts.Targets(instr), func(span ir.Span) bool {
		readers, writers := m.facts.Readers(span), m.facts.Writers(span)
		return span.Object == ir.Device || writers.Len() > 0 && (readers != writers || writers.Len() > 1)
	})
}

// needed returns the modules of some instructions, and the indispensable one.
func (m *modules) needed(instrs []*ir.Instr) []module {
	found := map[module]bool{indispensable: true}
	for _, instr := range instrs {
		if f := m.functions[instr.Block.Func]; f != nil {
			found[m.parent[f.module]] = true
		}
		if passages := m.passages[instr.Block.Func]; passages != nil {
			after, _ := slices.BinarySearchFunc(passages, instr.ID+1, func(p passage, id ir.InstrID) int { return int(p.first.ID - id) })
			found[m.parent[passages[after-1].module]] = true
		}
	}
	return slices.Collect(maps.Keys(found))
}

// beyond returns where a context that is about to execute an instruction next gets to one of the needed modules.
func (m *modules) beyond(instr *ir.Instr, needed []module) *ir.Instr {
	here, begins := m.starts[instr]
	if !begins {
		return instr
	}
	passages := m.passages[instr.Block.Func]
	next := len(passages) - 1
	for _, x := range needed {
		indices := m.within[stretchOf{x, instr.Block.Func}]
		if i, _ := slices.BinarySearch(indices, here); i < len(indices) {
			next = min(next, indices[i])
		}
	}
	return passages[next].first
}
