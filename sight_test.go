package irqcheck_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

func TestCodeThatIsOutOfSight(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/missing.txtar")
	require.NoError(t, err)
	for _, file := range archive.Files {
		answer, title, _ := strings.Cut(file.Name, ": ")
		verdict, variable, _ := strings.Cut(answer, " ")
		t.Run(title, func(t *testing.T) {
			testenv.InDirectory(t, map[string]string{"a.c": string(file.Data)})
			c := irqcheck.Config{Files: []string{"a.c"}, Target: "cortex-m3", Causes: true}
			for line := range strings.Lines(string(file.Data)) {
				if m := settingLine.FindStringSubmatch(line); m != nil {
					require.NoError(t, toml.Unmarshal([]byte(m[1]), &c))
				}
			}
			report, err := irqcheck.Check(t.Context(), c)
			require.NoError(t, err)
			var open []string
			for _, f := range report.Findings {
				if f.Fails(irqcheck.Warning) || f.Open() {
					open = append(open, fmt.Sprint(f.Verdict, " ", f.Kind, " ", f.Variables))
				}
			}
			if verdict == "clean" {
				require.Empty(t, open)
			} else {
				require.Regexp(t, `(?m)^`+verdict+`.*\b`+variable+`\b`, strings.Join(open, "\n"))
			}
		})
	}
}
