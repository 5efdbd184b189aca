package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/project"
	"github.com/irqcheck/irqcheck/internal/report"
)

// findSources completes the settings of a program: by the description that a directory holds if
// nothing else describes it, and by the dry run of a Makefile if the user has named one.
func findSources(ctx context.Context, c *config.Config, named bool) (err error) {
	if i := slices.IndexFunc(c.Files, project.IsMakefile); i >= 0 && named {
		ctx, cancel := context.WithTimeout(ctx, c.WithDefaults().Timeout)
		defer cancel()
		c.DryRun, err = project.DryRun(ctx, c.Files[i], c.Make)
		return err
	}
	dir := cmp.Or(append(slices.Clone(c.Files), ".")...)
	described := len(c.Files) == 1 && (c.Target != "" || len(c.Include)+len(c.Define)+len(c.ISR) > 0)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || len(c.Files) > 1 || c.CompileCommands != "" || described {
		return nil
	}
	path, build, err := project.Find(dir, *c, len(c.Files) == 0)
	if errors.Is(err, project.ErrNotFound) && len(c.Files) == 1 {
		return nil // the directory stands for its C files
	} else if errors.Is(err, project.ErrNotFound) && project.Improvise(dir, c) {
		fmt.Fprintln(os.Stderr, "irqcheck: there is no build description, so reading the C files here, for the target", cmp.Or(c.Target, "generic"))
		return nil
	} else if err != nil {
		return err
	}
	c.Files, c.Build = []string{path}, cmp.Or(c.Build, build)
	fmt.Fprintln(os.Stderr, "irqcheck: reading", report.Plain(path))
	return nil
}
