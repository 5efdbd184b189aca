package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// leg is a part of a route within one block.
type leg struct {
	*routine
	start *ir.Instr
	ops   []operation // from there on; perhaps none
	// end says what follows the last of them.
	end legEnd
	way int // of a branch
}

type legEnd uint8

const (
	goesOn   legEnd = iota // with the next leg, in the same call or after a return
	calls                  // the last operation, which the next leg begins
	arrives                // before the last operation, which is not run yet
	grants                 // likewise, and the intruder's accesses count as made
	begins                 // the last operation is the victim's first access
	finishes               // and here it is its last
)

// longestRoute is in legs. Calls that share their summaries can make one very long.
const longestRoute = 20_000

// routeTo returns the legs from a start to the place of an origin.
func (s *search) routeTo(end origin) []leg {
	route := s.appendRoute(s.routeInto(s.nodes[end.parent].call), end.parent, end.at, finishes)
	if len(route) > longestRoute {
		return []leg{}
	}
	return route
}

// routeInto returns the legs up to the start of a call.
func (s *search) routeInto(call *invocation) []leg {
	if call.open {
		return nil
	}
	waiter := s.nodes[call.waiters[0]]
	return s.appendRoute(s.routeInto(waiter.call), call.waiters[0], waiter.block.Instrs[waiter.index], calls)
}

// appendRoute adds the legs from the start of a call to an instruction in the run of a state.
func (s *search) appendRoute(route []leg, id nodeID, at *ir.Instr, end legEnd) []leg {
	type link struct {
		id   nodeID
		at   *ir.Instr
		next *node
	}
	links := []link{{id, at, nil}}
	for n := &s.nodes[id]; n.origin.parent != 0; n = &s.nodes[n.origin.parent] {
		links = append(links, link{n.origin.parent, n.origin.at, n})
	}
	for _, l := range slices.Backward(links) {
		if len(route) > longestRoute {
			break
		}
		n := s.nodes[l.id]
		part := leg{routine: n.call.routine, start: n.block.Instrs[n.index], ops: n.call.blocks[n.block.Index][n.index : l.at.Index()+1], end: end}
		if l.next == nil {
			return append(route, part)
		}
		from := l.next.origin
		switch part.end = goesOn; {
		case from.callee != nil:
			if part.end = calls; s.isArrival(l.id) {
				part.end = arrives
			}
			route = s.appendRoute(append(route, part), from.callee.node, from.callee.at, goesOn)
			if !from.granted {
				continue
			}
			part.end = grants
		case from.granted:
			part.end = grants
		case l.at.Op == ir.Branch:
			part.way = slices.Index(l.at.Block.Succs, l.next.block)
		case l.at.Op.IsTerminator():
		case int(l.next.index) == l.at.Index():
			part.ops = part.ops[:len(part.ops)-1] // the next state waits there
		default:
			part.end = begins
		}
		route = append(route, part)
	}
	return route
}

// leadOf returns the victim's part of a route.
func (p *pursuit) leadOf(route []leg) *window.Lead {
	lead, depth, intruding := &window.Lead{}, 0, 0
	begun := p.first == 0
	for i, l := range route {
		if len(l.ops) == 0 {
			continue
		}
		last := l.ops[len(l.ops)-1].Instr
		switch {
		case intruding > 0 && l.end == calls:
			intruding++
		case intruding > 0 && last.Op == ir.Return && l.end == goesOn:
			intruding--
		case intruding > 0:
		case l.end == arrives:
			intruding, lead.Intrusion = 1, len(lead.Forks)
		case l.end == grants:
			lead.Intrusion = len(lead.Forks)
		case l.end == begins:
			lead.Start, begun = window.Point{Instance: l.Instance, Instr: last}, true
		case !begun:
		case l.end == calls:
			depth++
		case last.Op == ir.Branch:
			lead.Forks = append(lead.Forks, window.Fork{Branch: window.Point{Instance: l.Instance, Instr: last}, Way: l.way})
		case last.Op == ir.Return && depth > 0:
			depth--
		case last.Op == ir.Return:
			lead.Returns = append(lead.Returns, route[i+1].resumes())
		}
	}
	return lead
}

// resumes returns the call after which a leg begins.
func (l leg) resumes() flow.CallEdge {
	return flow.CallEdge{Instance: l.Instance, Instr: l.start.Block.Instrs[l.start.Index()-1]}
}
