package source

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/target"
)

//go:embed include/predefined.h
var commonMacros string

// integer is a signed integer type of the target.
type integer struct {
	name, suffix string
	size         int
}

type macroWriter struct {
	bytes.Buffer
	abi      target.ABI
	integers []integer // by rank
}

// predefined returns the text that comes before every unit.
func predefined(t *target.Target) []byte {
	abi := t.ABI
	w := macroWriter{abi: abi, integers: []integer{
		{"char", "", 1}, {"short", "", abi.Short.Size}, {"int", "", abi.Int.Size}, {"long", "L", abi.Long.Size}, {"long long", "LL", abi.LongLong.Size},
	}}
	w.Grow(8 << 10)
	w.WriteString(commonMacros)
	w.basicTypes()
	w.exactWidthTypes()
	if t.Dialect == target.AVR {
		w.WriteString("typedef int __int24 __attribute__((mode(PSI)));\ntypedef unsigned __uint24 __attribute__((mode(PSI)));\n")
	}
	// A header for SDCC or Keil that saw __GNUC__ would leave out the very keywords that matter.
	if t.Dialect != target.MCS51 && t.Dialect != target.SDCC {
		w.WriteString("#define __GNUC__ 12\n#define __GNUC_MINOR__ 2\n#define __GNUC_PATCHLEVEL__ 0\n#define __GNUC_STDC_INLINE__ 1\n")
	}
	for _, definition := range t.Defines {
		w.WriteString(defineDirective(definition) + "\n")
	}
	return w.Bytes()
}

func (w *macroWriter) define(name string, body any) {
	fmt.Fprintf(&w.Buffer, "#define __%s__ %v\n", name, body)
}

func (w *macroWriter) basicTypes() {
	for i, name := range []string{"SCHAR", "SHRT", "INT", "LONG", "LONG_LONG"} {
		w.define(name+"_MAX", w.maximum(w.integers[i], false))
	}
	w.define("SIZEOF_SHORT", w.abi.Short.Size)
	w.define("SIZEOF_INT", w.abi.Int.Size)
	w.define("SIZEOF_LONG", w.abi.Long.Size)
	w.define("SIZEOF_LONG_LONG", w.abi.LongLong.Size)
	w.define("SIZEOF_FLOAT", w.abi.Float.Size)
	w.define("SIZEOF_DOUBLE", w.abi.Double.Size)
	w.define("SIZEOF_LONG_DOUBLE", w.abi.LongDouble.Size)
	w.define("SIZEOF_POINTER", w.abi.Pointer.Size)
	w.define("BIGGEST_ALIGNMENT", w.abi.MaxAlign)
	w.spelledType("SIZE", w.abi.SizeType)
	w.spelledType("PTRDIFF", w.abi.PtrdiffType)
	w.spelledType("WCHAR", w.abi.WcharType)
	if w.abi.BigEndian {
		w.define("BYTE_ORDER", "__ORDER_BIG_ENDIAN__")
	} else {
		w.define("BYTE_ORDER", "__ORDER_LITTLE_ENDIAN__")
	}
	if !w.abi.SignedChar {
		w.define("CHAR_UNSIGNED", 1)
	}
}

func (w *macroWriter) spelledType(name, spelling string) {
	words := strings.Fields(spelling)
	i := slices.IndexFunc(w.integers, func(t integer) bool { return t.name != "int" && slices.Contains(words, t.name) })
	if i < 0 {
		i = 2
	}
	w.define(name+"_TYPE", spelling)
	w.define(name+"_MAX", w.maximum(w.integers[i], slices.Contains(words, "unsigned")))
	w.define("SIZEOF_"+name+"_T", w.integers[i].size)
}

func (w *macroWriter) exactWidthTypes() {
	for _, size := range []int{1, 2, 4, 8} {
		w.sizedType(fmt.Sprint("INT", 8*size), size)
	}
	w.sizedType("INTPTR", w.abi.Pointer.Size)
}

// sizedType describes the signed and the unsigned type of at least size bytes.
func (w *macroWriter) sizedType(name string, size int) {
	t := w.integers[2]
	if t.size != size {
		t = w.integers[slices.IndexFunc(w.integers, func(t integer) bool { return t.size >= size })]
	}
	w.define(name+"_TYPE", "signed "+t.name)
	w.define("U"+name+"_TYPE", "unsigned "+t.name)
	w.define(name+"_MAX", w.maximum(t, false))
	w.define("U"+name+"_MAX", w.maximum(t, true))
}

// maximum spells the largest value of a type as a constant of the type that it promotes to.
func (w *macroWriter) maximum(t integer, unsigned bool) string {
	largest, suffix := ^uint64(0)>>(64-8*t.size), t.suffix
	if !unsigned {
		largest >>= 1
	} else if t.size >= w.abi.Int.Size {
		suffix = "U" + suffix
	}
	return fmt.Sprint(largest, suffix)
}
