package config

import (
	"bytes"
	_ "embed"
	"path/filepath"
	"reflect"
	"text/template"

	"github.com/pelletier/go-toml/v2"
)

//go:embed starter.toml.tmpl
var starter string

const mostDescribed = 20 // missing functions that a new file has an entry for

// Starter returns the text of a new irqcheck.toml: the settings that are not zero, and
// commented entries for the functions that are missing, those that matter most first.
func (c Config) Starter(missing []string) ([]byte, error) {
	c.DryRun = ""
	for _, path := range c.paths() {
		*path = filepath.ToSlash(*path)
	}
	var settings bytes.Buffer
	encoder := toml.NewEncoder(&settings)
	for field, value := range reflect.ValueOf(c).Fields() {
		key, setting := field.Tag.Get("toml"), value.Interface()
		if field.Name == "Timeout" {
			key, setting = "timeout", c.Timeout.String()
		}
		if key == "-" || value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0 {
			continue
		}
		if err := encoder.SetArraysMultiline(value.Kind() == reflect.Slice && value.Len() > 3).Encode(map[string]any{key: setting}); err != nil {
			return nil, err
		}
	}
	var text bytes.Buffer
	err := template.Must(template.New("").Parse(starter)).Execute(&text, map[string]any{
		"Settings": settings.String(), "Missing": missing[:min(len(missing), mostDescribed)], "More": max(0, len(missing)-mostDescribed),
	})
	return text.Bytes(), err
}
