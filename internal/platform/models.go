package platform

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/target"
)

// parseModels parses the model that is made from the configuration, and the built-in
// ones that the program needs. The earlier a model stands, the more its functions count.
func (l *loader) parseModels() (err error) {
	stated := l.named.handlers
	if l.spareLine {
		l.named.handlers = append(slices.Clip(stated), contextSpec{})
	}
	generated, err := l.generate()
	l.named.handlers = stated
	if err != nil {
		return err
	}
	var files []source.File
	if generated != "" {
		files = append(files, source.File{Path: "<configuration>", Role: source.Override, Text: []byte(generated)})
	}
	builtIn, uses := l.neededModels()
	files = slices.Concat(files, builtIn, l.kernelModels())
	if len(files) == 0 {
		return nil
	}
	defines := append(l.modelMacros(), uses...)
	for i := range files {
		files[i].Define = slices.Concat(defines, files[i].Define)
	}
	l.models, err = l.parse(files)
	return err
}

// neededModels returns the built-in models to link, and the macros that tell them what is used.
func (l *loader) neededModels() (files []source.File, macros []string) {
	offered := slices.Concat(l.target.Core, l.target.Models, target.Library())
	hasAssembly := slices.ContainsFunc([]string{"asm", "__asm", "__asm__"}, l.mentions)
	wanted := func(name string) bool {
		return l.mentions(name) || l.mentions("__builtin_"+name) || strings.HasPrefix(name, target.WrapperPrefix) ||
			hasAssembly && slices.ContainsFunc(l.target.Idioms, func(idiom target.Idiom) bool { return idiom.Call == name })
	}
	for i, m := range offered {
		if m.Sign != "" && !l.mentions(m.Sign) {
			continue
		}
		text, names := m.Excerpt(wanted)
		if len(names) == 0 && i >= len(l.target.Core) {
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
	return files, macros
}

// modelMacros returns the macros that describe the machine to the models.
func (l *loader) modelMacros() []string {
	flag := l.machine.Flag
	macros := []string{
		fmt.Sprintf("FLAG=%#xu", flag.Address), fmt.Sprintf("FLAG_MASK=%#x", flag.Mask), fmt.Sprintf("FLAG_OPEN=%#x", flag.Value),
		fmt.Sprintf("LINES=%#xu", l.machine.Address(target.Lines)),
	}
	for p, name := range target.PseudoMacros {
		macros = append(macros, fmt.Sprintf("%s=%#xu", name, l.machine.Address(target.Pseudo(p))))
	}
	for _, name := range slices.Sorted(maps.Keys(l.settings)) {
		macros = append(macros, fmt.Sprintf("%s=%d", name, l.settings[name]))
	}
	return macros
}
