package platform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// siting decides where missing code calls the program back. If each missing function called every
// callback, each callback would race with itself. So one goes only where it can meet other code, and
// there to the calls that it is handed to or named like.
type siting struct {
	*loader
	*census
	threads, handlers *footprint
	// missing has one call for each caller of each missing function.
	missing []frontend.Call
}

// suspect is a function that missing code may call.
type suspect struct {
	function *frontend.Symbol
	*footprint
	// handedTo has the calls that are given its address. Without any, missing code knows it by name.
	handedTo []frontend.Call
	// escaped is set if its address goes where no call of the program can take it from.
	escaped bool
	// callers has the missing calls that could make it, and interrupts is set if one that the program does not show could.
	callers    []frontend.Call
	interrupts bool
}

func (l *loader) findCallbacks(c *census, handlers *footprint) {
	s := &siting{loader: l, census: c, handlers: handlers}
	seen, apart := map[[2]*frontend.Symbol]bool{}, map[*frontend.Symbol]bool{}
	var all []frontend.Call
	for _, f := range c.live.list {
		for _, call := range c.Survey(f).Calls {
			if e := l.effectOf(call.Callee); e == nil || !e.Missing {
				continue
			}
			if all = append(all, call); !seen[[2]*frontend.Symbol{f, call.Callee}] {
				seen[[2]*frontend.Symbol{f, call.Callee}], s.missing = true, append(s.missing, call)
			}
		}
	}
	for _, h := range l.handlers {
		apart[h.symbol] = true
	}
	for f := range l.placed {
		apart[f] = true
	}
	s.threads = c.footprint(apart, slices.Concat(l.roots, l.inThreads)...)
	s.rankMissing()
	suspects := slices.Concat(s.escapedFunctions(all, apart), s.uncalledFunctions())
	inside := map[*frontend.Symbol]bool{}
	for _, suspect := range suspects {
		for _, f := range suspect.functions.list {
			inside[f] = true
		}
	}
	// A call that a callback itself may make would become a recursion.
	homes := slices.DeleteFunc(slices.Clone(s.missing), func(call frontend.Call) bool { return inside[call.Caller] })
	if len(homes) > 0 {
		s.missing = homes
	}
	for _, suspect := range suspects {
		if s.place(suspect, suspects); l.placed[suspect.function] {
			l.calledBack = append(l.calledBack, suspect.function.Name)
		}
	}
	if !slices.ContainsFunc(suspects, func(suspect suspect) bool { return l.placed[suspect.function] }) {
		s.placeWriters()
	}
}

// rankMissing lists the missing functions: first those that handlers call, then those that are given pointers.
func (s *siting) rankMissing() {
	weight := map[string]int{}
	for _, call := range s.missing {
		w := 1
		if slices.ContainsFunc(call.Types, func(t *ctype.Type) bool { return t.Kind == ctype.Pointer }) {
			w = 2
		}
		if s.handlers.functions.has[call.Caller] {
			w += 2
		}
		weight[call.Callee.Name] = max(weight[call.Callee.Name], w)
	}
	s.loader.missing = slices.SortedFunc(maps.Keys(weight), func(a, b string) int { return cmp.Or(weight[b]-weight[a], cmp.Compare(a, b)) })
}

// escapedFunctions lists the functions whose address may reach missing code or the hardware.
func (s *siting) escapedFunctions(missing []frontend.Call, apart map[*frontend.Symbol]bool) (found []suspect) {
	handedTo, carriers, toModels, toDevice := map[*frontend.Symbol][]frontend.Call{}, map[string][]frontend.Call{}, map[*frontend.Symbol]bool{}, map[*frontend.Symbol]bool{}
	for _, call := range missing {
		for _, f := range s.handed(call) {
			handedTo[f] = append(handedTo[f], call)
		}
		for i, t := range call.Types {
			if pointee := s.Pointee(call.Args[i]); pointee == nil || !pointee.Function {
				for _, signature := range carried(t, 0) {
					carriers[signature] = append(carriers[signature], call)
				}
			}
		}
	}
	for _, f := range s.live.list {
		v := s.Survey(f)
		for _, call := range v.Calls {
			if e := s.effectOf(call.Callee); call.Callee.Model || e != nil && !e.Missing {
				for _, handed := range s.handed(call) {
					toModels[handed] = true
				}
			}
		}
		for _, store := range v.Stores {
			if store[0].Origin == ir.Device || store[0].Reg != 0 && s.findsVectorTable(v) {
				for _, values := range s.Evaluate(f, store[1:], s.callers) {
					toDevice[s.Pointee(values[0])] = true
				}
			}
		}
	}
	for _, f := range s.taken.list {
		if apart[f] || !f.Defined || f.Model || f == s.entry {
			continue
		}
		calls := handedTo[f]
		if calls == nil && !toModels[f] {
			calls = carriers[signature(f.Type())]
		}
		isTask := s.spawns && f.Params <= 1 && s.Survey(f).Endless
		uncalled := !s.arities[f.Params] && !toModels[f] && !isTask && (len(missing) > 0 || f.Params == 0 && !s.spawns)
		if reach := s.footprint(apart, f); (calls != nil || uncalled || toDevice[f]) && reach.accesses && !reach.functions.has[s.entry] {
			found = append(found, suspect{function: f, footprint: reach, handedTo: calls, escaped: true, callers: s.missing, interrupts: true})
		}
	}
	return found
}

