package textfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// DecodeJSON is json.Unmarshal with errors that name the line.
func DecodeJSON(text string, value any) error {
	err := json.Unmarshal([]byte(text), value)
	line := func(offset int64) int { return 1 + strings.Count(text[:min(int(offset), len(text))], "\n") }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not JSON: %w", line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: unexpected %s at %q", line(mismatch.Offset), mismatch.Value, mismatch.Field)
	}
	return err
}
