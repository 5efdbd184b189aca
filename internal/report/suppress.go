package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

const marker = "irqcheck-ignore"

// suppression is a comment: irqcheck-ignore(NAME, ...): REASON.
type suppression struct {
	names  []string // kinds and variables; none stands for all
	reason string
}

// suppress looks for a comment on the line of each access, or alone on the line above it.
func suppress(f *result.Finding, sources *textfile.Sources) error {
	if !f.Verdict.Happens() && f.Verdict != result.Unknown {
		return nil
	}
	for _, access := range f.Accesses {
		for _, number := range []int{access.Line, access.Line - 1} {
			line := sources.Line(access.File, number)
			s, found := parseSuppression(line)
			if !found || number != access.Line && codeOf(line) != "" {
				continue
			}
			if s.reason == "" {
				return fmt.Errorf("%s:%d: %s needs a reason, as in /* %[3]s: only read at start-up */", access.File, number, marker)
			}
			if s.covers(f) {
				f.Suppressed = s.reason
				return nil
			}
		}
	}
	return nil
}

func parseSuppression(line string) (s suppression, found bool) {
	before, rest, found := strings.Cut(line, marker)
	if !found {
		return s, false
	}
	if opener := strings.TrimSpace(before); !strings.HasSuffix(opener, "//") && !strings.HasSuffix(opener, "/*") {
		return s, false
	}
	rest, _, _ = strings.Cut(rest, "*/")
	rest = strings.TrimSpace(rest)
	if list, listed := strings.CutPrefix(rest, "("); listed {
		list, rest, _ = strings.Cut(list, ")")
		s.names = strings.Fields(strings.ReplaceAll(list, ",", " "))
	}
	if reason, ok := strings.CutPrefix(strings.TrimSpace(rest), ":"); ok {
		s.reason = strings.TrimSpace(reason)
	}
	return s, true
}

func (s suppression) covers(f *result.Finding) bool {
	return len(s.names) == 0 || slices.Contains(s.names, string(f.Kind)) ||
		slices.ContainsFunc(slices.Concat(f.Variables, f.Spelt), func(variable string) bool {
			return slices.Contains(s.names, variable) || slices.Contains(s.names, result.Root(variable))
		})
}
