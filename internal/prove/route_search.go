package prove

import (
	"container/heap"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// Limits that keep the states finite. Beyond them, a value is anything.
const (
	statesOfLoop  = 300 // at its start, before it forgets the registers that it sets
	wordsOfMemory = 40  // of one cell
)

// nodeID numbers the states of a search from 1.
type nodeID = int32

// node is a state: a place in a call, with a row of values in search.rows.
type node struct {
	call  *invocation
	block *ir.Block
	index int32
	// length is about how many instructions lie before it.
	length int32
	origin origin
}

// origin is how a state was first reached.
type origin struct {
	parent nodeID
	// at is where the run of the parent got to. callee is the end of a call or an arrival there.
	at     *ir.Instr
	callee *exit
	// granted is set if an intruder is simply taken to have made its accesses there.
	granted bool
}

// invocation is all the calls of an instance that begin in one state. It is explored once.
type invocation struct {
	*routine
	number  int32
	length  int32 // of its first state
	compass window.Compass
	// open is set if it stands for a call that was under way when the victim began.
	open    bool
	waiters []nodeID
	ends    []*exit
}

// exit is a state in which a call returns.
type exit struct {
	node   nodeID
	at     *ir.Instr
	values []word
	advance
	result word
}

// search visits the states of a pursuit under one precision, nearest to the last access first.
type search struct {
	tracer
	rows, entries, exits tuples
	nodes                []node
	summaries            []*invocation                  // by entry
	unwound              map[*flow.Instance]*invocation // the open ones
	queue                queue
	// latest is the number of the advance that was last asked for.
	latest      int32
	advances    map[advance]int32
	advanceList []advance
	entered     map[*flow.Instance]bool
	numbers     map[*flow.Instance]int32
	concerns    []map[*flow.Instance]bool
	private     []map[*flow.Instance]bool // by cell that only the victim touches: the calls in which it does
	touches     []bool                    // by object: it holds a cell, or the bytes of the defect
	visits      map[*ir.Block]int
	stored      []quota
	found       *origin

	now      nodeID
	waiting  int32
	assigned []ir.Reg
	narrowed []narrowing
	row      []int32
}

// search returns a route to the defect, or nil if there is none. The route is empty if there are more than so many states.
func (p *pursuit) search(states int) (route []leg, work int) {
	s := &search{
		tracer: tracer{pursuit: p, cells: p.cells, values: make([]word, len(p.cells))},
		rows:   newTuples(), entries: newTuples(), exits: newTuples(), nodes: make([]node, 1), summaries: make([]*invocation, 1),
		unwound: map[*flow.Instance]*invocation{}, advances: map[advance]int32{}, numbers: map[*flow.Instance]int32{}, entered: map[*flow.Instance]bool{},
		touches: make([]bool, len(p.Program.Objects)), visits: map[*ir.Block]int{}, stored: make([]quota, len(p.cells)),
	}
	s.findConcerns()
	s.start()
	for s.queue.Len() > 0 && s.found == nil {
		if len(s.nodes) > states {
			return []leg{}, states
		}
		s.run(s.queue.take())
	}
	if s.found == nil {
		return nil, len(s.nodes)
	}
	return s.routeTo(*s.found), len(s.nodes)
}

func (s *search) findConcerns() {
	all := []concern{{site: s.last, span: s.to}}
	if s.kind != race.InvalidAccess {
		all = append(all, concern{span: s.from}, concern{span: s.to})
	}
	for _, c := range s.cells {
		all, s.private = append(all, concern{span: c.Span, writes: true}), append(s.private, nil)
		alone := func(users flow.ContextSet) bool {
			return users.Len() == 0 || users.Len() == 1 && users.Has(s.victim.ID)
		}
		if !s.victim.Many && alone(s.Writers(c.Span)) && alone(s.Readers(c.Span)) {
			s.private[len(s.private)-1] = s.holdersOf(concern{span: c.Span})
		}
	}
	for _, c := range all {
		s.concerns, s.touches[c.span.Object] = append(s.concerns, s.holdersOf(c)), true
	}
}

// enters reports whether a call can matter.
func (s *search) enters(in *flow.Instance) bool {
	if s.intruding {
		return true // so that its route shows all that it writes
	}
	enters, known := s.entered[in]
	if !known {
		enters = s.opened[in] || slices.ContainsFunc(s.concerns, func(holders map[*flow.Instance]bool) bool { return holders[in] })
		s.entered[in] = enters
	}
	return enters
}

// start begins every call in which the victim can make its first access. A handler begins as it arrives.
func (s *search) start() {
	starts, first := s.victim.Roots, concern{site: s.first, span: s.from}
	switch s.kind {
	case race.Order:
		s.advance = advance{begun: true, pending: s.intrusions, firstBytes: s.from, lastBytes: s.to}
		for i, c := range s.cells {
			s.values[i] = s.reduced(c, s.name(c.atReset))
		}
	case race.InvalidAccess:
		s.begun, first.site = true, s.last
	}
	if s.kind != race.Order && s.victim.Handler == nil {
		starts = nil
		for _, at := range s.placesOf(s.bySite[first.site], first.span) {
			if at.Instance.Context == s.victim && !slices.Contains(starts, at.Instance) {
				starts = append(starts, at.Instance)
			}
		}
	}
	for _, in := range starts {
		call := s.openCall(in)
		s.enter(call, nil)
		s.push(call, in.Func.Blocks[0], 0, origin{})
	}
}

func (s *search) openCall(in *flow.Instance) *invocation {
	if s.unwound[in] == nil {
		route := window.Route{Last: s.last, From: s.from, To: s.to, Free: s.first == 0}
		s.unwound[in] = &invocation{routine: s.routineOf(in), number: -1 - int32(len(s.unwound)), compass: s.router.Outward(in, route), open: true}
	}
	return s.unwound[in]
}

// use makes the machine that of a call, with no value in any register.
func (s *search) use(call *invocation) {
	for _, reg := range s.assigned {
		s.holding[reg] = anything
	}
	s.routine, s.kept, s.assigned, s.current = call.routine, s.regs[call.Func], s.assigned[:0], s.current[:0]
	if missing := len(s.Func.Regs) - len(s.holding); missing > 0 {
		s.holding = append(s.holding, make([]word, missing)...)
	}
}

func (s *search) assign(reg ir.Reg, w word) {
	if reg != 0 && s.keeps(reg) {
		if s.holding[reg] = w; !slices.Contains(s.assigned, reg) {
			s.assigned = append(s.assigned, reg)
		}
	}
}

// enter makes the machine that of a call as it begins.
func (s *search) enter(call *invocation, args []word) {
	s.use(call)
	for i, param := range s.Func.Params {
		if s.keeps(param) {
			s.assign(param, s.argument(args, i))
		}
	}
}

func (m *tracer) argument(args []word, i int) word {
	if i < len(args) && args[i] != anything {
		return m.resized(args[i], m.Func.Params[i])
	}
	return m.name(m.params[i])
}

func (s *search) advanceNumber() int32 {
	if len(s.advanceList) > 0 && s.advanceList[s.latest] == s.advance {
		return s.latest
	}
	var known bool
	if s.latest, known = s.advances[s.advance]; !known {
		s.latest, s.advanceList = int32(len(s.advanceList)), append(s.advanceList, s.advance)
		s.advances[s.advance] = s.latest
	}
	return s.latest
}

// A row is a call, a place, what it waits for, an advance, the cells, and then pairs of a register and its value.
const (
	rowWaiting = 2 + iota
	rowAdvance
)

// add makes a state of the machine, unless there is one. It returns its number and whether it is new.
func (s *search) add(call *invocation, block *ir.Block, index int, from origin) (nodeID, bool) {
	s.row = append(append(s.row[:0], call.number, int32(block.Instrs[0].ID)+int32(index), s.waiting, s.advanceNumber()), s.values...)
	slices.Sort(s.assigned)
	atEntry := index == 0 && s.waiting == 0
	forgets := atEntry && block.IsHeader() && s.visits[block] > statesOfLoop
	for _, reg := range s.assigned {
		dropped := atEntry && !s.live.Has(block, reg) || forgets && s.changes(block.Loop, reg)
		if s.holding[reg] != anything && !dropped {
			s.row = append(s.row, int32(reg), s.holding[reg])
		}
	}
	id, fresh := s.rows.number(s.row)
	if fresh {
		s.nodes = append(s.nodes, node{call, block, int32(index), s.lengthAfter(from), from})
	}
	return id, fresh
}

func (s *search) push(call *invocation, block *ir.Block, index int, from origin) {
	id, fresh := s.add(call, block, index, from)
	if !fresh {
		return
	}
	if index == 0 && block.IsHeader() {
		s.visits[block]++
	}
	s.queue.put(s.rank(id)<<32 | int64(id))
}

// rank puts first the states in which most of the defect has happened. Among those, an intruder
// runs to its end, and the victim goes by the length of its route, with what lies ahead counted twice.
func (s *search) rank(id nodeID) int64 {
	const stage = 1 << 24
	n, left := s.nodes[id], int64(s.pending&1+s.pending>>1)
	switch {
	case s.intruding:
		return 2*left*stage + stage - int64(id)
	case s.begun:
		return (2*left+1)*stage + 1 + int64(min(int(n.length)+2*n.call.compass.From(n.block), stage-2))
	default:
		return 6 * stage
	}
}

func (s *search) lengthAfter(from origin) int32 {
	if from.parent == 0 {
		return s.nodes[s.now].length
	}
	parent := s.nodes[from.parent]
	length := parent.length + int32(from.at.Index()) - parent.index + 1
	if from.callee != nil {
		end := s.nodes[from.callee.node]
		length += end.length - end.call.length
	}
	return length
}

// restore makes the machine that of a state.
func (s *search) restore(id nodeID) node {
	n, row := s.nodes[id], s.rows.row(id)
	s.use(n.call)
	s.advance = s.advanceList[row[rowAdvance]]
	for regs := row[rowAdvance+1+copy(s.values, row[rowAdvance+1:]):]; len(regs) > 0; regs = regs[2:] {
		s.holding[regs[0]], s.assigned = regs[1], append(s.assigned, ir.Reg(regs[0]))
	}
	return n
}

// queue holds states under their ranks.
type queue []int64

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i] < q[j] }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)        { *q = append(*q, x.(int64)) }

func (q *queue) Pop() (last any) {
	last, *q = (*q)[len(*q)-1], (*q)[:len(*q)-1]
	return last
}

func (q *queue) put(ranked int64) { heap.Push(q, ranked) }
func (q *queue) take() nodeID     { return nodeID(heap.Pop(q).(int64)) }
