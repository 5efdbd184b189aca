package source_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const guard = "unsigned char __critical_state [[cleanup(__critical_leave)]] = __critical_enter();"

// translations pairs C as people write it with its tree, in which [[x]] is an attribute. No
// tree means the same text.
var translations = []struct{ target, text, tree string }{
	{"generic", "void f(void) { switch (1) { default: } end: }", "void f(void) { switch (1) { default: ; } end: ; }"},
	{"generic", "int a __attribute__((weak, section(\"s\"), used,));", `int a [[weak]] [[section("s")]] [[used]] [[]];`},
	{"generic", "struct s {}; static void f(void) __attribute__((naked)) {} int g() __attribute__((cold)) {}", "struct s {}; [[naked]] static void f(void) {} [[cold]] int g() {}"},
	{"generic", "enum __attribute__((packed)) e { A } a;", "enum e { A } [[packed]] a;"},
	{"generic", "char *const __attribute__((unused)) p;", "char *[[unused]] const p;"},
	{"generic", "typeof(const volatile struct s *) p; _Static_assert(1);", `typeof(struct s const volatile *) p; _Static_assert(1, "");`},
	{"generic", "int a = 1 - -1 + +0xE + 2, *p = &a, b = 4 / *p;", ""},
	{"generic", `char *s = "a" "1\x4" "" "1" "2\n" "x";`, `char *s = "a1\x4\061\062\nx";`},
	{"generic", "int data, code, bit, interrupt, near, __data, __irq;", ""},
	{"generic", "#pragma weak h = d\n#pragma weak absent\nvoid d(void);", `void d(void); extern __typeof__(d) h [[weak, alias("d")]];`},

	{"cortex-m3", "__weak void f(void) __irq {} __packed struct s { int a; }; __align(8) int a;", "[[interrupt]] [[weak]] void f(void) {} struct [[packed]] s { int a; }; [[aligned(8)]] int a;"},
	{"cortex-m3", "void f(void) { __asm { cpsid i } __asm volatile(\"nop\"); }", `void f(void) { { __asm__ volatile("cpsid i"); } __asm volatile("nop"); }`},
	{"cortex-m3", "__asm void f(void) {\npush {r4}\nbx lr\n}", `void f(void) { __asm__ volatile("push {r4}\nbx lr"); }`},
	{"avr", "const __flash __uint24 *p;", `typedef unsigned __uint24 [[mode(PSI)]]; const [[space("flash")]] __uint24 *p;`},
	{"msp430", "#define V (9 * 2u)\n#pragma vector=V\n__interrupt void f(void) {}", "[[interrupt((9 * 2u))]] [[interrupt]] void f(void) {}"},
	{"msp430", "void __attribute__((interrupt(3))) f(void); interrupt void g(void); __no_init char r @ 0x20;", "void [[interrupt(3)]] f(void); [[interrupt]] void g(void); char r [[at(0x20)]];"},
	{"c6000", "extern cregister volatile unsigned CSR; far int a; void interrupt f(void) {}", "extern [[cregister]] volatile unsigned CSR; int a; void [[interrupt]] f(void) {}"},

	{"mcs51", "__sfr __at(0x90) P1; __sbit __at 0x90 + 1 L; sbit M = P1^2;",
		"volatile unsigned char [[sfr]] P1 [[at(0x90)]]; volatile _Bool [[sbit]] L [[at(0x90 + 1)]]; volatile _Bool [[sbit]] M [[at((0x90) + (2))]];"},
	{"mcs51", "struct { char a; } __at(1) s; __at(2) struct { char a; } t; char *__at(3) p = 0;", "struct { char a; } s [[at(1)]]; [[at(2)]] struct { char a; } t; char *p [[at(3)]] = 0;"},
	{"mcs51", "sfr A = 0x80, B = 0x88; sfr16 T = 0xCC; sbit L = B^3; sbit M = 0x91;",
		"volatile unsigned char [[sfr]] A [[at(0x80)]], B [[at(0x88)]]; volatile unsigned short [[sfr16]] T [[at(0xCC)]];" +
			"volatile _Bool [[sbit]] L [[at((0x88) + (3))]]; volatile _Bool [[sbit]] M [[at(0x91)]];"},
	{"mcs51", "char bdata flags; sbit F = flags^7; bit f(bit, bit b) { return (bit)b; }",
		`char [[space("bdata")]] flags; _Bool F [[sbit_of(flags, 7)]]; _Bool [[bit]] f(_Bool [[bit]], _Bool [[bit]] b) { return (_Bool [[bit]])b; }`},
	{"mcs51", "char xdata *const data p _at_ 0x100; int n = sizeof(code char);", `char [[space("xdata")]] *[[space("data")]] const p [[at(0x100)]]; int n = sizeof(char [[space("code")]]);`},
	{"mcs51", "data static int a = (char *data)0;", `[[space("data")]] static int a = (char *[[space("data")]])0;`},
	{"mcs51", "void f(char *data); void (*g)(char *code);", ""},
	{"mcs51", "void f(void) interrupt 1 using 2 {} int g(void) small reentrant;", "[[keil]] [[interrupt(1)]] [[using(2)]] void f(void) {} int g(void) [[reentrant]];"},
	{"mcs51", "void f(void) __interrupt(N + 1) __naked __using 1; void g(void) __interrupt {}", "void f(void) [[interrupt(N + 1)]] [[naked]] [[using(1)]]; [[interrupt]] void g(void) {}"},
	{"mcs51", "int code(int data, char bit) { int using = data * bit, interrupt = (int)using; return code(data, bit); }", ""},
	{"mcs51", "typedef char bit; bit b; struct data { int a; }; struct data d; int small, x = (int)small;", ""},
	{"mcs51", "void f(void) __critical; void g(void) {} __critical int h(void) { return 1; }", "void f(void); void g(void) {} int h(void) {" + guard + "return 1; }"},
	{"mcs51", "void f(void) { __critical { a++; } if (a) __critical if (b) c++; else do c--; while (c); else d++; }",
		"void f(void) { {" + guard + "a++; } if (a) {" + guard + "if (b) c++; else do c--; while (c); } else d++; }"},
	{"mcs51", "void f(void) {\n__asm\nmov a,#1 ; don't (\nnop\n__endasm;\n#pragma asm\nclr ea\n#pragma endasm\n}", `void f(void) { __asm__ volatile("mov a,#1\nnop"); __asm__ volatile("clr ea"); }`},
}

func TestTranslations(t *testing.T) {
	for _, c := range translations {
		u, err := parseText(t, c.target, c.text)
		require.NoError(t, err, c.text)
		if c.tree == "" {
			c.tree = c.text
		}
		assertTree(t, c.tree, u)
	}
}
