package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Validate checks that a finished program keeps the rules of this package. The error names
// the first function, block and instruction at fault.
func (p *Program) Validate() error {
	for id, o := range p.Objects {
		if id != 0 && (o == nil || o.ID != ObjectID(id)) {
			return fmt.Errorf("object %d is not at its own index", id)
		}
	}
	listed := make(map[*Function]bool, len(p.Functions))
	for _, f := range p.Functions {
		listed[f] = true
		if err := p.validateFunction(f); err != nil {
			return fmt.Errorf("function %s: %w", f.Name, err)
		}
	}
	if p.Entry != nil && !listed[p.Entry] {
		return fmt.Errorf("the entry function %s is not among the functions", p.Entry.Name)
	}
	for _, h := range p.Controller.Handlers {
		if !listed[h.Func] {
			return fmt.Errorf("handler %s is not among the functions", h.Func.Name)
		}
	}
	return nil
}

func (p *Program) hasSite(id SiteID) bool     { return id > 0 && int(id) < len(p.Sites) }
func (p *Program) hasObject(id ObjectID) bool { return id > 0 && int(id) < len(p.Objects) }
func (f *Function) hasReg(r Reg) bool         { return r > 0 && int(r) < len(f.Regs) }

func (f *Function) hasBlock(b *Block) bool {
	return b.Index < len(f.Blocks) && f.Blocks[b.Index] == b && b.Func == f
}

func (p *Program) validateFunction(f *Function) error {
	if len(f.Blocks) == 0 || len(f.Blocks[0].Preds) > 0 {
		return errors.New("needs an entry block without predecessors")
	}
	for r, reg := range f.Regs {
		if r != 0 && (reg.Width < 1 || reg.Width > 64) {
			return fmt.Errorf("r%d has %d bits", r, reg.Width)
		}
	}
	if slices.ContainsFunc(f.Params, func(r Reg) bool { return !f.hasReg(r) }) {
		return errors.New("a parameter is no register")
	}
	for i, b := range f.Blocks {
		if err := validateEdges(f, b); err != nil {
			return fmt.Errorf("b%d: %w", i, err)
		}
		for at, instr := range b.Instrs {
			if err := p.validateInstr(b, at); err != nil {
				return fmt.Errorf("b%d: %q: %w", i, p.instrText(f, b, instr), err)
			}
		}
		if err := validatePieces(b); err != nil {
			return fmt.Errorf("b%d: %w", i, err)
		}
	}
	return nil
}

func validateEdges(f *Function, b *Block) error {
	if !f.hasBlock(b) {
		return errors.New("is not at its own index")
	}
	if len(b.Instrs) == 0 || !b.Terminator().Op.IsTerminator() {
		return errors.New("has no terminator")
	}
	want := 0
	switch b.Terminator().Op {
	case Jump:
		want = 1
	case Branch:
		want = 2
	}
	if len(b.Succs) != want {
		return fmt.Errorf("ends in %s but has %d successors", b.Terminator().Op, len(b.Succs))
	}
	for _, succ := range b.Succs {
		if !f.hasBlock(succ) {
			return errors.New("has a successor outside the function")
		}
		if succ.Index <= b.Index && (!succ.IsHeader() || !succ.Loop.Contains(b)) {
			return fmt.Errorf("goes back to b%d, which heads no loop around it", succ.Index)
		}
	}
	for _, pred := range b.Preds {
		if !f.hasBlock(pred) || !slices.Contains(pred.Succs, b) {
			return errors.New("has a predecessor that does not lead to it")
		}
	}
	return nil
}

func (p *Program) validateInstr(b *Block, at int) error {
	instr := b.Instrs[at]
	op := instr.Op
	switch {
	case op == 0 || op > Halt:
		return errors.New("is no instruction")
	case instr.Block != b || int(instr.ID) >= len(p.Instrs) || p.Instrs[instr.ID] != instr:
		return errors.New("is not numbered, or stands in two places")
	case op.IsTerminator() && at != len(b.Instrs)-1:
		return errors.New("is not last in its block")
	case instr.Dst != 0 && !b.Func.hasReg(instr.Dst):
		return errors.New("sets no register of the function")
	case !p.hasSite(instr.Site) && (instr.Site != 0 || op.IsEvent() || op == Input || op == Alloc || op == Call || op == Branch):
		return errors.New("has no site")
	case op.IsAccess() && (instr.Size < 1 || instr.Size > 8):
		return errors.New("must touch 1 to 8 bytes")
	case op.IsAccess() && p.Sites[instr.Site].Writes() == (op == Load):
		return errors.New("does not do what its site says")
	case op == Alloc && (!p.hasObject(instr.Object) || !slices.Contains([]Storage{Local, Heap}, p.Objects[instr.Object].Storage)):
		return errors.New("needs a local or heap object")
	}
	for i, arg := range instr.Args {
		if err := p.validateOperand(b.Func, arg); err != nil {
			return fmt.Errorf("operand %d %w", i, err)
		}
	}
	return p.validateWidths(b.Func, instr)
}

func (p *Program) validateOperand(f *Function, o Operand) error {
	switch {
	case o.Reg != 0 && (!f.hasReg(o.Reg) || o != f.Use(o.Reg)):
		return errors.New("does not match a register")
	case o.Width < 1 || o.Width > 64 || o.Bits&^Mask(int(o.Width)) != 0:
		return errors.New("does not fit its width")
	case o.Origin != 0 && (!p.hasObject(o.Origin) || p.Objects[o.Origin].Storage == Local || p.Objects[o.Origin].Storage == Heap):
		return errors.New("has an origin that no constant can have")
	default:
		return nil
	}
}

// validatePieces checks that the pieces of each access follow one another and add up.
func validatePieces(b *Block) error {
	var open *Instr
	for _, instr := range b.Instrs {
		if !instr.Op.IsAccess() {
			continue
		}
		follows := open != nil && instr.Op == open.Op && instr.Site == open.Site &&
			instr.Before == open.Before+open.Size && instr.Size+instr.After == open.After
		if !follows && (open != nil || instr.Before != 0) {
			return fmt.Errorf("the pieces at site %d do not add up to an access", instr.Site)
		}
		if open = nil; instr.After != 0 {
			open = instr
		}
	}
	if open != nil {
		return fmt.Errorf("the access at site %d lacks its last piece", open.Site)
	}
	return nil
}
