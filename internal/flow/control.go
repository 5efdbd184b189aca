package flow

import "github.com/irqcheck/irqcheck/internal/flow/value"

// control says what each bit of the tracked device bytes may be: as it was before, zero, or
// one. With no bit kept it is a set of states; otherwise it is the effect of some code.
// Three bytes stand for each device byte, so that it is immutable and can be a map key.
type control string

// outcomes is the part of a control for one device byte.
type outcomes struct{ kept, zero, one uint8 }

var (
	unchanged = outcomes{kept: 0xff}
	unknown   = outcomes{zero: 0xff, one: 0xff}
)

func newControl(bytes int, of func(i int) outcomes) control {
	b := make([]byte, 0, 3*bytes)
	for i := range bytes {
		o := of(i)
		b = append(b, o.kept, o.zero, o.one)
	}
	return control(b)
}

func (c control) at(i int) outcomes { return outcomes{c[3*i], c[3*i+1], c[3*i+2]} }

func (c control) with(i int, o outcomes) control {
	if c.at(i) == o {
		return c
	}
	return c[:3*i] + control([]byte{o.kept, o.zero, o.one}) + c[3*i+3:]
}

// revise applies f byte by byte. It passes over the runs in which d is like idle, where f must give
// its first argument, and copies c only if something changes.
func (c control) revise(d, idle control, f func(a, b outcomes) outcomes) control {
	var revised []byte
	for from := 0; from < len(c); from += len(idleRun) {
		to := min(from+len(idleRun), len(c))
		if like := idle[from%len(idle):]; d[from:to] == like[:to-from] {
			continue
		}
		for i := from / 3; i < to/3; i++ {
			o := f(c.at(i), d.at(i))
			if o == c.at(i) {
				continue
			}
			if revised == nil {
				revised = []byte(c)
			}
			revised[3*i], revised[3*i+1], revised[3*i+2] = o.kept, o.zero, o.one
		}
	}
	if revised == nil {
		return c
	}
	return control(revised)
}

// idleRun is the effect of doing nothing to 16 bytes.
const idleRun control = "\xff\x00\x00\xff\x00\x00\xff\x00\x00\xff\x00\x00\xff\x00\x00\xff\x00\x00\xff\x00\x00\xff\x00\x00" +
	"\xff\x00\x00\xff\x00\x00\xff\x00\x00\xff\x00\x00\xff\x00\x00\xff\x00\x00\xff\x00\x00\xff\x00\x00"

func (c control) join(d control) control {
	if c == d {
		return c
	}
	return c.revise(d, c, outcomes.join)
}

// then returns c followed by an effect.
func (c control) then(effect control) control { return c.revise(effect, idleRun, outcomes.then) }

// within drops the values that no state of the given set has.
func (c control) within(states control) control {
	return c.revise(states, c, func(a, b outcomes) outcomes {
		return outcomes{a.kept, a.zero & b.zero, a.one & b.one}
	})
}

func (o outcomes) join(p outcomes) outcomes {
	return outcomes{o.kept | p.kept, o.zero | p.zero, o.one | p.one}
}

func (o outcomes) then(p outcomes) outcomes {
	return outcomes{o.kept & p.kept, o.zero&p.kept | p.zero, o.one&p.kept | p.one}
}

// writing is the effect of giving the bits of mask the values that they have in word.
func writing(mask, word uint8) outcomes { return outcomes{^mask, mask &^ word, mask & word} }

// number returns the bytes that a set of states allows, where only the given bits read as stored.
func (o outcomes) number(reliable uint8) value.Number {
	return value.WithBits(8, uint64(reliable&^o.one), uint64(reliable&^o.zero))
}
