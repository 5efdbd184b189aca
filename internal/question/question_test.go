package question

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/result"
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

func TestSharing(t *testing.T) {
	loaded, err := platform.LoadText(t.Context(), config.Config{ISR: []string{"tick:1:1"}}, "a.c", `
void disable_isr(int), enable_isr(int);
int guarded, half, mine, setting;
void tick(void) { guarded = setting; half = 1; }
int main(void) {
	disable_isr(1);
	mine = guarded + half + setting;
	enable_isr(1);
	half = mine;
}`)
	require.NoError(t, err)
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{})
	require.NoError(t, err)
	assert.Equal(t, []result.Use{
		{Variable: "guarded", Context: "main", Reads: true, Protection: []string{"tick masked"}},
		{Variable: "guarded", Context: "tick", Writes: true, Protection: []string{"unprotected"}},
		{Variable: "half", Context: "main", Reads: true, Writes: true, Protection: []string{"tick masked", "unprotected"}},
		{Variable: "half", Context: "tick", Writes: true, Protection: []string{"unprotected"}},
	}, Sharing(facts))
}
