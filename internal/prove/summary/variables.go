package summary

import (
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/prove/bdd"
	"github.com/irqcheck/irqcheck/ir"
)

// holder is something whose bits have slots: a register, a flag, or a part of the monitor.
type holder struct {
	f    *ir.Function
	reg  ir.Reg
	flag *flag
	part part
}

// resultReg stands for what a call returns, in any function.
const resultReg ir.Reg = -1

func holderOf(f *ir.Function, reg ir.Reg) holder {
	if reg == resultReg {
		f = nil
	}
	return holder{f: f, reg: reg}
}

// variables puts the slots in an order that keeps the diagrams small: holders whose
// values meet form a family, in which bits of the same weight lie side by side.
type variables struct {
	known     []holder
	leaders   map[holder]holder
	addresses []holder
	// first is the slot of the lowest bit of each holder, and stride the distance to its next.
	first, stride map[holder]int
	// weights has that of the lowest bit of each piece of a word.
	weights map[holder]int
	// shared has the slots that outlast a call and can change, and fixed those that cannot change.
	shared []int
	fixed  map[int]bool
}

func newVariables() variables {
	return variables{leaders: map[holder]holder{}, first: map[holder]int{}, stride: map[holder]int{}, weights: map[holder]int{}, fixed: map[int]bool{}}
}

func (v *variables) leader(h holder) holder {
	next, known := v.leaders[h]
	switch {
	case !known:
		v.leaders[h], v.known = h, append(v.known, h)
	case next != h:
		v.leaders[h] = v.leader(next)
	}
	return v.leaders[h]
}

func (v *variables) unite(a, b holder) { v.leaders[v.leader(a)] = v.leader(b) }

// link notes which holders meet in an operation, given the demand after it.
func (p *pass) link(l *plan, o *operation, live demand) {
	result, own := live.of(o.Dst), holderOf(l.Function, o.Dst)
	if result != 0 {
		p.leader(own)
	} else if o.Op.IsPure() {
		return
	}
	for i, arg := range o.Args {
		if arg.Reg == 0 || p.needs(l, o, i, result) == 0 {
			continue
		}
		operand := holderOf(l.Function, arg.Reg)
		for _, partner := range p.partnersOf(l, o, i) {
			p.unite(operand, partner)
		}
		if p.leader(operand); i == 0 && o.Op.IsAccess() {
			p.addresses = append(p.addresses, operand)
		}
	}
	if result != 0 && o.Op == ir.Load && o.Before+o.Size+o.After <= 8 {
		p.weights[own] = int(p.Program.BitOffset(o.Before, o.After))
	}
	if result != 0 && p.exportsTo(l, o.asCall()) {
		p.unite(own, holderOf(nil, resultReg))
	}
	for _, c := range p.contacts[o] {
		if result != 0 && c.exact {
			p.unite(own, holder{flag: c.flag})
		}
	}
}

func (o *operation) asCall() *operation {
	if o.Op != ir.Call {
		return nil
	}
	return o
}

// partnersOf returns what an operand that is kept is copied to or compared with.
func (p *pass) partnersOf(l *plan, o *operation, operand int) (partners []holder) {
	switch {
	case o.Op == ir.Branch || o.Op == ir.Select && operand == 0:
	case o.Op.IsPure() && l.Regs[o.Dst].Width > 1:
		return []holder{holderOf(l.Function, o.Dst)}
	case o.Op.IsPure() && o.Args[0].Reg != 0:
		return []holder{holderOf(l.Function, o.Args[0].Reg)}
	case o.Op.IsPure():
	case o.Op == ir.Return:
		return []holder{holderOf(nil, resultReg)}
	case o.Op == ir.Call:
		for _, r := range o.callees {
			if operand <= len(r.Params) {
				partners = append(partners, holderOf(r.Function, r.Params[operand-1]))
			}
		}
	case operand > 0:
		for _, c := range p.contacts[o] {
			partners = append(partners, holder{flag: c.flag})
		}
	}
	return partners
}

// arrange gives out the slots: to addresses and the registers that meet no flag, to the monitor, and to the other flags.
func (p *pass) arrange() {
	p.leader(holderOf(nil, resultReg))
	var order, tail []holder
	for part := firstByte; part <= progress; part++ {
		tail = append(tail, p.leader(holder{part: part}))
	}
	for _, f := range p.flags {
		leader := p.leader(holder{flag: f})
		if p.weights[holder{flag: f}] = f.shift; !slices.ContainsFunc(p.addresses, func(h holder) bool { return p.leader(h) == leader }) {
			tail = append(tail, leader)
		}
	}
	families := map[holder][]holder{}
	for _, h := range p.known {
		leader := p.leader(h)
		if families[leader] = append(families[leader], h); leader == h && !slices.Contains(tail, h) {
			order = append(order, h)
		}
	}
	const widest = 128 // with the weight of a piece
	next := 0
	for _, leader := range append(order, tail...) {
		family := families[leader]
		for i, h := range family {
			p.first[h], p.stride[h] = next+i+p.weights[h]*len(family), len(family)
		}
		next, families[leader] = next+widest*len(family), nil
	}
	p.classify()
}

func (p *pass) classify() {
	for part := firstByte; part < progress; part++ {
		for bit := range p.widthOf(part) {
			p.fixed[p.slot(holder{part: part}, bit)] = true
		}
	}
	for bit := range p.widthOf(progress) {
		p.shared = append(p.shared, p.slot(holder{part: progress}, bit))
	}
	for _, f := range p.flags {
		for bit := range eachBit(uint64(f.mask)) {
			p.shared = append(p.shared, p.slot(holder{flag: f}, bit))
		}
	}
	slices.Sort(p.shared)
}

func (v *variables) slot(h holder, bit int) int {
	stride, known := v.stride[h]
	if !known {
		panic("summary: something is kept that has no slots")
	}
	return v.first[h] + bit*stride
}

// variable returns one bit of a holder.
func (p *pass) variable(h holder, bit int, age bdd.Age) bdd.Node {
	return p.Var(bdd.At(p.slot(h, bit), age))
}

// word returns some bits of a holder, with zeros for the others.
func (p *pass) word(h holder, width int, kept uint64, age bdd.Age) bdd.Word {
	w := bdd.Constant(width, 0)
	for bit := range eachBit(kept & ir.Mask(width)) {
		w[bit] = p.variable(h, bit, age)
	}
	return w
}

// variablesOf returns those of some bits of the registers of a function.
func (p *pass) variablesOf(f *ir.Function, d demand, age bdd.Age) (found []bdd.Variable) {
	for _, n := range d {
		for bit := range eachBit(n.bits) {
			found = append(found, bdd.At(p.slot(holderOf(f, n.reg), bit), age))
		}
	}
	return found
}

func (p *pass) sharedVariables() (found []bdd.Variable) {
	for _, slot := range p.shared {
		found = append(found, bdd.At(slot, bdd.Now))
	}
	return found
}

func eachBit(mask uint64) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for rest := mask; rest != 0 && yield(bits.TrailingZeros64(rest)); {
			rest &= rest - 1
		}
	}
}
