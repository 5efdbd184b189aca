// Package tuning holds the limits and the switches of every engine. They trade time against
// precision: no value of any of them makes a verdict wrong, or turns a defect into a pass.
//
// A limit is an integer field with three tags: its default, the least value that works, and a
// line of help from which the manual's tables are made.
package tuning

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"

	"github.com/irqcheck/irqcheck/internal/suggest"
)

// Params is one choice of all limits and switches. Begin with [Default] or [Least].
type Params struct {
	Flow   Flow
	Search Search
	Prove  Prove

	disabled []Switch
}

// Default returns what users get.
func Default() Params { return fromTag("default") }

// Least returns every limit at its least, so that small programs take the paths that large ones need.
func Least() Params { return fromTag("least") }

// Choose returns the default or the least limits, with some switches turned off.
func Choose(least bool, off []string) (Params, error) {
	if least {
		return Least().Without(off...)
	}
	return Default().Without(off...)
}

func fromTag(tag string) (p Params) {
	for _, group := range []any{&p.Flow, &p.Search, &p.Prove} {
		for field, value := range fields(group) {
			value.SetInt(number(field, tag))
		}
	}
	return p
}

func fields(group any) iter.Seq2[reflect.StructField, reflect.Value] {
	return func(yield func(reflect.StructField, reflect.Value) bool) {
		v := reflect.ValueOf(group).Elem()
		for i := range v.NumField() {
			if !yield(v.Type().Field(i), v.Field(i)) {
				return
			}
		}
	}
}

func number(field reflect.StructField, tag string) int64 {
	n, err := strconv.ParseInt(field.Tag.Get(tag), 0, 64)
	if err != nil {
		panic(fmt.Sprintf("tuning: the %s of %s: %v", tag, field.Name, err))
	}
	return n
}

// Switch names an engine, or a rule of one, that can be turned off.
type Switch string

// Switches returns all of them.
func Switches() []Switch { return slices.Concat(FlowSwitches(), searchSwitches(), proveSwitches()) }

// Off reports whether a switch has been turned off.
func (p *Params) Off(name Switch) bool { return slices.Contains(p.disabled, name) }

// Without returns the same with more switches turned off. It fails on a name that is none of [Switches].
func (p Params) Without(names ...string) (Params, error) {
	var known []string
	for _, name := range Switches() {
		known = append(known, string(name))
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return p, fmt.Errorf("cannot disable %q: no engine or rule has that name%s", name, suggest.Hint(name, known))
		}
		p.disabled = append(slices.Clip(p.disabled), Switch(name))
	}
	return p, nil
}