// findsVectorTable reports whether a function, or one that it calls, asks the hardware where the vector table is.
func (s *siting) findsVectorTable(v *frontend.Survey) bool {
	layout := s.target.VectorTable()
	return layout != nil && (slices.Contains(v.Registers, layout.Register) ||
		slices.ContainsFunc(v.Calls, func(call frontend.Call) bool {
			return slices.Contains(s.Survey(call.Callee).Registers, layout.Register)
		}))
}

// carried lists the signatures of the functions that a value of some type is, or points to a struct with.
func carried(t *ctype.Type, depth int) (signatures []string) {
	switch {
	case t.Kind == ctype.Function:
		return []string{signature(t)}
	case t.Kind == ctype.Array, t.Kind == ctype.Pointer && (depth == 0 || t.Elem.Kind == ctype.Function):
		return carried(t.Elem, depth+1)
	case t.IsRecord():
		for _, f := range t.Record.Fields {
			signatures = append(signatures, carried(f.Type, depth+1)...)
		}
	}
	return signatures
}

func signature(function *ctype.Type) string { return fmt.Sprint(function.Params) }

// place puts one callback into the calls, and the interrupt, that may make it.
func (s *siting) place(c suspect, all []suspect) {
	f, homes := c.function, c.handedTo
	name, named, initialises := f.Name, false, false
	if homes == nil {
		homes, named, initialises = likest(f.Name, c.callers)
		named = named && slices.ContainsFunc(homes, func(call frontend.Call) bool { return call.Callee.Declared == f.Declared })
	} else {
		name = homes[0].Callee.Name
	}
	meetsOther := func(other suspect) bool { return other.function != f && c.conflicts(other.footprint) }
	if s.Survey(f).Endless {
		if len(homes) > 0 && (c.escaped || c.conflicts(s.threads) || c.conflicts(s.handlers) || slices.ContainsFunc(all, meetsOther)) {
			s.placed[f], s.inThreads = true, append(s.inThreads, f)
			s.effectAt(homes[0]).Unknown = fmt.Sprintf("the thread %s, which %s may start,", f.Name, homes[0].Callee.Name)
			s.callFrom(homes[:1], f, c.handedTo != nil)
		}
		return
	}
	// Two functions that meet only each other race if a handler's missing call makes one, and a thread's the other.
	meetsHandlers := c.conflicts(s.handlers) || !named && !c.escaped && s.isCalledFrom(s.handlers) && s.isCalledFrom(s.threads) && slices.ContainsFunc(all, meetsOther)
	if !meetsHandlers && !c.escaped && !c.conflicts(s.threads) && (!named || !c.accesses) {
		if s.startsMore(c) {
			s.placed[f], s.inThreads = true, append(s.inThreads, f)
			s.callFrom(homes, f, false)
		}
		return
	}
	inThreads := slices.DeleteFunc(slices.Clone(homes), func(call frontend.Call) bool { return !s.threads.functions.has[call.Caller] })
	if len(inThreads) > 0 && (initialises || meetsHandlers && (!named || len(inThreads) >= len(homes)) || s.spawns && !named) {
		s.placed[f], s.inThreads = true, append(s.inThreads, f)
		s.callFrom(inThreads, f, c.handedTo != nil)
	}
	if initialises {
		return
	}
	if c.handedTo != nil {
		homes, named, _ = likest(name, s.missing)
	}
	inHandlers := slices.DeleteFunc(slices.Clone(homes), func(call frontend.Call) bool { return !s.handlers.functions.has[call.Caller] })
	if c.interrupts || len(inHandlers) > 0 {
		s.placeInInterrupt(c, inHandlers, named)
	}
}

// isCalledFrom reports whether some code calls a missing function.
func (s *siting) isCalledFrom(code *footprint) bool {
	return slices.ContainsFunc(s.missing, func(call frontend.Call) bool { return code.functions.has[call.Caller] })
}

// startsMore reports whether a function may create a task, or hand a function to missing code.
func (s *siting) startsMore(c suspect) bool {
	return slices.ContainsFunc(c.functions.list, func(f *frontend.Symbol) bool {
		return s.Survey(f).Spawns || slices.ContainsFunc(s.Survey(f).Calls, func(call frontend.Call) bool {
			return !call.Callee.Defined && len(s.handed(call)) > 0
		})
	})
}

