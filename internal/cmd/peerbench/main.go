//go:build linux && (amd64 || arm64)

// Command peerbench times irqcheck beside CBMC on NIChecker's sequential programs, program by
// program, each as a whole process.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"
)

type benchmark struct {
	Irqcheck string `required:"" type:"existingfile" help:"The irqcheck binary."`
	CBMC     string `required:"" type:"existingfile" help:"The CBMC binary."`
	Peer     string `required:"" type:"existingdir" help:"One suite's folder in NIChecker_Experiments."`
	Programs string `required:"" type:"existingfile" help:"A table of program names and irqcheck's arguments for them, with a heading. Paths are relative to it."`
	Repeat   int    `default:"5" help:"How often to run each command. The median counts."`
}

// usage is what a process, or several one after another, took.
type usage struct {
	cpu    time.Duration
	peakMB int64
	runs   int
}

func (u usage) plus(v usage) usage {
	return usage{u.cpu + v.cpu, max(u.peakMB, v.peakMB), u.runs + v.runs}
}

func main() {
	var b benchmark
	kong.Parse(&b).FatalIfErrorf(b.run())
}

func (b benchmark) run() error {
	table, err := os.ReadFile(b.Programs)
	if err != nil {
		return err
	}
	rows := []string{"program\tpeer runs\tpeer ms\tpeer MB\tirqcheck ms\tirqcheck MB\tratio\t"}
	var peerTotal, ownTotal usage
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		name, arguments, _ := strings.Cut(row, "\t")
		peer, err := b.peer(name)
		if err != nil {
			return err
		}
		own, err := b.measure(filepath.Dir(b.Programs), []int{0, 1}, b.Irqcheck, append([]string{"check"}, strings.Fields(arguments)...)...)
		if err != nil {
			return err
		}
		rows, peerTotal, ownTotal = append(rows, format(name, peer, own)), peerTotal.plus(peer), ownTotal.plus(own)
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, err = fmt.Fprintln(out, strings.Join(append(rows, format("total", peerTotal, ownTotal)), "\n"))
	return errors.Join(err, out.Flush())
}

func format(name string, peer, own usage) string {
	return fmt.Sprintf("%s\t%d\t%.1f\t%d\t%.1f\t%d\t%.1f\t", name, peer.runs,
		peer.cpu.Seconds()*1000, peer.peakMB, own.cpu.Seconds()*1000, own.peakMB, float64(peer.cpu)/float64(own.cpu))
}

var loggedRun = regexp.MustCompile(`SVPCheck var: (\S+)\s+pattern: (\w+)`)

// peer runs CBMC on each sequential program that NIChecker's log lists for a program.
func (b benchmark) peer(name string) (total usage, err error) {
	logs, _ := filepath.Glob(filepath.Join(b.Peer, "*"+name, "*", "output.log"))
	if len(logs) != 1 {
		return total, fmt.Errorf("%s has %d logs for %s, not one", b.Peer, len(logs), name)
	}
	log, err := os.ReadFile(logs[0])
	if err != nil {
		return total, err
	}
	for _, logged := range loggedRun.FindAllStringSubmatch(string(log), -1) {
		variable := strings.NewReplacer("[", `\[`, "*", `\*`).Replace(logged[1])
		files, _ := filepath.Glob(filepath.Join(filepath.Dir(logs[0]), "_cs_"+variable+"_"+logged[2]+"_*.c"))
		if len(files) == 0 {
			return total, fmt.Errorf("%s lists %s %s, which has no program", logs[0], logged[1], logged[2])
		}
		const safe, unsafe = 0, 10
		one, err := b.measure("", []int{safe, unsafe}, b.CBMC, "--no-standard-checks", "--unwind", "1", "--trace", files[0])
		if err != nil {
			return total, err
		}
		total = total.plus(one)
	}
	return total, nil
}

// measure returns the median run of a command, which must end with one of the statuses.
func (b benchmark) measure(dir string, statuses []int, program string, arguments ...string) (usage, error) {
	runs := make([]usage, max(1, b.Repeat))
	for i := range runs {
		command := exec.Command(program, arguments...)
		command.Dir = dir
		if err := command.Run(); !slices.Contains(statuses, command.ProcessState.ExitCode()) {
			return usage{}, fmt.Errorf("%s: %w", command, err)
		}
		state := command.ProcessState
		runs[i] = usage{state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss / 1024, 1}
	}
	slices.SortFunc(runs, func(a, b usage) int { return int(a.cpu - b.cpu) })
	return runs[len(runs)/2], nil
}
