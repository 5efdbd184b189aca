package witness

import (
	"fmt"
	"path/filepath"

	"github.com/irqcheck/irqcheck/ir"
)

// directory names things of one sort. The second and later of one description get " #2" and so
// on. The zero T has the empty name.
type directory[T comparable] struct {
	names  map[T]string
	things map[string]T
	counts map[string]int
}

func (d *directory[T]) add(thing T, description string) {
	if d.names == nil {
		d.names, d.things, d.counts = map[T]string{}, map[string]T{}, map[string]int{}
	}
	name := description
	if d.counts[description]++; d.counts[description] > 1 {
		name = fmt.Sprintf("%s #%d", description, d.counts[description])
	}
	d.names[thing], d.things[name] = name, thing
}

// find notes the first name that is missing in *missing.
func (d *directory[T]) find(name string, missing *string) T {
	thing, found := d.things[name]
	if !found && *missing == "" {
		*missing = name
	}
	return thing
}

// names describe the parts of a program by what the source says of them, so that they stay
// the same when the parts are numbered differently or the sources move.
type names struct {
	objects   directory[ir.ObjectID]
	sites     directory[ir.SiteID]
	functions directory[*ir.Function]
	handlers  directory[*ir.Handler]
	instrs    directory[ir.InstrID]
}

func at(what string, pos ir.Pos) string {
	if pos.File == "" {
		return what
	}
	pos.File = filepath.Base(pos.File)
	return what + " at " + pos.String()
}

func namesOf(p *ir.Program) *names {
	n := &names{}
	for _, o := range p.Objects[1:] {
		if o.ID == ir.Device {
			n.objects.add(o.ID, "the device")
		} else {
			n.objects.add(o.ID, at("object "+o.Name, o.Pos))
		}
	}
	for _, f := range p.Functions {
		n.functions.add(f, at(f.Name, f.Pos))
	}
	for _, h := range p.Controller.Handlers {
		n.handlers.add(h, h.Func.Name)
	}
	for _, instr := range p.Instrs[1:] {
		name := at(instr.Op.String(), p.Sites[instr.Site].Pos)
		n.instrs.add(instr.ID, name+" in "+instr.Block.Func.Name)
		if _, named := n.sites.names[instr.Site]; !named && instr.Site != 0 {
			n.sites.add(instr.Site, name)
		}
	}
	return n
}
