package platform

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// unseen holds what is known of the code that the sources do not show, or do not show to run.
type unseen struct {
	search
	effects effects
	// missing names the missing functions, and calledBack the functions that they are taken to call.
	missing, calledBack []string
	gaps                []result.Gap
	// orphans has the lines that are enabled without a handler.
	orphans []int
	// opened has the gates that a function without a body is stated or assumed to open.
	opened map[ir.Bits]bool
	// spareLine asks for an enable bit for the handlers that have no line.
	spareLine bool
}

// search is the state of findRoots.
type search struct {
	// roots has the entry function and the tasks; inThreads and inHandlers, what is called back from those and from handlers.
	roots, inThreads, inHandlers []*frontend.Symbol
	// placed has the functions for which it is settled how they come to run.
	placed     map[*frontend.Symbol]bool
	unread     map[string]bool     // the handlers in other languages
	unknowns   []frontend.Callback // for the start of the entry function
	reset      *frontend.Symbol    // the function that a vector table has for reset, or nil
	hasWriters bool
	// ownFiles and leftOut remember the answers of isOwn and mayBeLeftOut.
	ownFiles, leftOut map[string]bool
	kernelOwns        func(name string) bool
	// Of the files that are not C, these have the text, the weak names, the files that have each name, and the one that defines it.
	definedIn    map[string]string
	foreignText  map[string]string
	weakIn       map[string]map[string]bool
	foreignNames map[string][]string
}

// findRoots finds the code that runs although nothing calls it. Each piece becomes a call at the start
// of the entry function, a handler, or a part of what some call does. Since that code may lead to more, it repeats.
func (l *loader) findRoots() (err error) {
	if l.roots, err = l.namedRoots(); err != nil {
		return err
	}
	l.placed, l.unread, l.ownFiles, l.leftOut = map[*frontend.Symbol]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	if l.kernel != nil {
		l.kernelOwns = l.kernel.Owns()
	}
	l.readVectorTables()
	l.findUnchecked()
	l.surroundEntry()
	for {
		var roots []*frontend.Symbol
		for _, h := range l.handlers {
			roots = append(roots, h.symbol)
		}
		c, known := takeCensus(l.linked, slices.Concat(l.roots, roots, l.inThreads, l.inHandlers)), len(l.placed)
		if l.findInstalled(c); len(l.placed) > known {
			continue
		}
		if l.findNamedAfterLines(c); len(l.placed) > known {
			continue
		}
		l.findOrphans(c)
		handlers := c.footprint(nil, slices.Concat(roots, l.inHandlers)...)
		if l.findCallbacks(c, handlers); len(l.placed) == known || l.ctx.Err() != nil {
			l.shareLibraryState(c, handlers)
			return nil
		}
	}
}

// addHandler makes a handler of a function, unless it is the handler of that line already.
// If call is not nil, it stands between the hardware and the function.
func (l *loader) addHandler(f, call *frontend.Symbol, line int) {
	l.placed[f] = true
	v := l.vector(line)
	if line == target.NoLine {
		v.HasLine = false
	}
	v.Name = f.Name
	same := slices.IndexFunc(l.handlers, func(h *handler) bool { return l.linked.Resolve(h.symbol) == f })
	switch {
	case same >= 0 && l.handlers[same].HasLine && l.handlers[same].Line == line, same >= 0 && line == target.NoLine:
		return
	case same >= 0 && !l.handlers[same].HasLine:
		if l.handlers[same].Guessed = false; l.handlers[same].stated == 0 {
			v.Name = l.handlers[same].Name
			l.handlers[same].Vector = v
		}
		return
	case call == nil && (same >= 0 || f.Params > 0):
		call = l.linked.Install(frontend.Callback{Function: f}, true).Handler
	}
	l.handlers = append(l.handlers, &handler{Vector: v, symbol: cmp.Or(call, f)})
}

// doesNothing reports whether a function is a default handler, which only returns, spins or panics.
func (l *loader) doesNothing(f *frontend.Symbol) bool {
	v := l.linked.Survey(f)
	return v.Endless || v.Halts && len(v.Writes) == 0 || !v.Accesses && len(v.Calls)+len(v.Indirect) == 0
}

