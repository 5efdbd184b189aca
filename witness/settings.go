package witness

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/irqcheck/irqcheck/internal/config"
)

// forReplay drops what does not shape the program. Above all, a witness names no command to run.
func forReplay(c config.Config) config.Config {
	c.Solver, c.Jobs, c.Shard, c.Timeout, c.Stats, c.Progress = "", 0, "", 0, false, nil
	c.Disable, c.Dump, c.DumpTo, c.Causes, c.Least, c.Accepted, c.Vendor = nil, nil, nil, false, false, "", nil
	return c
}

// settings is a Config whose JSON has the keys of irqcheck.toml, and only those that are set.
type settings config.Config

func (s *settings) fields() map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, v := range reflect.ValueOf(s).Elem().Fields() {
		if key := field.Tag.Get("toml"); key != "" && key != "-" {
			fields[key] = v
		}
	}
	return fields
}

func (s settings) MarshalJSON() ([]byte, error) {
	set := map[string]any{}
	for key, v := range s.fields() {
		if !v.IsZero() {
			set[key] = v.Interface()
		}
	}
	return json.Marshal(set)
}

func (s *settings) UnmarshalJSON(text []byte) error {
	var set map[string]json.RawMessage
	if err := json.Unmarshal(text, &set); err != nil {
		return err
	}
	fields := s.fields()
	for _, key := range slices.Sorted(maps.Keys(set)) {
		field, known := fields[key]
		if !known {
			return fmt.Errorf("unknown setting %q", key)
		}
		if err := json.Unmarshal(set[key], field.Addr().Interface()); err != nil {
			return fmt.Errorf("setting %q: %w", key, err)
		}
	}
	return nil
}
