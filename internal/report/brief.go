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

// briefly prints the most urgent causes in full, a line for each other one, and the unknown findings by reason.
func (p *printer) briefly(groups [][]*result.Finding) {
	var decided, unknown [][]*result.Finding
	for _, group := range groups {
		if group[0].Open() {
			unknown = append(unknown, group)
		} else {
			decided = append(decided, group)
		}
	}
	p.inFull(decided[:min(len(decided), mostInFull)])
	if len(decided) > mostInFull {
		p.line("%s", p.paint(plural(len(decided)-mostInFull, "more cause")+"; verify --at FILE:LINE or an HTML report shows each in full:", color.Bold))
		for _, group := range decided[mostInFull:] {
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

func (p *printer) reasons(groups [][]*result.Finding) {
	groups = joinAlike(groups)
	slices.SortStableFunc(groups, func(a, b []*result.Finding) int { return len(b) - len(a) })
	p.line("%s %s are not decided; --all shows them", p.paint("unknown:", color.Bold, colourOf(string(result.Unknown))), plural(countOf(groups), "candidate"))
	for _, group := range groups[:min(len(groups), mostReasons)] {
		reason := strings.TrimPrefix(group[0].Reason, "not decided: ")
		if group[0].Reason != group[len(group)-1].Reason {
			reason += " (and the like elsewhere)"
		}
		p.line("  %6d %s: %s", len(group), subjectOf(group), reason)
	}
	if len(groups) > mostReasons {
		p.line("  %6d for %s", countOf(groups[mostReasons:]), plural(len(groups)-mostReasons, "other reason"))
	}
	p.line("")
}

// joinAlike joins the groups whose reasons differ only in the places that they name.
func joinAlike(groups [][]*result.Finding) (joined [][]*result.Finding) {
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
func subjectOf(group []*result.Finding) string {
	var names []string
	for _, f := range group {
		for _, variable := range f.Variables {
			switch name := rootOf(variable); {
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

func countOf(groups [][]*result.Finding) (n int) {
	for _, group := range groups {
		n += len(group)
	}
	return n
}
