package platform

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/suggest"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// effects says what each call does that the source does not show.
type effects struct {
	// of has the effect of each callee, and at the one for a certain caller if that differs.
	of map[*frontend.Symbol]*frontend.Effect
	at map[[2]*frontend.Symbol]*frontend.Effect
	// stated has the [[function]] table of each function that has one.
	stated map[string]*config.Function
}

// describeFunctions gives an effect to each function that has no body, or that belongs to the library.
func (l *loader) describeFunctions() error {
	l.effects = effects{
		of: map[*frontend.Symbol]*frontend.Effect{}, at: map[[2]*frontend.Symbol]*frontend.Effect{}, stated: map[string]*config.Function{},
	}
	l.linked.Effects = func(caller, callee *frontend.Symbol) *frontend.Effect {
		if e := l.effects.at[[2]*frontend.Symbol{caller, callee}]; e != nil {
			return e
		}
		if caller.Model && callee.Defined {
			return nil // the effect of the outer call covers it
		}
		return l.effectOf(callee)
	}
	for _, f := range l.config.Functions {
		if _, err := l.statedEffect(&f); err != nil {
			return fmt.Errorf("function %s: %w", f.Name, err)
		}
		if !strings.ContainsAny(f.Name, "*?[") && !l.mentions(f.Name) {
			return fmt.Errorf("function %s: the program does not use it%s", f.Name, suggest.Hint(f.Name, l.functionNames()))
		}
	}
	return nil
}

func (l *loader) effectOf(callee *frontend.Symbol) *frontend.Effect {
	if e, known := l.effects.of[callee]; known || callee.Defined && !callee.Model {
		return e
	}
	var e *frontend.Effect
	stated := slices.IndexFunc(l.config.Functions, func(f config.Function) bool {
		matches, _ := path.Match(f.Name, callee.Name)
		return matches
	})
	switch routine := target.LookupRoutine(callee.Name); {
	case stated >= 0 && !callee.Defined:
		l.effects.stated[callee.Name] = &l.config.Functions[stated]
		e, _ = l.statedEffect(&l.config.Functions[stated])
	case routine != nil:
		e = l.routineEffect(routine)
	case !callee.Defined:
		e = &frontend.Effect{Missing: true, Marked: true, Writes: ^frontend.Arguments(0)}
	}
	l.effects.of[callee] = e
	return e
}

// effectAt returns the effect of the calls that one function makes of another, for the caller to add to.
func (l *loader) effectAt(call frontend.Call) *frontend.Effect {
	key := [2]*frontend.Symbol{call.Caller, call.Callee}
	if l.effects.at[key] == nil {
		own := *l.effectOf(call.Callee)
		own.Installs = slices.Clip(own.Installs)
		l.effects.at[key] = &own
	}
	return l.effects.at[key]
}

func (l *loader) routineEffect(r *target.Routine) *frontend.Effect {
	e := &frontend.Effect{
		Reads: frontend.Arguments(r.Reads), Writes: frontend.Arguments(r.Writes), Texts: frontend.Arguments(r.Texts), Calls: frontend.Arguments(r.Calls),
	}
	if r.Stream == 0 {
		return e
	}
	for _, name := range l.target.Retargets(r.Stream) {
		if f := l.ownFunction(name); f != nil && !f.Static && e.Callbacks == nil {
			e.Callbacks = append(e.Callbacks, frontend.Callback{Function: f})
		}
	}
	for _, f := range l.linked.Functions() {
		if f.Defined && !f.Model && f.Declared != "" && streamOf(f.Type()) == r.Stream && !strings.HasPrefix(f.Pos.File, "/usr/") {
			e.Callbacks = append(e.Callbacks, frontend.Callback{Function: f, Assumes: "stdio uses " + f.Name})
		}
	}
	return e
}

// streamOf recognises the functions that avr-libc's streams call: int put(char, FILE *) and int get(FILE *).
func streamOf(t *ctype.Type) target.Stream {
	switch n := len(t.Params); {
	case n == 0 || t.Elem.Kind != ctype.Int || t.Params[n-1].Kind != ctype.Pointer || t.Params[n-1].Elem.String() != "struct __file":
	case n == 1:
		return target.Input
	case n == 2 && t.Params[0].Kind == ctype.Int && t.Params[0].Size() == 1:
		return target.Output
	}
	return 0
}

// ownFunction returns the function of a name that the program defines, or nil.
func (l *loader) ownFunction(name string) *frontend.Symbol {
	for _, s := range l.linked.Lookup(name) {
		if s.Function && s.Defined && !s.Model {
			return l.linked.Resolve(s)
		}
	}
	return nil
}

