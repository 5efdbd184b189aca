package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\w -]`)
)

func TestManualLinks(t *testing.T) {
	texts := pages(t)
	for name, text := range texts {
		if filepath.Dir(name) == "docs" {
			assert.Contains(t, texts["README.md"], "]("+name+")", "the README lists every page")
		}
		for _, m := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			path := name
			if m[1] != "" {
				path = filepath.ToSlash(filepath.Join(filepath.Dir(name), m[1]))
			}
			_, err := os.Stat(filepath.Join(root, path))
			if assert.NoError(t, err, name) && m[2] != "" {
				assert.Contains(t, anchors(texts[path]), m[2], "%s links to %s", name, path)
			}
		}
	}
}

func anchors(page string) []string {
	var list []string
	for _, m := range heading.FindAllStringSubmatch(page, -1) {
		list = append(list, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return list
}
