package source_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/internal/testenv"
	"github.com/irqcheck/irqcheck/target"
)

func lookup(t testing.TB, name string) *target.Target {
	t.Helper()
	machine, err := target.Lookup(name, "")
	require.NoError(t, err)
	machine.SystemInclude = nil
	return machine
}

func parseText(t testing.TB, machine, text string) (*source.Unit, error) {
	t.Helper()
	units, err := source.Parse(t.Context(), source.Options{Target: lookup(t, machine)}, []source.File{{Path: "a.c", Text: []byte(text)}})
	if err != nil {
		return nil, err
	}
	return units[0], nil
}

// inDirectory makes a new directory with these files the working one.
func parseFile(t *testing.T, options source.Options, file source.File) *source.Unit {
	t.Helper()
	units, err := source.Parse(t.Context(), options, []source.File{file})
	require.NoError(t, err)
	return units[0]
}

// tokens returns those of the tree, but for the declarations of __func__ that cc/v4 adds.
func tokens(u *source.Unit) (all []cc.Token) {
	for list := u.AST.TranslationUnit; list != nil; list = list.TranslationUnit {
		for _, t := range cc.NodeTokens(list.ExternalDeclaration) {
			if len(all) == 0 || t.Position() != all[len(all)-1].Position() {
				all = append(all, t)
			}
		}
	}
	return all
}

// compact spells a tree without spaces, and with [[x]] for __attribute__((x)).
func compact(u *source.Unit) string {
	var text strings.Builder
	var closers []string
	all := tokens(u)
	for i := 0; i < len(all); i++ {
		switch word := all[i].SrcStr(); word {
		case "__attribute__":
			text.WriteString("[[")
			closers, i = append(closers, "]]"), i+2
		case "(":
			text.WriteString(word)
			closers = append(closers, ")")
		case ")":
			closer := closers[len(closers)-1]
			text.WriteString(closer)
			closers, i = closers[:len(closers)-1], i+len(closer)-1
		default:
			text.WriteString(word)
		}
	}
	return strings.ReplaceAll(text.String(), " ", "")
}

func assertTree(t *testing.T, want string, u *source.Unit) {
	t.Helper()
	assert.Equal(t, strings.Join(strings.Fields(want), ""), compact(u))
}

func placeOf(u *source.Unit, word string) string {
	for _, t := range tokens(u) {
		if t.SrcStr() == word {
			return filepath.ToSlash(u.Position(t).String())
		}
	}
	return "nowhere"
}

func TestPositions(t *testing.T) {
	u, err := parseText(t, "", "#define GUARD(s) { before; s }\nvoid f(void) {\n\tGUARD(first = 1;\n  /* a\n */ second = 2; \\\n thi\\\nrd; last;)\n}\n"+
		"# 40 \"dir\\\\b.c\" 2\nint marked;")
	require.NoError(t, err)
	for word, want := range map[string]string{
		"before": "a.c:3:2", "first": "a.c:3:8", "second": "a.c:5:5", "third": "a.c:6:2", "last": "a.c:7:5",
	} {
		assert.Equal(t, want, placeOf(u, word))
	}
	assert.Contains(t, []string{`dir\b.c:40:5`, "dir/b.c:40:5"}, placeOf(u, "marked"))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "int a; // note\n#define ONE \\\n 1\nint b = ONE; /* note */\n  int last;\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BOM":             "\xef\xbb\xbf" + clean,
		"UTF-16":          utf16,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"Ctrl-Z":          clean + "\x1a",
		"no last newline": strings.TrimSpace(clean),
		"Latin-1":         strings.ReplaceAll(clean, "note", "caf\xe9"),
		"GBK with 0x5C":   strings.ReplaceAll(clean, "note", "\xd6\xd0\xd5\x5c"),
		"space after \\":  strings.ReplaceAll(clean, "\\\n", "\\ \t\n"),
	} {
		t.Run(name, func(t *testing.T) {
			testenv.InDirectory(t, map[string]string{"a.c": text})
			u := parseFile(t, source.Options{}, source.File{Path: "./a.c"})
			assertTree(t, "int a; int b = 1; int last;", u)
			assert.Equal(t, "a.c:5:7", placeOf(u, "last"))
		})
	}
}

func TestEncodingOption(t *testing.T) {
	const text = `char *s = "中誠";` // in GBK the second character ends in 0x5C
	gbk, err := simplifiedchinese.GBK.NewEncoder().String(text)
	require.NoError(t, err)
	testenv.InDirectory(t, map[string]string{"a.c": gbk})
	assertTree(t, text, parseFile(t, source.Options{Encoding: "gbk"}, source.File{Path: "a.c"}))
	_, err = source.Parse(t.Context(), source.Options{}, []source.File{{Path: "a.c"}})
	assert.ErrorContains(t, err, "a.c:1:11: this quote is not closed on its line; if the file is not UTF-8")
}

