package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Formats are the forms that a report can take, the default first.
var Formats = []string{"text", "json", "sarif", "html", "diff"}

// Thresholds are the values of fail-on, the default first.
var Thresholds = []string{"warning", "error", "note", "never"}

// Settings is all that the flags of a command, or irqcheck.toml, can say.
type Settings struct {
	Config
	Output
	Suspicion
	Triage
}

// Output says what to do with the findings.
type Output struct {
	Format        string `toml:"format" placeholder:"NAME" help:"text, json, sarif, html or diff (default: the extension of --output, or text)."`
	Path          string `toml:"output" name:"output" short:"o" placeholder:"FILE" help:"Write the report to FILE, whole or not at all."`
	All           bool   `toml:"all" help:"Add notes and the refuted, bounded and suppressed findings."`
	FailOn        string `toml:"fail-on" placeholder:"LEVEL" help:"Least severity that gives exit status 1: error, warning (default), note or never."`
	Baseline      string `toml:"baseline" placeholder:"FILE" help:"Suppress the findings that FILE records."`
	WriteBaseline string `toml:"write-baseline" placeholder:"FILE" help:"Record the present findings in FILE."`
	SaveWitnesses string `toml:"save-witnesses" placeholder:"DIR" help:"Save the execution behind each finding, for replay."`
}

// Suspicion is what to verify: a variable, up to three places, or both.
type Suspicion struct {
	At  []string `toml:"at" sep:"none" placeholder:"FILE:LINE[:read|write]" help:"A place; give one, two, or three in the order of execution."`
	Var string   `toml:"var" placeholder:"NAME" help:"A variable, or a part of one such as pos.x or buf[3]."`
}

// Triage names the report of another tool.
type Triage struct {
	Warnings string `toml:"warnings" placeholder:"REPORT" help:"SARIF, ThreadSanitizer, Helgrind, Goblint, Polyspace, Coverity or CSV warnings."`
}

// WithDefaults fills in the threshold, and the format that the name of the output file suggests.
func (o Output) WithDefaults() Output {
	if extension := strings.TrimPrefix(filepath.Ext(o.Path), "."); slices.Contains(Formats, extension) {
		o.Format = cmp.Or(o.Format, extension)
	} else if extension == "patch" {
		o.Format = cmp.Or(o.Format, "diff")
	}
	o.Format, o.FailOn = cmp.Or(o.Format, Formats[0]), cmp.Or(o.FailOn, Thresholds[0])
	return o
}

// Validate reports the first setting that is out of range.
func (s Settings) Validate() error {
	output := s.Output.WithDefaults()
	return cmp.Or(s.Config.Validate(), oneOf("format", output.Format, Formats), oneOf("fail-on", output.FailOn, Thresholds))
}

func oneOf(name, value string, allowed []string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q, but must be one of %s", name, value, strings.Join(allowed, ", "))
}

// ParseTimeout reads a time such as 90s or 2m. A bare number counts seconds.
func ParseTimeout(text string) (time.Duration, error) {
	unit := ""
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		unit = "s"
	}
	timeout, err := time.ParseDuration(text + unit)
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("%q is not a time such as 90s or 2m", text)
	}
	return timeout, nil
}

// Override returns the settings of a file with flags laid over them. given reports
// whether a flag of that name was written. Files and places replace the file's; other lists
// add to them, and replace only the entries of the same name.
func (s Settings) Override(flags Settings, given func(name string) bool) (Settings, error) {
	if err := flags.rejectZeros(given); err != nil {
		return s, err
	}
	s.Define, s.Undefine = without(s.Define, flags.Undefine), without(s.Undefine, flags.Define)
	s.Timeout = cmp.Or(flags.Timeout, s.Timeout)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		name := field.Tag.Get("toml")
		if !given(name) {
			continue
		}
		old, flag := reflect.ValueOf(&s).Elem().FieldByIndex(field.Index), reflect.ValueOf(flags).FieldByIndex(field.Index)
		if list, ok := flag.Interface().([]string); ok {
			flag = reflect.ValueOf(join(name, old.Interface().([]string), list))
		}
		old.Set(flag)
	}
	return s, nil
}

// rejectZeros keeps a count that the user set to 0 from passing for its default.
func (c *Config) rejectZeros(given func(name string) bool) error {
	for _, n := range c.counts() {
		if *n.value == 0 && given(n.name) {
			return n.outOfRange()
		}
	}
	return nil
}

func join(name string, file, flags []string) []string {
	switch name {
	case "files", "at":
		return flags
	case "include", "model":
		return slices.Concat(flags, slices.DeleteFunc(slices.Clone(file), func(path string) bool { return slices.Contains(flags, path) }))
	default:
		return slices.Concat(without(file, flags), flags)
	}
}

// without drops the entries that begin with the same name as one of the others.
func without(entries, others []string) []string {
	name := func(entry string) string { return entry[:strings.IndexAny(entry+"=", "=:(")] }
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return name(other) == name(entry) })
	})
}