// readVectorTables adds the handlers that a table in C or in assembly lists, or that a weak alias names.
func (l *loader) readVectorTables() {
	for _, s := range l.linked.Functions() {
		if !s.Weak || s.Alias == "" {
			continue
		}
		f := l.linked.Resolve(s)
		if v, ok := l.identify(&frontend.Symbol{Name: s.Name}); ok && v.HasLine && !l.doesNothing(f) && l.touchesVariables(f) {
			l.addHandler(f, nil, v.Line)
		}
	}
	layout := l.target.VectorTable()
	if layout == nil {
		return
	}
	for _, s := range l.linked.Variables() {
		section, _ := s.Argument("section")
		l.readVectorTable(layout, l.linked.Slots(s), isVectorSection(section), strings.HasSuffix(section, ".1"))
	}
	for _, path := range l.foreign {
		for _, slots := range l.tablesIn(l.peekForeign(path)) {
			l.readVectorTable(layout, slots, false, false)
		}
	}
}

func (l *loader) touchesVariables(f *frontend.Symbol) bool {
	reach := (&census{Linked: l.linked}).footprint(nil, f)
	return len(reach.reads.list)+len(reach.writes.list) > 0 ||
		slices.ContainsFunc(reach.functions.list, func(s *frontend.Symbol) bool { return len(l.linked.Survey(s).Indirect) > 0 })
}

func isVectorSection(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "vec") || strings.Contains(name, "isr") || name == "reset"
}

// readVectorTable adds the handlers of a table of addresses, if it is a vector table. Its place in the
// whole is told by the function for reset, by a handler with a known line, or else by being the second part.
func (l *loader) readVectorTable(layout *target.VectorTable, slots []frontend.Slot, isTable, isSecond bool) {
	first := layout.First
	if isSecond {
		first = 0
	}
	for _, slot := range slots {
		if slot.Index <= layout.Reset && (slot.Symbol == l.entry || strings.Contains(strings.ToLower(slot.Name), "reset")) && !isSecond &&
			(isTable || len(slots) > layout.First/2 && slices.ContainsFunc(slots, func(s frontend.Slot) bool { return strings.Contains(strings.ToLower(s.Name), "fault") })) {
			first, isTable, l.reset = layout.First-layout.Reset+slot.Index, true, slot.Symbol
			break
		}
		if v, ok := l.identify(&frontend.Symbol{Name: slot.Name}); ok && v.HasLine && isTable {
			first = slot.Index - v.Line
			break
		}
	}
	listed, named := map[*frontend.Symbol]int{}, map[string]int{}
	for _, slot := range slots {
		listed[slot.Symbol]++
		named[slot.Name]++
	}
	for _, slot := range slots {
		f, line := slot.Symbol, slot.Index-first
		if isTable && (f == nil || !f.Defined) && isHandlerLine(layout, line) && named[slot.Name] == 1 {
			l.findInAssembly(slot.Name)
		}
		if !isTable || f == nil || !f.Function || !f.Defined || f.Model || f == l.entry || l.kernelHandles(slot.Name) {
			continue
		}
		if l.placed[f] = true; isHandlerLine(layout, line) && !l.doesNothing(f) && (listed[f] == 1 || l.touchesVariables(f)) {
			l.addHandler(f, nil, line)
		}
	}
}

func isHandlerLine(layout *target.VectorTable, line int) bool {
	return line >= 0 || slices.Contains(layout.Lines, line)
}

// tablesIn returns each run of addresses in a text of assembly, as GNU as, armasm and IAR spell them.
func (l *loader) tablesIn(text string) (tables [][]frontend.Slot) {
	text = regexp.MustCompile(`(?s:/\*.*?\*/)|(?://|;|@).*`).ReplaceAllString(text, "")
	words := regexp.MustCompile(`^\s*(?:\w+:?\s+)?(?i:\.word|\.long|\.4byte|DCD|DC32)\s+(.*)`)
	var table []frontend.Slot
	for line := range strings.Lines(text + "\n.end") {
		m := words.FindStringSubmatch(line)
		if m == nil {
			if rest := strings.TrimSpace(line); rest != "" && !strings.HasSuffix(rest, ":") && table != nil {
				tables, table = append(tables, table), nil
			}
			continue
		}
		for name := range strings.SplitSeq(m[1], ",") {
			name = strings.Trim(name[:strings.IndexAny(name+"+", "+|")], "() \t\r") // less the Thumb bit
			table = append(table, frontend.Slot{Index: len(table), Symbol: l.ownFunction(name), Name: name})
		}
	}
	return tables
}

