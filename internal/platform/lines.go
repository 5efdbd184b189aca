package platform

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// Keys of lineBits that are no line of the program's.
const (
	// unnumbered gates the handlers whose line is not stated. Any line that no handler
	// has may be theirs, so enabling one lets them in, but only masking all keeps them out.
	unnumbered = -1 << 40
	// tick gates the kernel's timer, whose line is not known either.
	tick = unnumbered + 1
)

// lineBits gives an enable bit among the reserved bytes to each line that has none on the chip.
type lineBits struct {
	base  uint64
	keys  []int64 // in the order of their bits
	index map[int64]int
}

func (b *lineBits) add(key int64) {
	if _, ok := b.index[key]; !ok {
		b.index[key] = len(b.keys)
		b.keys = append(b.keys, key)
	}
}

// gates returns the gate of a line, or none if it has no bit.
func (b *lineBits) gates(key int64) []ir.Bits {
	i, ok := b.index[key]
	if !ok {
		return nil
	}
	name := fmt.Sprint("line ", key)
	if key <= tick {
		name = "every line"
	}
	return []ir.Bits{{Address: b.base + uint64(i/8), Mask: 1 << (i % 8), Value: 1 << (i % 8), Name: name}}
}

// wordSize returns the size of the access that covers the bits from first on, up to 64 of them.
func (b *lineBits) wordSize(first int) int {
	return 1 << bits.Len(uint(min(len(b.keys)-first, 64)-1)/8)
}

// size returns how many bytes the bits take up.
func (b *lineBits) size() int {
	if len(b.keys) == 0 {
		return 0
	}
	last := (len(b.keys) - 1) / 64 * 64
	return last/8 + b.wordSize(last)
}

// planLines numbers the bits. It needs only the configuration, so it comes before linking.
func (l *loader) planLines() {
	l.lines = lineBits{base: l.machine.Address(target.Lines), index: map[int64]int{}}
	if !l.machine.Numbered {
		for _, m := range l.named.masks {
			if m.hasLine && len(l.vector(m.line).Enable) == 0 {
				l.lines.add(int64(m.line))
			}
		}
		return
	}
	for _, h := range l.named.handlers {
		l.lines.add(lineKey(h.line, h.hasLine))
	}
	if l.policy() == ir.FixedPriority && (l.kernel != nil || len(l.named.tasks) > 0 || len(l.config.Model) > 0) {
		l.lines.add(tick)
	}
}

func lineKey(line int, known bool) int64 {
	if known {
		return int64(line)
	}
	return unnumbered
}

// switchLines returns C statements that enable or disable line n, or all lines if n is -1.
// They have no branch, so a constant n folds to one instruction.
func (b *lineBits) switchLines(enable bool) string {
	if len(b.keys) > 64 && !slices.ContainsFunc(b.keys, func(key int64) bool { return key <= tick }) {
		return b.switchManyLines(enable)
	}
	known := []string{"0"}
	for _, key := range b.keys {
		if key > tick {
			known = append(known, fmt.Sprintf("n == %d", key))
		}
	}
	operation, value := "__irq_mask", 0
	if enable {
		operation, value = "__irq_unmask", -1
	}
	var text strings.Builder
	for first := 0; first < len(b.keys); first += 64 {
		word := b.keys[first:min(first+64, len(b.keys))]
		terms := []string{fmt.Sprintf("(-(word)(n == -1) & %#xu)", ir.Mask(len(word)))}
		for i, key := range word {
			switch {
			case key > tick:
				terms = append(terms, fmt.Sprintf("(word)(n == %d) << %d", key, i))
			case enable && key == tick:
				terms = append(terms, fmt.Sprintf("(word)1 << %d", i))
			case enable:
				terms = append(terms, fmt.Sprintf("(word)!(%s) << %d", strings.Join(known, " | "), i))
			}
		}
		fmt.Fprintf(&text, "%s((void *)%#xu, %d, %s, %d);\n", operation, b.base+uint64(first/8), b.wordSize(first), strings.Join(terms, " | "), value)
	}
	if len(b.keys) > 64 {
		return "__irq_atomic_begin();\n" + text.String() + "__irq_atomic_end();\n"
	}
	return text.String()
}

// switchManyLines works out the bit of line n, with one term for each run of consecutive lines,
// so that the code at each call does not grow with their number.
func (b *lineBits) switchManyLines(enable bool) string {
	operation, value := "__irq_mask", 0
	if enable {
		operation, value = "__irq_unmask", -1
	}
	var all strings.Builder
	const mostUnrolled = 32 // words; each call has a copy until its argument is folded
	looped := 0
	if words := len(b.keys) / 64; words > mostUnrolled {
		looped = words
		fmt.Fprintf(&all, "for (unsigned i = 0; i < %d; i++) %s((void *)(%#xu + 8 * i), 8, -1ull, %d);\n", words, operation, b.base, value)
	}
	for first := 64 * looped; first < len(b.keys); first += 64 {
		fmt.Fprintf(&all, "%s((void *)%#xu, %d, %#xu, %d);\n", operation, b.base+uint64(first/8), b.wordSize(first), ir.Mask(min(len(b.keys)-first, 64)), value)
	}
	var terms []string
	for first, end := 0, 1; first < len(b.keys); first, end = end, end+1 {
		for end < len(b.keys) && b.keys[end] == b.keys[end-1]+1 {
			end++
		}
		offset := fmt.Sprintf("(n - (%d) + 0u)", b.keys[first])
		terms = append(terms, fmt.Sprintf("(-(unsigned)(%s < %du) & (%[1]s + %[3]du))", offset, end-first, first+1))
	}
	return fmt.Sprintf(`if (n == -1) { __irq_atomic_begin(); %s __irq_atomic_end(); return; }
unsigned bit = %s;
if (bit--) %s((void *)(%#xu + bit / 8), 1, 1u << bit %% 8, %d);
`, &all, strings.Join(terms, " | "), operation, b.base, value)
}
