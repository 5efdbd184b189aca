package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cheggaaa/pb/v3"
	"github.com/fatih/color"
	"github.com/mattn/go-isatty"
	"github.com/moby/sys/atomicwriter"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/report"
	"github.com/irqcheck/irqcheck/internal/sarif"
)

const fileMode = 0o644

// job takes a command from its settings to its exit status.
type job struct {
	config.Settings
	triagedSARIF string // the log to hand back, if the output is SARIF too
}

func (j *job) run(analyse func(irqcheck.Config) (*irqcheck.Report, error)) error {
	baseline, err := j.prepare()
	if err != nil {
		return err
	}
	finish := showProgress(&j.Config)
	r, err := analyse(j.Config)
	if finish(); err != nil {
		return err
	}
	threshold := irqcheck.Severity(j.FailOn)
	if j.WriteBaseline != "" {
		baseline = report.NewBaseline(r, threshold)
		if err := emitJSON(j.WriteBaseline, baseline); err != nil {
			return err
		}
	}
	if baseline != nil {
		baseline.Apply(r)
	}
	// A shard's JSON keeps everything, so that merge can show what it is asked to.
	if r.Shard == "" || j.Format != "json" {
		for i := range r.Findings {
			r.Findings[i].Covers = nil
		}
		if !j.All {
			report.Trim(r, threshold)
		}
	}
	return cmp.Or(emit(j.Path, func(w io.Writer) error { return j.write(w, r) }), j.saveWitnesses(r), error(statusOf(r, threshold)))
}

// prepare finds the mistakes that would otherwise show only after a long run.
func (j *job) prepare() (*report.Baseline, error) {
	inputs := slices.Concat(j.Files, j.Model)
	if err := cmp.Or(checkOutput(j.Path, append(inputs, j.Baseline)), checkOutput(j.WriteBaseline, inputs)); err != nil {
		return nil, err
	}
	if j.SaveWitnesses != "" {
		if err := os.MkdirAll(j.SaveWitnesses, 0o777); err != nil {
			return nil, err
		}
	}
	if j.Baseline == "" || j.WriteBaseline != "" {
		return nil, nil
	}
	j.Accepted = j.Baseline
	return report.ReadBaseline(j.Baseline)
}

func (j *job) write(w io.Writer, r *irqcheck.Report) error {
	if j.Format != "sarif" || j.triagedSARIF == "" {
		return report.Write(w, r, report.Options{Format: j.Format, Colour: j.Path == "" && !color.NoColor, Brief: !j.All, Threshold: irqcheck.Severity(j.FailOn), Version: version()})
	}
	log, err := sarif.Annotate(j.triagedSARIF, r)
	if err != nil {
		return err
	}
	return report.WriteJSON(w, log)
}

func (j *job) saveWitnesses(r *irqcheck.Report) error {
	if j.SaveWitnesses == "" {
		return nil
	}
	return irqcheck.SaveWitnesses(j.SaveWitnesses, r)
}

func statusOf(r *irqcheck.Report, threshold irqcheck.Severity) status {
	outcome := passed
	if threshold == "never" {
		return outcome
	}
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Fails(threshold) {
			return failed
		} else if f.Open() {
			outcome = undecided
		}
	}
	return outcome
}

// showProgress draws a bar on standard error, if that is a terminal, until finish is called.
func showProgress(c *irqcheck.Config) (finish func()) {
	if !isatty.IsTerminal(os.Stderr.Fd()) {
		return func() {}
	}
	bar := pb.Simple.New(0).Set("prefix", "candidates").Set(pb.CleanOnFinish, true)
	start := sync.OnceValue(bar.Start)
	c.Progress = func(done, total int) {
		bar.SetTotal(int64(total)).SetCurrent(int64(done))
		start()
	}
	return func() { bar.Finish() }
}

// checkOutput refuses a file that cannot be made, or that is one of the inputs.
func checkOutput(path string, inputs []string) error {
	if path == "" {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	output, _ := os.Stat(path)
	for _, name := range inputs {
		if input, err := os.Stat(name); err == nil && os.SameFile(input, output) {
			return fmt.Errorf("cannot write %s: it is one of the inputs", path)
		}
	}
	return nil
}

// emit writes all of the output or none of it, to a file or else to standard output.
func emit(path string, write func(io.Writer) error) error {
	var output bytes.Buffer
	if err := write(&output); err != nil {
		return err
	}
	if path == "" {
		_, err := output.WriteTo(color.Output)
		return err
	}
	if err := atomicwriter.WriteFile(path, output.Bytes(), fileMode); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func emitJSON(path string, value any) error {
	return emit(path, func(w io.Writer) error { return report.WriteJSON(w, value) })
}