func TestHeaderSearch(t *testing.T) {
	testenv.InDirectory(t, map[string]string{
		"src/a.c": `#include "near.h"
			#include <near.h>
			#include "quoted.h"
			#include "SUB\Once.H"
			#include "../inc/Sub/once.h"
			#include <assert.h>
			#include <stdlib.h>
			#include <limits.h>
			#include <extra.h>
			int options = A + B(2) + C + FORCED;`,
		"src/near.h": "int beside;", "inc/near.h": "int first;\n#include_next <near.h>", "libc/near.h": "int second;",
		"quote/quoted.h": "int quoted;", "inc/quoted.h": "#error", "inc/Sub/once.h": "#pragma once\nint once;",
		"libc/assert.h": "#error", "libc/stdlib.h": "int library;", "inc/limits.h": "int own;", "forced.h": "#define FORCED 4",
	})
	u := parseFile(t,
		source.Options{Headers: []fs.FS{fstest.MapFS{"extra.h": {Data: []byte("int extra;")}}}},
		source.File{
			Path: "src/a.c", Include: []string{"inc", "libc"}, Quote: []string{"quote"}, Force: []string{"forced.h"},
			Define: []string{"A", "B(x)=-x", "C=3"}, Undefine: []string{"C"},
		})
	assertTree(t, "int beside; int first; int second; int quoted; int once; int library; int own; int extra; int options = 1 + -2 + C + 4;", u)
	assert.Equal(t, "inc/Sub/once.h:2:5", placeOf(u, "once"))
	assert.Equal(t, "<extra.h>:1:5", placeOf(u, "extra"))
	assert.Equal(t, "src/a.c forced.h src/near.h inc/near.h libc/near.h quote/quoted.h inc/Sub/once.h libc/stdlib.h inc/limits.h",
		filepath.ToSlash(strings.Join(u.Files, " ")))
}

func TestUnusedDeclarationsOfHeadersAreDropped(t *testing.T) {
	const needed = `typedef int T; struct outer { struct inner { T x; } i; }; typedef void (*(*Table)[2])(int); typedef int A, *B;
		enum { E }; struct e { enum { F } m; }; int defined; int (*pointer)(void); extern int initialised = 1;
		void handler(void) __attribute__((signal)); static int plain(void) { return 0; } inline int external(void) { return 0; }
		extern struct inner deep; static inline int called(void) { return deep.x; } int old(a, b) int a; int b; { return a; }`
	const unused = `typedef unsigned U; struct s; struct s { U u; }; extern U array[sizeof(struct s)]; U *f(U), g(void) __asm__("h");
		static inline __attribute__((always_inline)) U h(void) { return g(); } typedef struct { int a; } __attribute__((packed)) P;`
	const main = "void own(void); Table t; B b = called;"
	testenv.InDirectory(t, map[string]string{"a.h": unused + needed + "void late(void);", "a.c": "#include \"a.h\"\n" + main})
	u := parseFile(t, source.Options{}, source.File{Path: "a.c"})
	assertTree(t, strings.ReplaceAll(needed, "__attribute__((signal))", "[[signal]]")+main, u)
	assert.True(t, u.Mentions("deep"))
	assert.False(t, u.Mentions("late"))
}

func TestPack(t *testing.T) {
	u, err := parseText(t, "", "int a;\n#pragma pack(2)\nint b;\n#pragma pack(push, outer, 1)\nint c;\n#pragma pack(push, 4)\nint d;\n"+
		"#pragma pack(pop, outer)\nint e; _Pragma(\"pack()\") int f;")
	require.NoError(t, err)
	var limits []int
	for list := u.AST.TranslationUnit; list != nil; list = list.TranslationUnit {
		limits = append(limits, u.Pack(list))
	}
	assert.Equal(t, []int{0, 2, 1, 4, 2, 0}, limits)
}

func TestMacrosFollowTheTarget(t *testing.T) {
	for machine, want := range map[string][]int64{
		"generic":   {1<<31 - 1, 1<<32 - 1, -128, 1234},
		"avr":       {1<<15 - 1, 1<<16 - 1, -128, 1234},
		"cortex-m3": {1<<31 - 1, 1<<32 - 1, 0, 1234},
		"sparc":     {1<<31 - 1, 1<<32 - 1, -128, 4321},
	} {
		u, err := parseText(t, machine, "#include <limits.h>\n#include <stdint.h>")
		require.NoError(t, err)
		for i, name := range []string{"INT_MAX", "SIZE_MAX", "CHAR_MIN", "__BYTE_ORDER__"} {
			got, _ := u.Macro(name)
			assert.Equal(t, want[i], got, "%s on %s", name, machine)
		}
		assert.Contains(t, u.MacroNames(), "UINT8_C")
	}
}

func TestBuiltInHeadersParse(t *testing.T) {
	for _, root := range []string{"include/compiler", "include/library"} {
		require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			// As the unit's own text, nothing of it is dropped unparsed.
			text, err := os.ReadFile(filepath.Join(root, name))
			require.NoError(t, err)
			_, err = parseText(t, "mcs51", string(text))
			assert.NoError(t, err, name)
			return nil
		}))
	}
}

func TestToolchainHeadersParse(t *testing.T) {
	for machine, patterns := range map[string][]string{
		"avr":   {"/usr/lib/avr/include/*.h", "/usr/lib/avr/include/util/*.h", "/usr/lib/avr/include/avr/[a-hj-z]*.h"},
		"mcs51": {"/usr/share/sdcc/include/mcs51/*.h", "/usr/share/sdcc/include/*.h"},
	} {
		t.Run(machine, func(t *testing.T) {
			var files []source.File
			var include []string
			for _, pattern := range patterns {
				headers, err := filepath.Glob(pattern)
				require.NoError(t, err)
				if len(headers) == 0 && os.Getenv("CI") == "" {
					t.Skipf("no header matches %s", pattern)
				}
				require.NotEmpty(t, headers)
				include = append(include, filepath.Dir(pattern))
				for _, header := range headers {
					files = append(files, source.File{Path: header, Define: []string{"F_CPU=1000000", "BAUD=300", "PSD_CSIOP=0"}})
				}
			}
			for i := range files {
				files[i].Include, files[i].Force = include[:1], []string{"avr/io.h"}
				if machine == "mcs51" {
					files[i].Include, files[i].Force = include, []string{"stdint.h"}
				}
			}
			_, err := source.Parse(t.Context(), source.Options{Target: lookup(t, machine)}, files)
			assert.NoError(t, err)
		})
	}
}
