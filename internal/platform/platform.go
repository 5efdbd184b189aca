// Package platform turns a configuration into the program that the engines check. It parses
// the project, links the models of the target, the C library and the kernel that the program
// needs, finds the handlers, and describes the interrupt controller and the scheduler.
//
// What comes out is simplified, finished and validated, and has at least one handler or task.
// Every assumption made on the way stands in the model's remarks.
package platform

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/frontend/source/lex"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/project"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/simplify"
	"github.com/irqcheck/irqcheck/internal/textfile"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// Loaded is a program on its machine.
type Loaded struct {
	Program *ir.Program
	Target  *target.Target
	Model   result.Model
	// Sources lists, sorted, the files on disk that the program was read from.
	Sources []string
	// Names gives, for each translation unit, the names that it can use.
	Names map[string]*lex.Vocabulary
	// Missing names the functions that have no body, model or description, those that matter most first.
	Missing []string
	// Sections has the critical sections that the user has described, and that of the kernel.
	Sections []target.Section

	// unnamed has the tasks among Model.Contexts whose function only an analysis can tell.
	unnamed map[result.Context]bool
}

// Load reads the program that c describes, as if some edits had been made.
func Load(ctx context.Context, c config.Config, edits ...textfile.Edit) (*Loaded, error) {
	c, files, err := project.Resolve(c)
	if err != nil {
		return nil, err
	}
	return load(ctx, c, files, simplify.Options{}, edits)
}

// LoadText is Load for a program of one file that is held in memory.
func LoadText(ctx context.Context, c config.Config, name, text string) (*Loaded, error) {
	return LoadTextWith(ctx, c, name, text, simplify.Options{})
}

// LoadTextWith is LoadText with a choice of simplifications.
func LoadTextWith(ctx context.Context, c config.Config, name, text string, passes simplify.Options) (*Loaded, error) {
	file := source.File{Path: name, Text: []byte(text), Include: c.Include, Define: c.Define, Undefine: c.Undefine}
	return load(ctx, c, project.Files{C: []source.File{file}}, passes, nil)
}

// loader holds what the stages of one load hand on to each other.
type loader struct {
	ctx     context.Context
	config  config.Config
	files   []source.File
	edits   []textfile.Edit
	foreign []string // the files in other languages
	// described is set if they are all that a build compiles.
	described bool
	passes    simplify.Options
	target    *target.Target
	machine   *target.Interrupts
	named     named
	chip      chip

	units        []*source.Unit // the program and the user's models
	models       []*source.Unit // the built-in ones
	sources      []string
	vocabularies map[string]*lex.Vocabulary
	kernel       *target.Kernel // nil for none
	settings     map[string]int64
	lines        lineBits

	linked   *frontend.Linked
	entry    *frontend.Symbol
	handlers []*handler
	program  *ir.Program
	remarks  []string
	unseen
	// masksByLine is set if the program uses enable_isr or disable_isr.
	masksByLine bool
}

func load(ctx context.Context, c config.Config, files project.Files, passes simplify.Options, edits []textfile.Edit) (*Loaded, error) {
	l := &loader{ctx: ctx, edits: edits, config: c.WithDefaults(), files: files.C, foreign: files.Foreign, described: files.Whole, passes: passes, remarks: files.Remarks, vocabularies: map[string]*lex.Vocabulary{}}
	if err := l.run(
		l.chooseTarget, l.fitTarget, l.readNames, l.setKernelAside, l.parseProgram, l.chooseKernel,
		l.findCode, l.lower, l.buildMachine, l.applyFacts, l.dropSources, l.finish,
	); err != nil {
		return nil, err
	}
	slices.Sort(l.sources)
	loaded := &Loaded{Program: l.program, Target: l.target, Sources: slices.Compact(l.sources), Names: l.vocabularies, Missing: l.missing, unnamed: map[result.Context]bool{}}
	loaded.Model, loaded.Sections = l.describe(loaded.unnamed), l.sections()
	return loaded, nil
}

