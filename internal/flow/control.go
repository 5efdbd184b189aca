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

func (c control) combine(d control, f func(a, b outcomes) outcomes) control {
	return newControl(len(c)/3, func(i int) outcomes { return f(c.at(i), d.at(i)) })
}

func (c control) join(d control) control {
	if c == d {
		return c
	}
	return c.combine(d, outcomes.join)
}

// then returns c followed by an effect.
func (c control) then(effect control) control { return c.combine(effect, outcomes.then) }

// within drops the values that no state of the given set has.
func (c control) within(states control) control {
	return c.combine(states, func(a, b outcomes) outcomes {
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
