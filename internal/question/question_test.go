package question

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParsePlace(t *testing.T) {
	for text, want := range map[string]Place{
		"a.c:3":                {"a.c", 3, ""},
		"a.c:3:14":             {"a.c", 3, ""},
		`C:\my fw\a.c:3:Write`: {`C:\my fw\a.c`, 3, "write"},
		"a.c:3:14:r":           {"a.c", 3, "read"},
	} {
		got, err := ParsePlace(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "r", "a.c", "a.c:", ":3", "a.c:0", "a.c:-1", "a.c:3:both", "a.c:99999999999999999999"} {
		_, err := ParsePlace(text)
		assert.ErrorContains(t, err, "is not FILE:LINE", text)
	}
}
