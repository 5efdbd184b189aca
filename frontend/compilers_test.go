package frontend_test

import (
	"debug/elf"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/testenv"
)

var declarationRounds = flag.Int("rounds", 3, "how many random files to compare with each cross compiler")

// Each random file has this many structs and constant expressions.
const recordsPerRound, expressionsPerRound = 25, 60

// compiler is a reference for one target.
type compiler struct {
	target  string
	command []string
	intBits int
	gnu     bool
}

// TestLayoutAndConstantsAgreeWithCompilers compares the bytes of one constant struct whose
// members hold sizes, offsets, values and single bit-fields.
func TestLayoutAndConstantsAgreeWithCompilers(t *testing.T) {
	for _, c := range []compiler{
		{"generic", []string{"gcc", "-m32"}, 32, true},
		{"avr", []string{"avr-gcc", "-std=gnu11"}, 16, true},
		{"cortex-m3", []string{"arm-none-eabi-gcc", "-mcpu=cortex-m3"}, 32, true},
		{"mcs51", []string{"sdcc", "-mmcs51"}, 16, false},
		{"stm8", []string{"sdcc", "-mstm8"}, 16, false},
		{"cortex-m33", []string{"arm-none-eabi-gcc", "-mcpu=cortex-m33"}, 32, true},
		{"riscv32", []string{"riscv64-unknown-elf-gcc", "-march=rv32imac", "-mabi=ilp32"}, 32, true},
	} {
		t.Run(c.target, func(t *testing.T) {
			testenv.Need(t, c.command[0])
			t.Chdir(t.TempDir())
			for seed := range uint64(*declarationRounds) {
				p := newProbe(c, seed)
				require.NoError(t, os.WriteFile("probe.c", []byte(p.text()), 0o600))
				got := objectNamed(t, lower(t, c.target, programFiles(p.text())), "probe")
				want, bytes := c.compile(t, got.Size), append(got.Init, make([]byte, int(got.Size)-len(got.Init))...)
				for i, m := range got.Shape.Members {
					from, to := m.Offset, m.Offset+m.Shape.Size
					require.Equal(t, want[from:to], bytes[from:to], "seed %d: %s\n%s", seed, p.values[i], p.about[i])
				}
			}
		})
	}
}

// compile returns at least size bytes from the start of the object called probe.
func (c compiler) compile(t *testing.T, size int64) (bytes []byte) {
	var err error
	if c.gnu {
		mustRun(t, c.command[0], append(c.command[1:], "-w", "-fwrapv", "-c", "probe.c")...)
		file, openErr := elf.Open("probe.o")
		require.NoError(t, openErr)
		bytes, err = file.Section(".rodata").Data()
		require.NoError(t, file.Close())
	} else {
		mustRun(t, c.command[0], append(c.command[1:], "probe.c")...)
		mustRun(t, "makebin", "-s", "65536", "probe.ihx", "probe.bin")
		if bytes, err = os.ReadFile("probe.bin"); err == nil {
			bytes = bytes[sdccProbeAddress:]
		}
	}
	require.NoError(t, err)
	return append(bytes, make([]byte, size)...)
}

const sdccProbeAddress = 0x400

// probe is a random file in the making.
type probe struct {
	compiler
	random       *rand.Rand
	declarations strings.Builder
	// types, values and about have the type, the initialiser and the context of each member.
	types, values, about []string
	records              []string
}

func newProbe(c compiler, seed uint64) *probe {
	p := &probe{compiler: c, random: rand.New(rand.NewPCG(seed, 1))}
	for i := range recordsPerRound {
		p.addRecord(i)
	}
	for range expressionsPerRound {
		e := p.expression(3)
		p.add("long", e, "")
		if c.gnu { // SDCC narrows the type of a constant to what its value needs.
			p.add("char", fmt.Sprintf("sizeof(%[1]s) * 2 + ((%[1]s) * 0 - 1 < 0)", e), "")
		}
	}
	return p
}

func (p *probe) add(typ, value, about string) {
	p.types, p.values, p.about = append(p.types, typ), append(p.values, value), append(p.about, about)
}

func (p *probe) text() string {
	var members strings.Builder
	for i, typ := range p.types {
		fmt.Fprintf(&members, "%s m%d;\n", typ, i)
	}
	place := ""
	if !p.gnu {
		place = fmt.Sprintf("__at(%d)", sdccProbeAddress)
	}
	return fmt.Sprintf("#include <stddef.h>\n%sstruct all {%s};\n%s const struct all probe = {%s};\nint main(void) { return *(volatile char *)&probe; }\n",
		&p.declarations, &members, place, strings.Join(p.values, ",\n"))
}

