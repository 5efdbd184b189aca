package textfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// DecodeJSON is json.Unmarshal with errors that name the line, and speak of JSON rather than of Go.
func DecodeJSON(text string, value any) error {
	err := json.Unmarshal([]byte(text), value)
	line := func(offset int64) int { return 1 + strings.Count(text[:min(int(offset), len(text))], "\n") }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.TrimSpace(text) == "" {
			return errors.New("the file is empty")
		} else if strings.HasPrefix(syntax.Error(), "unexpected end") {
			err = errors.New("the file is cut short")
		}
		return fmt.Errorf("line %d: not JSON: %w", line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %w", line(mismatch.Offset), Mismatch(mismatch, ""))
	}
	return err
}

// Mismatch words a value of the wrong type. The value stands under key, or at the top of the file if that is empty.
func Mismatch(err *json.UnmarshalTypeError, key string) error {
	found, digits, _ := strings.Cut(err.Value, " ")
	found = map[string]string{"array": "a list", "object": "an object", "string": "a string", "number": "a number", "bool": "true or false"}[found]
	wanted := "an object"
	switch kind := err.Type.Kind(); {
	case kind == reflect.Bool:
		wanted = "true or false"
	case kind == reflect.String:
		wanted = "a string"
	case kind == reflect.Slice || kind == reflect.Array:
		wanted = "a list"
	case kind < reflect.Array && digits != "":
		found, wanted = digits, "a whole number in range"
	case kind < reflect.Array:
		wanted = "a number"
	}
	if key = strings.Trim(key+"."+err.Field, "."); key != "" {
		return fmt.Errorf("%q has %s where %s belongs", key, found, wanted)
	}
	return fmt.Errorf("the file has %s where %s belongs", found, wanted)
}
