package crosscheck

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/generate"
)

var (
	seeds    = flag.Uint64("seeds", 100, "programs to check for each profile; a quarter as many with tasks, which cost the most")
	first    = flag.Uint64("first", 0, "the first seed")
	states   = flag.Int("states", 5000, "where to give up an exploration; what it has found by then still counts")
	patience = flag.Duration("patience", time.Minute, "the time limit of each search")
	shrunk   = flag.Int("shrink", 3, "classes of disagreement to shrink for each profile")
)

func TestEnginesAgree(t *testing.T) {
	for _, profile := range generate.Profiles() {
		t.Run(string(profile), func(t *testing.T) {
			t.Parallel()
			var total tally
			classes := map[string]bool{}
			count := *seeds
			if profile == generate.Tasks {
				count = (count + 3) / 4
			}
			for seed := *first; seed < *first+count; seed++ {
				source := generate.Small(profile, seed)
				faults, err := compare(t.Context(), source, seed, &total)
				require.NoError(t, err, "seed %d:\n%s", seed, source.Text)
				if len(faults) == 0 {
					continue
				}
				t.Errorf("seed %d: %s: %s", seed, faults[0].class, faults[0].detail)
				if class := faults[0].class; !classes[class] && len(classes) < *shrunk {
					classes[class] = true
					showShrunk(t, source, seed, faults[0])
				}
			}
			t.Logf("%d programs (%d too large to explore in full); %d candidates happen; of the other %d, %d are proved false",
				total.programs, total.incomplete, total.happen, total.spurious, total.proved)
			assert.Positive(t, total.happen)
		})
	}
}

func showShrunk(t *testing.T, source generate.Program, seed uint64, f fault) {
	source = generate.Shrink(source, func(smaller generate.Program) bool {
		faults, err := compare(t.Context(), smaller, seed, &tally{})
		i := slices.IndexFunc(faults, func(other fault) bool { return other.class == f.class })
		if err != nil || i < 0 {
			return false
		}
		f = faults[i]
		return true
	})
	c := source.Config
	t.Logf("shrunk: %s\ntarget %q, rtos %q, atomic-bytes %d, isr %v, irqs-at-start %q, arrivals %d, nesting %d, switches %d\n%s",
		f.detail, c.Target, c.RTOS, c.AtomicBytes, c.ISR, c.IRQsAtStart, c.Arrivals, c.Nesting, c.Switches, source.Text)
}