// findInstalled adds the handlers that the program installs as it runs: through a model, a table in RAM or a [[function]].
func (l *loader) findInstalled(c *census) {
	type installation struct {
		f    *frontend.Symbol
		line int
	}
	var found []installation
	for _, s := range c.live.list {
		for _, operands := range c.Survey(s).Installs {
			for _, values := range c.Evaluate(s, operands, c.callers) {
				line := target.NoLine
				if n := ir.Signed(values[0].Bits, int(values[0].Width)); values[0].Reg == 0 && n != noLine {
					line = int(n)
				}
				functions := []*frontend.Symbol{c.Pointee(values[1])}
				if values[1].Reg != 0 {
					functions = slices.DeleteFunc(slices.Clone(c.taken.list), func(f *frontend.Symbol) bool { return c.arities[f.Params] || c.Survey(f).Endless })
				}
				for _, f := range functions {
					if i := (installation{f, line}); f != nil && f.Function && f.Defined && !l.placed[f] && !slices.Contains(found, i) {
						found = append(found, i)
					}
				}
			}
		}
	}
	for _, i := range found {
		in := l.linked.Install(frontend.Callback{Function: i.f}, false)
		in.Line, in.HasLine = int64(i.line), i.line != target.NoLine
		l.linked.Installed = append(l.linked.Installed, in)
		l.addHandler(i.f, in.Handler, i.line)
	}
	l.findTablesInRAM(c)
	l.findStatedInstalls(c)
}

// noLine is IRQ_NO_LINE.
const noLine = -32767

func (l *loader) findTablesInRAM(c *census) {
	layout := l.target.VectorTable()
	if layout == nil {
		return
	}
	stores := func(visit func(address, value ir.Operand), wanted func(store []ir.Operand) bool) {
		for _, s := range c.live.list {
			for _, store := range slices.DeleteFunc(slices.Clone(c.Survey(s).Stores), func(store []ir.Operand) bool { return !wanted(store) }) {
				for _, values := range c.Evaluate(s, store, c.callers) {
					visit(values[0], values[1])
				}
			}
		}
	}
	tables := map[*frontend.Symbol]uint64{}
	stores(func(_, value ir.Operand) {
		if table := c.Pointee(value); table != nil && !table.Function {
			tables[table] = value.Bits
			l.readVectorTable(layout, c.Slots(table), true, false)
		}
	}, func(store []ir.Operand) bool { return store[0].Origin == ir.Device && store[0].Bits == layout.Register })
	known := maps.Clone(l.placed)
	stores(func(address, value ir.Operand) {
		start, isTable := tables[c.Pointee(address)]
		f, line := c.Pointee(value), int(address.Bits-start)/l.target.ABI.Pointer.Size-layout.First
		if isTable && f != nil && f.Function && f.Defined && !known[f] && isHandlerLine(layout, line) && !l.doesNothing(f) {
			l.addHandler(f, l.linked.InstallAt(f, address), line)
		}
	}, func([]ir.Operand) bool { return len(tables) > 0 })
}

func (l *loader) findStatedInstalls(c *census) {
	known, installed := maps.Clone(l.placed), map[*frontend.Symbol]*frontend.Installed{}
	for _, s := range c.live.list {
		for _, call := range c.Survey(s).Calls {
			stated := l.effects.stated[call.Callee.Name]
			if stated == nil {
				continue
			}
			arguments, names := splitArguments(stated.Installs)
			var callbacks []frontend.Callback
			for _, name := range names {
				callbacks = append(callbacks, frontend.Callback{Function: l.ownFunction(name)})
			}
			for i, arg := range call.Args {
				for _, values := range c.Evaluate(s, []ir.Operand{arg}, c.callers) {
					for _, f := range c.handed(frontend.Call{Args: values}) {
						if arguments.Has(i) {
							callbacks = append(callbacks, frontend.Callback{Function: f, Handed: true})
						}
					}
				}
			}
			for _, callback := range callbacks {
				if f := callback.Function; f != nil && !known[f] {
					if installed[f] == nil {
						installed[f] = l.addUnseenHandler(callback, false)
					}
					l.effectAt(call).Installs = append(l.effectAt(call).Installs, installed[f])
				}
			}
		}
	}
}

// addUnseenHandler lets an interrupt of missing code call a function. Nothing is known of that interrupt,
// so only what masks all others masks it, and it is the least urgent.
func (l *loader) addUnseenHandler(c frontend.Callback, fromStart bool) *frontend.Installed {
	in := l.linked.Install(c, fromStart)
	l.placed[c.Function] = true
	l.handlers = append(l.handlers, &handler{Vector: target.Vector{Name: c.Function.Name, PriorityText: "not known"}, symbol: in.Handler, assumed: true})
	return in
}