// placeInInterrupt lets some calls in handlers make a callback, or else an interrupt that the program does not show.
func (s *siting) placeInInterrupt(c suspect, calls []frontend.Call, named bool) {
	f := c.function
	callback := frontend.Callback{Function: f, Handed: true, Assumes: "an interrupt that the program does not show calls " + f.Name}
	if f.Declared == "" {
		callback.Assumes = "" // a generated function states its own
	}
	var in *frontend.Installed
	switch s.placed[f] = true; {
	case len(calls) == 0 || c.escaped && !named:
		in = s.addUnseenHandler(callback, c.handedTo == nil)
		s.loader.handlers[len(s.loader.handlers)-1].byName = !c.escaped
	case c.handedTo == nil:
		s.inHandlers = append(s.inHandlers, f)
		s.callFrom(calls, f, false)
	default:
		in, s.inHandlers = s.Install(callback, false), append(s.inHandlers, f)
		for _, call := range calls {
			s.effectAt(call).Serves = append(s.effectAt(call).Serves, in)
		}
	}
	for _, call := range c.handedTo {
		if e := s.effectAt(call); !slices.Contains(e.Installs, in) {
			e.Installs = append(e.Installs, in)
		}
	}
}

func (s *siting) callFrom(calls []frontend.Call, f *frontend.Symbol, handed bool) {
	for _, call := range calls {
		callback := frontend.Callback{Function: f, Handed: handed, Once: isPartOfInit(f.Name, call.Callee.Name), Assumes: call.Callee.Name + " calls " + f.Name}
		if f.Declared == "" {
			callback.Assumes = "" // a generated function states its own
		}
		if e := s.effectAt(call); !slices.Contains(e.Callbacks, callback) {
			e.Callbacks = append(e.Callbacks, callback)
		}
	}
}

const writerName = "missing code"

// placeWriters lets missing code write the variables that plainly belong to it: those that nothing
// defines, and flags that nothing sets.
func (s *siting) placeWriters() {
	if len(s.missing) == 0 || s.hasWriters {
		return
	}
	s.hasWriters = true
	var set, written symbols
	for _, f := range s.live.list {
		set.add(s.Survey(f).Sets...)
		written.add(s.Survey(f).Writes...)
	}
	var early, late []*frontend.Symbol
	for _, v := range s.live.list {
		switch t := v.Type(); {
		case v.Function || v.Declared == "" || v.IsPlaced() || t.Has(ctype.Const) || !t.IsComplete() || slices.Contains(s.config.Input, v.Name):
		case !v.Defined && s.target.LinkedRegisters && v.IsVolatile():
		case v.IsVolatile() && (!v.Defined || v.StartsAsZero() && !set.has[v] && t.IsInteger()), !v.Defined && written.has[v] && t.IsArithmetic():
			late = append(late, v)
		case v.StartsAsZero() && !set.has[v] && t.IsInteger():
			early = append(early, v)
		}
	}
	within := func(f *footprint) []frontend.Call {
		return slices.DeleteFunc(slices.Clone(s.missing), func(call frontend.Call) bool { return !f.functions.has[call.Caller] })
	}
	if early != nil {
		s.callFrom(s.missing, s.Writer(writerName, early, func(*frontend.Symbol) bool { return false }), false)
	}
	if late != nil {
		writer := s.Writer(writerName, late, func(v *frontend.Symbol) bool { return !v.Defined })
		s.placeInInterrupt(suspect{function: writer}, within(s.handlers), false)
	}
}

// likest returns the calls of the functions whose names start with the most words of a name, whether
// they share any, and whether it is a part of their initialisation.
func likest(name string, calls []frontend.Call) (best []frontend.Call, alike, initialises bool) {
	own, most := words(name), [2]int{}
	for _, call := range calls {
		other, score := words(call.Callee.Name), [2]int{}
		for score[0] < min(len(own), len(other)) && own[score[0]] == other[score[0]] {
			score[0]++
		}
		if isPartOfInit(name, call.Callee.Name) {
			score[1] = len(other)
		}
		if slices.Compare(score[:], most[:]) > 0 {
			most, best = score, nil
		}
		if score == most {
			best = append(best, call)
		}
	}
	return best, most[0] > 0, most[1] > 0
}

// isPartOfInit reports whether two names go together as HAL_UART_MspInit and HAL_UART_Init do.
func isPartOfInit(part, whole string) bool {
	own, other := words(part), words(whole)
	return len(other) > 1 && len(own) > 1 && own[0] == other[0] && own[len(own)-1] == "init" && other[len(other)-1] == "init" &&
		!slices.ContainsFunc(other, func(word string) bool { return !slices.Contains(own, word) })
}

// words splits a name at its underscores and humps.
func words(name string) []string {
	var spaced strings.Builder
	for i, r := range name {
		if unicode.IsUpper(r) && i > 0 && unicode.IsLower(rune(name[i-1])) {
			spaced.WriteByte('_')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return r == '_' })
}
