package report

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/result"
)

// Merge joins the JSON reports of all the shards of one run, given in any order. Each
// shard must be there once: a report with a part missing would pass for a clean one.
func Merge(paths []string) (*result.Report, error) {
	var merged *result.Report
	parts := make([]*result.Report, len(paths))
	for _, path := range paths {
		part, index, err := readShard(path, len(paths))
		if err != nil {
			return nil, err
		}
		if merged == nil {
			merged = &result.Report{Version: part.Version, Model: part.Model, Encoding: part.Encoding, Sharing: part.Sharing}
		}
		if parts[index-1] != nil {
			return nil, fmt.Errorf("%s: shard %s is given twice", path, part.Shard)
		}
		if !reflect.DeepEqual(part.Model, merged.Model) || !reflect.DeepEqual(part.Sharing, merged.Sharing) {
			return nil, fmt.Errorf("%s: made from other sources or settings than %s", path, paths[0])
		}
		parts[index-1] = part
	}
	for _, part := range parts {
		merged.Findings = append(merged.Findings, part.Findings...)
	}
	arrange(merged)
	return merged, nil
}

func readShard(path string, given int) (part *result.Report, index int, err error) {
	part = new(result.Report)
	if err := readJSON(path, part); err != nil {
		return nil, 0, err
	}
	index, total, err := config.ParseShard(part.Shard)
	if err != nil || part.Shard == "" || part.Version != result.Version {
		return nil, 0, fmt.Errorf("%s: not a report of version %d from check --shard I/N --format json", path, result.Version)
	}
	if c := part.Counts; c.Confirmed+c.Possible+c.Refuted+c.Bounded+c.Unknown != len(part.Findings) {
		return nil, 0, fmt.Errorf("%s: it does not list all the findings that it counts; run that shard again", path)
	}
	if total != given {
		return nil, 0, fmt.Errorf("%s: this is shard %s, so merge needs %d reports, not %d", path, part.Shard, total, given)
	}
	for _, f := range part.Findings {
		if !f.Verdict.Valid() {
			return nil, 0, fmt.Errorf("%s: %q is no verdict", path, f.Verdict)
		} else if !slices.Contains([]result.Severity{result.Error, result.Warning, result.Note}, f.Severity) {
			return nil, 0, fmt.Errorf("%s: %q is no severity", path, f.Severity)
		}
	}
	return part, index, nil
}
