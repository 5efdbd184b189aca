package encode_test

import (
	"context"
	"fmt"
	"log"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/seqz"
	"github.com/irqcheck/irqcheck/solver"
)

// The stages of the bounded model checker, as another module can use them.
func Example() {
	ctx := context.Background()
	program, err := irqcheck.Load(ctx, irqcheck.Config{Files: []string{"testdata/counter.c"}, ISR: []string{"tick"}})
	if err != nil {
		log.Fatal(err)
	}
	bounds := seqz.Bounds{Arrivals: 1, Nesting: 1, Unwind: 2}
	library, err := seqz.Analyse(ctx, program, bounds.Unwind)
	if err != nil {
		log.Fatal(err)
	}
	sequential := seqz.Sequentialize(library, seqz.Options{Bounds: bounds, Candidates: library.Candidates()})
	formula := encode.New(sequential, encode.Options{MaxTerms: 100_000})
	formula.AddRound()
	sat, err := solver.New("")
	if err != nil {
		log.Fatal(err)
	}
	prober := encode.NewProber(formula, sat)
	for _, c := range library.Candidates() {
		run, err := prober.Find(ctx, formula.Happens(c), 100_000)
		if err != nil {
			log.Fatal(err)
		}
		if run != nil {
			fmt.Println(c.Key.Kind, "on", program.Objects[c.Key.Object].Name, "in", len(run.Execution().Turns), "turns")
		}
	}
	// Output: access-order on count in 3 turns
}
