package flow

import (
	"math"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// trust says what the tokens of the fixed point prove.
type trust struct {
	allocs, frees map[ir.ObjectID][]CallEdge
	mutexes       bitset           // lock tokens that exclude others
	ends          map[int]*Context // the task that an awaited token shows to have returned
	companies     map[companyKey]bitset
}

// rank is what bears on when a task may run.
type rank struct {
	least, most uint64 // its priority
	locks       bitset // of ObjectID: where the inheriting mutexes that it locks may lie
	spawns      bitset // of Context.ID: the tasks that it spawns, directly or not
	suspendable bool
}

type companyKey struct {
	context   *Context
	must, may bitset
}

func (f *Facts) findTrust() {
	f.allocs, f.frees = map[ir.ObjectID][]CallEdge{}, map[ir.ObjectID][]CallEdge{}
	f.ends, f.companies = map[int]*Context{}, map[companyKey]bitset{}
	for _, in := range f.live {
		for instr, s := range in.reachedSteps {
			switch instr.Op {
			case ir.Alloc:
				f.allocs[instr.Object] = append(f.allocs[instr.Object], CallEdge{in, instr})
			case ir.Free:
				for _, part := range s.address.Parts {
					f.frees[part.Object] = append(f.frees[part.Object], CallEdge{in, instr})
				}
			}
		}
	}
	if len(f.tasks) == 1 && f.lockTokens == "" {
		return
	}
	f.findSpawns()
	f.findJoins()
	for i := range f.lockTokens.all() {
		if t := f.tokens[i]; t.kind != retaken && t.at.exact() && f.unique(t.object) && t.object != ir.Device {
			f.mutexes = f.mutexes.with(i)
		}
	}
	for _, task := range f.tasks {
		priority := f.peek(f.offsetBy(task.record.Value, ir.TaskPriority), 2, everyWrite)
		task.least, task.most = priority.Bounds()
	}
	for _, in := range f.live {
		for instr, s := range in.reachedSteps {
			f.scrutinise(in, instr, s)
		}
	}
}

// unique reports whether the object never has more than one instance.
func (f *Facts) unique(id ir.ObjectID) bool {
	storage := f.objects[id].Storage
	return storage != ir.Local && storage != ir.Heap || f.happensOnce(f.allocs[id])
}

// peek returns the words that may lie at an address at any time.
func (f *Facts) peek(address value.Value, size int64, sees func(*write) bool) value.Number {
	var n value.Number
	for _, part := range address.Parts {
		p, _, all := f.locate(part, size)
		o := f.objects[part.Object]
		if !all || o.freed || o.discarded || o.Storage == ir.Fixed {
			return value.Any(int(8 * size))
		}
		n = n.Join(f.everContent(o, p, f.initial(o, p), sees).Bits())
	}
	if n.Empty() || !address.Plain.Empty() {
		return value.Any(int(8 * size))
	}
	return n
}

func (f *Facts) addressOf(t token, offset int) value.Value {
	o := f.objects[t.object]
	return value.Into(o.Object, value.Between(f.Program.PointerBits, uint64(t.at.first), uint64(t.at.last)).Plus(o.Address+uint64(offset)))
}

func (f *Facts) findSpawns() {
	for changed := true; changed; {
		changed = false
		for _, task := range f.tasks {
			for _, spawn := range f.spawns[task] {
				parent := spawn.Instance.Context
				all := parent.spawns.union(task.spawns).with(task.ID)
				changed, parent.spawns = changed || all != parent.spawns, all
			}
		}
	}
}

// findJoins finds the awaited bytes that only the return of one task can set.
func (f *Facts) findJoins() {
	doneOf := map[token]*Context{}
	for _, task := range f.tasks {
		for _, part := range f.offsetBy(task.record.Value, ir.TaskDone).Parts {
			p, some, _ := f.locate(part, 1)
			for offset := p.first; some && offset <= p.last; offset += max(p.stride, 1) {
				t := token{awaited, part.Object, bytesAt(offset, 1)}
				if _, taken := doneOf[t]; taken || task.Many {
					doneOf[t] = nil
				} else {
					doneOf[t] = task
				}
				if offset-p.first > math.MaxUint16 {
					return
				}
			}
		}
	}
	for i, t := range f.tokens {
		if task := doneOf[t]; task != nil && f.peek(f.addressOf(t, 0), 1, programWrite).Is(0) {
			f.ends[i] = task
		}
	}
}

// company returns the tasks, the running one included, that may exist when a context has the given machine.
func (f *Facts) company(c *Context, m machine) bitset {
	if len(f.tasks) == 1 {
		return only(f.entry.ID)
	}
	key := companyKey{c, m.must, m.may}
	set, ok := f.companies[key]
	if ok {
		return set
	}
	for _, task := range f.tasks {
		if task == f.entry {
			set = set.with(task.ID)
		} else if c != f.entry || f.startsTasks || m.may.has(task.token) {
			set = set.union(task.spawns).with(task.ID)
		}
	}
	for i := range m.must.all() {
		if task := f.ends[i]; task != nil {
			set = set.minus(only(task.ID))
		}
	}
	f.companies[key] = set
	return set
}

// scrutinise looks for what would undermine a mutex or a priority.
func (f *Facts) scrutinise(in *Instance, instr *ir.Instr, s *step) {
	c := in.Context
	_, birth := f.births[instr]
	changes := instr.Op == ir.Store || instr.Op == ir.SetBits || instr.Op == ir.Unsupported || instr.Op == ir.Free
	if birth || !changes && instr.Op != ir.Lock && instr.Op != ir.Unlock {
		return
	}
	// While the entry is on its own, nobody else can hold a mutex.
	solitary := c == f.entry && (!s.may.has(begun) || f.company(c, s.machine).len() == 1)
	for _, part := range s.address.Parts {
		p, some := f.extentOf(instr, part)
		if !some {
			continue
		}
		if instr.Op == ir.Lock && !f.peek(f.addressOf(token{object: part.Object, at: p}, ir.MutexInherits), 1, everyWrite).Is(0) {
			c.locks = c.locks.with(int(part.Object))
		}
		if changes && f.objects[part.Object].isRecord {
			f.noteSuspensions(c, part.Object, p, instr, s)
		}
		for i := range f.mutexes.all() {
			t := f.tokens[i]
			if t.object != part.Object || p.overlap(bytesAt(t.at.first, ir.MutexDepth+1)) == apart {
				continue
			}
			if changes && (!solitary || s.may.has(f.tokenIndex[token{owned, t.object, t.at}]) || s.must.has(i)) ||
				!changes && (c.Handler != nil || p.overlap(t.at) == skewed) ||
				instr.Op == ir.Unlock && t.kind == readLocked && !f.holdsEither(s.must, t) {
				f.mutexes = f.mutexes.minus(only(i))
			}
		}
	}
}

func (f *Facts) noteSuspensions(c *Context, id ir.ObjectID, p footprint, instr *ir.Instr, s *step) {
	for _, task := range f.tasks {
		if instr.Op.IsAccess() && f.suspends(task, id, p, s.data.zeros) {
			task.suspendable = true
			if task != c || task.Many {
				task.least = 0
			}
		}
	}
}

// holdsEither reports whether the tokens include the mutex of t, held in either way.
func (f *Facts) holdsEither(tokens bitset, t token) bool {
	return f.holdsAs(tokens, t, owned) || f.holdsAs(tokens, t, readLocked)
}

func (f *Facts) holdsAs(tokens bitset, t token, kind tokenKind) bool {
	i, ok := f.tokenIndex[token{kind, t.object, t.at}]
	return ok && tokens.has(i)
}

// exclusion returns a mutex that two activations cannot hold at once in these ways, if there is one.
func (f *Facts) exclusion(first, second bitset) (token, bool) {
	if second != "" {
		for i := range first.all() {
			if t := f.tokens[i]; f.holdsAs(second, t, owned) || t.kind == owned && f.holdsAs(second, t, readLocked) {
				return t, true
			}
		}
	}
	return token{}, false
}

// overtakes reports whether a task may run although victim is ready.
func (f *Facts) overtakes(task, victim *Context) bool {
	if f.Program.Scheduler.Policy != ir.FixedPriority || task.most >= victim.least {
		return true
	}
	for _, waiter := range f.tasks {
		if (waiter != victim || victim.Many) && waiter.most >= victim.least && waiter.locks.intersect(task.locks) != "" {
			return true
		}
	}
	return false
}
