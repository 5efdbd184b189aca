package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../.."

var (
	codeBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	namedSource = regexp.MustCompile(`^/\* (\w+\.c) \*/`)
	commandLine = regexp.MustCompile(`(?m)^(?:    )?irqcheck ((?:check|init|verify|triage|merge|replay|seqz|racebench|completion) [^#>|\n]*)`)
)

// pages returns the text of each page of the manual, by its path from the root.
func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "examples/*.md", "docs/*.md", "docs/*/*.md"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			texts[filepath.ToSlash(path)[len(root)+1:]] = string(text)
		}
	}
	require.Contains(t, texts, "README.md")
	return texts
}

// scriptOf turns a page into a script. A console block holds commands after "$ " and their output,
// in which a line "..." stands for any lines. A C block that starts with a file's name is that file.
func scriptOf(page string) string {
	var commands, files strings.Builder
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		if name := namedSource.FindStringSubmatch(block[2]); name != nil {
			fmt.Fprintf(&files, "-- %s --\n%s", name[1], block[2])
		}
		if block[1] != "console" {
			continue
		}
		for _, session := range regexp.MustCompile(`(?m)^\$ `).Split(block[2], -1)[1:] {
			command, output, _ := strings.Cut(session, "\n")
			if strings.HasPrefix(command, "irqcheck ") {
				name := fmt.Sprint("output", commands.Len())
				command = "prints $WORK/" + name + " " + command
				fmt.Fprintf(&files, "-- %s --\n%s", name, output)
			}
			fmt.Fprintln(&commands, command)
		}
	}
	if commands.Len() == 0 {
		return ""
	}
	return commands.String() + files.String()
}

// prints runs a command and compares both streams with a file: prints FILE COMMAND ARG...
func prints(ts *testscript.TestScript, _ bool, args []string) {
	_ = ts.Exec(args[1], args[2:]...) // a finding is no failure here
	want := ts.ReadFile(args[0])
	pattern := regexp.MustCompile(`(?m)^\\\.\\\.\\\.\n`).ReplaceAllLiteralString(regexp.QuoteMeta(want), `(?:.*\n)*`)
	if !regexp.MustCompile(`^` + pattern + `$`).MatchString(ts.ReadFile("stdout") + ts.ReadFile("stderr")) {
		ts.Fatalf("the manual shows:\n%s", want)
	}
}

func runWithExamples(t *testing.T, scripts map[string]string) {
	dir := t.TempDir()
	for name, script := range scripts {
		require.NoError(t, os.WriteFile(filepath.Join(dir, strings.ReplaceAll(name, "/", "-")+".txtar"), []byte(script), 0o600))
	}
	testscript.Run(t, testscript.Params{
		Dir: dir, Cmds: map[string]func(*testscript.TestScript, bool, []string){"prints": prints, "exits": exits},
		Setup: func(env *testscript.Env) error {
			return os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS(filepath.Join(root, "examples")))
		},
	})
}

func TestManualShowsTrueOutput(t *testing.T) {
	scripts := map[string]string{}
	for name, text := range pages(t) {
		if script := scriptOf(text); script != "" {
			scripts[name] = script
		}
	}
	require.Contains(t, scripts, "README.md")
	runWithExamples(t, scripts)
}

func TestExamples(t *testing.T) {
	scripts := map[string]string{}
	for name, defect := range map[string]string{
		"generic": "access-order violation on pending", "avr": "torn access on ticks", "cortex-m": "access-order violation on events",
		"8051": "(torn access|access-order violation) on steps", "freertos": "access-order violation on charge", "pthreads": "deadlock",
	} {
		scripts[name] = fmt.Sprintf(`cd examples/%s/bug
			exits 1 irqcheck check
			stdout 'error: %s \[confirmed\]'
			cd ../fixed
			exits 0 irqcheck check
			stdout ' 0 possible, \d+ refuted, 0 bounded, 0 unknown'`, name, defect)
	}
	bugs, err := filepath.Glob(filepath.Join(root, "examples/*/bug"))
	require.NoError(t, err)
	require.Len(t, bugs, len(scripts))
	runWithExamples(t, scripts)
}

// Commands about the reader's own files cannot be run, but their flags must exist.
func TestManualUsesRealFlags(t *testing.T) {
	for name, text := range pages(t) {
		for _, line := range commandLine.FindAllStringSubmatch(text, -1) {
			args := strings.Fields(line[1])
			parser, err := newParser(commandsFor(args))
			require.NoError(t, err)
			_, err = parser.Parse(filesLast(respelled(args), parser.Model.Children))
			assert.NoError(t, err, "%s: %s", name, line[0])
		}
	}
}
