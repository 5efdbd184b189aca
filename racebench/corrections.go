package racebench

import "fmt"

// fix replaces a published label of RaceBench 2.1.
type fix struct {
	program   string
	published label
	corrected label
	reason    string
}

func bug(triple string) label  { return label{triple, true} }
func trap(triple string) label { return label{triple, false} }

const renumbered = "The label counts the lines of an earlier text of the program."

var fixes = []fix{
	{"svp_simple_001", trap("W43 R63 W44"), bug("W43 R64 W44"), "The read stands on line 64. When isr_1 arrives a second time, isr_2 is already enabled and can preempt it between its writes."},
	{"svp_simple_006", bug("R33 W52 R35"), trap("R33 W52 R35"), "The inner loop's condition is on the outer counter, so that loop is never left and nothing gets to line 35."},
	{"svp_simple_016", bug("W24 R33 R25"), bug("W24 W33 R25"), "The handler's access on line 33 is a write."},
	{"svp_simple_017", bug("R29 W39 R29"), trap("R29 W39 R29"), "Two tests of the loop are never consecutive accesses: the increment on line 30 comes between them."},
	{"svp_simple_017", bug("R32 W39 W30"), bug("R32 W39 R30"), "After line 32, the next access is the read with which the increment begins."},
	{"svp_simple_019", bug("R45 W65 R54"), bug("R45 W71 R59"), renumbered},
	{"svp_simple_019", trap("R40 W61 R42"), trap("R40 W67 R42"), renumbered},
	{"svp_simple_019", trap("R45 W65 R49"), bug("R45 W71 R51"), renumbered + " Line 50 enables the handler, which can then arrive ahead of line 51."},
	{"svp_simple_019", trap("R49 W65 R54"), bug("R51 W71 R59"), renumbered + " A handler that arrives after line 51 changes the flag on which line 56 branches."},
	{"svp_simple_019", trap("R48 W63 R53"), bug("R48 W69 R56"), renumbered + " The handler is enabled on line 50, after the first test and before the second."},
	{"svp_simple_020", trap("R37 W44 R40"), bug("R37 W44 R40"), "Nothing keeps both handlers from arriving, one after the other, between the reads."},
	{"svp_simple_022", bug("R55 W66 R58"), bug("R55 W66 W58"), "The access on line 58 is a write."},
	{"svp_simple_022", bug("R58 W66 R63"), bug("W58 W66 R63"), "The access on line 58 is a write."},
}

// correct returns a label as it should be, and the correction if that is not as published.
func correct(program string, published label) (label, []Correction) {
	for _, f := range fixes {
		if f.program == program && f.published == published {
			return f.corrected, []Correction{{program, fmt.Sprintf("%s becomes %s", published, f.corrected), f.reason}}
		}
	}
	return published, nil
}

func (l label) String() string {
	if l.bug {
		return "bug " + l.triple
	}
	return "trap " + l.triple
}
