package target

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
)

// none marks a bit that belongs to no vector.
const none = -1

// mcs51Bank is a register of enable bits, with those that hold the low and the high bit of each priority in the same
// position. A register is given by its names, of which the first that the program declares counts.
type mcs51Bank struct {
	// signs lists what the header must declare for the bank to count, each as NAME@ADDRESS, or a pattern for the name.
	signs             []string
	enable, low, high string
	vectors           []int // by bit
}

// mcs51Banks lists the derivatives' banks. The first that has a vector describes it.
var mcs51Banks = []mcs51Bank{
	// TI's CC1110, CC2430, CC2510 and CC2530, in which each position is a group with one priority.
	{[]string{"IEN2@9A", "IP0@A9"}, "IEN0", "IP0", "IP1", []int{0, 1, 2, 3, 4, 5}},
	{[]string{"IEN2@9A", "IP0@A9"}, "IEN1", "IP0", "IP1", []int{8, 9, 10, 11, 12, 13}},
	{[]string{"IEN2@9A", "IP0@A9", "S1CON@9B"}, "IEN2", "IP0", "IP1", []int{16, 6, 7, 14, 15, 17}},
	// Nuvoton's N76E003.
	{[]string{"EIE@9B", "EIP@EF"}, "EIE", "EIP", "EIPH", []int{6, 7, 12, 13, 10, 14, 9, 5}},
	{[]string{"EIE@9B", "EIP@EF"}, "IE", "IP", "IPH", []int{none, none, none, none, none, 8, 11}},
	{[]string{"EIE@9B", "EIE1@9C"}, "EIE1", "EIP1", "EIPH1", []int{15, 16, 17}},
	// Silicon Labs' parts on which IE is full. The others start EIE1 at vector 6, or do not say.
	{[]string{"(IE_)?ESPI0@A8.6"}, "EIE1", "EIP1", "EIP1H", []int{7, 8, 9, 10, 11, 12, 13, 14}},
	{[]string{"(IE_)?ESPI0@A8.6"}, "EIE2", "EIP2", "EIP2H", []int{15, 16, 17, 18, 19, 20, 21, 22}},
	// STC's 12, 15 and 8.
	{[]string{"IE2@AF"}, "IE2", "IP2", "IP2H", []int{8, 9}},
	{[]string{"IE2@AF"}, "IE2", "", "", []int{none, none, 12, 17, 18, 19, 20}},
	{[]string{"IE2@AF"}, "INT_CLKO INTCLKO", "", "", []int{none, none, none, none, 10, 11, 16}},
	// Bits 5 and 6 of IE, which only some parts give to vectors 5 and 6.
	{[]string{"(IE_)?ET2|EADC@A8.5"}, "IE", "IP", mcs51High, []int{none, none, none, none, none, 5}},
	{[]string{"(IE_)?ESPI0|EC|ELVD|EADC@A8.6"}, "IE", "IP", mcs51High, []int{none, none, none, none, none, none, 6}},
	{nil, "IE", "IP", mcs51High, []int{0, 1, 2, 3, 4}},
}

const mcs51High = "IPH IPH0 IP0H"

// sfrs is the special function registers and bits that a program declares.
type sfrs struct{ declared []ir.Bits }

func (s sfrs) has(sign string) bool {
	pattern, place, _ := strings.Cut(sign, "@")
	var address uint64
	n := none
	_, _ = fmt.Sscanf(place, "%x.%d", &address, &n) // a register has no second part
	return slices.ContainsFunc(s.declared, func(d ir.Bits) bool {
		return d.Address == mcs51Page+address && (n == none) == (d.Mask == 0) && (n == none || d.Mask == 1<<n) && whole(pattern).MatchString(d.Name)
	})
}

