package platform

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/target"
)

// usualSyscallPriority is that of the projects that STM32CubeMX generates.
const usualSyscallPriority = 0x50

const mainPriority = "MAIN_PRIORITY"

// admits reports whether the configuration leaves room for a kernel.
func (l *loader) admits(k *target.Kernel) bool {
	return l.config.RTOS == k.Name || l.config.RTOS == "" && (!k.Describable || len(l.config.Task) == 0)
}

// setKernelAside leaves out the files of a kernel or another framework that its models replace. They are not even
// parsed, since a port may need macros that only its compiler defines.
func (l *loader) setKernelAside() error {
	frameworks := target.Frameworks()
	for _, k := range target.Kernels() {
		if l.admits(k) {
			frameworks = append(frameworks, k.Framework)
		}
	}
	for _, k := range frameworks {
		if k.Sources == "" {
			continue
		}
		name := regexp.MustCompile(`^(` + k.Sources + `)\.c$`)
		own := slices.DeleteFunc(slices.Clone(l.files), func(f source.File) bool {
			return f.Text == nil && name.MatchString(filepath.Base(f.Path)) && regexp.MustCompile(k.Inside).MatchString(l.peek(f.Path))
		})
		if len(own) > 0 {
			l.files = own
		}
	}
	return nil
}

// chooseKernel settles the kernel, and reads the program's settings.
func (l *loader) chooseKernel() (err error) {
	evident, sign := l.evidentKernel()
	if l.config.RTOS != "" {
		if l.kernel, err = target.LookupKernel(l.config.RTOS); err != nil {
			return err
		}
	}
	switch {
	case evident == nil, l.kernel != nil && (l.kernel.Name == evident.Name || l.kernel.Owns()(sign)):
	case l.config.RTOS != "":
		l.remark("the program uses %s, but %s is not modelled under --rtos %s", sign, evident.Title, l.config.RTOS)
	case !l.admits(evident) || evident.Describable && l.isModelledByUser(sign):
		l.remark("the program uses %s, but its tasks are taken as described; --rtos %s would find them", sign, evident.Name)
	default:
		l.kernel = evident
		l.remark("the program uses %s, so it is taken to run on %s", sign, evident.Title)
	}
	l.settings = map[string]int64{}
	l.readSettings(l.target.Settings)
	for _, f := range l.frameworks() {
		l.readSettings(f.Settings)
	}
	if l.kernel != nil && l.kernel.Measured != "" {
		l.settings["POINTEE_SIZE"] = 0
		if s := l.declaration(l.kernel.Measured); s != nil {
			l.settings["POINTEE_SIZE"] = s.PointeeSize()
		}
	}
	if l.kernel != nil && l.kernel.Main != nil {
		l.settings[mainPriority] = l.kernel.Main(l.settings)
	}
	l.assumeSyscallPriority()
	return nil
}

// assumeSyscallPriority settles what a critical section of FreeRTOS masks if the configuration is not seen.
// A level makes sense only if the handlers have their priorities in the NVIC.
func (l *loader) assumeSyscallPriority() {
	if value, ok := l.settings[target.SyscallPriority]; !ok || value != 0 || !slices.Contains(l.target.Defines, "__thumb2__=1") ||
		!slices.ContainsFunc([]string{"vPortEnterCritical", "taskENTER_CRITICAL", "portENTER_CRITICAL"}, l.names) {
		return
	}
	if len(l.config.ISR) > 0 || !l.names("IRQn_Type") {
		l.remark("%s is not known, so a critical section is taken to mask every handler", target.SyscallPriority)
		return
	}
	l.settings["ASSUMED_LEVEL"] = usualSyscallPriority
	l.remark("%s is not known, so it is taken to be %#x", target.SyscallPriority, usualSyscallPriority)
}

// evidentKernel returns the kernel that the program plainly uses, and the function that shows it.
func (l *loader) evidentKernel() (*target.Kernel, string) {
	for _, k := range target.Kernels() {
		for _, sign := range k.Signs {
			if !l.names(sign) {
				continue
			}
			if count, counted := k.Parameters[sign]; counted {
				if s := l.declaration(sign); s == nil || s.Params != count {
					continue
				}
			}
			return k, sign
		}
	}
	return nil, ""
}

// declaration returns a function as the program declares it, or nil.
func (l *loader) declaration(name string) *frontend.Symbol {
	// An error is reported when the models are linked too.
	if !l.names(name) || l.linked == nil && l.link() != nil || len(l.linked.Lookup(name)) == 0 {
		return nil
	}
	return l.linked.Lookup(name)[0]
}

func (l *loader) isModelledByUser(name string) bool {
	return slices.ContainsFunc(l.units, func(u *source.Unit) bool { return u.Role == source.Override && u.Mentions(name) })
}

