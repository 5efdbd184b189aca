package witness

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Assumes lists what the execution takes for granted about code that the program lacks.
func (e *Execution) Assumes(program *ir.Program) (texts []string) {
	for _, in := range e.Inputs {
		if text := in.Assumes(program); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// Assumes returns what the input takes for granted, or "".
func (in Input) Assumes(program *ir.Program) string {
	if in.Bits == 0 {
		return ""
	}
	return program.Sites[program.Instrs[in.Instr].Site].Assumes
}
