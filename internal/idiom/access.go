package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// index holds the accesses that can be reached.
type index struct {
	bySite   []*access
	byObject [][]*access

	polling    map[*ir.Loop]bool
	checks     map[*ir.Loop][]check
	tested     map[*ir.Instr][]*access // by branch
	inherited  map[*ir.Function][]gate
	near       map[[2]*ir.Instr]bool
	stretches  map[[2]*ir.Instr]stretch
	influences map[*ir.Instr][]*ir.Instr
	results    map[*ir.Function][]*access
	accessors  map[*ir.Function]bool
	checked    map[[2]side]bool // an access follows a test of what a context writes
}

// access is one load or store of the source.
type access struct {
	*Recogniser
	site     *ir.Site
	id       ir.SiteID
	instrs   []*ir.Instr // its pieces and copies
	contexts flow.ContextSet
	spans    []ir.Span
	// isProtected is set if some mask or lock always holds there.
	isProtected bool

	known struct {
		writers, inputs, selectors memo[[]*access]
		sinks                      memo[[]depend.Sink]
		gates                      memo[[]gate]
		checks                     memo[[]check]
		chain                      memo[[]*ir.Instr]
		standIns                   memo[map[*ir.Function][]*ir.Instr]
	}
}

// memo is a value that is worked out when it is first needed.
type memo[T any] struct {
	value T
	done  bool
}

func (m *memo[T]) get(find func() T) T {
	if !m.done {
		m.value, m.done = find(), true
	}
	return m.value
}

// cached is a memo for each key.
func cached[K comparable, V any](cache map[K]V, key K, find func() V) V {
	value, known := cache[key]
	if !known {
		value = find()
		cache[key] = value
	}
	return value
}

func (r *Recogniser) buildIndex() *index {
	x := &index{
		bySite: make([]*access, len(r.program.Sites)), byObject: make([][]*access, len(r.program.Objects)),
		polling: map[*ir.Loop]bool{}, checks: map[*ir.Loop][]check{},
		tested: map[*ir.Instr][]*access{}, inherited: map[*ir.Function][]gate{}, checked: map[[2]side]bool{},
		near: map[[2]*ir.Instr]bool{}, stretches: map[[2]*ir.Instr]stretch{}, influences: map[*ir.Instr][]*ir.Instr{},
		results: map[*ir.Function][]*access{}, accessors: map[*ir.Function]bool{},
	}
	for _, known := range r.facts.Accesses() {
		a := &access{Recogniser: r, site: &r.program.Sites[known.Site], id: known.Site, contexts: known.Contexts, spans: known.Spans, isProtected: known.Protection != ""}
		x.bySite[known.Site] = a
		for i, span := range known.Spans {
			if i == 0 || span.Object != known.Spans[i-1].Object {
				x.byObject[span.Object] = append(x.byObject[span.Object], a)
			}
		}
	}
	for _, instr := range r.program.Instrs[1:] {
		if a := x.bySite[instr.Site]; a != nil && instr.Op.IsAccess() {
			a.instrs = append(a.instrs, instr)
		}
	}
	return x
}

// writers returns the writes that may touch its bytes.
func (a *access) writers() []*access {
	return a.known.writers.get(func() []*access { return a.neighbours((*access).writes) })
}

// selectors returns the reads that go into its address.
func (a *access) selectors() []*access {
	return a.known.selectors.get(func() []*access {
		reads := a.readsBehind(0)
		// A pointer to a slot may be kept in a variable.
		for _, pointer := range reads {
			for _, w := range pointer.writers() {
				if pointer.isPointer() && w.contexts == a.contexts {
					reads = append(reads, w.inputs()...)
				}
			}
		}
		slices.SortFunc(reads, func(x, y *access) int { return int(x.id - y.id) })
		return slices.Compact(reads)
	})
}

// inputs returns the reads that go into the value that it writes.
func (a *access) inputs() []*access {
	return a.known.inputs.get(func() []*access { return a.readsBehind(1) })
}

// sinks returns where the value that it reads ends up.
func (a *access) sinks() []depend.Sink {
	return a.known.sinks.get(func() (sinks []depend.Sink) {
		for _, instr := range a.instrs {
			sinks = append(sinks, a.graph.Sinks(instr)...)
		}
		return sinks
	})
}

// accessAt returns the access of which instr is part, or nil.
func (r *Recogniser) accessAt(instr *ir.Instr) *access {
	if !instr.Op.IsAccess() {
		return nil
	}
	return r.index().bySite[instr.Site]
}

// readsAmong returns the accesses of the loads in a slice.
func (r *Recogniser) readsAmong(slice []*ir.Instr) (reads []*access) {
	for _, instr := range slice {
		if a := r.accessAt(instr); a != nil && !slices.Contains(reads, a) {
			reads = append(reads, a)
		}
	}
	return reads
}

func (a *access) reads() bool  { return !a.site.Writes() }
func (a *access) writes() bool { return a.site.Writes() }

func (a *access) isPointer() bool { return a.site.Shape != nil && a.site.Shape.Kind == ir.Pointer }

func (a *access) overlaps(b *access) bool {
	return a.site.Overlaps(b.site) && slices.ContainsFunc(a.spans, func(s ir.Span) bool { return slices.ContainsFunc(b.spans, s.Overlaps) })
}

func (a *access) isOfDevice() bool {
	return slices.ContainsFunc(a.spans, func(s ir.Span) bool { return s.Object == ir.Device })
}

// neighbours returns the accesses that may touch its bytes and for which wanted holds.
func (a *access) neighbours(wanted func(*access) bool) (found []*access) {
	for _, span := range a.spans {
		for _, b := range a.index().byObject[span.Object] {
			if wanted(b) && a.overlaps(b) && (len(a.spans) == 1 || !slices.Contains(found, b)) {
				found = append(found, b)
			}
		}
	}
	return found
}

func (a *access) isWrittenBy(c *flow.Context) bool {
	return slices.ContainsFunc(a.writers(), func(w *access) bool { return w.contexts.Has(c.ID) })
}

// isOnlyIn reports whether no activation but one of c at a time makes the access.
func (a *access) isOnlyIn(c *flow.Context) bool {
	return a.contexts.Len() == 1 && a.contexts.Has(c.ID) && !a.facts.Preempts(c, c)
}

func (a *access) readsBehind(operand int) []*access {
	var slice []*ir.Instr
	for _, instr := range a.instrs {
		if operand < len(instr.Args) {
			slice = append(slice, a.graph.SliceOf(instr, instr.Args[operand])...)
		}
	}
	return a.readsAmong(slice)
}

// AddressIsShared reports whether the address of an access that may be invalid comes from data that contexts share.
func (r *Recogniser) AddressIsShared(c *flow.Candidate) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	isShared := func(span ir.Span) bool {
		writers := r.facts.Writers(span)
		return span.Object != ir.Device && r.facts.Escapes(span.Object) && (writers.Len() > 1 || writers.Len() == 1 && slices.ContainsFunc(slices.Collect(r.facts.Readers(span).All()),
			func(id int) bool { return !writers.Has(id) || r.facts.Contexts[id].Many }))
	}
	return slices.ContainsFunc(c.Scopes, func(scope flow.Scope) bool {
		return slices.ContainsFunc(r.readsAmong(r.graph.SliceOf(scope.First, scope.First.Args[0])), func(read *access) bool {
			return slices.ContainsFunc(read.spans, isShared)
		})
	}) || len(c.Scopes) == 0
}
