package irqcheck_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
)

func TestTasksOfAWrapperAreNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "main.c")
	require.NoError(t, os.WriteFile(path, []byte(`
		struct thread { void (*code)(void *); };
		void start(const struct thread *t) { xTaskCreate(t->code, "", 64, 0, 2, 0); }
		void blink(void *unused) {}
		void sample(void *unused) {}
		int main(void) { start(&(struct thread){blink}); start(&(struct thread){sample}); vTaskStartScheduler(); }`), 0o600))
	report, err := irqcheck.Check(t.Context(), irqcheck.Config{Files: []string{path}})
	require.NoError(t, err)
	var got []string
	for _, c := range report.Model.Contexts {
		got = append(got, c.Role+" "+c.Name+" "+c.Priority)
	}
	assert.ElementsMatch(t, []string{"entry main ", "task blink 2", "task sample 2"}, got)
}
