package platform

import (
	"path/filepath"
	"slices"

	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/target"
)

// chooseKernel settles the kernel, sets its own sources aside, and reads the program's settings.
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
		l.units = slices.DeleteFunc(l.units, l.belongsToKernel)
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

func (l *loader) belongsToKernel(unit *source.Unit) bool {
	sign, ok := l.kernel.Sources[filepath.Base(unit.Path)]
	return ok && unit.Mentions(sign)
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
