package report

import "github.com/irqcheck/irqcheck/internal/result"

// cause is something that findings with one remedy have in common.
type cause struct {
	standing     string // so that a refuted finding never hides among real ones
	variable     string
	reason, file string
	line         int
}

// groupByCause gathers sorted findings, so that each group is led by its most urgent one.
func groupByCause(findings []result.Finding) [][]*result.Finding {
	var groups [][]*result.Finding
	groupOf := map[cause]int{}
	for i := range findings {
		f, group := &findings[i], len(groups)
		causes := causesOf(f)
		for _, c := range causes {
			if earlier, ok := groupOf[c]; ok {
				group = min(group, earlier)
			}
		}
		if group == len(groups) {
			groups = append(groups, nil)
		}
		groups[group] = append(groups[group], f)
		for _, c := range causes {
			groupOf[c] = group
		}
	}
	return groups
}

// causesOf takes a race to be caused by the unprotected lines at which it begins and
// ends, and any other answer by its reason. Each warning of a triage stands alone.
func causesOf(f *result.Finding) []cause {
	switch {
	case f.Warning != nil:
		return nil
	case !f.Verdict.Happens() || len(f.Accesses) == 0:
		return []cause{{standing: string(f.Verdict) + f.Suppressed, reason: f.Reason}}
	}
	ends := []result.Access{f.Accesses[0]}
	if len(f.Accesses) > 2 {
		ends = append(ends, f.Accesses[len(f.Accesses)-1])
	}
	var causes []cause
	for _, variable := range f.Variables {
		for _, end := range ends {
			causes = append(causes, cause{standing: f.Suppressed, variable: rootOf(variable), file: end.File, line: end.Line})
		}
	}
	return causes
}
