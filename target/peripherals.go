package target

import (
	"cmp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
)

// Peripheral is what a CMSIS device header or an SVD file says of one peripheral.
type Peripheral struct {
	Block
	// Kind is what its instances have in common, such as USART.
	Kind      string
	Registers []PeripheralRegister
}

// PeripheralRegister is one register of up to four bytes.
type PeripheralRegister struct {
	Name    string
	Address uint64
	Size    int
	Fields  []Field
	// OneClears and ZeroClears have the flags that such a write clears, as far as the description says.
	OneClears, ZeroClears uint64
}

// Field is some bits of a register. Enables is set if the description calls them an interrupt enable.
type Field struct {
	Name    string
	Mask    uint64
	Enables bool
}

// Part describes the peripherals of a chip.
type Part struct {
	// From says where the description comes from.
	From        string
	Peripherals []*Peripheral
	// Raisers has, for each line, all the peripherals that can raise it, and Names the name of the line.
	Raisers map[int][]*Peripheral
	Names   map[int]string
}

// The names of registers that hold nothing but enable bits, and of the enable bits in others.
const (
	enableRegisters = `IE[NR]?\d?|IMR\d?|INT_?EN?|INTENSET|.*_IER`
	enableFields    = `\w*IE\d?(_\w+)?|IT\w+EN|\w*INT_?EN\w*|EWI`
)

// flagRule says how the flags are cleared in the registers of some name, for descriptions that do not.
type flagRule struct {
	kind, register, enable string
	oneClears, zeroClears  uint64
}

var flagRules = []flagRule{
	{kind: "EXTI", register: `[RF]?PR(\d?)`, enable: "IMR$1", oneClears: 0xFFFFFFFF},
	{kind: "TIM", register: "SR", enable: "DIER", zeroClears: 0x1EFF},
	{kind: "US?ART", register: "SR", enable: "CR1", zeroClears: 0x60},
	{kind: "ADC", register: "ISR", enable: "IER", oneClears: 0x7FF},
	{kind: "ADC", register: "SR", zeroClears: 0x3F},
	{kind: ".*", register: "INTFLAG|ISFR", oneClears: 0xFFFFFFFF},
}

func (p *Peripheral) register(name string) *PeripheralRegister {
	if i := slices.IndexFunc(p.Registers, func(r PeripheralRegister) bool { return r.Name == name }); i >= 0 {
		return &p.Registers[i]
	}
	return nil
}

// Flags returns the registers of event flags.
func (part *Part) Flags() (all []Flags) {
	for _, p := range part.Peripherals {
		for _, r := range p.Registers {
			f := Flags{Name: p.Name + "->" + r.Name, Address: r.Address, Size: r.Size, OneClears: r.OneClears, ZeroClears: r.ZeroClears}
			for _, rule := range flagRules {
				if !whole(rule.register).MatchString(r.Name) || !whole(rule.kind).MatchString(p.Kind) {
					continue
				}
				if f.OneClears|f.ZeroClears == 0 {
					f.OneClears, f.ZeroClears = rule.oneClears&ir.Mask(8*r.Size), rule.zeroClears
				}
				if enable := p.register(whole(rule.register).ReplaceAllString(r.Name, rule.enable)); enable != nil {
					f.Enable = enable.Address
				}
			}
			if f.OneClears|f.ZeroClears != 0 {
				all = append(all, f)
			}
		}
	}
	return all
}

// Connect tells a vector what can raise its line. Enable bits are known only by their names, so all of it is inferred.
func (part *Part) Connect(v *Vector) {
	for _, p := range part.Raisers[v.Line] {
		known := len(v.Sources)
		for _, r := range p.Registers {
			v.addSources(p, r, part.Names[v.Line])
		}
		if len(v.Sources) == known {
			v.Blocks = append(v.Blocks, p.Block)
		}
		v.Inferred, v.From, v.Kinds = true, part.From, append(v.Kinds, p.Kind)
	}
}

func (v *Vector) addSources(p *Peripheral, r PeripheralRegister, line string) {
	var enables, named uint64
	var names []string
	for _, f := range r.Fields {
		if named |= f.Mask; f.Enables || whole(enableFields).MatchString(f.Name) {
			enables, names = enables|f.Mask, append(names, f.Name)
		}
	}
	clears := cmp.Or(p.register(strings.TrimSuffix(r.Name, "SET")+"CLR"), p.register(strings.TrimSuffix(r.Name, "ER")+"DR"))
	name := "the enable bits of " + p.Name + "->" + r.Name
	switch first, last, isRange := extiRange(line); {
	case strings.HasSuffix(r.Name, "CLR") || r.Name == "IDR" || r.Name == "IMR" && p.register("IDR") != nil && p.register("IER") != nil:
		return
	case r.Name == "INTEN" && p.register("INTENSET") != nil:
		// It shows the same bits as INTENSET, and can only add to them here.
		v.Registers = append(v.Registers, aliases(r, p.register("INTENSET").Address, ir.OnesSetting)...)
		return
	case isRange && p.Kind == "EXTI":
		if enables = ir.Mask(last+1) >> first << first; r.Name != "IMR" && r.Name != "IMR1" {
			return
		}
	case whole(enableRegisters).MatchString(r.Name):
		enables = ir.Mask(8 * r.Size)
	case enables == 0:
		return
	default:
		// A bit that has no name may be an enable bit too.
		for top := 8; top <= 8*r.Size && named>>(top-8) != 0; top += 8 {
			enables |= ir.Mask(top) &^ named
		}
		if len(names) == 1 {
			name = p.Name + "->" + r.Name + "." + names[0]
		}
	}
	for i := range r.Size {
		if mask := uint8(enables >> (8 * i)); mask != 0 {
			v.Sources = append(v.Sources, ir.Bits{Name: name, Address: r.Address + uint64(i), Mask: mask})
		}
	}
	if clears != nil && (r.Name == "IER" || r.Name == "INTENSET") {
		v.Registers = slices.Concat(v.Registers, aliases(r, r.Address, ir.OnesSetting), aliases(*clears, r.Address, ir.OnesClearing))
	}
}

// aliases describes a register through which the bits of another are set or cleared.
func aliases(r PeripheralRegister, of uint64, rule func(port, target uint64) ir.Rule) (bytes []Register) {
	for i := range uint64(r.Size) {
		bytes = append(bytes, showing(of+i, r.Name, r.Address+i, rule))
	}
	return bytes
}

// CompleteShared adds the peripherals that the name of a line mentions. Vendors often list a shared line under only one.
func (part *Part) CompleteShared() {
	for line, name := range part.Names {
		for _, p := range part.Peripherals {
			family := strings.TrimRight(p.Name, "0123456789")
			mentioned := strings.Contains("_"+name+"_", "_"+p.Name+"_") || strings.Contains(name, family) && whole(`.*\d_\d+`).MatchString(name)
			if mentioned && !slices.Contains(part.Raisers[line], p) {
				part.Raisers[line] = append(part.Raisers[line], p)
			}
		}
	}
}
