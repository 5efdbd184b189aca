package blast

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// word is a vector of wires, least significant first. No operation changes its operands.
type word []wire

func appendConstant(to word, width int, value uint64) word {
	for i := range width {
		to = append(to, wire(value>>i&1))
	}
	return to
}

func constant(width int, value uint64) word {
	return appendConstant(make(word, 0, width), width, value)
}

func (x word) sign() wire { return x[len(x)-1] }

// resize truncates x, or extends it with zeros.
func (x word) resize(width int) word {
	out := make(word, width)
	copy(out, x)
	return out
}

func (x word) not() word {
	out := make(word, len(x))
	for i, w := range x {
		out[i] = w.not()
	}
	return out
}

// varying returns the number of wires in x that are not constant.
func (x word) varying() int {
	n := 0
	for _, w := range x {
		if w > high {
			n++
		}
	}
	return n
}

func (c *circuit) choose(s wire, x, y word) word {
	out := make(word, len(x))
	for i := range out {
		out[i] = c.mux(s, x[i], y[i])
	}
	return out
}

func (c *circuit) any(x word) wire {
	out := low
	for _, w := range x {
		out = c.or(out, w)
	}
	return out
}

// equal starts at the top, where the tests of one index against many constants agree.
func (c *circuit) equal(x, y word) wire {
	out := high
	for i := len(x) - 1; i >= 0 && out != low; i-- {
		out = c.and(out, c.xor(x[i], y[i]).not())
	}
	return out
}

func (c *circuit) less(x, y word) wire {
	borrow := low
	for i := range x {
		borrow = c.majority(x[i].not(), y[i], borrow)
	}
	return borrow
}

func (c *circuit) lessSigned(x, y word) wire {
	top := len(x) - 1
	return c.majority(x[top], y[top].not(), c.less(x[:top], y[:top]))
}

func (c *circuit) add(x, y word, carry wire) word {
	out := make(word, len(x))
	for i := range out {
		out[i] = c.xor(c.xor(x[i], y[i]), carry)
		if i+1 < len(out) {
			carry = c.majority(x[i], y[i], carry)
		}
	}
	return out
}

func (c *circuit) subtract(x, y word) word { return c.add(x, y.not(), high) }

func (c *circuit) negateIf(negate wire, x word) word {
	out := make(word, len(x))
	lower := low // whether any lower bit is set
	for i, w := range x {
		out[i] = c.xor(w, c.and(negate, lower))
		lower = c.or(lower, w)
	}
	return out
}

func (c *circuit) absolute(x word) word { return c.negateIf(x.sign(), x) }

func (c *circuit) multiply(x, y word) word {
	if y.varying() > x.varying() {
		x, y = y, x
	}
	out, row := make(word, len(x)), make(word, len(x))
	for i := 0; i < len(y); i++ {
		// A run of ones in a constant is one subtraction and one addition.
		run := 0
		for i+run < len(y) && y[i+run] == high {
			run++
		}
		switch rest := len(x) - i; {
		case run > 2:
			copy(out[i:], c.subtract(out[i:], x[:rest]))
			copy(out[i+run:], c.add(out[i+run:], x[:rest-run], low))
			i += run - 1
		case y[i] != low:
			for j := range rest {
				row[j] = c.and(x[j], y[i])
			}
			copy(out[i:], c.add(out[i:], row[:rest], low))
		}
	}
	return out
}

// divide is long division. By zero it gives all ones, and the dividend as the remainder.
func (c *circuit) divide(x, y word) (quotient, remainder word) {
	// A remainder is no longer than the part of x taken so far, nor than a divisor that is not zero.
	longest := len(y)
	if slices.Contains(y, high) {
		for y[longest-1] == low {
			longest--
		}
	}
	quotient = make(word, len(x))
	for i := len(x) - 1; i >= 0; i-- {
		remainder = slices.Concat(x[i:i+1], remainder)
		n := len(remainder)
		divisor := y.resize(n)
		quotient[i] = c.or(c.less(remainder, divisor), c.any(y[min(n, len(y)):])).not()
		remainder = c.choose(quotient[i], c.subtract(remainder, divisor), remainder)[:min(n, longest)]
	}
	return quotient, remainder.resize(len(y))
}

func (c *circuit) division(op ir.Op, x, y word) word {
	negativeX, negativeY := low, low
	if op == ir.SDiv || op == ir.SRem {
		negativeX, negativeY = x.sign(), y.sign()
	}
	quotient, remainder := c.divide(c.negateIf(negativeX, x), c.negateIf(negativeY, y))
	if op == ir.UDiv || op == ir.SDiv {
		return c.negateIf(c.xor(negativeX, negativeY), quotient)
	}
	return c.negateIf(negativeX, remainder)
}

func (c *circuit) shiftRight(x, amount word, fill wire) word {
	out, _ := c.shiftOut(x, amount, fill, false)
	return out
}

// shiftOut shifts x right. If asked to, it also says whether a set bit was lost.
func (c *circuit) shiftOut(x, amount word, fill wire, track bool) (out word, lost wire) {
	stage := func(enabled wire, by int) {
		if track {
			lost = c.or(lost, c.and(enabled, c.any(x[:by])))
		}
		x = c.choose(enabled, slices.Concat(x[by:], slices.Repeat(word{fill}, by)), x)
	}
	i := 0
	for ; i < len(amount) && 1<<i < len(x); i++ {
		stage(amount[i], 1<<i)
	}
	stage(c.any(amount[i:]), len(x))
	return x, lost
}

func (c *circuit) shiftLeft(x, amount word) word {
	mirrored := slices.Clone(x)
	slices.Reverse(mirrored)
	out := c.shiftRight(mirrored, amount, low)
	slices.Reverse(out)
	return out
}
