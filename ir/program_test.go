package ir

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sample reads a counter in two pieces and spins while its high byte is not zero.
func sample() (*Program, *Function) {
	p, f := graph([]int{1}, []int{1, 2}, nil)
	p.PointerBits, p.Entry = 16, f
	p.Objects = []*Object{nil, {ID: Device, Storage: Fixed}, {ID: 2, Name: "ticks", Size: 2, Address: 0x100, Init: []byte{1, 2}}}
	p.Sites = append(p.Sites, Site{Pos: Pos{"a.c", 7, 9}, Action: Reads, Text: "ticks"})
	f.Regs[2], f.Regs[3] = Register{Width: 8, Name: "low"}, Register{Width: 8}
	f.Blocks[1].Instrs = append([]*Instr{
		{Op: Load, Dst: 2, Args: []Operand{{Width: 16, Origin: 2, Bits: 0x100}}, Site: 2, Size: 1, After: 1},
		{Op: Load, Dst: 3, Args: []Operand{{Width: 16, Origin: 2, Bits: 0x101}}, Site: 2, Size: 1, Before: 1},
		{Op: Ne, Dst: 1, Args: []Operand{f.Use(3), Const(8, 0)}},
	}, f.Blocks[1].Instrs...)
	p.Finish()
	return p, f
}

func TestProgramText(t *testing.T) {
	p, _ := sample()
	assert.Equal(t, `static ticks: 2 bytes at 0x100 = 0102
entry f

func f()
b0:
	jump b1
b1: loop to b1
	low.2:8 = load.1(0 below, 1 above) &ticks  ; s2 7:9 ticks
	r3:8 = load.1(1 below, 0 above) &ticks+1  ; s2 7:9 ticks
	r1:1 = ne r3, 0:8
	branch r1, b1, b2  ; s1 7:1
b2:
	return
`, p.String())
	for op := Copy; op <= Halt; op++ {
		assert.NotEmpty(t, op.String())
	}
}

func TestValidateNamesTheFault(t *testing.T) {
	p, _ := sample()
	require.NoError(t, p.Validate())
	for want, damage := range map[string]func(*Block){
		"operands of widths [8 16], not [8 8]": func(b *Block) { b.Instrs[2].Args[1] = Const(16, 0) },
		"result of width 8, not 1":             func(b *Block) { b.Instrs[2].Dst = 2 },
		"does not match a register":            func(b *Block) { b.Instrs[2].Args[0].Reg = 9 },
		"does not fit its width":               func(b *Block) { b.Instrs[2].Args[1].Bits = 256 },
		"has no site":                          func(b *Block) { b.Instrs[0].Site = 0 },
		"do not add up":                        func(b *Block) { b.Instrs[1].Before = 2 },
		"lacks its last piece":                 func(b *Block) { b.Instrs = append(b.Instrs[:1], b.Instrs[2:]...) },
		"has no terminator":                    func(b *Block) { b.Instrs = b.Instrs[:3] },
		"has 1 successors":                     func(b *Block) { b.Succs = b.Succs[:1] },
		"heads no loop":                        func(b *Block) { b.Loop = nil },
		"is not numbered":                      func(b *Block) { b.Instrs[2] = &Instr{Op: Self} },
	} {
		p, f := sample()
		damage(f.Blocks[1])
		err := p.Validate()
		assert.ErrorContains(t, err, "function f: b1: ")
		assert.ErrorContains(t, err, want)
	}
}

func TestNameOf(t *testing.T) {
	char, word := &Shape{Size: 1}, &Shape{Size: 4}
	bytes := &Shape{Kind: Array, Size: 4, Element: char}
	either := &Shape{Kind: Union, Size: 4, Members: []Member{{"all", 0, word}, {"part", 0, bytes}}}
	item := &Shape{Kind: Struct, Size: 12, Members: []Member{{"x", 0, word}, {"", 4, either}, {"on", 8, word}, {"off", 8, word}}}
	o := &Object{Name: "items", Shape: &Shape{Kind: Array, Size: 36, Element: item}}
	for want, span := range map[string]Span{
		"items[1].x":       {From: 13, To: 14},
		"items[0].all":     {From: 4, To: 8},
		"items[2].part[3]": {From: 31, To: 32},
		"items[0]":         {From: 8, To: 12},
		"items":            {From: 8, To: 16},
	} {
		assert.Equal(t, want, o.NameOf(span))
	}
	assert.Equal(t, "plain", (&Object{Name: "plain"}).NameOf(Span{To: 1}))
	assert.Equal(t, "*0x25", (&Object{Storage: Fixed}).NameOf(Span{From: 0x25, To: 0x26}))
}
