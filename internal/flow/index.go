package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// access is all the pieces of one access, in one instance, as far as they concern one object.
type access struct {
	*use
	instance      *Instance
	segment, step int32 // of the first piece
	at            footprint
	certain       bool     // it touches the very bytes of at whenever that is possible at all
	torn          bool     // it has several pieces
	inner         exposure // between them
}

func (a *access) instr() *ir.Instr { return a.instance.layout.steps[a.step] }
func (a *access) state() *step     { return &a.instance.steps[a.step] }

// use is what the accesses at one site, by one context, to one object have in common.
type use struct {
	useKey
	*ir.Site
	sample  *access
	locks   bitset // trusted tokens that are always held
	company bitset // tasks that may exist
	begun   bool   // other tasks may have run
	phases  phases
	within  latchSet // it may be inside these
	loose   bool     // it may touch an instance that its activation did not make
}

type useKey struct {
	context *Context
	site    ir.SiteID
	object  ir.ObjectID
}

// indexer fills Facts.spans and Facts.usage.
type indexer struct {
	*Facts
	uses    map[useKey]*use
	touched map[touchKey]int
}

type touchKey struct {
	list *touches
	footprint
}

func (f *Facts) indexAccesses() {
	f.spans, f.usage = make([][]ir.Span, len(f.Program.Instrs)), make([]usage, len(f.objects))
	x := indexer{f, map[useKey]*use{}, map[touchKey]int{}}
	for _, in := range f.live {
		for i := int32(0); int(i) < len(in.steps); i++ {
			switch instr := in.layout.steps[i]; {
			case !in.steps[i].reached:
			case instr.Op.IsAccess():
				pieces := in.piecesFrom(i)
				x.addAccess(in, i, pieces)
				i += pieces - 1
			default:
				x.addOperation(in, instr, &in.steps[i])
			}
		}
	}
	x.addMachinery()
	for id, spans := range f.spans {
		f.spans[id] = mergeSpans(spans)
	}
}

// piecesFrom counts the steps that make up the access which starts at the given one.
func (in *Instance) piecesFrom(first int32) int32 {
	steps, n := in.layout.steps[first:], 1
	for ; n < len(steps) && steps[n-1].After > 0 && in.steps[int(first)+n].reached; n++ {
		if steps[n].Site != steps[0].Site || steps[n].Before != steps[n-1].Before+steps[n-1].Size {
			break
		}
	}
	return int32(n)
}

// extentOf returns the bytes that one step may validly touch through one origin of its address.
func (a *analysis) extentOf(instr *ir.Instr, part value.Part) (footprint, bool) {
	o, size := a.objects[part.Object], int64(instr.Size)
	switch instr.Op {
	case ir.Wait, ir.Unsupported:
		size = 1
	case ir.Lock, ir.Unlock:
		size = ir.MutexSize
	case ir.Spawn:
		size = ir.TaskRecordSize
	case ir.Free, ir.Extent:
		return bytesAt(0, max(o.mostSize, 1)), part.Allocated || instr.Op == ir.Extent && o.Storage == ir.Static
	case ir.Store, ir.SetBits:
		if o.ReadOnly {
			return footprint{}, false
		}
	case ir.Load:
	default:
		return footprint{}, false
	}
	p, some, _ := a.locate(part, size)
	return p, some
}

// wholeOf is extentOf for all the pieces of an access together.
func (a *analysis) wholeOf(in *Instance, first, pieces int32, id ir.ObjectID) (whole footprint, some bool) {
	for i := first; i < first+pieces; i++ {
		parts := in.steps[i].address.Parts
		k, found := slices.BinarySearchFunc(parts, id, func(p value.Part, id ir.ObjectID) int { return int(p.Object - id) })
		if !found {
			continue
		}
		switch p, ok := a.extentOf(in.layout.steps[i], parts[k]); {
		case !ok:
		case !some:
			whole, some = p, true
		case p.first == whole.first+whole.size && p.last == whole.end() && p.stride == whole.stride:
			whole.size += p.size
		default:
			whole = footprint{min(whole.first, p.first), max(whole.end(), p.end()) - 1, 1, 1}
		}
	}
	return whole, some
}

func (x *indexer) addAccess(in *Instance, first, pieces int32) {
	instr, s := in.layout.steps[first], &in.steps[first]
	template := access{
		instance: in, segment: in.layout.segmentOf(instr), step: first,
		torn: pieces > 1, inner: x.exposureOf(in, first+1, first+pieces),
	}
	for _, part := range s.address.Parts {
		a, usage := template, &x.usage[part.Object]
		var some bool
		if a.at, some = x.wholeOf(in, first, pieces, part.Object); some {
			for _, piece := range in.layout.steps[first : first+pieces] {
				x.addSpan(piece, a.at.span(part.Object))
			}
			x.touch(part.Object, a.at, instr.Op != ir.Load, only(in.Context.ID))
		}
		if x.Program.Sites[instr.Site].Hidden || !x.isShared(part.Object) {
			continue
		}
		x.attach(&a, part)
		usage.onLine = usage.onLine || x.options.Lines[a.Pos.Line]
		if x.objects[part.Object].Storage == ir.Heap {
			usage.attempts = append(usage.attempts, &a)
		}
		if some {
			a.certain = s.address.Single() && a.at.exact() && a.at.end() <= x.objects[part.Object].leastSize && x.unique(part.Object)
			usage.accesses = append(usage.accesses, &a)
		}
	}
}

func (f *Facts) isShared(id ir.ObjectID) bool {
	return f.escapes[id] && f.objects[id].Storage != ir.Code
}

// attach makes an access part of its use.
func (x *indexer) attach(a *access, part value.Part) {
	c, s := a.instance.Context, a.state()
	key := useKey{c, a.instr().Site, part.Object}
	if a.use = x.uses[key]; a.use == nil {
		a.use = x.newUse(key, a)
		x.uses[key] = a.use
	}
	a.locks = a.locks.intersect(s.must)
	a.company = a.company.union(x.company(c, s.machine))
	a.begun = a.begun || c != x.entry || s.may.has(begun)
	a.phases, a.within = a.phases|s.phases, a.within|s.mayInside
	a.loose = a.loose || part.Loose || !part.Allocated
}

func (f *Facts) newUse(key useKey, sample *access) *use {
	return &use{useKey: key, Site: &f.Program.Sites[key.site], sample: sample, locks: f.mutexes}
}

// standIn returns an access that stands for a step which is none, such as a Sleep.
func (f *Facts) standIn(in *Instance, step int32, uses map[useKey]*use) *access {
	instr := in.layout.steps[step]
	a := &access{instance: in, segment: in.layout.segmentOf(instr), step: step, certain: true}
	(&indexer{Facts: f, uses: uses}).attach(a, value.Part{})
	return a
}
