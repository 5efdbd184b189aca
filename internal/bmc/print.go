package bmc

import (
	"context"
	"errors"
	"io"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/seqz"
)

// ErrTooLarge says that the sequential program is beyond what can be printed.
var ErrTooLarge = errors.New("the sequential program is too large to print; try smaller bounds")

// WriteC prints, as C, the sequential program in which all open candidates are looked for from reset.
func (s *Checker) WriteC(ctx context.Context, w io.Writer) error {
	open := s.library.Candidates()
	program := seqz.Sequentialize(s.library, seqz.Options{Bounds: s.Bounds, Candidates: open, Values: true, MaxSteps: s.params.PrintedTerms / s.params.TermsPerStep})
	if program == nil {
		return ErrTooLarge
	}
	formula := encode.New(program, encode.Options{MaxTerms: s.params.PrintedTerms})
	for !formula.Overflowed() && ctx.Err() == nil && formula.AddRound() {
	}
	if formula.Overflowed() {
		return ErrTooLarge
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return formula.WriteC(w, open)
}
