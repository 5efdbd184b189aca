package flow

import (
	"encoding/binary"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// Instance is a function as analysed for one context and some of its calls.
type Instance struct {
	Func    *ir.Function
	Context *Context
	Callers []CallEdge

	facts  *analysis
	layout *layout
	nodes  []node // by segment
	steps  []step // by layout.steps
	isRoot bool
	quota  quotaKey // that it counts against, if any

	result           value.Growing
	returned, exited ending
	conduct          conduct
	waiting          watchers // calls that depend on the four above
	arrivesIn        []*gap   // of a handler's root: gaps that depend on them

	striders  map[*stride]*strider
	restorers watchers // of the steps that save a control byte

	dirty   []uint64 // a bit for each segment to run again
	lowest  int      // no earlier word of dirty has a bit set
	stacked bool
	dormant bool // nothing leads to it at present, so its dirty segments can wait

	survey
}

// CallEdge is a Call in an instance.
type CallEdge struct {
	Instance *Instance
	Instr    *ir.Instr
}

// node is one segment of an instance.
type node struct {
	regs     []value.Growing // at its entry, by segment.live
	entry    machine
	recent   []recent
	pointees []pointee
	callees  []*Instance
	gap      *gap    // the last one in it
	control  control // at its end
	phases   phases  // likewise
	reached  bool
	edges    uint8 // a bit for each successor that is taken
}

// step is what one instruction meets in one instance.
type step struct {
	machine         // just before it
	gap        *gap // just before it; nil in an atomic section
	address    value.Value
	result     value.Value
	mask, data known // of a write; data is also the condition of an Assert
	patience   uint8 // of Wait and Lock: a bit for each that it may have
	shared     known // of Lock
	reached    bool
	garbage    bool     // of a Load: it found nothing valid, and so gives any value
	exposure   exposure // of the gap, set by the survey
}

// machine is the state of an activation other than its registers.
type machine struct {
	control   control // the states that the device may be in
	effect    control // what has happened to them since the instance was entered
	must, may bitset  // of tokens
	written   bitset  // of marks: the cells of Static objects that have been written
	own       bitset  // of marks: what holds of the instances that the activation made last
	latching
	phases   phases
	atomic   uint8 // at least this many atomic sections are open
	yielding bool  // the task may just have suspended itself
}

func (m machine) join(n machine) machine {
	if m == n {
		return m
	}
	return machine{
		m.control.join(n.control), m.effect.join(n.effect), m.must.intersect(n.must), m.may.union(n.may),
		m.written.intersect(n.written), m.own.intersect(n.own), m.latching.join(n.latching), m.phases | n.phases, min(m.atomic, n.atomic), m.yielding || n.yielding,
	}
}

// ending is the machine with which some point is reached, if it is.
type ending struct {
	machine
	reached bool
}

func (e *ending) add(m machine) bool {
	if e.reached {
		m = e.join(m)
	}
	changed := !e.reached || m != e.machine
	*e = ending{m, true}
	return changed
}

// family is the instances of one function in one context.
type family struct {
	context *Context
	fn      *ir.Function
	isRoot  bool
}

// detail is how much the calls that share an instance have in common.
type detail uint8

const (
	sameArguments detail = iota // those that are constant, and all below
	sameControl
	sameMajorBits
	sameFunction
)

type instanceKey struct {
	family
	detail    detail
	arguments string
	machine   machine
}

type quotaKey struct {
	family
	detail detail
}

// instanceFor returns the most specific instance for a call that exists or that the budget allows.
func (a *analysis) instanceFor(f family, args []value.Value, pointees []pointee, m machine) *Instance {
	key := instanceKey{family: f, arguments: constantsIn(args) + constantsAt(pointees), machine: m}
	key.machine.effect, key.machine.written, key.machine.own = "", "", ""
	if f.context.Handler != nil && a.coarse {
		key.machine.control = a.hardware.coarsen(m.control)
	}
	if key.arguments == "" {
		key.detail = sameControl
	}
	for {
		if in := a.instances[key]; in != nil {
			return in
		}
		if key.detail == sameFunction || a.afford(quotaKey{f, key.detail}) {
			in := a.newInstance(f)
			if a.instances[key] = in; key.detail != sameFunction {
				in.quota = quotaKey{f, key.detail}
			}
			return in
		}
		switch key.detail++; key.detail {
		case sameControl:
			key.arguments = ""
		case sameMajorBits:
			key.machine.control = a.hardware.coarsen(m.control)
		default:
			key.machine = machine{phases: m.phases, latching: m.latching}
		}
	}
}

func (a *analysis) afford(key quotaKey) bool {
	const few = 8
	size, quota := a.layoutOf(key.fn).size, few
	switch {
	case a.haste() == headlong:
		return false
	case key.detail == sameMajorBits:
	case a.budget < size || a.haste() == hurried:
		return false
	case key.detail == sameArguments:
		quota += 4 * len(a.callSites[key.fn])
	default:
		quota += few
	}
	if a.clones[key] >= quota {
		return false
	}
	a.clones[key]++
	a.budget -= size
	return true
}

func constantsIn(args []value.Value) string {
	var text []byte
	for i, arg := range args {
		if !arg.Single() {
			continue
		}
		var origin ir.ObjectID
		if len(arg.Parts) > 0 {
			origin = arg.Parts[0].Object
		}
		for _, word := range []uint64{uint64(i), arg.Bits().Start, uint64(origin)} {
			text = binary.AppendUvarint(text, word)
		}
	}
	return string(text)
}

func (a *analysis) layoutOf(f *ir.Function) *layout {
	l := a.layouts[f]
	if l == nil {
		l = a.newLayout(f)
		a.layouts[f] = l
	}
	return l
}

func (a *analysis) newInstance(f family) *Instance {
	l := a.layoutOf(f.fn)
	in := &Instance{
		Func: f.fn, Context: f.context, facts: a, layout: l, isRoot: f.isRoot,
		nodes: make([]node, len(l.segments)), steps: make([]step, len(l.steps)), dirty: make([]uint64, len(l.segments)/64+1),
	}
	a.everyInstance, a.size = append(a.everyInstance, in), a.size+l.size
	return in
}

// enter adds one more way to call an instance.
func (a *analysis) enter(in *Instance, args []value.Value, m machine, pointees []pointee, known ...recent) {
	a.revive(in)
	m.effect = a.hardware.identity
	live := in.layout.segments[0].live
	n := &in.nodes[0]
	changed := n.keepPointees(pointees, live, true)
	changed = a.admit(n, m, known, len(live), false) || changed
	for i, reg := range live {
		width := in.Func.Regs[reg].Width
		v := value.Of(value.Exactly(width, 0))
		for j, param := range in.Func.Params[:min(len(args), len(in.Func.Params))] {
			if param == reg {
				v = args[j].Resize(width)
			}
		}
		changed = a.grow(&n.regs[i], v, a.Params.Flow.CallDelay, in.layout.thresholds) || changed
	}
	if changed {
		a.schedule(place{in, 0})
	}
}

func (a *analysis) admit(n *node, m machine, cells []recent, registers int, backward bool) (changed bool) {
	if !n.reached {
		n.reached, n.entry, n.recent, n.regs = true, m, slices.Clone(cells), make([]value.Growing, registers)
		return true
	}
	m = n.entry.join(m)
	changed, n.entry = m != n.entry, m
	return a.keepRecent(n, cells, backward) || changed
}
