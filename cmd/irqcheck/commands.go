package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/report"
	"github.com/irqcheck/irqcheck/racebench"
)

// ConfigFile is the flag of every command that reads irqcheck.toml.
type ConfigFile struct {
	File string `name:"config" placeholder:"FILE" help:"Read settings from FILE instead of ./irqcheck.toml. Flags win."`
}

// settings lays the flags that were given over the file.
func (c ConfigFile) settings(parsed *kong.Context, flags config.Settings) (config.Settings, error) {
	s, err := config.Load(c.File)
	if err != nil {
		return s, err
	}
	given := func(name string) bool {
		return slices.ContainsFunc(parsed.Path, func(p *kong.Path) bool {
			return p.Flag != nil && p.Flag.Name == name || p.Positional != nil && p.Positional.Name == name
		})
	}
	if err := s.Confine(given); err != nil && c.File == "" {
		return s, err
	}
	if s, err = s.Override(flags, given); err != nil {
		return s, err
	}
	s.Output, s.DumpTo = s.Output.WithDefaults(), os.Stderr
	return s, s.Validate()
}

// program returns the settings of a command that reads a program.
func (c ConfigFile) program(ctx context.Context, parsed *kong.Context, flags config.Settings) (config.Settings, error) {
	s, err := c.settings(parsed, flags)
	if err != nil {
		return s, err
	}
	err = findSources(ctx, &s.Config, c.File != "" || len(flags.Files) > 0)
	return s, err
}

type checkCommand struct {
	ConfigFile
	config.Config
	config.Output `group:"Report"`
}

func (c *checkCommand) Run(ctx context.Context, parsed *kong.Context) error {
	s, err := c.program(ctx, parsed, config.Settings{Config: c.Config, Output: c.Output})
	if err != nil {
		return err
	}
	s.Causes = !s.All && s.FailOn != string(irqcheck.Note)
	return (&job{Settings: s}).run(func(c irqcheck.Config) (*irqcheck.Report, error) { return irqcheck.Check(ctx, c) })
}

type verifyCommand struct {
	config.Suspicion
	checkCommand
}

func (c *verifyCommand) Run(ctx context.Context, parsed *kong.Context) error {
	s, err := c.program(ctx, parsed, config.Settings{Config: c.Config, Output: c.Output, Suspicion: c.Suspicion})
	if err != nil {
		return err
	}
	s.All = true
	return (&job{Settings: s}).run(func(c irqcheck.Config) (*irqcheck.Report, error) { return irqcheck.Verify(ctx, c, s.Suspicion) })
}

type triageCommand struct {
	config.Triage
	checkCommand
}

func (c *triageCommand) Run(ctx context.Context, parsed *kong.Context) error {
	s, err := c.program(ctx, parsed, config.Settings{Config: c.Config, Output: c.Output, Triage: c.Triage})
	if err != nil {
		return err
	}
	warnings, err := irqcheck.ReadWarnings(s.Warnings, s.Encoding)
	if err != nil {
		return err
	}
	s.All = true
	j := job{Settings: s, triagedSARIF: warnings.SARIF()}
	return j.run(func(c irqcheck.Config) (*irqcheck.Report, error) { return irqcheck.Triage(ctx, c, warnings) })
}

type mergeCommand struct {
	ConfigFile
	Reports       []string `arg:"" help:"The JSON report of each shard."`
	config.Output `group:"Report"`
}

func (c *mergeCommand) Run(parsed *kong.Context) error {
	s, err := c.settings(parsed, config.Settings{Output: c.Output})
	if err != nil {
		return err
	}
	return (&job{Settings: s}).run(func(irqcheck.Config) (*irqcheck.Report, error) { return report.Merge(c.Reports) })
}

type replayCommand struct {
	Witness string `arg:"" help:"A file that --save-witnesses wrote."`
	Format  string `enum:"text,json,sarif,html" default:"text" help:"text, json, sarif or html."`
}

func (c *replayCommand) Run(ctx context.Context) error {
	j := job{Settings: config.Settings{Output: config.Output{Format: c.Format, All: true, FailOn: string(irqcheck.Note)}}}
	return j.run(func(irqcheck.Config) (*irqcheck.Report, error) { return irqcheck.Replay(ctx, c.Witness) })
}

type seqzCommand struct {
	ConfigFile
	config.Config
	Output string `short:"o" placeholder:"FILE" help:"Write the C to FILE, whole or not at all."`
}

func (c *seqzCommand) Run(ctx context.Context, parsed *kong.Context) error {
	s, err := c.program(ctx, parsed, config.Settings{Config: c.Config})
	if err != nil {
		return err
	}
	if err := checkOutput(c.Output, s.Files); err != nil {
		return err
	}
	return emit(c.Output, func(w io.Writer) error { return irqcheck.Sequentialize(ctx, s.Config, w) })
}

type racebenchCommand struct {
	Dir    string `arg:"" help:"A checkout of github.com/chenruibuaa/racebench, or its 2.1_remarks."`
	Format string `enum:"text,json" default:"text" help:"text or json."`
}

func (c *racebenchCommand) Run(ctx context.Context) error {
	scores, err := racebench.Run(ctx, c.Dir)
	if err != nil {
		return err
	}
	outcome, text := passed, ""
	for _, score := range scores {
		if text += score.String(); len(score.Shortfalls) > 0 {
			outcome = failed
		} else if score.Unknown > 0 && outcome == passed {
			outcome = undecided
		}
	}
	if c.Format == "json" {
		err = report.WriteJSON(os.Stdout, scores)
	} else {
		_, err = fmt.Print(text)
	}
	if err != nil {
		return err
	}
	return outcome
}
