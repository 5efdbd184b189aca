package flow

import (
	"strings"
	"unicode"

	"github.com/irqcheck/irqcheck/ir"
)

// Following a cell costs time, and pays only if the function comes back to it. The names in the source
// are a guess at that which needs no addresses. A wrong guess loses precision, and nothing else.

// findMentions notes, for each access, how far the function goes on to access something of that name.
func (l *layout) findMentions(p *ir.Program) {
	last := map[string]*ir.Instr{}
	for i := len(l.steps) - 1; i >= 0; i-- {
		instr := l.steps[i]
		if !instr.Op.IsAccess() || instr.Before > 0 || instr.Args[0].Origin == ir.Device {
			continue
		}
		name := lastName(p.Sites[instr.Site].Text)
		later := last[name]
		if later == nil {
			last[name] = instr
			continue
		}
		setIn(&l.mentions, instr, later.ID)
		for loop := later.Block.Loop; loop != nil && !loop.Contains(instr.Block); loop = loop.Parent {
			l.mentions[instr] = later.Block.Func.Blocks[loop.Last].Terminator().ID
		}
	}
}

// lastMention returns the instruction up to which the cell of an access is worth following, or zero.
func (l *layout) lastMention(instr *ir.Instr) ir.InstrID { return l.mentions[instr] }

// lastName returns the variable or member that an lvalue ends in, but for an index.
func lastName(text string) string {
	if open := strings.LastIndexByte(text, '['); open > 0 && strings.HasSuffix(text, "]") {
		text = text[:open]
	}
	isOther := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	text = strings.TrimRightFunc(text, isOther)
	return text[strings.LastIndexFunc(text, isOther)+1:]
}
