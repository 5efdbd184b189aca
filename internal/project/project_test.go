package project

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/target"
)

// inProject makes the working directory one with these empty files, and hides all compilers.
func inProject(t *testing.T, names string) string {
	t.Helper()
	root := t.TempDir()
	t.Chdir(root)
	t.Setenv("PATH", "")
	for name := range strings.FieldsSeq(names) {
		write(t, name, "")
	}
	return root
}

func write(t *testing.T, name, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(t, os.WriteFile(name, []byte(text), 0o700))
}

func writeDatabase(t *testing.T, dir string, entries ...entry) {
	t.Helper()
	text, err := json.Marshal(entries)
	require.NoError(t, err)
	write(t, filepath.Join(dir, databaseName), "\ufeff"+string(text))
}

func paths(list string) []string { return strings.Fields(filepath.FromSlash(list)) }

func resolvedPaths(t *testing.T, c config.Config) (found []string) {
	t.Helper()
	_, files, err := Resolve(c)
	require.NoError(t, err)
	for _, f := range files.C {
		found = append(found, f.Path)
	}
	return found
}

func TestFilesAndDirectories(t *testing.T) {
	inProject(t, "src/b.c src/sub/A.C src/a.h src/.git/x.c src/c.cpp main.i empty/readme")
	assert.Equal(t, paths("main.i src/b.c src/sub/A.C"), resolvedPaths(t, config.Config{Files: paths("./main.i src/b.c src")}))
	for files, want := range map[string]string{
		"": "no C files to check", "none.c": "none.c: no such file", "empty": "empty: the directory holds no C files", "src/c.cpp": "only C can be checked",
	} {
		_, _, err := Resolve(config.Config{Files: paths(files)})
		assert.ErrorContains(t, err, want)
	}
}

func TestDatabaseOptions(t *testing.T) {
	root := inProject(t, "src/a.c src/b.c config.h")
	write(t, "build/flags.rsp", "-DFROM_FILE\n-I../rsp")
	writeDatabase(t, "build",
		entry{Directory: filepath.Join(root, "build"), File: "../src/a.c", Command: `ccache avr-gcc -mmcu=atmega2560 -isystem ../sys -I ../inc ` +
			`-iquote../q -include ../config.h -DNAME=\"a\ b\" '-DF(x)=x + 1' -UGONE -UBACK -DBACK -UMINE @flags.rsp -fshort-enums -o -Dout.o -c ../src/a.c`},
		entry{Directory: ".", File: "../src/b.c", Arguments: []string{"avr-gcc", "-mmcu=atmega2560", "-D", "B=a b"}},
		entry{Directory: ".", File: "../src/b.c", Command: "avr-gcc -DSECOND"},
		entry{Directory: ".", File: "start.S", Command: "avr-gcc"},
	)
	c, files, err := Resolve(config.Config{Files: []string{"build"}, Include: []string{"mine"}, Define: []string{"MINE"}})
	require.NoError(t, err)
	assert.Equal(t, []string{"avr", "atmega2560", "-fshort-enums"}, append([]string{c.Target, c.MCU}, c.Layout...))
	require.Len(t, files.C, 2)
	assert.Equal(t, paths("build/start.S"), files.Foreign)
	assert.Equal(t, source.File{
		Path: filepath.FromSlash("src/a.c"), Include: paths("mine inc rsp sys"), Quote: paths("q"), Force: paths("config.h"),
		Define: []string{"__NO_INLINE__", `NAME="a b"`, "F(x)=x + 1", "BACK", "FROM_FILE", "MINE"}, Undefine: []string{"__OPTIMIZE__", "GONE"},
	}, files.C[0])
	assert.Equal(t, []string{"__NO_INLINE__", "B=a b", "MINE"}, files.C[1].Define)
}

func TestArgumentsChooseAmongEntries(t *testing.T) {
	inProject(t, "src/a.c src/unbuilt.c boot/b.c extra.c")
	writeDatabase(t, ".", entry{File: "src/a.c", Command: "cc"}, entry{File: "boot/b.c", Command: "cc"})
	assert.Equal(t, paths("src/a.c boot/b.c"), resolvedPaths(t, config.Config{Files: paths(databaseName)}))
	assert.Equal(t, paths("src/a.c extra.c"), resolvedPaths(t, config.Config{CompileCommands: ".", Files: paths("src extra.c")}))
}

func TestDatabaseFromAnotherMachine(t *testing.T) {
	for name, e := range map[string]entry{
		"Windows": {Directory: `Q:\fw\build`, File: `Q:\fw\src\a.c`, Command: `"Q:\Program Files\sdcc.exe" -Iq:\fw\inc -I"..\lib" -DS=\"x\"`},
		"Unix":    {Directory: "/no/such/fw/build", File: "../src/a.c", Command: `sdcc -I/no/such/fw/inc -I../lib -DS=\"x\"`},
	} {
		t.Run(name, func(t *testing.T) {
			inProject(t, "src/a.c build/a.c")
			writeDatabase(t, "build", e)
			c, files, err := Resolve(config.Config{CompileCommands: "build"})
			require.NoError(t, err)
			assert.Equal(t, "mcs51", c.Target)
			assert.Equal(t, []source.File{{Path: filepath.FromSlash("src/a.c"), Include: paths("inc lib"), Define: []string{`S="x"`}}}, files.C)
		})
	}
}

