package solver

import (
	"reflect"

	"github.com/go-air/gini"
)

// tick is how many propagations gini makes between two looks at its control channel.
const tick = 20_000

// brake ends a search after a number of propagations, for which gini has no setting.
//
// At each tick gini takes a value from a private channel. On true it stops, and on false it sends true
// and goes on. A buffer of n falses therefore stops it at tick n+1, with no clock and no second goroutine.
type brake struct {
	channel *chan bool
	counter reflect.Value
}

func newBrake(g *gini.Gini) brake {
	core := reflect.ValueOf(g).Elem().FieldByName("xo").Elem()
	return brake{
		channel: (*chan bool)(core.FieldByName("control").Elem().FieldByName("cStopOrPause").Addr().UnsafePointer()),
		counter: core.FieldByName("Trail").Elem().FieldByName("Props"),
	}
}

func (b brake) propagations() int { return int(b.counter.Int()) }

// arm limits the next search, unless propagations is zero, and returns what stops it at once.
func (b brake) arm(propagations int) (stop func()) {
	ticks := (propagations + tick - 1) / tick
	channel := make(chan bool, ticks+1)
	for range ticks {
		channel <- false
	}
	*b.channel = channel
	return func() {
		for range ticks {
			select {
			case <-channel:
			default:
			}
		}
		channel <- true
	}
}
