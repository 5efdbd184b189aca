package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/platform"
)

type initCommand struct{ config.Config }

// Run loads the program first, so that the file that it writes is known to work.
func (c *initCommand) Run(ctx context.Context) error {
	if _, err := os.Lstat(config.FileName); err == nil {
		return fmt.Errorf("%s is there already: edit it, or remove it to start again", config.FileName)
	}
	if err := findSources(ctx, &c.Config, true); err != nil {
		return err
	}
	loaded, err := platform.Load(ctx, c.Config)
	if err != nil {
		return err
	}
	text, err := c.Starter(loaded.Missing)
	if err != nil {
		return err
	}
	if err := emit(config.FileName, func(w io.Writer) error { _, err := w.Write(text); return err }); err != nil {
		return err
	}
	next := "irqcheck check"
	if c.DryRun != "" || c.Solver != "" {
		next += " --config " + config.FileName // only a file that is named may run a program
	}
	_, err = fmt.Printf("Wrote %s for %s. Now run: %s\n", config.FileName, loaded.Target.Name, next)
	return err
}
