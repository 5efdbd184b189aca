package tuning

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the manual's tables again")

func TestTheManualHasEveryLimitAndSwitch(t *testing.T) {
	const path, first = "../../docs/internals/tuning.md", "## Switches\n"
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	introduction, _, _ := strings.Cut(string(page), first)
	var want strings.Builder
	fmt.Fprintf(&want, "%s%s\n", introduction, first)
	for _, name := range Switches() {
		fmt.Fprintf(&want, "`%s`\n", name)
	}
	for _, group := range []struct {
		title  string
		limits any
	}{{"Static analysis", &Flow{}}, {"Search", &Search{}}, {"Provers", &Prove{}}} {
		fmt.Fprintf(&want, "\n## %s\n\n| Limit | Default | Meaning |\n|---|---|---|\n", group.title)
		for field := range fields(group.limits) {
			fmt.Fprintf(&want, "| `%s` | %s | %s |\n", field.Name, strings.ReplaceAll(field.Tag.Get("default"), "_", ","), field.Tag.Get("help"))
		}
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want.String()), 0o600))
		return
	}
	assert.Equal(t, want.String(), string(page), "run go test ./internal/tuning -update")
}
