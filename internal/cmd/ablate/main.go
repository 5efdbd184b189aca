// Command ablate shows what each engine earns. It checks some programs with all engines, and again without
// each, and prints the engine's time and the verdicts that are lost without it.
//
// With --audit it has the fuzzer hunt for what the static analysis and the provers have refuted.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/irqcheck/irqcheck/internal/result"
)

type command struct {
	Irqcheck string   `required:"" type:"existingfile" help:"The irqcheck binary."`
	Programs string   `required:"" type:"existingfile" help:"A table, with a heading, of each program's folder and irqcheck's arguments there, as for a shell. Folders are relative to it."`
	Without  []string `help:"The engines or rules to leave out in turn. The default is every engine that gets work."`
	Audit    bool     `help:"Hunt for refuted candidates, and fail if one happens."`
}

// program is one row of the table.
type program struct{ irqcheck, folder, arguments string }

func main() {
	var c command
	kong.Parse(&c).FatalIfErrorf(c.run())
}

func (c command) run() error {
	table, err := os.ReadFile(c.Programs)
	if err != nil {
		return err
	}
	var programs []program
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		folder, arguments, _ := strings.Cut(row, "\t")
		programs = append(programs, program{c.Irqcheck, filepath.Join(filepath.Dir(c.Programs), folder), arguments})
	}
	if c.Audit {
		return audit(os.Stdout, programs)
	}
	return ablate(os.Stdout, programs, c.Without)
}

// check runs irqcheck with some more flags.
func (p program) check(flags ...string) (*result.Report, error) {
	const badInput = 2
	run := exec.Command("bash", slices.Concat([]string{"-c", `exec "$0" check --format json --stats "$@" ` + p.arguments, p.irqcheck}, flags)...)
	var complaint bytes.Buffer
	run.Dir, run.Stderr = p.folder, &complaint
	out, err := run.Output()
	if exit, ended := errors.AsType[*exec.ExitError](err); err != nil && (!ended || exit.ExitCode() == badInput) {
		return nil, fmt.Errorf("%s: %w: %s", p.folder, err, &complaint)
	}
	r := new(result.Report)
	return r, json.Unmarshal(out, r)
}
