package prove

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// address is how an access computes where it points, from the registers as they are at the time.
type address struct {
	text   string
	leaves []ir.Reg
}

// proveByMustAlias shows that the first access is always followed, or the last always preceded, by a
// must-alias: another access whose address is computed in the same way, as in a[i] |= bit.
func (g *goal) proveByMustAlias(context.Context) string {
	if g.Key.Kind == race.Order && !g.frees() {
		return g.proveNotFirst()
	}
	if g.Key.Kind != race.AccessOrder && g.Key.Kind != race.MultiVariable {
		return ""
	}
	first, last := g.sites[0], g.lastSite()
	// A alias touches nothing once its instance has died, and then the other object must have died too.
	if g.Key.Other == 0 || g.Key.Other == g.Key.Object || g.Lasting(g.Key.Object) > 0 {
		if alias := g.mustAliases.Get(aliasQuery{g.Key.Kind, first, last, true}, g.aliasOf); alias != nil {
			return fmt.Sprintf("after %s, %s always accesses the same bytes before %s is reached", g.where(first), g.where(alias.Site), g.where(last))
		}
	}
	if alias := g.mustAliases.Get(aliasQuery{g.Key.Kind, last, first, false}, g.aliasOf); alias != nil {
		return fmt.Sprintf("between %s and %s, %s always accesses the same bytes as the latter", g.where(first), g.where(last), g.where(alias.Site))
	}
	return ""
}

// proveNotFirst shows that the write of a race.Order is not the first to its bytes. No task runs until a handler has returned.
func (g *goal) proveNotFirst() string {
	read, write := g.sites[0], g.sites[1]
	if alias := g.mustAliases.Get(aliasQuery{kind: race.Order, own: write}, g.aliasOf); alias != nil {
		return fmt.Sprintf("%s always writes the same bytes before %s does", g.where(alias.Site), g.where(write))
	}
	if slices.ContainsFunc(g.Pairs, func(p flow.Pair) bool { return p.Intruder.Handler == nil }) || g.handlersExit() {
		return ""
	}
	if alias := g.mustAliases.Get(aliasQuery{kind: race.Order, own: read, forwards: true}, g.aliasOf); alias != nil {
		return fmt.Sprintf("after %s, the handler itself writes the same bytes at %s", g.where(read), g.where(alias.Site))
	}
	return ""
}

func (x *index) handlersExit() bool {
	return slices.ContainsFunc(x.byOp[ir.Exit], func(exit *ir.Instr) bool {
		return slices.ContainsFunc(x.Instances(exit.Block.Func), func(in *flow.Instance) bool { return in.Context.Handler != nil && in.Reached(exit.Block) })
	})
}

// aliasQuery asks for an alias that lies on every path from a site, forwards or backwards, ahead of another site if there is one.
type aliasQuery struct {
	kind       race.Kind
	own, other ir.SiteID
	forwards   bool
}

// aliasOf returns one of the mustAliases, or nil if some path has none.
func (x *index) aliasOf(t aliasQuery) (alias *ir.Instr) {
	for _, instr := range x.bySite[t.own] {
		if !instr.Op.IsAccess() {
			return nil
		}
		if instr.Before > 0 {
			continue
		}
		s := aliasSearch{index: x, aliasQuery: t, own: instr, address: addressOf(instr), entered: map[*ir.Block]bool{}}
		if !s.from(instr.Block, s.beyond()) || s.alias == nil {
			return nil
		}
		alias = s.alias
	}
	return alias
}

type aliasSearch struct {
	*index
	aliasQuery
	own *ir.Instr
	address
	entered map[*ir.Block]bool
	alias   *ir.Instr
}

// beyond returns the rest of the block of the access itself.
func (s *aliasSearch) beyond() []*ir.Instr {
	if !s.forwards {
		return s.own.Block.Instrs[:s.own.Index()]
	}
	return s.own.Block.Instrs[s.own.Index():]
}

// from reports whether every path through some instructions of a block meets an alias in time.
func (s *aliasSearch) from(block *ir.Block, instrs []*ir.Instr) bool {
	order, next := slices.All(instrs), block.Succs
	if !s.forwards {
		order, next = slices.Backward(instrs), block.Preds
	}
	for _, instr := range order {
		switch ownPiece := s.forwards && len(s.entered) == 0 && (instr == s.own || instr.Site == s.own.Site && instr.Before > 0); {
		case !s.forwards && slices.Contains(s.leaves, instr.Dst):
			return false
		// Two accesses to the same bytes are no race.MultiVariable, so there the other may be the alias itself.
		case !ownPiece && s.isAlias(instr) && (s.kind == race.MultiVariable || !s.mayBeOther(instr)):
			s.alias = instr
			return true
		case !ownPiece && s.mayBeOther(instr), slices.Contains(s.leaves, instr.Dst):
			return false
		}
	}
	return len(next) > 0 && !slices.ContainsFunc(next, func(block *ir.Block) bool {
		if s.entered[block] {
			return false
		}
		s.entered[block] = true
		return len(s.entered) > s.limits.Detour || !s.from(block, block.Instrs)
	})
}

func (s *aliasSearch) mayBeOther(instr *ir.Instr) bool {
	if instr.Op != ir.Call || s.other == 0 {
		return s.other != 0 && instr.Site == s.other && instr.Op.IsAccess()
	}
	marked := s.leading.Get(s.other, func(site ir.SiteID) *marks {
		m := newMarks()
		s.mark(m, observes, s.bySite[site])
		return m
	})
	return marked.roles[instr] != ignored
}

func (s *aliasSearch) isAlias(instr *ir.Instr) bool {
	if !instr.Op.IsAccess() || instr.Before > 0 || instr.Size != s.own.Size || instr.After != s.own.After || instr.Site == 0 || s.site(instr).Hidden {
		return false
	}
	if s.kind == race.Order && instr.Op == ir.Load {
		return false
	}
	// A write to a constant touches nothing, but constants have no races.
	return addressOf(instr).text == s.text
}

// addressOf spells out the pure instructions of its own block that an access's address comes from.
func addressOf(access *ir.Instr) (a address) {
	const longest = 1_000
	var text strings.Builder
	before := access.Block.Instrs[:access.Index()]
	var spell func(arg ir.Operand, user int)
	spell = func(arg ir.Operand, user int) {
		sets := func(instr *ir.Instr) bool { return instr.Dst == arg.Reg }
		at := user - 1
		for at >= 0 && !sets(before[at]) {
			at--
		}
		switch {
		case arg.Reg == 0:
			fmt.Fprint(&text, arg)
		case at >= 0 && before[at].Op.IsPure() && text.Len() < longest:
			fmt.Fprint(&text, before[at].Op, access.Block.Func.Regs[arg.Reg].Width, "(")
			for _, inner := range before[at].Args {
				spell(inner, at)
			}
			text.WriteString(")")
		case slices.ContainsFunc(before[user:], sets):
			fmt.Fprint(&text, "stale at ", access.ID, " ") // like no other
		default:
			fmt.Fprint(&text, "r", arg.Reg, " ")
			a.leaves = append(a.leaves, arg.Reg)
		}
	}
	spell(access.Args[0], len(before))
	a.text = text.String()
	return a
}
