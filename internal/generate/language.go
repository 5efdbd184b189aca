package generate

import (
	"fmt"
	"strings"
)

func (g *generator) basics() {
	g.line("int rand(void); void assert(int); void exit(int);")
	g.line("volatile int x%s, y%s;", pick(g, "", " = 0", " = 1"), pick(g, "", " = 0", " = 2"))
	g.fixed("x")
	g.fixed("x", "y")
	g.statements = append(g.statements, g.conditional, g.conditional, g.loop, g.readModifyWrite,
		func() { g.line("assert(%s);", g.condition()) })
}

func (g *generator) place() string { return pick(g, g.places...)() }

// read cuts the value down unless it comes from a variable that is always valid and initialised.
func (g *generator) read() string {
	place := g.place()
	if strings.ContainsAny(place, "*[") || strings.Contains(place, "PORT") {
		return "(" + place + " & 3)"
	}
	return place
}

func (g *generator) input() string { return pick(g, "(rand() & 1)", "(rand() & 1)", "(rand() & 3)") }

func (g *generator) value() string {
	switch g.IntN(8) {
	case 0:
		return g.input()
	case 1, 2:
		return g.read()
	case 3:
		return g.read() + pick(g, " + ", " - ", " ^ ", " * ", " | ") + pick(g, g.read(), "1", "2")
	default:
		return fmt.Sprint(g.IntN(4))
	}
}

func (g *generator) condition() string {
	switch g.IntN(8) {
	case 0:
		return g.input()
	case 1:
		return g.read() + pick(g, " && ", " || ", " == ", " < ") + g.read()
	case 2:
		return pick(g, "", "!") + g.read()
	default:
		return fmt.Sprint(g.read(), pick(g, " == ", " == ", " != ", " < ", " > "), g.IntN(3))
	}
}

func (g *generator) access() {
	switch g.IntN(6) {
	case 0:
		g.line("%s%s;", g.place(), pick(g, "++", "--", " += 2", " |= 1", " &= ~1"))
	case 1, 2:
		g.line("{ int %s = %s; }", g.fresh("t"), g.read())
	default:
		g.line("%s = %s;", g.place(), g.value())
	}
}

func (g *generator) readModifyWrite() {
	t := g.fresh("t")
	g.block(fmt.Sprintf("{ int %s = %s;", t, g.read()), fmt.Sprintf("%s = %s + 1; }", g.place(), t))
}

func (g *generator) conditional() {
	closing := "}"
	if g.oneIn(3) {
		closing = fmt.Sprintf("} else %s = %s;", g.place(), g.value())
	}
	g.block("if ("+g.condition()+") {", closing)
}

func (g *generator) loop() {
	i := g.fresh("i")
	test := pick(g, i+" < 2", i+" < 2 && ("+g.condition()+")", i+" <= ("+g.read()+" & 1)")
	closing := pick(g, "}", "}", fmt.Sprintf("if (%s) break; }", g.condition()))
	g.block(fmt.Sprintf("for (int %s = 0; %s; %s++) {", i, test, i), closing)
}

// arrays has three elements, so that an index of two bits may be out of bounds.
func (g *generator) arrays() {
	g.line("volatile %s a[3]%s;", pick(g, "int", "char", "short"), pick(g, "", " = {1, 0, 2}"))
	g.fixed("a[0]", "a[1]", "a[2]")
	g.places = append(g.places, func() string { return "a[" + pick(g, g.input(), "x & 1", "y & 3") + "]" })
	g.statements = append(g.statements, func() {
		g.line("for (int i = 0; i < 3; i++) %s;", pick(g, "a[i] = i", "a[i]++", "if (a[i]) y = i"))
	})
}

func (g *generator) unions() {
	g.line("volatile union { long whole; short half[2]; unsigned char low; } u;")
	g.fixed("u.whole", "u.low", "u.half[0]", "u.half[1]")
	g.statements = append(g.statements, g.simple("u.whole = 0x10100;", "u.whole = -1;"))
}

func (g *generator) records() {
	g.line("struct pair { short first, second; } s, copy = {1, 2};")
	g.fixed("s.first", "s.second")
	g.statements = append(g.statements, g.simple("s = copy;", "copy = s;", "s.first = 1; s.second = 1;", "assert(s.first == s.second);"))
}

func (g *generator) pointers() {
	g.line("volatile int *volatile p%s;", pick(g, "", " = &x", " = &y"))
	g.line("void dangle(void) { volatile int gone = 1; p = &gone; gone++; }")
	g.fixed("(*p)")
	g.statements = append(g.statements, g.simple("p = &x;", "p = &y;", "p = 0;", "dangle();", "if (p) *p = 2;"), func() {
		local := g.fresh("local")
		g.block(fmt.Sprintf("{ volatile int %s = 0; p = &%s;", local, local), fmt.Sprintf("y = %s; %s}", local, pick(g, "", "p = &x; ")))
	})
}

func (g *generator) functionPointers() {
	g.line("void set(void) { x = 1; }")
	g.line("void get(void) { y = x; }")
	g.line("void (*volatile hook)(void)%s;", pick(g, "", " = set", " = get"))
	g.statements = append(g.statements, g.simple("hook = set;", "hook = get;", "hook = 0;"), g.simple("hook();", "if (hook) hook();"))
}

func (g *generator) flags() {
	g.line("volatile char busy%s;", pick(g, "", " = 1"))
	g.statements = append(g.statements, g.around("busy = 1;", "busy = 0;"), g.around("if (!busy)", ""),
		g.around("if (busy)", pick(g, "", "busy = 0;")))
}

func (g *generator) wideValues() {
	g.line("volatile %s wide%s;", pick(g, "long", "long long", "unsigned short"), pick(g, "", " = 255"))
	g.fixed("wide")
	g.statements = append(g.statements, g.simple("wide = 0x100;", "wide = 0xFF;", "wide = -1;", "assert(wide != 0x1FF);"))
}

func (g *generator) bitFields() {
	g.line("volatile struct { unsigned char ready : 1, mode : 2; unsigned char other; } bits;")
	g.fixed("bits.ready", "bits.mode", "bits.other")
}

func (g *generator) heap() {
	g.line("void *malloc(__SIZE_TYPE__); void free(void *); volatile char *volatile block;")
	g.fixed("(*block)")
	allocate := "block = malloc(2); *block = 1;"
	g.setup = append(g.setup, allocate)
	g.statements = append(g.statements, g.simple(allocate, "free((void *)block);", "free((void *)block); block = 0;", "if (block) block[1] = 2;"))
}

// lateStart has a variable that main may set up only after others can read it.
func (g *generator) lateStart() {
	g.line("int limit;")
	g.statements = append(g.statements, g.simple("y = limit;", "if (limit) x = 1;"))
	g.blocking = append(g.blocking, g.simple("limit = 2;", "limit = x;"))
}
