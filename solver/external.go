package solver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// external runs a program on the whole formula for each query. The program takes a
// DIMACS file and prints its answer as in the SAT competitions, unless it is MiniSat or
// Glucose, which write it to a second file.
type external struct {
	state
	path string
}

func newExternal(name string) (Solver, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, fmt.Errorf("cannot run the SAT solver: %w", err)
	}
	return &external{path: path}, nil
}

func (s *external) Solve(ctx context.Context, assumptions ...Lit) Result {
	s.failed, s.err = nil, nil
	formula := slices.Clip(s.literals)
	for _, l := range assumptions {
		formula = append(formula, l, 0)
	}
	result, model, err := s.ask(ctx, formula)
	switch {
	case err != nil && ctx.Err() != nil:
		s.err = ctx.Err()
	case err != nil:
		s.err = fmt.Errorf("SAT solver %s: %w", s.path, err)
	case result == Sat:
		s.model = model
	default:
		s.failed = slices.Clone(assumptions)
	}
	return result
}

func (s *external) ask(ctx context.Context, formula []Lit) (Result, []bool, error) {
	answer, err := s.run(ctx, formula)
	if err != nil {
		return Unknown, nil, err
	}
	result, model, err := readAnswer(answer, s.variables)
	if result == Sat && !satisfies(model, formula) {
		return Unknown, nil, errors.New("its model does not satisfy the formula")
	}
	return result, model, err
}

// run returns the text of the program's answer.
func (s *external) run(ctx context.Context, formula []Lit) (answer []byte, err error) {
	dir, err := os.MkdirTemp("", "irqcheck-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	input, output := filepath.Join(dir, "formula.cnf"), filepath.Join(dir, "answer")
	file, err := os.Create(input)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(writeDIMACS(file, s.variables, formula), file.Close()); err != nil {
		return nil, err
	}
	name := strings.ToLower(filepath.Base(s.path))
	if !strings.HasPrefix(name, "minisat") && !strings.HasPrefix(name, "glucose") {
		return s.execute(ctx, input)
	}
	if _, err := s.execute(ctx, input, output); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

func (s *external) execute(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, s.path, args...)
	command.WaitDelay = 100 * time.Millisecond // a wrapper script's child may keep the pipe open
	printed, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		const statusSat, statusUnsat = 10, 20
		if exit.ExitCode() == statusSat || exit.ExitCode() == statusUnsat {
			return printed, nil
		}
		if complaint, _, _ := bytes.Cut(bytes.TrimSpace(exit.Stderr), []byte("\n")); len(complaint) > 0 {
			return nil, fmt.Errorf("%w: %q", err, complaint)
		}
	}
	return printed, err
}

func writeDIMACS(to io.Writer, variables int, formula []Lit) error {
	clauses := 0
	for _, l := range formula {
		if l == 0 {
			clauses++
		}
	}
	w := bufio.NewWriter(to)
	if _, err := fmt.Fprintf(w, "p cnf %d %d\n", variables, clauses); err != nil {
		return err
	}
	for _, l := range formula {
		separator := byte(' ')
		if l == 0 {
			separator = '\n'
		}
		if _, err := w.Write(append(strconv.AppendInt(w.AvailableBuffer(), int64(l), 10), separator)); err != nil {
			return err
		}
	}
	return w.Flush()
}

// readAnswer reads "s SATISFIABLE" with "v" lines, or MiniSat's "SAT" with a bare line of literals.
func readAnswer(text []byte, variables int) (Result, []bool, error) {
	result, bare, model := Unknown, false, make([]bool, variables+1)
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		literals, marked := strings.CutPrefix(line, "v ")
		switch {
		case line == "s UNSATISFIABLE" || line == "UNSAT":
			return Unsat, nil, nil
		case line == "s SATISFIABLE" || line == "SAT":
			result, bare = Sat, line == "SAT"
		case marked || bare:
			for word := range strings.FieldsSeq(literals) {
				l, err := strconv.Atoi(word)
				if err != nil || l < -variables || l > variables {
					return Unknown, nil, fmt.Errorf("%q in its model is not a literal of the formula", word)
				}
				model[Lit(l).variable()] = l > 0
			}
		}
	}
	if result == Unknown {
		return Unknown, nil, errors.New("it gave no answer")
	}
	return Sat, model, nil
}

func satisfies(model []bool, formula []Lit) bool {
	satisfied := false
	for _, l := range formula {
		if l == 0 && !satisfied {
			return false
		}
		satisfied = l != 0 && (satisfied || holds(model, l))
	}
	return true
}
