package encode

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

const cHeading = `/* A sequential program made by irqcheck, in single-assignment form and without loops.
 * Its inputs choose the program's own inputs, the arrivals, and where each context stops.
 * STEP names a step of the original program, whether it happens in this round, and its value.
 * Each assertion at the end fails if and only if that defect happens within the bounds. */
#include <assert.h>
#include <stdint.h>

extern unsigned long long __VERIFIER_nondet_ulonglong(void);

#ifndef STEP
#define STEP(what, happens, value) ((void)(happens), (void)(value))
#endif
#ifndef DEFECT
#define DEFECT(what, happens) assert(!(happens) && what)
#endif
`

// WriteC prints the rounds so far as a C program with one assertion for each candidate.
func (f *Formula) WriteC(w io.Writer, candidates []*flow.Candidate) error {
	out := bufio.NewWriter(w)
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) } // Flush has the error
	c := term.NewCWriter(f.b, out, func(term.Term) string { return "__VERIFIER_nondet_ulonglong()" })
	printf("%s\n%s\nint main(void)\n{\n", cHeading, term.CPrelude)
	for _, t := range f.turns {
		context := t.lane.Trace.Context.Func.Name
		printf("\n  /* Round %d */\n", t.round)
		if t.arrives != term.False {
			printf("  STEP(%s, %s, 0);\n", cString(context+" arrives"), c.Name(t.arrives))
		}
		for _, m := range t.moves {
			value := "0"
			if m.value != 0 {
				value = c.Name(m.value)
			}
			if m.active != term.False {
				printf("  STEP(%s, %s, %s);\n", cString(context+": "+f.describeStep(m.step.Step)), c.Name(m.active), value)
			}
		}
	}
	printf("\n")
	for _, candidate := range candidates {
		what := string(candidate.Key.Kind)
		for _, site := range candidate.Key.Sites {
			if site != 0 {
				what += " " + f.program.Sites[site].Pos.String()
			}
		}
		printf("  DEFECT(%s, %s);\n", cString(what), c.Name(f.b.And(f.legal, f.Happens(candidate).term)))
	}
	printf("  return 0;\n}\n")
	return out.Flush()
}

func (f *Formula) describeStep(step *unroll.Step) string {
	op := step.Mark.Instr.Op
	if site := f.program.Sites[step.Site()]; site.Pos.Line != 0 && op != ir.Return {
		return fmt.Sprintf("%s %s at %s", op, site.Text, site.Pos)
	}
	return op.String()
}

// cString returns a C string literal that stays one whatever text holds, trigraphs included.
func cString(text string) string {
	var literal strings.Builder
	literal.WriteByte('"')
	for _, char := range []byte(text) {
		if char < ' ' || char > '~' || strings.IndexByte(`"\?`, char) >= 0 {
			fmt.Fprintf(&literal, `\%03o`, char)
		} else {
			literal.WriteByte(char)
		}
	}
	return literal.String() + `"`
}
