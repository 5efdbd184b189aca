package irqcheck_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/irqcheck/irqcheck"
)

func ExampleCheck() {
	report, err := irqcheck.Check(context.Background(), irqcheck.Config{
		Files: []string{"examples/generic/bug/main.c"},
		ISR:   []string{"job_isr:1:3"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		if f.Fails(irqcheck.Warning) {
			fmt.Printf("line %d: %s, %s: %s\n", f.Accesses[0].Line, f.Title(), f.Verdict, f.Harm)
		}
	}
	// Output: line 17: access-order violation on pending, confirmed: pending ends at 0; in either serial order it is 1
}

func ExampleVerify() {
	report, err := irqcheck.Verify(context.Background(),
		irqcheck.Config{Files: []string{"examples/generic/fixed/main.c"}, ISR: []string{"job_isr:1:3"}},
		irqcheck.Suspicion{At: []string{"main.c:18:read", "main.c:10:write", "main.c:18:write"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		fmt.Printf("%s: %s\n", f.Verdict, f.Reason)
	}
	// Output: refuted: job_isr is masked from line 17 to line 18
}

func ExampleTriage() {
	warnings, err := irqcheck.ReadWarnings("examples/freertos/warnings.csv", "")
	if err != nil {
		log.Fatal(err)
	}
	report, err := irqcheck.Triage(context.Background(),
		irqcheck.Config{Files: []string{"examples/freertos/bug/main.c"}, Target: "cortex-m3"}, warnings)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		fmt.Println(f.Warning.ID, f.Verdict)
	}
	// Output:
	// W1 confirmed
	// W2 refuted
}

func ExampleReplay() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "witnesses")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	report, err := irqcheck.Check(ctx, irqcheck.Config{Files: []string{"examples/cortex-m/bug/main.c"}, Target: "cortex-m3"})
	if err != nil {
		log.Fatal(err)
	}
	if err := irqcheck.SaveWitnesses(dir, report); err != nil {
		log.Fatal(err)
	}
	worst := report.Findings[0]
	again, err := irqcheck.Replay(ctx, filepath.Join(dir, string(worst.Kind)+"-"+worst.Fingerprint+".json"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(again.Findings[0].Harm)
	// Output: events ends at 1; in either serial order it is 3
}