// frameworks returns the kernel, and then the libraries that the program shows signs of.
func (l *loader) frameworks() []target.Framework {
	found := slices.DeleteFunc(target.Frameworks(), func(f target.Framework) bool { return !slices.ContainsFunc(f.Signs, l.names) })
	if l.kernel == nil {
		return found
	}
	return slices.Insert(found, 0, l.kernel.Framework)
}

func (l *loader) readSettings(settings []target.Setting) {
	for _, s := range settings {
		value, ok := l.setting(s.Name)
		if !ok {
			if value = s.Default; s.Remark != "" && slices.ContainsFunc(s.Matters, l.names) {
				l.remark("%s", s.Remark)
			}
		}
		l.settings[s.Name] = value
	}
}

// setting returns the value of a macro that is a number or an enumerator, or 1 for one that is empty.
func (l *loader) setting(name string) (int64, bool) {
	if value, ok := l.macro(name); ok {
		return value, true
	}
	for _, unit := range l.units {
		text, defined := unit.MacroText(name)
		switch {
		case !defined:
		case text == "":
			return 1, true
		case l.linked != nil || l.link() == nil:
			return l.linked.Enumerator(strings.Trim(text, "() "))
		}
	}
	return 0, false
}

// names reports whether the program, or a model of the user's, names an identifier.
func (l *loader) names(name string) bool {
	return slices.ContainsFunc(l.units, func(u *source.Unit) bool { return u.Mentions(name) })
}

// mentions is like names, and includes what the models of its frameworks need.
func (l *loader) mentions(name string) bool {
	return l.names(name) || strings.HasPrefix(name, "NVIC_") &&
		slices.ContainsFunc(l.frameworks(), func(f target.Framework) bool { return slices.Contains(f.Needs, name) })
}

func (l *loader) macro(name string) (int64, bool) {
	for _, unit := range l.units {
		if value, ok := unit.Macro(name); ok {
			return value, true
		}
	}
	return 0, false
}

// kernelModels returns the parts of the models of the kernel and of other frameworks that the program needs.
func (l *loader) kernelModels() (files []source.File) {
	k := cmp.Or(l.kernel, &target.Kernel{})
	var macros, used []string
	for _, name := range slices.DeleteFunc(slices.Clone(k.Hooks), func(name string) bool { return !l.names(name) }) {
		macros = append(macros, "NAMES_"+name)
	}
	for _, f := range l.frameworks() {
		for _, m := range f.Models {
			text, names := m.Excerpt(func(name string) bool { return slices.ContainsFunc(l.spellings(name), l.names) })
			if len(names) == 0 {
				continue
			}
			for _, name := range names {
				for _, alias := range slices.DeleteFunc(l.spellings(name)[1:], func(alias string) bool { return !l.names(alias) }) {
					text = fmt.Appendf(text, "void %s() __attribute__((alias(%q)));\n", alias, name)
				}
			}
			file := source.File{Path: "<" + m.File + ">", Role: source.Fallback, Text: text}
			if m.Replaces {
				file.Role = source.Override
			}
			files, macros, used = append(files, file), append(macros, "LINKS_"+strings.TrimSuffix(m.File, ".c")), append(used, names...)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(k.Groups)) {
		if slices.ContainsFunc(used, regexp.MustCompile(k.Groups[group]).MatchString) {
			macros = append(macros, "USES_"+group)
		}
	}
	for _, name := range used {
		macros = append(macros, "USES_"+name)
	}
	for i := range files {
		files[i].Define = slices.Clip(macros)
	}
	return files
}

// spellings returns the names under which the program may call a function of a model, its own first.
func (l *loader) spellings(name string) []string {
	names := []string{name}
	if l.kernel != nil && strings.HasPrefix(name, l.kernel.Stem) {
		for _, stem := range l.kernel.OtherStems {
			names = append(names, stem+name[len(l.kernel.Stem):])
		}
	}
	return names
}

// kernelHandlers returns the handler of the kernel's timer, if it runs code of the program.
func (l *loader) kernelHandlers() []*handler {
	tick := l.linked.Lookup(target.TickHandler)
	if len(tick) == 0 || l.handlerNamed(l.kernel.Tick) != nil {
		return nil
	}
	v := target.Vector{Name: l.kernel.Tick}
	if l.target.VectorTable() != nil {
		const sysTick = -1
		timer := l.vector(sysTick)
		v.Priority, v.PriorityText, v.Level, v.Registers = timer.Priority, timer.PriorityText, timer.Level, timer.Registers
	}
	return []*handler{{Vector: v, symbol: tick[0], inKernel: true}}
}
