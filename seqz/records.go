package seqz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// Field is a field of a task's record. It is Fixed if it has Value for all the task's life,
// as a priority mostly does, and then the scheduler need not look at memory.
type Field struct {
	Fixed bool
	Value uint64
}

// fixFields works out the fields that the scheduler reads.
func (p *Program) fixFields() {
	if p.Window || p.Facts.Program.Scheduler.Policy == ir.NoTasks {
		return
	}
	for _, lane := range p.Tasks {
		lane.Priority, lane.Held = p.field(lane, ir.TaskPriority, 2), p.field(lane, ir.TaskHeld, 1)
	}
}

// field finds a field fixed if nothing writes it but the task's parent, with constants, on every path to the Spawn.
func (p *Program) field(task *Lane, offset, size int64) (field Field) {
	record := RecordOf(p.Facts, p.Facts.Contexts[0])
	if task.Spawn != nil {
		record = task.Spawn.Span
	}
	if record.To-record.From != ir.TaskRecordSize {
		return Field{}
	}
	span := ir.Span{Object: record.Object, From: record.From + offset, To: record.From + offset + size}
	if cell, values := p.Facts.Content(span.Object, span.From); cell == span && values.Lo == values.Hi {
		return Field{true, values.Lo}
	}
	for _, lane := range slices.Concat(p.Tasks, p.Handlers) {
		ahead := lane == task.Parent
		for _, step := range lane.Steps {
			ahead = ahead && step.Step != task.Spawn
			if step.Kind != unroll.Write || !step.Span.Overlaps(span) || task.Spawn != nil && lane == task.Parent && differ(lane.Trace.Terms, step.Origin, task.Spawn.Origin) {
				continue
			}
			if !ahead {
				return Field{}
			}
			field = p.written(lane.Trace.Terms, step.Step, task.Spawn, span)
		}
	}
	return field
}

// written returns the constant that a step is sure to have left in a span by the time of spawn.
func (p *Program) written(terms *term.Builder, step, spawn *unroll.Step, span ir.Span) Field {
	bits, constant := terms.Value(step.Value.Bits)
	if step.Mask != 0 {
		mask, _ := terms.Value(step.Mask)
		constant = constant && mask == ir.Mask(8*step.Size)
	}
	covers := step.IsFixed() && step.Span.From <= span.From && span.To <= step.Span.To
	if !constant || !covers || step.Origin != spawn.Origin || step.Guard != spawn.Guard && step.Guard != term.True {
		return Field{}
	}
	first, last := int(span.From-step.Span.From), int(span.To-1-step.Span.From)
	shift := min(p.Facts.Program.ByteShift(first, step.Size), p.Facts.Program.ByteShift(last, step.Size))
	return Field{true, bits >> shift & ir.Mask(8*(last-first+1))}
}

// differ reports whether two terms are sure to differ in some bit.
func differ(terms *term.Builder, x, y term.Term) bool {
	xZeros, xOnes := terms.Known(x)
	yZeros, yOnes := terms.Known(y)
	return xZeros&yOnes|xOnes&yZeros != 0
}