func (l *loader) statedEffect(f *config.Function) (e *frontend.Effect, err error) {
	e = &frontend.Effect{Marked: f.Blocks || len(f.Enables) > 0}
	var called []*frontend.Symbol
	for _, list := range []struct {
		items     []string
		arguments *frontend.Arguments
		named     *[]*frontend.Symbol
		functions bool
	}{
		{f.Reads, &e.Reads, &e.ReadsOf, false}, {f.Writes, &e.Writes, &e.WritesOf, false},
		{f.Calls, &e.Calls, &called, true}, {f.Installs, new(frontend.Arguments), new([]*frontend.Symbol), true},
	} {
		var names []string
		*list.arguments, names = splitArguments(list.items)
		for _, name := range names {
			found := slices.DeleteFunc(l.linked.Lookup(name), func(s *frontend.Symbol) bool { return s.Function != list.functions || s.Function && !s.Defined })
			if len(found) == 0 && list.functions {
				return nil, fmt.Errorf("the program defines no function %s%s", name, suggest.Hint(name, l.functionNames()))
			} else if len(found) == 0 {
				return nil, fmt.Errorf("the program has no variable %s at file scope", name)
			}
			*list.named = append(*list.named, found...)
		}
	}
	for _, s := range called {
		e.Callbacks = append(e.Callbacks, frontend.Callback{Function: s})
	}
	return e, nil
}

// splitArguments separates the arguments in a list of a [[function]] table from the names.
func splitArguments(items []string) (arguments frontend.Arguments, names []string) {
	for _, item := range items {
		number, isArgument := strings.CutPrefix(item, "$")
		switch n, _ := strconv.Atoi(number); {
		case !isArgument:
			names = append(names, item)
		case n < 1:
			arguments = ^frontend.Arguments(0)
		default:
			arguments |= 1 << min(n-1, 63)
		}
	}
	return arguments, names
}

// shareLibraryState makes the calls of the library update what it keeps, where two of them can meet.
func (l *loader) shareLibraryState(c *census, handlers *footprint) {
	calls := map[*target.Shared][]frontend.Call{}
	var kept []*target.Shared
	var lists []*frontend.Symbol
	for _, s := range c.live.list {
		for _, call := range c.Survey(s).Calls {
			r := target.LookupRoutine(call.Callee.Name)
			if r == nil || s.Model || call.Callee.Defined && !call.Callee.Model || l.effects.stated[call.Callee.Name] != nil {
				continue
			}
			if r.List {
				lists = append(lists, s)
			}
			if r.Keeps != nil && calls[r.Keeps] == nil {
				kept = append(kept, r.Keeps)
			}
			calls[r.Keeps] = append(calls[r.Keeps], call)
		}
	}
	for _, state := range kept {
		inHandler := slices.ContainsFunc(calls[state], func(call frontend.Call) bool { return handlers.functions.has[call.Caller] })
		if state.Buffered && !l.hasNewlib() || !inHandler && (!c.spawns || !l.tasksCanSpoil(state)) {
			continue
		}
		variable := l.linked.Variable(state.Name, calls[state][0].Caller)
		for _, call := range calls[state] {
			e := l.effectAt(call)
			e.Updates, e.Guard = []*frontend.Symbol{variable}, [2]*frontend.Symbol{l.ownFunction(state.Guard[0]), l.ownFunction(state.Guard[1])}
		}
	}
	l.readListedTexts(c, lists)
}

func (l *loader) hasNewlib() bool {
	return l.target.Name != "generic" && l.target.ABI.Pointer.Size == 4
}

// tasksCanSpoil reports whether nothing keeps two tasks from using some state of the library at once.
// A kernel that brings its own library locks the heap; FreeRTOS leaves that to the program.
func (l *loader) tasksCanSpoil(state *target.Shared) bool {
	bare := l.policy() == ir.FixedPriority && l.target.Name != "generic" && (l.kernel == nil || l.kernel.Name == "freertos")
	return state.Hosted || bare && !state.Buffered
}

// readListedTexts makes the variadic functions that lead to vprintf and its kin read the strings that they are given.
func (l *loader) readListedTexts(c *census, callers []*frontend.Symbol) {
	var wrappers symbols
	wrappers.add(callers...)
	for i := 0; i < len(wrappers.list); i++ {
		if s := wrappers.list[i]; s.Type().Variadic {
			l.effects.of[s] = &frontend.Effect{Texts: ^frontend.Arguments(0) << s.Params}
		} else {
			for _, call := range c.callers[s] {
				wrappers.add(call.Caller)
			}
		}
	}
}
