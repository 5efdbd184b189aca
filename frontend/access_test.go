package frontend_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/ir"
)

// events spells the visible events of main in the order of its blocks: R, W or S (SetBits) with
// the text and the sizes of the pieces, [ and ] for an atomic section, ? for Unsupported.
func events(program *ir.Program) string {
	var words []string
	for _, b := range program.Entry.Blocks {
		for _, instr := range b.Instrs {
			site := program.Sites[instr.Site]
			switch {
			case site.Hidden:
			case instr.Op.IsAccess() && instr.Before > 0:
				words[len(words)-1] += fmt.Sprint("+", instr.Size)
			case instr.Op.IsAccess():
				words = append(words, fmt.Sprintf("%c %s %d", "RWS"[instr.Op-ir.Load], site.Text, instr.Size))
				if site.Bits != 0 {
					words[len(words)-1] += fmt.Sprintf(" &%#x", site.Bits)
				}
			case instr.Op == ir.AtomicBegin:
				words = append(words, "[")
			case instr.Op == ir.AtomicEnd:
				words = append(words, "]")
			case instr.Op == ir.Unsupported:
				words = append(words, "? "+site.Text)
			}
		}
	}
	return strings.Join(words, ", ")
}

func TestAccesses(t *testing.T) {
	const common = `int x, y, i, a[4], *p; struct two { char c; short h; } s, u;
		struct { unsigned a:1, b:9; char next; } bits; long long wide; _Atomic long atom;
		#define REG(n) (*(volatile unsigned char *)(n))
		#define PORT REG(0x25)
		#define DEV ((volatile struct two *)0x100)
		#define SET(reg, bit) ((reg) |= (bit))
		#define BUMP() s.h++
	`
	for _, c := range []struct{ target, declarations, body, want string }{
		{"generic", "", "x = y + i;", "R y 4, R i 4, W x 4"},
		{"generic", "", "a[i] = y;", "R i 4, R y 4, W a[i] 4"},
		{"generic", "", "x += y; ++x;", "R x 4, R y 4, W x 4, R x 4, W x 4"},
		{"generic", "", "x = y = i;", "R i 4, W y 4, W x 4"},
		{"generic", "", "i ? x : x; (void)y; sizeof x;", "R i 4, R x 4, R x 4, R y 4"},
		{"generic", "", "(*p)++;", "R p 4, R *p 4, W *p 4"},
		{"generic", "", "int k = x; k++; if (0) y = k;", "R x 4"},
		{"generic", "", "int k = 1; p = &k; k++;", "W k 4, W p 4, R k 4, W k 4"},
		{"generic", "", "wide++;", "R wide 8, W wide 8"},
		{"generic", "", "s = u;", "R u 1+1+2, W s 1+1+2"},
		{"generic", "", "bits.a = y;", "R y 4, R bits.a 2, W bits.a 2"},
		{"generic", "", "SET(DEV->h, 1); BUMP(); REG(7);", "R DEV->h 2, W DEV->h 2, R s.h 2, W s.h 2, R REG(7) 1"},
		{"cortex-m3", "", "wide = 1;", "W wide 4+4"},
		{"cortex-m0", "struct __attribute__((packed)) { char c; int n; } q;", "q.n = 1;", "W q.n 1+1+1+1"},
		{"avr", "", "x = bits.a + bits.b;", "R bits.a 1, R bits.b 1+1, W x 1+1"},
		{"avr", "", "atom += x; atom;", "R x 1+1, [, R atom 4, W atom 4, ], [, R atom 4, ]"},
		{"generic", "", "atom = 1; __atomic_load_n(&x, __ATOMIC_RELAXED);", "[, W atom 4, ], R x 4"},
		{"avr", "", "PORT |= 1 << 3; PORT &= ~1;", "S PORT 1 &0x8, S PORT 1 &0x1"},
		{"avr", "", "PORT |= 3; REG(0x40) |= 1;", "R PORT 1, W PORT 1, R REG(0x40) 1, W REG(0x40) 1"},
		{"avr", "char c;", "PORT |= c; PORT ^= 1;", "R PORT 1, R c 1, W PORT 1, R PORT 1, W PORT 1"},
		{"mcs51", "sfr P1 = 0x90; sbit LED = P1^2; char c;", "LED = !LED; P1 &= c;", "[, R LED 1 &0x4, S LED 1 &0x4, ], R c 1, S P1 1"},
		{"mcs51", "int bdata word; sbit top = word^9;", "top = 1;", "S top 1 &0x2"},
		{"generic", "void fill(int *, const int *, char *);", `fill(&x, &y, "text");`, "W x 4"},
		{"generic", "void fill(void *);", "fill(a); fill(0); fill(main);", "W a 4+4+4+4"},
		{"generic", "void fill(void *); struct two *to;", "fill(to); fill(p);", "R to 4, W *to 1+1+2, R p 4, W *p 1"},
		{"generic", "", "kernel_call();", "? call of kernel_call, which has no model"},
		{"generic", "", `__asm__("frob  %0" : "=r"(x) : "r"(y));`, "R y 4, ? inline assembly: frob %0, W x 4"},
		{"generic", "", "void *to = &&end; goto *to; return 0; end: x = 1;", "? computed goto, W x 4"},
		{"generic", "_Complex float z;", "if (i) z;", "R i 4, ? a value of type _Complex"},
		{"generic", "_Thread_local int own;", "own = 1;", "W own 4"},
		{"generic", "", "setjmp(a);", "? call of setjmp, which has no model"},
		{"generic", "void hook(void) __attribute__((weak));", "if (hook) hook(); else x = 1;", "W x 4"},
		{"generic", "__int128 big;", "if (i) x = big >> 64;", "R i 4, ? a value of type __int128, ? arithmetic in the type __int128, W x 4"},
		{"generic", "_Noreturn void stop(void);", "stop(); x = 1;", ""},
	} {
		t.Run(c.body, func(t *testing.T) {
			program := lower(t, c.target, programFiles(common+c.declarations+"\nint main(void) { "+c.body+" }"))
			assert.Equal(t, c.want, events(program))
		})
	}
}

