// Command irqcheck finds races in interrupt-driven C, and shows or refutes each one.
// Run irqcheck --help for its commands.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/project"
	"github.com/irqcheck/irqcheck/internal/report"
)

// status is an exit status. A command returns one as its error to end with it in silence.
type status int

const (
	passed status = iota
	failed
	badInput
	undecided
)

func (s status) Error() string { return fmt.Sprint("exit status ", int(s)) }

// release is set by make dist.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return cmp.Or(release, "(devel)")
}

func main() {
	relaxCollector()
	os.Exit(int(run(os.Args[1:])))
}

func run(args []string) status {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	err := dispatch(ctx, args)
	if code, ok := errors.AsType[status](err); ok || err == nil {
		return code
	}
	prefix := "irqcheck: "
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(os.Stderr, prefix+report.Plain(strings.TrimSuffix(line, "\n")))
		prefix = ""
	}
	return badInput
}

func dispatch(ctx context.Context, args []string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\nThis is a bug in irqcheck; please report it with the command that you ran", cause)
		}
	}()
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "--help")
	}
	parser, err := newParser(commandsFor(args))
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(filesLast(joinHandlers(respelled(args)), parser.Model.Children))
	if err != nil {
		return fmt.Errorf("%w\nRun irqcheck --help for usage", err)
	}
	parsed.BindTo(ctx, (*context.Context)(nil))
	return parsed.Run()
}

// commandsFor returns only the command that is named, since describing them all to kong
// takes as long as checking a small program.
func commandsFor(args []string) []command {
	all := commands()
	if len(args) == 0 {
		return all
	}
	if args[0] == "--version" {
		return nil
	}
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == args[0] }); i >= 0 {
		return all[i : i+1]
	}
	return all
}

// respelled gives the long options of a compiler, which have one dash, the names that kong can read.
func respelled(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		args[i] = cmp.Or(map[string]string{"-include": "--force-include", "-isystem": "-I"}[arg], arg)
	}
	return args
}

// filesLast lets files stand between flags, as they may for a compiler, and a Makefile's variables too. kong needs them in one run.
func filesLast(args []string, commands []*kong.Node) []string {
	if len(commands) != 1 || slices.Contains(args, "--") {
		return args
	}
	var files []string
	makefile := slices.ContainsFunc(args, project.IsMakefile)
	ordered, isValue := []string{args[0]}, false
	for _, arg := range args[1:] {
		if !isValue && !strings.HasPrefix(arg, "-") {
			if makefile && strings.Contains(arg, "=") && !project.IsMakefile(arg) {
				ordered = append(ordered, "--make="+arg)
			} else {
				files = append(files, arg)
			}
			continue
		}
		ordered = append(ordered, arg)
		isValue = !isValue && slices.ContainsFunc(commands[0].Flags, func(f *kong.Flag) bool {
			return !f.IsBool() && (arg == "--"+f.Name || arg == "-"+string(f.Short))
		})
	}
	if isValue {
		return args
	}
	return append(ordered, files...)
}

// joinHandlers makes one list of each run of --isr flags, since kong copies the rest of the line at every flag.
func joinHandlers(args []string) (joined []string) {
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return append(joined, args[i:]...)
		}
		var specs []string
		for ; i+1 < len(args) && args[i] == "--isr" && args[i+1] != "" && !strings.HasPrefix(args[i+1], "-"); i += 2 {
			specs = append(specs, args[i+1])
		}
		if len(specs) == 0 {
			joined = append(joined, args[i])
			continue
		}
		joined, i = append(joined, "--isr", strings.Join(specs, ",")), i-1
	}
	return joined
}

func newParser(commands []command) (*kong.Kong, error) {
	options := []kong.Option{
		kong.Name("irqcheck"), kong.Description(description),
		kong.Vars(config.Defaults()), kong.Vars{"version": "irqcheck " + version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 110}),
		kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(decodeTimeout)),
	}
	for _, c := range commands {
		options = append(options, kong.DynamicCommand(c.name, c.summary, "", c.flags))
	}
	return kong.New(&struct {
		Version kong.VersionFlag `help:"Print the version."`
	}{}, options...)
}

func decodeTimeout(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("time", &text); err != nil {
		return err
	}
	timeout, err := config.ParseTimeout(text)
	target.SetInt(int64(timeout))
	return err
}
