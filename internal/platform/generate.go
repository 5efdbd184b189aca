package platform

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Names in the generated model.
const (
	startTasks  = "__model_start_tasks"
	emptyEntry  = "__model_entry"
	mutexTable  = "__model_mutexes"
	lockMutex   = "__model_lock"
	unlockMutex = "__model_unlock"
)

// The second half of the table is recursive.
const mutexModel = `struct irq_mutex %s[2 * %d] = { [%[2]d ... 2 * %[2]d - 1] = { .recursive = 1 } };
unsigned long %[3]s(void *mutex) { __irq_lock(mutex, IRQ_FOREVER, 0); return __irq_input(); }
unsigned long %s(void *mutex) { __irq_unlock(mutex); return __irq_input(); }
`

// unboundLock is what remains of a lock function once bindMutexes has replaced its direct calls.
const unboundLock = `__irq_unsupported("a lock function that is called through a pointer");`

// generate returns the C model of the functions that the configuration describes.
func (l *loader) generate() (string, error) {
	l.planLines()
	functions, err := l.describedFunctions()
	if err = cmp.Or(err, l.checkDescribed(functions)); err != nil {
		return "", err
	}
	var text strings.Builder
	text.WriteString(l.lineFunctions())
	for _, f := range functions {
		fmt.Fprintf(&text, "unsigned long %s(void *first) { %s return __irq_input(); }\n", f.name, f.body)
	}
	if len(l.lockFunctions())+len(l.config.UnlockFn) > 0 {
		fmt.Fprintf(&text, mutexModel, mutexTable, maxMutexes, lockMutex, unlockMutex)
	}
	text.WriteString(l.taskStarter())
	if text.Len() == 0 {
		return "", nil
	}
	return "#include <irqcheck_mask.h>\n" + text.String(), nil
}

// saveAndRestore describes the functions of --save-fn and --restore-fn. If no state is passed, they count.
func (l *loader) saveAndRestore() (all []described, err error) {
	if (len(l.config.SaveFn) == 0) != (len(l.config.RestoreFn) == 0) {
		return nil, errors.New("--save-fn and --restore-fn go together: name at least one function for each")
	}
	save, restore := "return __model_save_and_mask();", "RESTORE((size_t)first);"
	if slices.ContainsFunc(l.config.RestoreFn, func(name string) bool { s := l.declaration(name); return s != nil && s.TakesNothing() }) {
		save, restore = "__model_enter_critical();", "__model_leave_critical();"
	}
	for _, name := range l.config.SaveFn {
		all = append(all, described{"save-fn", name, save})
	}
	for _, name := range l.config.RestoreFn {
		all = append(all, described{"restore-fn", name, restore})
	}
	return all, nil
}

// lineFunctions returns enable_isr and disable_isr, unless a flag gives them another meaning.
func (l *loader) lineFunctions() string {
	if !l.machine.Numbered || len(l.named.masks) == 0 && !l.mentions("enable_isr") && !l.mentions("disable_isr") {
		return ""
	}
	word := "unsigned"
	if len(l.lines.keys) > 32 {
		word = "unsigned long long"
	}
	text := "typedef " + word + " word;\n"
	for _, verb := range []string{"enable", "disable"} {
		text += fmt.Sprintf("static void __model_%s(int n) {\n%s}\n", verb, l.lines.switchLines(verb == "enable"))
		if !slices.ContainsFunc(l.named.masks, func(m maskSpec) bool { return m.name == verb+"_isr" }) {
			text += fmt.Sprintf("void %s_isr(int n) { __model_%[1]s(n); }\n", verb)
		}
	}
	return text
}

// described is a function that a flag gives a meaning.
type described struct{ flag, name, body string }

func (l *loader) describedFunctions() ([]described, error) {
	all, err := l.saveAndRestore()
	if err != nil {
		return nil, err
	}
	for _, m := range l.named.masks {
		all = append(all, described{m.flag(), m.name, l.maskStatement(m)})
	}
	for _, name := range l.config.LockFn {
		all = append(all, described{"lock-fn", name, unboundLock})
	}
	for _, name := range l.config.RecursiveLockFn {
		all = append(all, described{"recursive-lock-fn", name, unboundLock})
	}
	for _, name := range l.config.UnlockFn {
		all = append(all, described{"unlock-fn", name, unboundLock})
	}
	for _, name := range l.config.DelayFn {
		all = append(all, described{"delay-fn", name, "BLOCK(IRQ_TIMED);"})
	}
	var merged []described
	for _, d := range all {
		i := slices.IndexFunc(merged, func(m described) bool { return m.name == d.name })
		switch {
		case i < 0:
			merged = append(merged, d)
		case merged[i].flag != d.flag:
			return nil, fmt.Errorf("%s is named by both --%s and --%s", d.name, merged[i].flag, d.flag)
		case !strings.Contains(merged[i].body, d.body):
			// One function may switch several lines.
			merged[i].body = "__irq_atomic_begin(); " + merged[i].body + d.body + " __irq_atomic_end();"
		}
	}
	return merged, nil
}

func (l *loader) maskStatement(m maskSpec) string {
	if l.machine.Numbered {
		verb, line := "disable", allLines
		if m.opens {
			verb = "enable"
		}
		if m.hasLine {
			line = m.line
		}
		return fmt.Sprintf("__model_%s(%d);", verb, line)
	}
	gate := l.machine.Flag
	if m.hasLine {
		gate = append(l.lines.gates(int64(m.line)), l.vector(m.line).Enable...)[0]
	}
	if m.opens {
		return fmt.Sprintf("__irq_unmask((void *)%#xu, 1, %d, %d);", gate.Address, gate.Mask, gate.Value)
	}
	return fmt.Sprintf("__irq_mask((void *)%#xu, 1, %d, %d);", gate.Address, gate.Mask, gate.Value^gate.Mask)
}

// taskStarter returns a function that takes the address of each --task and starts them all, once.
func (l *loader) taskStarter() string {
	if len(l.named.tasks) == 0 {
		return ""
	}
	var params []string
	var body strings.Builder
	if !l.machine.Numbered {
		body.WriteString("SET_FLAG(1);\n")
	}
	for i, t := range l.named.tasks {
		params = append(params, fmt.Sprint("void *code", i))
		fmt.Fprintf(&body, "spawn_task(code%d, 0, %d, sizeof(struct irq_task));\n", i, l.kernel.Urgency(cmp.Or(t.priority, 1)))
	}
	return fmt.Sprintf(`void %s(void) {}
void %s(%s) {
static u8 started;
__irq_atomic_begin();
if (!started) {
started = 1;
%s}
__irq_atomic_end();
}
`, emptyEntry, startTasks, strings.Join(params, ", "), &body)
}
