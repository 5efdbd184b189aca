package flow_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/stretchr/testify/require"
)

const sample = `int x, y, mode, table[4];
	void low(void) { if (mode == 2)
		x = 1;
		y = 1;
		x = 2; }
	void high(void) { table[mode] = 7; mode = 1; }
	int main(void) { disable_isr(1); int a = x; enable_isr(1);
		int b = x;
		return x; }`

func accessAt(t *testing.T, p *ir.Program, line int, text string) *ir.Instr {
	i := slices.IndexFunc(p.Instrs[1:], func(instr *ir.Instr) bool {
		return instr.Op.IsAccess() && p.Sites[instr.Site].Pos.Line == line && p.Sites[instr.Site].Text == text
	})
	require.NotEqual(t, -1, i, "no access to %s on line %d", text, line)
	return p.Instrs[1+i]
}

func TestWhyNot(t *testing.T) {
	facts := analyze(t, twoHandlers, sample)
	site := func(line int, text string) ir.SiteID { return accessAt(t, facts.Program, line, text).Site }
	for want, sites := range map[string][4]ir.SiteID{
		"": {site(7, "x"), site(5, "x"), site(8, "x")},
		"line 3 is never reached: the test at line 2 always goes the other way, since mode is only ever 0 or 1": {site(7, "x"), site(3, "x"), site(8, "x")},
		"the accesses at line 7, line 4 and line 8 never touch the same byte":                                   {site(7, "x"), site(4, "y"), site(8, "x")},
		"line 9 is never the next access to that part of x after line 7":                                        {site(7, "x"), site(5, "x"), site(9, "x")},
		"the accesses at line 7, line 8 and line 9 only read":                                                   {site(7, "x"), site(8, "x"), site(9, "x")},
	} {
		require.Equal(t, want, facts.WhyNot(race.Key{Kind: race.AccessOrder, Sites: sites}).Reason)
	}
}

func TestQueries(t *testing.T) {
	facts := analyze(t, twoHandlers, sample)
	low, high := facts.Contexts[1], facts.Contexts[2]
	require.True(t, facts.Preempts(high, low))
	require.False(t, facts.Preempts(low, high))

	store := accessAt(t, facts.Program, 6, "table[mode]")
	table := facts.Targets(store)[0]
	require.Equal(t, ir.Span{Object: table.Object, To: 8}, table)
	require.Equal(t, facts.Targets(store), high.Roots[0].Touches(store))
	require.Equal(t, []ir.Span{{Object: table.Object, To: 5}}, high.Roots[0].Before(store).Register(store.Args[0].Reg).Targets)
	require.Equal(t, []int{high.ID}, slices.Collect(facts.Writers(table).All()))
	require.Zero(t, facts.Writers(ir.Span{Object: table.Object, From: 8, To: 16}).Len())

	cell, content := facts.Content(table.Object, 5)
	require.Equal(t, ir.Span{Object: table.Object, From: 4, To: 8}, cell)
	require.Equal(t, [2]uint64{0, 7}, [2]uint64{content.Lo, content.Hi})

	masked := accessAt(t, facts.Program, 7, "x").Site
	accesses := facts.Accesses()
	require.Equal(t, "low masked", accesses[slices.IndexFunc(accesses, func(a flow.Access) bool { return a.Site == masked })].Protection)
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := flow.Analyze(ctx, analyze(t, twoHandlers, sample).Program, flow.Options{})
	require.ErrorIs(t, err, context.Canceled)
}

func BenchmarkModules(b *testing.B) {
	for _, modules := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprint(modules), func(b *testing.B) {
			p, _ := generate.Firmware(modules, 1, generate.Style{})
			loaded, err := platform.LoadText(b.Context(), p.Config, "firmware.c", p.Text)
			require.NoError(b, err)
			for b.Loop() {
				_, err := flow.Analyze(b.Context(), loaded.Program, flow.Options{})
				require.NoError(b, err)
			}
		})
	}
}

func TestContentDependsOnThePlace(t *testing.T) {
	facts := analyze(t, oneHandler, `int mode, seen; void isr(void) {}
		int main(void) { seen = 1;
			mode = 4; seen = 2;
			for (;;) { seen = 3; mode = 6; } }`)
	mode := facts.Targets(accessAt(t, facts.Program, 3, "mode"))[0].Object
	for line, want := range map[int][2]uint64{2: {0, 4}, 3: {4, 4}, 4: {4, 6}} {
		_, content := facts.Contexts[0].Roots[0].Before(accessAt(t, facts.Program, line, "seen")).Content(mode, 0)
		require.Equal(t, want, [2]uint64{content.Lo, content.Hi}, "line %d", line)
	}
}

func TestSkippedTurnsLeaveTheCounterBounded(t *testing.T) {
	facts := analyze(t, oneHandler, `volatile short samples[86]; void isr(void) { samples[0] = 1; }
		int main(void) { char state = 0;
			for (unsigned char i = 0; i < 86; i++) switch (state) { case 0: case 1: if (samples[i] > 800) state++; } }`)
	main, steps := facts.Contexts[0].Roots[0], 0
	for instr := range main.Func.Instructions() {
		if instr.Op == ir.Add && main.Func.Regs[instr.Dst].Name == "i" && instr.Args[1].Reg != 0 {
			steps++
			require.Less(t, main.Before(instr).Register(instr.Args[1].Reg).Hi, uint64(86))
		}
	}
	require.Positive(t, steps)
}