func (l *loader) sections() (sections []target.Section) {
	if c := l.config; len(c.SaveFn) > 0 && len(c.RestoreFn) > 0 {
		sections = append(sections, target.Section{Needs: c.SaveFn[0], Before: "unsigned long {saved} = " + c.SaveFn[0] + "();", After: c.RestoreFn[0] + "({saved});"})
	}
	if c := l.config; len(c.MaskFn) > 0 && len(c.UnmaskFn) > 0 && !strings.Contains(c.MaskFn[0]+c.UnmaskFn[0], "=") {
		sections = append(sections, target.Section{Needs: c.MaskFn[0], Before: c.MaskFn[0] + "();", After: c.UnmaskFn[0] + "();"})
	}
	if l.kernel != nil && l.kernel.Section.Needs != "" {
		sections = append(sections, l.kernel.Section)
	}
	return sections
}

func (l *loader) run(stages ...func() error) error {
	for _, stage := range stages {
		if err := cmp.Or(stage(), l.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// findCode links the program and finds all that runs. Lines get their bits before that,
// so it starts over if it comes upon a handler that needs one more.
func (l *loader) findCode() error {
	l.handlers, l.entry, l.unseen = nil, nil, unseen{spareLine: l.spareLine}
	err := l.run(l.parseModels, l.link, l.readHeaders, l.describeFunctions, l.findEntry, l.findHandlers, l.findRoots)
	if err != nil || l.spareLine || !l.machine.Numbered || !slices.ContainsFunc(l.handlers, func(h *handler) bool { return len(l.ownGates(h)) == 0 }) {
		return err
	}
	l.spareLine = true
	return l.findCode()
}

func (l *loader) chooseTarget() (err error) {
	if err := l.config.Validate(); err != nil {
		return err
	}
	if l.target, err = target.Lookup(l.config.Target, l.config.MCU); err != nil {
		return err
	}
	l.target.AtomicBytes = cmp.Or(l.config.AtomicBytes, l.target.AtomicBytes)
	l.machine, l.remarks = &l.target.Interrupts, append(l.remarks, l.target.Remarks...)
	return project.ApplyLayout(&l.target.ABI, l.config.Layout)
}

func (l *loader) parseProgram() (err error) {
	for _, path := range l.config.Model {
		model := l.files[0]
		model.Path, model.Text, model.Role = path, nil, source.Override
		l.files = append(l.files, model)
	}
	l.units, err = l.parse(l.files)
	return err
}

func (l *loader) parse(files []source.File) ([]*source.Unit, error) {
	options := source.Options{Target: l.target, Encoding: l.config.Encoding, Headers: []fs.FS{target.Headers}, Jobs: l.config.Jobs, Edits: l.edits}
	units, err := source.Parse(l.ctx, options, files)
	for _, unit := range units {
		l.sources = append(l.sources, unit.Files...)
		l.vocabularies[unit.Path] = unit.Names
	}
	return units, err
}

// dropSources lets go of the syntax trees, which take far more memory than the program.
func (l *loader) dropSources() error {
	l.masksByLine = l.mentions("enable_isr") || l.mentions("disable_isr")
	l.units, l.models, l.linked, l.entry = nil, nil, nil, nil
	l.search, l.effects = search{}, effects{stated: l.effects.stated}
	for _, h := range l.handlers {
		h.symbol = nil
	}
	// Collecting now costs little, and lets the later stages reuse the memory.
	if len(l.program.Instrs) > largeProgram {
		runtime.GC()
	}
	return nil
}

const largeProgram = 20_000 // instructions

func (l *loader) finish() error {
	simplify.Run(l.program, l.passes)
	l.specialiseTasks()
	l.finishMachine()
	if err := l.assumeMachineChanges(); err != nil {
		return err
	}
	if err := l.program.Validate(); err != nil {
		return fmt.Errorf("internal error: %w", err)
	}
	return l.requireContexts()
}

func (l *loader) remark(format string, args ...any) {
	l.remarks = append(l.remarks, fmt.Sprintf(format, args...))
}
