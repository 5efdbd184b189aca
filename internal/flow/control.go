package flow

import (
	"encoding/binary"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow/value"
)

// control says what each bit of the tracked device bytes may be: as it was before, zero, or
// one. With no bit kept it is a set of states; otherwise it is the effect of some code.
// It is a string, so that it is immutable and can be a map key. Each group of eight device bytes takes
// three words, one for each outcome, so that whole words can be combined at once.
type control string

// outcomes is the part of a control for one device byte.
type outcomes struct{ kept, zero, one uint8 }

var (
	unchanged = outcomes{kept: 0xff}
	unknown   = outcomes{zero: 0xff, one: 0xff}
)

// words is the outcomes of eight device bytes.
type words struct{ kept, zero, one uint64 }

const wordsSize = 24

// slot returns where the first outcome of a device byte stands. The others follow a word apart.
func slot(i int) int { return i/8*wordsSize + i%8 }

func newControl(bytes int, of func(i int) outcomes) control {
	b := make([]byte, (bytes+7)/8*wordsSize)
	for i := range bytes {
		of(i).put(b, slot(i))
	}
	return control(b)
}

func (o outcomes) put(b []byte, at int) { b[at], b[at+8], b[at+16] = o.kept, o.zero, o.one }

func (c control) at(i int) outcomes {
	at := slot(i)
	return outcomes{c[at], c[at+8], c[at+16]}
}

func (c control) with(i int, o outcomes) control {
	if c.at(i) == o {
		return c
	}
	from, b := i/8*wordsSize, [wordsSize]byte{}
	copy(b[:], c[from:])
	o.put(b[:], i%8)
	return c[:from] + control(b[:]) + c[from+wordsSize:]
}

func (c control) wordsAt(from int) words {
	b := []byte(c[from : from+wordsSize])
	return words{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:]), binary.LittleEndian.Uint64(b[16:])}
}

// revise applies f to eight device bytes at a time, and copies c only if something changes.
func (c control) revise(d control, f func(a, b words) words) control {
	var revised strings.Builder
	for from := 0; from < len(c); from += wordsSize {
		old := c.wordsAt(from)
		if g := f(old, d.wordsAt(from)); g != old {
			var b [wordsSize]byte
			binary.LittleEndian.PutUint64(b[:], g.kept)
			binary.LittleEndian.PutUint64(b[8:], g.zero)
			binary.LittleEndian.PutUint64(b[16:], g.one)
			revised.Grow(len(c) - revised.Len())
			revised.WriteString(string(c[revised.Len():from]))
			revised.Write(b[:])
		}
	}
	if revised.Len() == 0 {
		return c
	}
	revised.WriteString(string(c[revised.Len():]))
	return control(revised.String())
}

func (c control) join(d control) control {
	if c == d {
		return c
	}
	return c.revise(d, func(a, b words) words { return words{a.kept | b.kept, a.zero | b.zero, a.one | b.one} })
}

// then returns c followed by an effect.
func (c control) then(effect control) control {
	return c.revise(effect, func(a, b words) words { return words{a.kept & b.kept, a.zero&b.kept | b.zero, a.one&b.kept | b.one} })
}

// mayThen returns c, followed by an effect or not.
func (c control) mayThen(effect control) control {
	return c.revise(effect, func(a, b words) words { return words{a.kept, a.zero | b.zero, a.one | b.one} })
}

// within drops the values that no state of the given set has.
func (c control) within(states control) control {
	return c.revise(states, func(a, b words) words { return words{a.kept, a.zero & b.zero, a.one & b.one} })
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
