package target

import (
	"regexp"
	"slices"
	"strings"
)

// Arithmetic describes the instructions that change nothing but working registers. Assembly made
// of these alone cannot mask a handler, call a function or reach memory unseen.
type Arithmetic struct {
	// Reading and Writing are patterns for mnemonics that read their first operand, and for those
	// that may write it. Branches is one for conditional jumps, whose last operand is a label.
	Reading, Writing, Branches string
	// Operands is a pattern for the working registers and for constants.
	Operands string
	// Prefix, if not empty, is what turns the name of a C variable into an operand.
	Prefix string
	// Return is the instruction that leaves a function.
	Return string
}

// Computation is what such assembly does beyond computing its outputs.
type Computation struct {
	// Names lists the C variables that it uses, in order.
	Names []Name
	// Branches is set if it may skip or repeat instructions, and Returns if it ends with a return.
	Branches, Returns bool
}

// Name is the use of a C variable as an operand.
type Name struct {
	Variable string
	Written  bool
}

// Computes reports whether the template of an asm statement holds only arithmetic.
func (t *Target) Computes(template string) (c Computation, ok bool) {
	a := t.Arithmetic
	if a.Operands == "" {
		return c, false
	}
	instructions, labels := splitLabels(template)
	if last := len(instructions) - 1; last >= 0 && strings.EqualFold(strings.Join(instructions[last], " "), a.Return) {
		instructions, c.Returns = instructions[:last], true
	}
	reads, writes, branches, isRegister := matcher(a.Reading), matcher(a.Writing), matcher(a.Branches), matcher(a.Operands)
	for _, words := range instructions {
		mnemonic, operands := words[0], words[1:]
		switch last := len(operands) - 1; {
		case branches(mnemonic) && last >= 0 && isLabel(operands[last], labels):
			operands, c.Branches = operands[:last], true
		case !reads(mnemonic) && !writes(mnemonic):
			return c, false
		}
		for i, operand := range operands {
			if isRegister(operand) {
				continue
			}
			variable, named := strings.CutPrefix(operand, a.Prefix)
			if a.Prefix == "" || !named {
				return c, false
			}
			c.Names = append(c.Names, Name{variable, i == 0 && !reads(mnemonic)})
		}
	}
	// What is left on the stack would change where the function returns to.
	return c, count(instructions, "push") == count(instructions, "pop")
}

func count(instructions [][]string, mnemonic string) (n int) {
	for _, words := range instructions {
		if strings.EqualFold(words[0], mnemonic) {
			n++
		}
	}
	return n
}

// matcher returns a test for whether all of a word, in any case, matches a pattern.
func matcher(pattern string) func(string) bool {
	return regexp.MustCompile(`^(?i:` + pattern + `)$`).MatchString
}

// splitLabels returns the words of each instruction, and the labels between them.
func splitLabels(template string) (instructions [][]string, labels map[string]bool) {
	labels = map[string]bool{}
	for words := assemblyWords(strings.ReplaceAll(template, ":", ":;")); len(words) > 0; {
		end := slices.Index(words, ";")
		if label, isLabel := strings.CutSuffix(words[0], ":"); isLabel {
			labels[label] = true
		} else {
			instructions = append(instructions, words[:end])
		}
		words = words[end+1:]
	}
	return instructions, labels
}

// isLabel reports whether a word names one of the labels, also as in 1b and 1f.
func isLabel(word string, labels map[string]bool) bool {
	return labels[word] || word[0] >= '0' && word[0] <= '9' && labels[strings.TrimRight(word, "bf")]
}

// Patterns for the operands of GNU asm and for constants.
const (
	asmOperand = `%(\d+|\[\w+\])`
	constant   = `-?(0x[0-9a-f]+|0b[01]+|\d+)`
)
