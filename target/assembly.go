package target

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Idiom gives the meaning of a run of instructions in inline assembly.
type Idiom struct {
	// Pattern is the instructions in lower case, with ";" between them. The word OUT matches
	// the operand that gets the result, IN an operand or a number that becomes the next
	// argument, TMP the same register each time, and ANY any word.
	Pattern string
	// Call names the model function that does the same, or is empty if nothing happens.
	Call string
	// Implicit, if not nil, has the operands of an instruction that does not spell them out.
	Implicit *Step
}

// Step is one call of a model function that inline assembly stands for.
type Step struct {
	Call string
	// Result is the operand that gets the function's result, or empty.
	Result string
	Args   []Argument
}

// Argument is an operand of the asm statement or, if Operand is empty, the number Value.
// Operands are spelled "0" for %0, and "name" for %[name]. One with a memory constraint
// is passed by address.
type Argument struct {
	Operand string
	Value   int64
}

// Assembly translates the template of an asm statement, with its escapes resolved, into calls.
// It reports false if some instruction has no model.
func (t *Target) Assembly(template string) ([]Step, bool) {
	var steps []Step
	for words := assemblyWords(template); len(words) > 0; {
		step, used := t.firstIdiom(words)
		if used == 0 {
			return nil, false
		}
		if words = words[used:]; step.Call != "" {
			steps = append(steps, step)
		}
	}
	return steps, true
}

func (t *Target) firstIdiom(words []string) (Step, int) {
	for _, idiom := range t.Idioms {
		pattern := assemblyWords(idiom.Pattern)
		if step, ok := t.matchWords(pattern, words); ok {
			if idiom.Implicit != nil {
				step = *idiom.Implicit
			}
			step.Call = idiom.Call
			return step, len(pattern)
		}
	}
	return Step{}, 0
}

// assemblyWords splits text into words, with ";" after each instruction. The assembler
// of the MSP430 separates instructions with a brace.
func assemblyWords(text string) []string {
	var words []string
	for instruction := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == ';' || r == '{' }) {
		fields := strings.FieldsFunc(strings.ReplaceAll(instruction, "%%", "%"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		if len(fields) > 0 {
			words = append(append(words, fields...), ";")
		}
	}
	return words
}

func (t *Target) matchWords(pattern, words []string) (step Step, ok bool) {
	if len(pattern) > len(words) {
		return step, false
	}
	scratch := ""
	for i, want := range pattern {
		switch word := words[i]; want {
		case "TMP":
			scratch = cmp.Or(scratch, word)
			ok = word == scratch && word != ";"
		case "ANY":
			ok = word != ";"
		case "OUT":
			step.Result, ok = operandName(word)
		case "IN":
			var arg Argument
			if arg.Value, ok = t.Numbers[word]; !ok {
				arg, ok = argument(word)
			}
			step.Args = append(step.Args, arg)
		default:
			ok = strings.EqualFold(want, word)
		}
		if !ok {
			return step, false
		}
	}
	return step, true
}

func argument(word string) (Argument, bool) {
	// A register in brackets holds an address, which is what a memory operand passes too.
	if inner, found := strings.CutPrefix(word, "["); found {
		word = strings.TrimSuffix(inner, "]")
	}
	if name, ok := operandName(word); ok {
		return Argument{Operand: name}, true
	}
	value, err := strconv.ParseInt(strings.TrimLeft(word, "#$"), 0, 64)
	return Argument{Value: value}, err == nil
}

func operandName(word string) (string, bool) {
	if name, found := strings.CutPrefix(word, "%["); found {
		return strings.CutSuffix(name, "]")
	}
	number, found := strings.CutPrefix(word, "%")
	_, err := strconv.ParseUint(number, 10, 8)
	return number, found && err == nil
}

// idioms gives each of the patterns the meaning of call.
func idioms(call string, patterns ...string) []Idiom {
	list := make([]Idiom, len(patterns))
	for i, pattern := range patterns {
		list[i] = Idiom{Pattern: pattern, Call: call}
	}
	return list
}

// Spelling returns what stands in the source where a model function is called.
func (t *Target) Spelling(function string) string {
	if !strings.HasPrefix(function, "__model_") {
		return cmp.Or(t.Helpers[function], function)
	}
	for _, idiom := range t.Idioms {
		if idiom.Call == function {
			return strings.Join(slices.DeleteFunc(strings.Fields(idiom.Pattern), func(word string) bool {
				return word != strings.ToLower(word)
			}), " ")
		}
	}
	return function
}