func TestSiteIsWhereTheLvalueStarts(t *testing.T) {
	program := lower(t, "generic", programFiles("struct { int f; } s; int x;\nint main(void) { x =\n  s\n.f; }"))
	var places []string
	for _, site := range program.Sites {
		if site.Action != ir.Other {
			places = append(places, site.Pos.String())
		}
	}
	assert.Equal(t, []string{"a.c:3:3", "a.c:2:18"}, places)
}

func TestConstantAddressesKeepTheirOrigin(t *testing.T) {
	program := lower(t, "generic", programFiles("struct { int a[4]; } s; int main(void) { s.a[3] = *(volatile int *)0x40; }"))
	var addresses []ir.Operand
	for _, instr := range program.Instrs[1:] {
		if instr.Op.IsAccess() {
			addresses = append(addresses, instr.Args[0])
		}
	}
	s := objectNamed(t, program, "s")
	assert.Equal(t, []ir.Operand{{Width: 32, Origin: ir.Device, Bits: 0x40}, {Width: 32, Origin: s.ID, Bits: s.Address + 12}}, addresses)
}

func TestConstantLoopTests(t *testing.T) {
	program := lower(t, "generic", programFiles("int x; int main(void) { do x++; while (0);\nwhile (1) x--; }"))
	loops := map[*ir.Loop]bool{}
	for _, b := range program.Entry.Blocks {
		require.NotEqual(t, ir.Branch, b.Terminator().Op)
		if b.Loop != nil {
			loops[b.Loop] = true
			assert.Equal(t, ir.Pos{File: "a.c", Line: 2, Column: 1}, b.Loop.Pos)
		}
	}
	assert.Len(t, loops, 1)
}

func TestMemoryOrders(t *testing.T) {
	program := lower(t, "generic", programFiles(`int x; int main(void) {
		__atomic_load_n(&x, __ATOMIC_SEQ_CST); __atomic_load_n(&x, __ATOMIC_ACQUIRE); __atomic_load_n(&x, __ATOMIC_RELAXED); x; }`))
	var orders [][3]bool
	for _, site := range program.Sites[1:] {
		if site.Action == ir.Reads {
			orders = append(orders, [3]bool{site.Atomic, site.Weak, site.Relaxed})
		}
	}
	assert.Equal(t, [][3]bool{{true, false, false}, {true, true, false}, {true, true, true}, {}}, orders)
}
