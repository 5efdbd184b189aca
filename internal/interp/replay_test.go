package interp

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

const counter = prelude + `
	int x = 3; void a(void) { x += 10; }
	void b(void) { x = 0; }
	int main(void) { x++;
		disable_isr(1);
		x *= 2; }`

func TestTraceOfALostUpdate(t *testing.T) {
	p := load(t, isrs("a:1:1", "b:1:2"), counter)
	e := schedule(before(0, instrAt(t, p, ir.Store, 4)), witness.Turn{Activation: 1, Arrives: handler(p, "a")}, witness.Turn{})
	run, err := Replay(t.Context(), p, e, Options{Kinds: []race.Kind{race.AccessOrder}})
	require.NoError(t, err)
	assert.EqualValues(t, 8, final(t, run, p, "x"))
	require.Len(t, run.Observations, 1)
	o := run.Observations[0]
	assert.Equal(t, "4 2 4", lines(p, o.Key))
	assert.Equal(t, []Span{{global(p, "x"), 0, 4}}, o.Spans)
	assert.Equal(t, 1, o.Arrivals)
	var values [][2]uint64
	for _, i := range o.Events {
		values = append(values, [2]uint64{run.Events[i].Before.Bits, run.Events[i].After.Bits})
	}
	assert.Equal(t, [][2]uint64{{3, 3}, {3, 13}, {13, 4}}, values)
	assert.Empty(t, run.Events[o.Events[0]].Protection.Closed)
	assert.Len(t, run.Events[len(run.Events)-1].Protection.Closed, 1)

	bare, err := Replay(t.Context(), p, e, Options{NoTrace: true, Keys: []race.Key{o.Key}})
	require.NoError(t, err)
	assert.Empty(t, bare.Events)
	assert.Equal(t, run.Observations, bare.Observations)
}

