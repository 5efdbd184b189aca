package generate

import (
	"fmt"
	"math/rand/v2"
)

// Planted is the access-order race of one module of generated firmware.
type Planted struct {
	Variable string
	Lines    [3]int // of the main loop's first access, the handler's, and the main loop's second
	// Protected names the module's other variable, which the main loop touches only with the
	// handler masked. Its accesses are interleaved only across turns of the main loop.
	Protected string
}

// Style is a way to write firmware. The zero value has four handlers of different priorities, which
// each call a quarter of the modules, and modules of straight code that mask their handler's line.
type Style struct {
	Name     string
	Dispatch Dispatch
	Section  Section
	// Branches gives each module a state machine and a counted loop; Drains, a loop over the items of a queue.
	Branches, Drains bool
	// Split puts each module in a file of its own.
	Split bool
}

// Dispatch is how an interrupt gets to a module.
type Dispatch uint8

// The ways to dispatch.
const (
	CallAll    Dispatch = iota
	ByFlag              // if its own status register says so
	BySwitch            // by the number that one register gives
	OwnHandler          // each module has a handler
)

// Section is how a module protects data.
type Section uint8

// The kinds of critical section.
const (
	MaskLine    Section = iota
	MaskAll             // disable_isr(-1)
	SavePrimask         // on a Cortex-M
)

// Styles lists a style for each departure from the plain one, and one with several.
func Styles() []Style {
	return []Style{
		{Name: "plain"}, {Name: "flags", Dispatch: ByFlag}, {Name: "switch", Dispatch: BySwitch}, {Name: "handlers", Dispatch: OwnHandler},
		{Name: "global", Section: MaskAll}, {Name: "primask", Section: SavePrimask},
		{Name: "queues", Drains: true}, {Name: "files", Split: true},
		{Name: "branches", Branches: true, Split: true}, // 10,000 of these have too many tokens for one file
		{Name: "mixed", Dispatch: ByFlag, Section: SavePrimask, Branches: true, Split: true},
	}
}

const firmwareHandlers = 4

type firmware struct {
	*generator
	Style
	modules int
}

// Firmware returns a program with independent modules under one main loop, and the race in each module.
func Firmware(modules int, seed uint64, style Style) (Program, []Planted) {
	f := firmware{&generator{Rand: rand.New(rand.NewPCG(seed, 0xf1))}, style, modules}
	if f.Section == SavePrimask {
		f.config.Target = "cortex-m3"
	}
	var units []string
	planted := make([]Planted, modules)
	for n := range planted {
		if n == 0 || f.Split {
			f.prototypes()
		}
		if planted[n] = f.module(n); f.Split {
			units, f.lines = append(units, f.text.String()), 0
			f.text.Reset()
		}
	}
	for n := 0; f.Split && n < modules; n++ {
		f.line("void serve%d(void); void poll%[1]d(void);", n)
	}
	f.handlersAndMain()
	return Program{Text: f.text.String(), Units: units, Config: f.config}, planted
}

func (f firmware) prototypes() {
	if f.Section == SavePrimask {
		f.line("unsigned __get_PRIMASK(void); void __set_PRIMASK(unsigned); void __disable_irq(void);")
	} else {
		f.line("void enable_isr(int); void disable_isr(int);")
	}
}

// lineOf returns the interrupt line that serves a module.
func (f firmware) lineOf(module int) int {
	if f.Dispatch == OwnHandler {
		return module + 1
	}
	return module%firmwareHandlers + 1
}

func (f firmware) handlersAndMain() {
	served := map[int][]int{}
	for n := range f.modules {
		served[f.lineOf(n)] = append(served[f.lineOf(n)], n)
	}
	for line := 1; line <= len(served); line++ {
		f.config.ISR = append(f.config.ISR, fmt.Sprintf("isr%d:%d:%[1]d", line, (line-1)%firmwareHandlers+1))
		f.enclose(fmt.Sprintf("void isr%d(void) {", line), "}", func() { f.dispatch(served[line]) })
	}
	if f.Section == SavePrimask {
		f.line("void NVIC_EnableIRQ(int);")
	}
	f.enclose("int main(void) {", "}", func() {
		for line := 1; f.Section == SavePrimask && line <= len(served); line++ {
			f.line("NVIC_EnableIRQ(%d);", line)
		}
		f.enclose("for (;;) {", "}", func() {
			for n := range f.modules {
				f.line("poll%d();", n)
			}
		})
	})
}

func (f firmware) dispatch(modules []int) {
	const register = "*(volatile unsigned *)%#x"
	const status = 0x40000000
	if f.Dispatch == BySwitch {
		f.line("switch ("+register+") {", status)
		defer f.line("}")
	}
	for _, n := range modules {
		switch f.Dispatch {
		case ByFlag:
			f.line("if ("+register+" & 1) serve%d();", status+4*n, n)
		case BySwitch:
			f.line("case %d: serve%[1]d(); break;", n)
		case CallAll, OwnHandler:
			f.line("serve%d();", n)
		}
	}
}

func (f firmware) module(n int) Planted {
	p := Planted{Variable: fmt.Sprint("pending", n), Protected: fmt.Sprint("total", n)}
	accesses := pick(f.generator,
		[3]string{"int seen = %s;", "%s = 1;", "%s = 0;"},
		[3]string{"int seen = %s;", "%s += 2;", "seen += %s;"},
		[3]string{"%s = 0;", "%s = 3;", "int seen = %s;"})
	plant := func(i int) {
		f.line(accesses[i], p.Variable)
		p.Lines[i] = f.lines
	}
	linkage := "static "
	if f.Split {
		linkage = ""
	}
	f.line("static volatile int %s = 0, %s = 0;", p.Variable, p.Protected)
	f.declare(n)
	f.enclose(fmt.Sprintf("%svoid serve%d(void) {", linkage, n), "}", func() {
		plant(1)
		f.line("%s += %d;", p.Protected, 1+f.IntN(9))
		if f.Drains {
			f.line("if (waiting%d < 8) waiting%[1]d++;", n)
		}
	})
	f.enclose(fmt.Sprintf("%svoid poll%d(void) {", linkage, n), "}", func() {
		plant(0)
		plant(2)
		f.work(n)
		f.protect(n, p.Protected+" -= seen;")
	})
	return p
}

func (f firmware) declare(n int) {
	if f.Branches {
		f.line("static int state%d, history%[1]d[4];", n)
	}
	if f.Drains {
		f.line("static volatile int waiting%d = 0; static int handled%[1]d;", n)
	}
}

func (f firmware) work(n int) {
	if f.Branches {
		f.line("if (state%d == 0 && seen) state%[1]d = 1; else if (seen > 2) state%[1]d = 0;", n)
		f.line("for (int i = 3; i > 0; i--) history%d[i] = history%[1]d[i - 1];", n)
		f.line("history%d[0] = state%[1]d;", n)
	}
	if f.Drains {
		f.line("int items;")
		f.protect(n, fmt.Sprintf("items = waiting%d; waiting%[1]d = 0;", n))
		f.line("while (items-- > 0) handled%d++;", n)
	}
}

func (f firmware) protect(n int, statement string) {
	line := f.lineOf(n)
	switch f.Section {
	case SavePrimask:
		f.line("{ unsigned saved = __get_PRIMASK(); __disable_irq();")
		f.line("%s", statement)
		f.line("__set_PRIMASK(saved); }")
	case MaskAll:
		line = -1
		fallthrough
	case MaskLine:
		f.line("disable_isr(%d);", line)
		f.line("%s", statement)
		f.line("enable_isr(%d);", line)
	}
}