func (p *probe) pick(choices ...string) string { return choices[p.random.IntN(len(choices))] }

// sometimes returns one of the choices now and then, for a GNU compiler.
func (p *probe) sometimes(choices ...string) string {
	if !p.gnu || p.random.IntN(6) != 0 {
		return ""
	}
	return p.pick(choices...)
}

func (p *probe) integerType() string {
	return p.pick("signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "unsigned long")
}

func (p *probe) addRecord(n int) {
	name := fmt.Sprintf("%s r%d", p.pick("struct", "struct", "struct", "union"), n)
	var members string
	var plain, bitFields []string
	for i := range 1 + p.random.IntN(6) {
		field := fmt.Sprint("f", i)
		switch choice := p.random.IntN(10); {
		case choice < 4:
			members, bitFields = members+p.bitField(field, 1), append(bitFields, field)
		case choice == 4 && i > 0 && p.gnu:
			members += p.bitField("", 0)
		default:
			members, plain = members+p.member(field, n*10+i), append(plain, field)
		}
	}
	text := fmt.Sprintf("%s { %s} %s;\n", name, members, p.sometimes("__attribute__((packed))", "__attribute__((aligned(8)))"))
	if pack := p.sometimes("1", "2", "4"); pack != "" {
		text = fmt.Sprintf("#pragma pack(push, %s)\n%s#pragma pack(pop)\n", pack, text)
	}
	p.declarations.WriteString(text)
	p.add("short", fmt.Sprintf("sizeof(%s)", name), text)
	p.add("short", fmt.Sprintf("_Alignof(%s)", name), text)
	for _, field := range plain {
		p.add("short", fmt.Sprintf("offsetof(%s, %s)", name, field), text)
	}
	for _, field := range bitFields {
		if p.gnu || len(plain) == 0 && name[0] == 's' { // SDCC cannot initialise the others.
			p.add(name, fmt.Sprintf("{.%s = -1}", field), text)
		}
	}
	if len(p.records) < 4 {
		p.records = append(p.records, name)
	}
}

func (p *probe) bitField(name string, least int) string {
	types, widths := []string{"unsigned char", "unsigned", "signed int", "unsigned short", "long", "unsigned long long"}, []int{8, p.intBits, p.intBits, 16, 32, 56}
	if !p.gnu {
		types = types[:3]
	}
	i := p.random.IntN(len(types))
	return fmt.Sprintf("%s %s : %d; ", types[i], name, least*p.random.IntN(widths[i])+least+(1-least)*p.random.IntN(3))
}

func (p *probe) member(name string, id int) string {
	enum := fmt.Sprintf("enum { e%d = %s }", id, p.pick("1", "-1", "200", "-200", "300", "40000", "70000"))
	typ := p.pick(p.integerType(), p.integerType(), "long long", "float", "_Bool", enum, p.pick(append(p.records, "char")...))
	if other := p.sometimes("double", "void *"); other != "" {
		typ = other
	}
	return fmt.Sprintf("%s %s%s %s; ", typ, name, p.pick("", "", "[3]"), p.sometimes("__attribute__((packed))", "__attribute__((aligned(4)))"))
}

func (p *probe) expression(depth int) string {
	if depth == 0 {
		return p.pick("1", "7", "100", "255", "0x7FFF", "0x8000", "40000", "0xFFFF", "70000", "0x80000000") + p.pick("", "", "u", "L", "uL")
	}
	x, y := p.expression(depth-1), p.expression(p.random.IntN(depth))
	switch p.random.IntN(8) {
	case 0, 1:
		return fmt.Sprintf("(%s)%s", p.integerType(), x)
	case 2:
		return fmt.Sprintf("(%s %s)", p.pick("-", "~", "!"), x)
	case 3:
		return fmt.Sprintf("(%s %s %d)", x, p.pick("<<", ">>", "/", "%"), 1+p.random.IntN(15))
	case 4, 5:
		// Old compilers refuse to fold a choice over a sum that overflows, and SDCC's folding
		// leaves out the conversions of comparisons and of ?: .
		if !p.gnu {
			return x
		}
		x, y = fmt.Sprintf("(%s)%s", p.integerType(), p.expression(0)), p.expression(0)
		return fmt.Sprintf(p.pick("(0 ? %s : %s)", "(1 ? %s : %s)", "(%s < %s)", "(%s >= %s)", "(%s == %s)", "(%s && %s)"), x, y)
	default:
		return fmt.Sprintf("(%s %s %s)", x, p.pick("+", "-", "*", "&", "|", "^"), y)
	}
}
