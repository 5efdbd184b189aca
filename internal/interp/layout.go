package interp

import (
	"maps"

	"github.com/irqcheck/irqcheck/ir"
)

// largestLaidOut is the most bytes of an object that gets its addresses before it is touched.
const largestLaidOut = 4 * sheetSize

// address numbers a byte that is not in a Local or Heap instance. Any numbering is right; a good
// one puts the bytes that are used together in one sheet.
type address int32

// layout gives addresses to small variables, in the order in which the code names them.
type layout struct {
	extents []extent // by ObjectID
	end     address
}

type extent struct{ start, size address }

func layOut(p *ir.Program) *layout {
	l := &layout{extents: make([]extent, len(p.Objects))}
	named := make([]bool, len(p.Objects))
	var name func(ir.ObjectID)
	name = func(id ir.ObjectID) {
		if id == 0 || id == ir.Device || named[id] {
			return
		}
		named[id] = true
		if o := p.Objects[id]; o.Func != nil {
			for instr := range o.Func.Instructions() {
				for _, arg := range instr.Args {
					name(arg.Origin)
				}
			}
		} else if o.Storage == ir.Static && o.Size <= largestLaidOut {
			l.extents[id] = extent{l.end, address(o.Size)}
			l.end += address(o.Size)
		}
	}
	name(p.Entry.Object)
	for _, h := range p.Controller.Handlers {
		name(h.Func.Object)
	}
	l.end = (l.end/sheetSize + 1) * sheetSize
	return l
}

// frozen is the memory of a replay that has ended. It only reads what a memo never writes again.
type frozen struct {
	sheets
	layout *layout
	pages  map[pageKey]address
}

func (f *frozen) cell(at place) cell {
	if e := f.layout.extents[at.instance]; uint64(at.offset) < uint64(e.size) {
		return f.get(e.start + address(at.offset))
	} else if start, known := f.pages[at.page()]; known {
		return f.get(start + address(at.slot()))
	}
	return cell{}
}

// address numbers the bytes that are not laid out page by page, as they are first touched.
func (s *skipper) address(at place) address {
	if e := s.layout.extents[at.instance]; uint64(at.offset) < uint64(e.size) {
		return e.start + address(at.offset)
	}
	if key := at.page(); key != s.lastPage || key.instance == 0 {
		start, known := s.pages[key]
		if !known {
			start = s.layout.end + address(len(s.pages)*pageSize)
			if s.pagesLent {
				s.pages, s.pagesLent = maps.Clone(s.pages), false
			}
			s.pages[key] = start
		}
		s.lastPage, s.lastAddress = key, start
	}
	return s.lastAddress + address(at.slot())
}
