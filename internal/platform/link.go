package platform

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/suggest"
)

func (l *loader) link() (err error) {
	options := frontend.Options{Tasks: l.kernel != nil || len(l.named.tasks) > 0}
	if l.kernel != nil {
		options.Kernel = l.kernel.Owns()
	}
	l.linked, err = frontend.Link(l.target, slices.Concat(l.units, l.models), options)
	return err
}

// checkDescribed reports a function that a flag describes and that the program does not have.
func (l *loader) checkDescribed(functions []described) error {
	if len(functions) == 0 {
		return nil
	}
	// The models are not there yet, so this links the program alone.
	if err := l.link(); err != nil {
		return err
	}
	for _, d := range functions {
		if !l.mentions(d.name) || l.hasVariable(d.name) {
			return fmt.Errorf("--%s: the program has no function %s%s", d.flag, d.name, suggest.Hint(d.name, l.functionNames()))
		}
	}
	return nil
}

func (l *loader) hasVariable(name string) bool {
	return slices.ContainsFunc(l.linked.Lookup(name), func(s *frontend.Symbol) bool { return !s.Function })
}

func (l *loader) functionNames() []string {
	var names []string
	for _, s := range l.linked.Functions() {
		if !s.Model {
			names = append(names, s.Name)
		}
	}
	return names
}

// function returns the one function with a body that a flag names. others are more names to suggest.
func (l *loader) function(flag, name string, others ...string) (*frontend.Symbol, error) {
	var found []*frontend.Symbol
	var places []string
	name, file, _ := strings.Cut(name, "@")
	for _, s := range l.linked.Lookup(name) {
		if s.Defined && s.Function && (!s.Model || !s.Static) && (file == "" || strings.HasSuffix("/"+filepath.ToSlash(s.Pos.File), "/"+path.Clean(filepath.ToSlash(file)))) {
			found, places = append(found, s), append(places, s.Pos.File)
		}
	}
	// Of several, a name alone means the one that the linker knows by it.
	if i := slices.IndexFunc(found, func(s *frontend.Symbol) bool { return !s.Static }); i >= 0 {
		return found[i], nil
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf("--%s: %s is ambiguous: it is defined in %s; choose one as in %[2]s@%[4]s", flag, name, strings.Join(places, " and "), places[0])
	case file != "":
		return nil, fmt.Errorf("--%s: %s defines no function %s", flag, file, name)
	case l.foreignDefinition(name) != "":
		return nil, fmt.Errorf("--%s: %s", flag, l.foreignDefinition(name))
	case slices.Contains(l.functionNames(), name):
		return nil, fmt.Errorf("--%s: %s is declared, but none of the files defines it", flag, name)
	default:
		return nil, fmt.Errorf("--%s: the program defines no function %s%s", flag, name, suggest.Hint(name, append(l.functionNames(), others...)))
	}
}

func (l *loader) findEntry() (err error) {
	if l.config.Library {
		return nil // findHandlers comes first
	}
	l.entry, err = l.function("entry", l.config.Entry)
	if err == nil || l.config.Entry != config.Defaults()["entry"] {
		return err
	}
	if loops := l.loopsOfStartUpAssembly(); len(loops) == 1 && l.foreignDefinition(l.config.Entry) == "" {
		l.entry, err = loops[0], nil
	} else if len(l.named.tasks) > 0 {
		l.entry, err = l.function("entry", emptyEntry)
	}
	return err
}

// callExports makes an entry function for a library. It calls each external function that is no handler,
// and that no handler alone calls.
func (l *loader) callExports() error {
	var handlers, exported []*frontend.Symbol
	for _, h := range l.handlers {
		handlers = append(handlers, h.symbol)
	}
	served := takeCensus(l.linked, handlers)
	for _, s := range l.linked.Functions() {
		isPartOfHandler := served.live.has[s] && slices.ContainsFunc(words(s.Name), isHandlerWord)
		if s.Defined && !s.Static && !s.Model && s.Alias == "" && !slices.Contains(handlers, s) && !isPartOfHandler && !l.linked.Survey(s).Endless {
			exported = append(exported, s)
		}
	}
	if len(exported) == 0 {
		return errors.New("--library: the program has no external function that is not a handler")
	}
	l.entry = l.linked.Caller("the application", exported)
	return nil
}

// namedRoots returns the entry function, the tasks that the user names, and what the platform itself calls.
func (l *loader) namedRoots() ([]*frontend.Symbol, error) {
	if l.config.Library {
		if err := l.callExports(); err != nil {
			return nil, err
		}
	}
	roots := []*frontend.Symbol{l.entry}
	for _, t := range l.named.tasks {
		task, err := l.function("task", t.name)
		if err != nil {
			return nil, err
		}
		roots = append(roots, task)
	}
	return slices.Concat(roots, l.linked.Lookup(startTasks),
		l.linked.Lookup(mutexTable), l.linked.Lookup(lockMutex), l.linked.Lookup(unlockMutex)), nil
}

// lower lowers all that the contexts can reach.
func (l *loader) lower() (err error) {
	roots := []*frontend.Symbol{l.entry}
	for _, h := range l.handlers {
		roots = append(roots, h.symbol)
	}
	roots, tasks := append(roots, l.roots[1:]...), l.roots[1:][:len(l.named.tasks)]
	if l.program, err = l.linked.Lower(roots...); err != nil {
		return err
	}
	l.program.Entry = l.entry.Func
	l.respellCalls()
	l.describeHandles()
	l.dropCalledGuesses()
	l.shareLocals()
	l.startTasks(tasks)
	return l.bindMutexes()
}

// respellCalls keeps the names of models and of headers' helpers out of reports.
func (l *loader) respellCalls() {
	for _, instr := range l.program.Instrs[1:] {
		if f := l.program.Callee(instr); f != nil && f.Model {
			site := &l.program.Sites[instr.Site]
			site.Text = l.target.Spelling(cmp.Or(site.Text, f.Name))
		}
	}
}