func TestIllegalSchedules(t *testing.T) {
	p := load(t, isrs("a:1:1", "b:1:2"), counter)
	a, b, store := handler(p, "a"), handler(p, "b"), instrAt(t, p, ir.Store, 6)
	idle := witness.Turn{Activation: 1, Arrives: a, Idle: true}
	for want, e := range map[string]*witness.Execution{
		"gate of the handler is closed":       schedule(before(0, store), idle),
		"not above that of an active handler": schedule(idle, witness.Turn{Activation: 2, Arrives: b}),
		"is still active":                     schedule(idle, witness.Turn{}),
		"the next number is 1":                schedule(witness.Turn{Activation: 2, Arrives: a}),
		"does not exist":                      schedule(witness.Turn{Activation: 1}),
		"returns before it reaches":           schedule(witness.Turn{Until: store, Count: 2}),
		"has already passed":                  schedule(after(store), before(0, store)),
		"there is no execution":               schedule(witness.Turn{Until: 9999, Count: 1}),
		"cannot start with that value":        {Memory: []witness.Cell{{Instance: global(p, "x"), Size: 4}}},
	} {
		_, err := Replay(t.Context(), p, e, Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestIllegalSchedulesOfTasks(t *testing.T) {
	p := load(t, config.Config{RTOS: "freertos"}, freeRTOS+`
		void low(void *a) { x = 1; }
		void high(void *a) { x = 2; xSemaphoreTake(m, -1); xSemaphoreTake(m, -1); }
		int main(void) { m = xSemaphoreCreateMutex(); start(low, 1); start(high, 2);
			x = 3; vTaskStartScheduler(); }`)
	created := before(0, instrAt(t, p, ir.Store, 8))
	started := before(0, instrAt(t, p, ir.Wait, 8))
	for want, e := range map[string]*witness.Execution{
		"the scheduler is locked":     schedule(created, witness.Turn{Activation: 2}),
		"a more urgent task is ready": schedule(started, witness.Turn{Activation: 1}),
		"it is blocked":               schedule(started, witness.Turn{Activation: 2}),
	} {
		_, err := Replay(t.Context(), p, e, Options{})
		assert.ErrorContains(t, err, want)
	}
	_, err := Replay(t.Context(), p, schedule(created, before(1, instrAt(t, p, ir.Store, 5))), Options{})
	assert.NoError(t, err, "a turn that takes no step is legal")
}

func TestAssumptionsAndAtomicSections(t *testing.T) {
	p := load(t, isrs("a:1"), `#include <irqcheck.h>
		int x; void a(void) {}
		int main(void) { __irq_atomic_begin(); x = 1;
			x = 2; __irq_atomic_end();
			__irq_assume(__irq_input() == 7); x = 3; }`)
	arrival := witness.Turn{Activation: 1, Arrives: handler(p, "a")}
	_, err := Replay(t.Context(), p, schedule(after(instrAt(t, p, ir.Store, 3)), arrival), Options{})
	require.ErrorContains(t, err, "atomic section")
	e := schedule(after(instrAt(t, p, ir.Store, 4)), arrival)
	_, err = Replay(t.Context(), p, e, Options{})
	require.NoError(t, err, "the Assume is met only while looking ahead")
	e.Turns = append(e.Turns, witness.Turn{})
	_, err = Replay(t.Context(), p, e, Options{})
	require.ErrorContains(t, err, "fails an assumption")
	e.Inputs = []witness.Input{{Instr: instrAt(t, p, ir.Input, 5), Count: 1, Bits: 7}}
	_, err = Replay(t.Context(), p, e, Options{})
	require.NoError(t, err)
}

func TestDeviceReadsBack(t *testing.T) {
	p := load(t, isrs("a:1"), prelude+`
		void a(void) {} int main(void) { volatile char *port = (char *)0x40; assert(*port == 0);
			*port = 5;
			assert(*port == 5); }`)
	e := schedule(witness.Turn{})
	run, err := Replay(t.Context(), p, e, Options{})
	require.NoError(t, err)
	assert.Empty(t, run.Observations)
	e.Inputs = []witness.Input{{Instr: instrAt(t, p, ir.Load, 2), Count: 1, Bits: 9}, {Instr: instrAt(t, p, ir.Load, 4), Count: 1, Bits: 6}}
	run, err = Replay(t.Context(), p, e, Options{})
	require.NoError(t, err)
	require.Len(t, run.Observations, 2)
	assert.False(t, run.Observations[0].Assumed)
	assert.True(t, run.Observations[1].Assumed)
	require.Len(t, run.Assumptions, 1)
	assert.Equal(t, Assumption{run.Assumptions[0].Event, p.Instrs[e.Inputs[1].Instr], 0x40, 5, 6}, run.Assumptions[0])
}

func TestAssumedStart(t *testing.T) {
	p := load(t, isrs("a:1:1", "b:2:2"), counter)
	read := instrAt(t, p, ir.Load, 2)
	e := schedule(after(read), witness.Turn{Activation: 1, Arrives: handler(p, "b")}, witness.Turn{})
	e.Start = []witness.Activation{{Context: handler(p, "a").Func, Frames: []witness.Frame{{At: read}}}}
	e.Memory = []witness.Cell{{Instance: global(p, "x"), Size: 4, Value: witness.Value{Bits: 100}}}
	run, err := Replay(t.Context(), p, e, Options{})
	require.NoError(t, err)
	assert.EqualValues(t, 110, final(t, run, p, "x"))

	e.Turns[1].Arrives = handler(p, "a")
	_, err = Replay(t.Context(), p, e, Options{})
	require.ErrorContains(t, err, "active handler")

	e.Start[0].Context = p.Entry
	e.Turns = []witness.Turn{{}, after(instrAt(t, p, ir.Store, 6))}
	_, err = Replay(t.Context(), p, e, Options{})
	require.ErrorContains(t, err, "returns before", "it stays put once its frames have returned")
}

func TestLenientReplayListsWhatIsIllegal(t *testing.T) {
	p := load(t, isrs("a:1:1", "b:1:2"), counter)
	store := instrAt(t, p, ir.Store, 6)
	e := schedule(after(store), witness.Turn{Activation: 7, Arrives: handler(p, "a")}, witness.Turn{Until: store, Count: 2})
	run, err := Replay(t.Context(), p, e, Options{Lenient: true})
	require.NoError(t, err)
	assert.EqualValues(t, 18, final(t, run, p, "x"))
	require.Len(t, run.Illegal, 2)
	assert.Equal(t, []int{1, 2}, []int{run.Illegal[0].Turn, run.Illegal[1].Turn})
}

func TestLimits(t *testing.T) {
	busy := load(t, isrs("a:1"), "int x; void a(void) {} int main(void) { for (;;) x++; }")
	_, err := Replay(t.Context(), busy, schedule(witness.Turn{}), Options{Limit: 1000})
	require.ErrorIs(t, err, ErrLimit)

	run, err := Replay(t.Context(), busy, schedule(witness.Turn{}), Options{Lenient: true, TurnLimit: 1000})
	require.NoError(t, err)
	assert.Len(t, run.Illegal, 1)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Replay(ctx, busy, schedule(witness.Turn{}), Options{})
	require.ErrorIs(t, err, context.Canceled)

	deep := load(t, isrs("a:1"), "int x; void a(void) {} int main(void) { main(); x++; }")
	_, err = Replay(t.Context(), deep, schedule(witness.Turn{}), Options{})
	require.ErrorIs(t, err, ErrLimit)

	for _, loop := range []string{"for (;;) {}", "for (int i = 0;; i++) if (i == rand()) i = 0;", "for (int i = !rand(); i;) {}"} {
		idle := load(t, isrs("a:1"), prelude+"void a(void) {} int main(void) { "+loop+" }")
		_, err = Replay(t.Context(), idle, schedule(witness.Turn{}), Options{})
		require.ErrorContains(t, err, "spins for ever", loop)
	}
}

// impatient is cancelled once it has been asked so often.
type impatient struct {
	context.Context
	left int
}

func (c *impatient) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestAPoolOfThreadsEnds(t *testing.T) {
	pool := load(t, config.Config{RTOS: "pthreads"}, `#include <pthread.h>
		pthread_mutex_t lock;
		void *work(void *unused) { pthread_mutex_lock(&lock); return 0; }
		int main(void) { pthread_t id; pthread_mutex_lock(&lock); for (;;) pthread_create(&id, 0, work, 0); }`)
	_, err := Replay(t.Context(), pool, schedule(witness.Turn{}), Options{NoTrace: true})
	require.ErrorIs(t, err, ErrLimit)
	require.ErrorContains(t, err, "tasks")

	run, err := Replay(&impatient{t.Context(), 20}, pool, schedule(witness.Turn{}), Options{NoTrace: true})
	require.ErrorIs(t, err, context.Canceled)
	assert.LessOrEqual(t, run.machine.steps, 20, "each step asks")

	_, err = Explore(&impatient{t.Context(), 20}, pool, Bounds{Switches: 5})
	require.ErrorIs(t, err, context.Canceled)
}
