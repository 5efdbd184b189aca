package irqcheck_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

// A disguise changes a generated firmware so that its races are harder to see, and leaves them there.
type disguise func(r *rand.Rand, p *generate.Program)

var disguises = map[string]disguise{
	"missing dispatcher": func(_ *rand.Rand, p *generate.Program) {
		p.Text = regexp.MustCompile(`(?s)(void isr1\(void\) \{).*?\n\}`).ReplaceAllString(p.Text, "$1 driver_interrupt(); }")
		p.Text = strings.ReplaceAll(p.Text, "static void serve", "void serve")
	},
	"missing poller": func(_ *rand.Rand, p *generate.Program) {
		p.Text = strings.ReplaceAll(strings.Replace(p.Text, "poll0();", "run_modules();", 1), "static void poll", "void poll")
	},
	"missing start-up": func(_ *rand.Rand, p *generate.Program) {
		p.Text = regexp.MustCompile(`NVIC_EnableIRQ\(\d+\);`).ReplaceAllString(p.Text, "")
		p.Text, p.Config.IRQsAtStart = strings.Replace(p.Text, "int main(void) {", "int main(void) { board_init();", 1), "off"
	},
	"missing tick": func(_ *rand.Rand, p *generate.Program) {
		p.Text = strings.Replace(p.Text, "int main(void) {", "volatile int ready; int main(void) { start_clock(); while (!ready) {}", 1)
	},
	"handler behind a pointer": func(r *rand.Rand, p *generate.Program) {
		p.Text = strings.Replace(strings.Replace(p.Text, "serve0();", "if (hook) hook();", 1), "void isr1(", "static void (*volatile hook)(void);\nvoid isr1(", 1)
		p.Text += []string{
			"__attribute__((constructor)) static void attach(void) { hook = serve0; }\n",
			"static void (*volatile hook)(void) = serve0;\n",
		}[r.IntN(2)]
	},
	"handler in missing code": func(_ *rand.Rand, p *generate.Program) {
		p.Text = strings.Replace(strings.Replace(p.Text, "serve0();", ";", 1), "int main(void) {", "void attach(void (*)(void));\nint main(void) { attach(serve0);", 1)
	},
	"padding": func(r *rand.Rand, p *generate.Program) {
		var pad strings.Builder
		for i := range 50 + r.IntN(400) {
			fmt.Fprintf(&pad, "spare[%d] += spare[%d];", i%16, r.IntN(16))
		}
		p.Text = strings.Replace(p.Text, "int main(void) {", "int rand(void); volatile int spare[16];\nint main(void) { "+pad.String()+" *(volatile int *)(rand() * 4) = 0;", 1)
	},
	"least limits": func(_ *rand.Rand, p *generate.Program) { p.Config.Least = true },
}

func TestNoDisguiseMakesARacePass(t *testing.T) {
	styles := slices.DeleteFunc(generate.Styles(), func(s generate.Style) bool { return s.Split })
	rounds := uint64(len(styles))
	if testing.Short() {
		rounds = 2
	}
	for name, disguise := range disguises {
		t.Run(name, func(t *testing.T) {
			for seed := range rounds {
				p, planted := generate.Firmware(1+int(seed)%3, seed, styles[seed])
				racy := planted[0].Variable
				require.True(t, slices.ContainsFunc(verify(t, p, racy), func(f irqcheck.Finding) bool { return f.Verdict == irqcheck.Confirmed }), p.Text)

				before := p
				disguise(rand.New(rand.NewPCG(seed, 12)), &p)
				require.NotEqual(t, before, p)
				require.True(t, slices.ContainsFunc(verify(t, p, racy), isOpen), "verify passes, seed %d:\n%s", seed, p.Text)
				p.Config.Causes, p.Config.Files = true, []string{"a.c"}
				report, err := irqcheck.Check(t.Context(), p.Config)
				require.NoError(t, err)
				require.True(t, slices.ContainsFunc(report.Findings, func(f irqcheck.Finding) bool {
					return f.Verdict == irqcheck.Unknown || isOpen(f) && slices.Contains(f.Variables, racy)
				}), "check passes, seed %d:\n%s", seed, p.Text)
			}
		})
	}
}

func isOpen(f irqcheck.Finding) bool { return f.Verdict.Happens() || f.Verdict == irqcheck.Unknown }

func verify(t *testing.T, p generate.Program, variable string) []irqcheck.Finding {
	testenv.InDirectory(t, map[string]string{"a.c": p.Text})
	p.Config.Files = []string{"a.c"}
	report, err := irqcheck.Verify(t.Context(), p.Config, irqcheck.Suspicion{Var: variable})
	require.NoError(t, err, p.Text)
	return report.Findings
}
