package platform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/internal/svd"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// chip holds what the stages that describe the hardware hand on to each other.
type chip struct {
	// header describes the part, once sought. It may be nil.
	header         target.Header
	sought, fitted bool
	// smallModel is set if an 8051's variables lie in its internal memory unless they say otherwise.
	smallModel bool
	// latches counts the reserved bits that are given out.
	latches int
}

// lineSuffix ends the name of each line in a CMSIS device header.
const lineSuffix = "_IRQn"

// fitTarget makes the target's description fit the compiler's options.
func (l *loader) fitTarget() error {
	if level := l.config.Optimize; l.target.InPlace.NeedsOptimizer && (level == "0" || level == "g") {
		l.target.InPlace = target.InPlace{}
	}
	return nil
}

// readHeaders makes the target's description fit the part that the program's headers describe.
func (l *loader) readHeaders() error {
	if l.chip.fitted {
		return nil
	}
	if known := len(l.target.Remarks); l.target.Fit != nil {
		l.target.Fit(l.target, constants{l})
		l.remarks = append(l.remarks, l.target.Remarks[known:]...)
	}
	if l.chip.fitted = true; l.target.ABI.StaticLocals {
		const internalBytes = 128
		l.chip.smallModel = l.linked.UnplacedBytes() <= internalBytes &&
			!slices.ContainsFunc([]string{"MEDIUM", "LARGE", "HUGE"}, func(model string) bool { return l.defines("__SDCC_MODEL_" + model) })
		l.target.InPlace.Variables = l.chip.smallModel
	}
	return nil
}

func (l *loader) defines(macro string) bool {
	return slices.ContainsFunc(l.units, func(u *source.Unit) bool { _, ok := u.MacroText(macro); return ok })
}

// connectPeripherals tells each handler what can raise its line, by the SVD file or else the device header.
func (l *loader) connectPeripherals() (err error) {
	var part *target.Part
	switch {
	case l.config.SVD != "" && !l.machine.HasPeripherals:
		return fmt.Errorf("--svd: the lines of %s are not numbered as in an SVD file", l.target.Name)
	case l.config.SVD != "":
		if part, err = svd.Read(l.config.SVD); err != nil {
			return err
		}
	case l.machine.HasPeripherals && constants{l}.Header() != nil:
		_, lines := l.linked.Enumerators(lineSuffix)
		part = target.ReadCMSIS(l.chip.header, lines, l.linked.Members)
	default:
		return nil
	}
	for _, h := range l.handlers {
		if h.HasLine && h.Line >= 0 {
			part.Connect(&h.Vector)
		}
	}
	l.machine.Flags = part.Flags()
	return nil
}

// finishMachine makes the changes to the simplified program that need its constant addresses.
func (l *loader) finishMachine() {
	if l.machine.Numbered {
		return
	}
	hidesWrites := l.resolveBitBands()
	use := l.surveyDevice()
	l.checkFlags(use)
	l.applyQuirks()
	l.checkSleeps()
	l.orderStores()
	l.splitWords()
	l.rankUnknown(use)
	l.gateRequests(use, hidesWrites)
}

// reserveBit returns a bit of state that starts as zero, or false if there is no more room.
func (l *loader) reserveBit(name string) (ir.Bits, bool) {
	n := l.chip.latches
	bit := ir.Bits{Name: name, Address: l.machine.Address(target.Latches) + uint64(n/8), Mask: 1 << (n % 8), Value: 1 << (n % 8)}
	if bit.Address > ir.Mask(l.program.PointerBits) {
		return bit, false
	}
	l.chip.latches++
	l.declare(target.State("the state of the peripherals", bit.Address, 0))
	return bit, true
}

// handlerCode returns the functions that handlers may run.
func (l *loader) handlerCode() map[*ir.Function]bool {
	var roots []*ir.Function
	for _, h := range l.program.Controller.Handlers {
		roots = append(roots, h.Func)
	}
	return l.callGraph().reach(roots...)
}

// constants shows the target what the program says about the chip.
type constants struct{ *loader }

func (c constants) Constant(name string) (int64, bool) {
	if value, ok := c.settings[name]; ok {
		return value, true
	}
	if c.linked != nil {
		if value, ok := c.linked.Enumerator(name); ok {
			return value, true
		}
	}
	return c.macro(name)
}

func (c constants) Placed() []ir.Bits { return c.linked.Placed() }

func (c constants) Header() target.Header {
	if c.chip.sought {
		return c.chip.header
	}
	unit, name := (*source.Unit)(nil), c.target.Header
	if name == "" {
		unit, _ = c.linked.Enumerators(lineSuffix)
		name = "the device header"
	} else {
		unit = c.toolchainHeader()
	}
	if c.chip.sought = true; unit != nil {
		c.chip.header = unitHeader{unit, name, unit.MacroNames()}
	}
	return c.chip.header
}

// toolchainHeader returns a unit that includes the target's header, or nil. If the program has none, it makes one.
func (l *loader) toolchainHeader() *source.Unit {
	for _, u := range l.units {
		if _, ok := u.MacroText(l.target.Sign); ok {
			return u
		}
	}
	file := source.File{Path: "<the part>", Include: l.files[0].Include, Text: []byte("#include <" + l.target.Header + ">\n")}
	units, err := source.Parse(l.ctx, source.Options{Target: l.target}, []source.File{file})
	if err != nil || !slices.ContainsFunc(units[0].MacroNames(), func(name string) bool { return strings.HasSuffix(name, "_vect_num") }) {
		return nil // the toolchain is not installed, or does not know the part
	}
	return units[0]
}

type unitHeader struct {
	unit   *source.Unit
	name   string
	macros []string
}

func (h unitHeader) Name() string     { return h.name }
func (h unitHeader) Macros() []string { return h.macros }

func (h unitHeader) Cast(name string) (string, uint64, bool) {
	pointee, value, ok := h.unit.MacroCast(name)
	return pointee, uint64(uint32(value)), ok
}