func TestInference(t *testing.T) {
	inProject(t, "a.c b.c")
	for commands, want := range map[string]string{
		"gcc -m32 -march=native":                             "",
		"gcc; arm-none-eabi-gcc -mthumb -mcpu=cortex-m0plus": "cortex-m0plus",
		"clang --target=thumbv7em -mcpu=cortex-m4+nofp":      "cortex-m4",
		"armcc --cpu Cortex-M3":                              "cortex-m3",
		"/opt/bin/msp430-elf-gcc -mmcu=msp430g2553":          "msp430 msp430g2553",
		"sdcc -mmcs51 --model-large":                         "mcs51",
		"sparc-gaisler-elf-gcc":                              "sparc",
		"cl6x -mv6740":                                       "c6000",
		"clang --target=thumbv7m-none-eabi":                  "cortex-m3",
		"clang -target thumbv8m.base-none-eabi":              "cortex-m23",
		"arm-none-eabi-gcc -march=armv7e-m+fp":               "cortex-m4",
		"arm-none-eabi-gcc -march=armv8.1-m.main+mve":        "cortex-m55",
		"iccarm --cpu=Cortex-M0+":                            "cortex-m0plus",
		"riscv64-unknown-elf-gcc -march=rv32ec -DCH32V003":   "riscv32 ch32v003",
		"riscv64-unknown-elf-gcc -march=rv64gc":              "a.c: no target matches the compiler riscv64-unknown-elf-gcc: choose a target with --target",
		"sdcc -mstm8":                                        "stm8",
		"sdcc -mz80":                                         "a.c: no target matches -mz80: choose a target with --target",
		"arm-none-eabi-gcc -mcpu=cortex-a9":                  "a.c: no target matches the processor cortex-a9: choose a target with --target",
		"avr-gcc; sdcc":                                      "a.c is compiled for avr, but b.c for mcs51: name the files of one program, or give --target and --mcu",
	} {
		first, second, _ := strings.Cut(commands+";cc", ";")
		writeDatabase(t, ".", entry{File: "a.c", Command: first}, entry{File: "b.c", Command: strings.TrimSuffix(second, ";cc")})
		if c, _, err := Resolve(config.Config{Files: paths(".")}); err != nil {
			assert.EqualError(t, err, want)
		} else {
			assert.Equal(t, want, machine{c.Target, c.MCU}.String(), commands)
		}
		c, _, err := Resolve(config.Config{Files: paths("."), Target: "generic"})
		require.NoError(t, err)
		assert.Equal(t, machine{target: "generic"}, machine{c.Target, c.MCU})
	}
}

func TestBadDatabases(t *testing.T) {
	inProject(t, "a.c")
	write(t, "loop", "@loop")
	for text, want := range map[string]string{
		"[\n{,": "line 2: not JSON", "{}": "line 1: the file has an object where a list belongs", "[]": "no entry compiles a C file",
		`[{"file": "a.c"}]`:                        `entry 1: it needs "file", and "command" or "arguments"`,
		`[{"file": "a.c", "command": "cc @loop"}]`: "entry 1: more than 100 response files",
		`[{"file": "a.c", "command": "cc @none"}]`: "entry 1: response file: ",
	} {
		write(t, databaseName, text)
		_, _, err := Resolve(config.Config{Files: paths(".")})
		assert.ErrorContains(t, err, databaseName+": "+want)
	}
}

func TestToolchainOnThePath(t *testing.T) {
	compiler := "kit/bin/avr-gcc"
	if runtime.GOOS == "windows" {
		compiler += ".exe"
	}
	root := inProject(t, "a.c kit/avr/include/stdlib.h "+compiler)
	t.Setenv("PATH", filepath.Join(root, "kit", "bin"))
	_, files, err := Resolve(config.Config{Files: paths("a.c"), Target: "avr"})
	require.NoError(t, err)
	assert.Equal(t, []string{identity("kit/avr/include")}, files.C[0].Include)
}

func TestApplyLayout(t *testing.T) {
	abi := target.ABI{SignedChar: true, Short: target.Scalar{Size: 2, Align: 2}, Long: target.Scalar{Size: 4, Align: 4}}
	require.NoError(t, ApplyLayout(&abi, []string{"-funsigned-char", "-fshort-enums", "-fpack-struct=2"}))
	assert.Equal(t, target.ABI{ShortEnums: true, Short: target.Scalar{Size: 2, Align: 2}, Long: target.Scalar{Size: 4, Align: 2}}, abi)
	assert.ErrorContains(t, ApplyLayout(&abi, []string{"-fpack-struct=3"}), "unknown layout flag")
}

// Splitting undoes quoting, and takes any text without a panic.
func FuzzSplit(f *testing.F) {
	f.Add(`a "b c" \" 'd\`, "")
	f.Fuzz(func(t *testing.T, first, second string) {
		commandLine{windows: true}.split(first)
		commandLine{}.split(first)
		single := "'" + strings.ReplaceAll(first, "'", `'\''`) + "'"
		double := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(second) + `"`
		assert.Equal(t, []string{first, second}, commandLine{}.split(single+" "+double))
	})
}
