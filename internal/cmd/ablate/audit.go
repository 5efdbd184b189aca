package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

// audit lists each candidate that a check refutes, and that the fuzzer shows from reset when nothing refutes.
func audit(w io.Writer, programs []program) (err error) {
	others := []string{string(tuning.Pruning)}
	for _, engine := range tuning.Engines() {
		if engine != tuning.Fuzzer {
			others = append(others, string(engine))
		}
	}
	for _, p := range programs {
		usual, failed := p.check("--all")
		if failed != nil {
			return failed
		}
		hunt, failed := p.check("--all", "--disable", strings.Join(others, ","))
		if failed != nil {
			return failed
		}
		refuted, shown := byVerdict(usual, result.Refuted), byVerdict(hunt, result.Confirmed, result.Possible)
		for _, f := range hunt.Findings {
			if key := keyOf(f); refuted[key] && shown[key] {
				err = errors.Join(err, fmt.Errorf("%s: %s is refuted, but happens", p.folder, key))
			}
		}
		if _, failed := fmt.Fprintf(w, "%s: %d refuted; the fuzzer shows %d\n", p.folder, len(refuted), len(shown)); failed != nil {
			return failed
		}
	}
	return err
}

// byVerdict returns the candidates that have one of some verdicts. Several can look alike, and then all must have one.
func byVerdict(r *result.Report, verdicts ...result.Verdict) map[string]bool {
	keys, excluded := map[string]bool{}, map[string]bool{}
	for _, f := range r.Findings {
		key := keyOf(f)
		if excluded[key] = excluded[key] || f.Verdict != result.Refuted && verdicts[0] == result.Refuted; excluded[key] {
			delete(keys, key)
		} else if slices.Contains(verdicts, f.Verdict) {
			keys[key] = true
		}
	}
	return keys
}

// keyOf names a candidate by its places alone, since a witness settles its indices and contexts.
func keyOf(f result.Finding) string {
	var places []string
	for _, a := range f.Accesses {
		places = append(places, fmt.Sprintf("%s@%s:%d:%d", a.Op, a.File, a.Line, a.Column))
	}
	return fmt.Sprint(f.Kind, places)
}
