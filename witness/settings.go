package witness

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/textfile"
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
	if err := decodeAt("config", text, &set); err != nil {
		return err
	}
	fields := s.fields()
	for _, key := range slices.Sorted(maps.Keys(set)) {
		field, known := fields[key]
		if !known {
			return fmt.Errorf("unknown setting %q", key)
		}
		if err := decodeAt("config."+key, set[key], field.Addr().Interface()); err != nil {
			return err
		}
	}
	return nil
}

// decodeAt decodes a part of the file, in which a line would be counted from the wrong start.
func decodeAt(key string, text []byte, value any) error {
	err := json.Unmarshal(text, value)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return textfile.Mismatch(mismatch, key)
	}
	return err
}
