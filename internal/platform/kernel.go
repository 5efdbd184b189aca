package platform

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/target"
)

// setKernelAside leaves out a kernel's own files, which its models replace. They are not even
// parsed, since a port may need macros that only its compiler defines.
func (l *loader) setKernelAside() error {
	for _, k := range target.Kernels() {
		if l.config.RTOS != "" && l.config.RTOS != k.Name {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(l.files), func(f source.File) bool { return l.belongsTo(k, f) })
		if len(own) > 0 {
			l.files = own
		}
	}
	return nil
}

func (l *loader) belongsTo(k *target.Kernel, file source.File) bool {
	sign, ok := k.Sources[filepath.Base(file.Path)]
	return ok && file.Text == nil && strings.Contains(l.peek(file.Path), sign)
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
	case evident == nil:
	case l.config.RTOS == "":
		l.kernel = evident
		l.remark("the program uses %s, so it is taken to run on %s", sign, evident.Title)
	case l.config.RTOS != evident.Name:
		l.remark("the program uses %s, but %s is not modelled under --rtos %s", sign, evident.Title, l.config.RTOS)
	}
	l.settings = map[string]int64{}
	l.readSettings(l.target.Settings)
	if l.kernel != nil {
		l.readSettings(l.kernel.Settings)
		l.remarks = append(l.remarks, l.kernel.Remarks(l.target, l.settings)...)
	}
	return nil
}

// evidentKernel returns the kernel that the program plainly uses, and the function that shows it.
func (l *loader) evidentKernel() (*target.Kernel, string) {
	for _, k := range target.Kernels() {
		if i := slices.IndexFunc(k.Signs, l.mentions); i >= 0 {
			return k, k.Signs[i]
		}
	}
	return nil, ""
}

func (l *loader) readSettings(settings []target.Setting) {
	for _, s := range settings {
		value, ok := l.macro(s.Name)
		if !ok {
			if value = s.Default; s.Remark != "" && slices.ContainsFunc(s.Matters, l.mentions) {
				l.remark("%s", s.Remark)
			}
		}
		l.settings[s.Name] = value
	}
}

// mentions reports whether the program, or a model of the user's, names an identifier.
func (l *loader) mentions(name string) bool {
	return slices.ContainsFunc(l.units, func(u *source.Unit) bool { return u.Mentions(name) })
}

func (l *loader) macro(name string) (int64, bool) {
	for _, unit := range l.units {
		if value, ok := unit.Macro(name); ok {
			return value, true
		}
	}
	return 0, false
}

// kernelModels returns the parts of the kernel's model that the program needs.
func (l *loader) kernelModels() (files []source.File) {
	if l.kernel == nil {
		return nil
	}
	var macros []string
	for _, m := range l.kernel.Models {
		text, names := m.Excerpt(l.mentions)
		if len(names) == 0 {
			continue
		}
		file := source.File{Path: "<" + m.File + ">", Role: source.Fallback, Text: text}
		if m.Replaces {
			file.Role = source.Override
		}
		files, macros = append(files, file), append(macros, "LINKS_"+strings.TrimSuffix(m.File, ".c"))
		for _, name := range names {
			macros = append(macros, "USES_"+name)
		}
	}
	for i := range files {
		files[i].Define = slices.Clip(macros)
	}
	return files
}

// kernelRoots returns the functions of the kernel's model that the platform itself calls.
func (l *loader) kernelRoots() []*frontend.Symbol { return l.linked.Lookup(bootKernel) }

// kernelHandlers returns the handler of the kernel's timer, if it runs code of the program.
func (l *loader) kernelHandlers() []*handler {
	if l.kernel == nil || l.kernel.TickHook == "" || l.settings[target.UsesTickHook] == 0 {
		return nil
	}
	hook, err := l.function("rtos", l.kernel.TickHook)
	if err != nil || l.handlerNamed(hook.Name) != nil {
		return nil
	}
	return []*handler{{Vector: target.Vector{Name: hook.Name}, symbol: hook, inKernel: true}}
}

const bootKernel = "__model_boot"