// find returns the address of a register, or zero.
func (s sfrs) find(spellings string) uint64 {
	switch {
	case spellings == "IE":
		return mcs51Page + mcs51IE
	case spellings == "IP" && !s.has("IEN1@B8"):
		return mcs51Page + mcs51IP
	}
	for name := range strings.FieldsSeq(spellings) {
		if i := slices.IndexFunc(s.declared, func(d ir.Bits) bool { return d.Name == name && d.Mask == 0 }); i >= 0 {
			return s.declared[i].Address
		}
	}
	return 0
}

// bitName returns what the program calls a bit.
func (s sfrs) bitName(register string, address uint64, n int) string {
	if i := slices.IndexFunc(s.declared, func(d ir.Bits) bool { return d.Address == address && d.Mask == 1<<n }); i >= 0 {
		return s.declared[i].Name
	}
	if standard := []string{"EX0", "ET0", "EX1", "ET1", "ES"}; register == "IE" && n < len(standard) {
		return standard[n]
	}
	return fmt.Sprintf("bit %d of %s", n, strings.Fields(register)[0])
}

func (s sfrs) banks() []mcs51Bank {
	return slices.DeleteFunc(slices.Clone(mcs51Banks), func(b mcs51Bank) bool {
		return s.find(b.enable) == 0 || slices.ContainsFunc(b.signs, func(sign string) bool { return !s.has(sign) })
	})
}

func (s sfrs) vector(line int, _ Constants) Vector {
	v, banks := Vector{Line: line, HasLine: true, PriorityText: "low"}, s.banks()
	if i := slices.IndexFunc(banks, func(b mcs51Bank) bool { return line >= 0 && slices.Contains(b.vectors, line) }); i >= 0 {
		b := banks[i]
		n, enable := slices.Index(b.vectors, line), s.find(b.enable)
		v.Enable = []ir.Bits{bit(s.bitName(b.enable, enable, n), enable, n)}
		v.Registers = []Register{control(strings.Fields(b.enable)[0], enable, 0)}
		if b.signs != nil {
			v.From = "the header's registers"
		}
		if s.find(b.low) != 0 {
			v.Priority, v.PriorityText = ir.Number(1), "set by "+b.low
		}
		for weight, register := range []string{b.low, b.high} {
			if address := s.find(register); address != 0 && v.Priority != nil {
				v.Priority = ir.Apply(ir.Add, v.Priority, ir.Apply(ir.Mul, ir.AnyOf(bit("", address, n)), ir.Number(1<<weight)))
				v.Registers = append(v.Registers, control(strings.Fields(register)[0], address, 0))
			}
		}
	}
	if v.Priority == nil {
		v.RankedBy, v.Reranked = s.spareRanks(banks), 5
	}
	return v
}

// spareRanks returns the bits of priority registers that belong to no vector that is known.
func (s sfrs) spareRanks(banks []mcs51Bank) (spare []ir.Bits) {
	for _, d := range append([]ir.Bits{{Name: "IP", Address: s.find("IP")}}, s.declared...) {
		if d.Mask != 0 || !strings.Contains(d.Name, "IP") || !whole(`E?IP[AHL\d]*`).MatchString(d.Name) {
			continue
		}
		d.Mask = 0xFF
		for _, b := range banks {
			for n, line := range b.vectors {
				if line != none && (s.find(b.low) == d.Address || s.find(b.high) == d.Address) {
					d.Mask &^= 1 << n
				}
			}
		}
		spare = append(spare, d)
	}
	return spare
}

// fitMCS51 takes the derivative from the registers that the program declares.
func fitMCS51(t *Target, names Constants) {
	s, in := sfrs{names.Placed()}, &t.Interrupts
	in.Identify, in.Vector = numbered(s.vector), s.vector
	var named []Register
	for _, d := range s.declared {
		if d.Mask == 0 && d.Address-t.SFRPage <= 0xFF {
			named = append(named, status(d.Name, d.Address, 1, 0))
		}
	}
	in.Registers = append(named, in.Registers...)
}
