package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/irqcheck/irqcheck/internal/result"
)

// A brief report stays readable however much a run finds or leaves open.
const (
	mostInFull    = 10 // causes
	mostUnknown   = 3  // causes of unknown findings that are printed in full
	mostReasons   = 8  // lines that sum up unknown findings
	mostVariables = 3  // named on such a line
)

// groups prints all in full, unless the report is brief. Then it prints so many of the most urgent
// causes in full, a line for each other one, and the unknown findings by reason.
func (p *printer) groups(groups []result.Group, inFull int) {
	if !p.Brief {
		p.inFull(groups)
		return
	}
	var decided, unknown []result.Group
	for _, group := range groups {
		if group[0].Open() {
			unknown = append(unknown, group)
		} else {
			decided = append(decided, group)
		}
	}
	p.inFull(decided[:min(len(decided), inFull)])
	if len(decided) > inFull {
		p.line("%s", p.paint(result.Plural(len(decided)-inFull, "more cause")+"; verify --at FILE:LINE or an HTML report shows each in full:", color.Bold))
		for _, group := range decided[inFull:] {
			p.headline(group[0])
		}
		p.line("")
	}
	if countOf(unknown) <= mostUnknown {
		p.inFull(unknown)
	} else {
		p.reasons(unknown)
	}
}

func (p *printer) reasons(groups []result.Group) {
	groups = joinAlike(groups)
	slices.SortStableFunc(groups, func(a, b result.Group) int { return len(b) - len(a) })
	p.line("%s %s are not decided; --all shows them", p.paint("unknown:", color.Bold, colourOf(string(result.Unknown))), result.Plural(countOf(groups), "candidate"))
	for _, group := range groups[:min(len(groups), mostReasons)] {
		reason := strings.TrimPrefix(group[0].Reason, "not decided: ")
		if group[0].Reason != group[len(group)-1].Reason {
			reason += " (and the like elsewhere)"
		}
		p.line("  %6d %s: %s", len(group), subjectOf(group), reason)
	}
	if len(groups) > mostReasons {
		p.line("  %6d for %s", countOf(groups[mostReasons:]), result.Plural(len(groups)-mostReasons, "other reason"))
	}
	p.line("")
}

// joinAlike joins the groups whose reasons differ only in the places that they name.
func joinAlike(groups []result.Group) (joined []result.Group) {
	place, index := regexp.MustCompile(`\S+:\d+`), map[string]int{}
	for _, group := range groups {
		reason := place.ReplaceAllString(group[0].Reason, "")
		if _, seen := index[reason]; !seen {
			index[reason], joined = len(joined), append(joined, nil)
		}
		joined[index[reason]] = append(joined[index[reason]], group...)
	}
	return joined
}

// subjectOf names the first variables of some findings, or else the first place.
func subjectOf(group result.Group) string {
	var names []string
	for _, f := range group {
		for _, variable := range f.Variables {
			switch name := result.Root(variable); {
			case slices.Contains(names, name):
			case len(names) == mostVariables:
				return "on " + strings.Join(names, ", ") + " and others"
			default:
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 && len(group[0].Accesses) > 0 {
		return "at " + group[0].Accesses[0].String()
	}
	return "on " + strings.Join(names, ", ")
}

func countOf(groups []result.Group) (n int) {
	for _, group := range groups {
		n += len(group)
	}
	return n
}
