package platform_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/target"
)

// TestKernelModelsAreWhole lowers every function of each model, and checks that an excerpt keeps all that it refers to.
func TestKernelModelsAreWhole(t *testing.T) {
	definition := regexp.MustCompile(`(?m)^[a-z][^(\n=;]*?\b(\w+)\(`)
	check := func(c config.Config, f target.Framework) {
		text := "void tick(void) {} void tx_application_define(void *p) {} int main(void) { void *volatile f;"
		for _, m := range f.Models {
			whole, names := m.Excerpt(func(string) bool { return true })
			for _, name := range names {
				text += fmt.Sprintf("void %s(); f = %[1]s;\n", name)
				part, _ := m.Excerpt(func(other string) bool { return other == name })
				for _, defined := range definition.FindAllStringSubmatch(string(whole), -1) {
					isUsed := slices.ContainsFunc([]string{" %s(", "(%s(", " %s,", "(%s,", " %s)"}, func(form string) bool {
						return strings.Contains(string(part), fmt.Sprintf(form, defined[1]))
					})
					assert.False(t, isUsed && !strings.Contains(string(part), defined[0]) && !strings.Contains(string(part), "#define "+defined[1]),
						"%s needs %s", name, defined[1])
				}
			}
		}
		c.ISR = []string{"tick"}
		for _, c.Target = range []string{"cortex-m3", "generic"} {
			loaded := load(t, c, text+"}")
			if c.Target != "generic" || c.RTOS != "none" {
				assert.Empty(t, loaded.Program.Bodiless, f.Signs[0])
			}
		}
	}
	for _, k := range target.Kernels() {
		check(config.Config{RTOS: k.Name}, k.Framework)
	}
	for _, f := range target.Frameworks() {
		check(config.Config{RTOS: "none"}, f)
	}
}

func TestKernelsAreRecognised(t *testing.T) {
	const task = "void task(void *p) {} long block[8]; unsigned short error;"
	for _, c := range []struct{ title, priority, text string }{
		{"CMSIS-RTOS2", "24", "int main(void) { osThreadNew(task, 0, 0); osKernelStart(); }"},
		{"ThreadX", "7", `void tx_application_define(void *p) { _txe_thread_create(block, "", task, 0, 0, 0, 7, 7, 0, 1, 32); }
			int main(void) { _tx_initialize_kernel_enter(); }`},
		{"Zephyr", "-2", "int main(void) { k_thread_create(block, 0, 0, task, 0, 0, 0, -2, 0, 0); }"},
		{"RT-Thread", "9", `int main(void) { rt_thread_init(block, "", task, 0, 0, 0, 9, 5); }`},
		{"µC/OS-II", "4", "int main(void) { OSTaskCreate(task, 0, 0, 4); OSStart(); }"},
		{"µC/OS-III", "5", `void OSTaskCreate(void *, char *, void *, void *, char, void *, int, int, int, int, void *, int, unsigned short *);
			int main(void) { OSTaskCreate(block, "", task, 0, 5, 0, 0, 0, 0, 0, 0, 0, &error); OSStart(&error); }`},
	} {
		loaded := load(t, config.Config{Target: "cortex-m4"}, task+c.text)
		assert.Equal(t, "cortex-m4 with "+c.title, loaded.Model.Target)
		assert.Contains(t, loaded.Model.Contexts, result.Context{Name: "task", Role: "task", Priority: c.priority}, c.title)
		assert.Empty(t, explore(t, loaded), c.title)
	}
}

func TestADescriptionComesBeforeRecognition(t *testing.T) {
	loaded := load(t, config.Config{Task: []string{"task"}, DelayFn: []string{"k_msleep"}}, "void task(void) { k_msleep(1); }")
	assert.Equal(t, "generic", loaded.Model.Target)
	assert.Contains(t, loaded.Model.Remarks, "the program uses k_msleep, but its tasks are taken as described; --rtos zephyr would find them")
}

func TestOnlyTheKernelsOwnSourcesAreSetAside(t *testing.T) {
	dir := t.TempDir()
	var c config.Config
	for name, text := range map[string]string{
		"tx_thread_sleep.c": "#define TX_SOURCE_CODE\n#error needs its port",
		"tx_user_task.c":    "void task(void) { _tx_thread_sleep(1); }",
		"timer.c":           `void task(void); long t; void tx_application_define(void *p) { tx_thread_create(&t, "", task, 0, 0, 0, 1, 1, 0, 1); }`,
		"main.c":            "int main(void) { tx_kernel_enter(); }",
	} {
		c.Files = append(c.Files, filepath.Join(dir, name))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	loaded, err := platform.Load(t.Context(), c)
	require.NoError(t, err)
	assert.Len(t, loaded.Sources, 3)
	assert.Empty(t, loaded.Program.Bodiless)
}

func TestSaveNeedsRestore(t *testing.T) {
	_, err := platform.LoadText(t.Context(), config.Config{ISR: []string{"timer_isr"}, SaveFn: []string{"enter"}}, "main.c", plain)
	assert.ErrorContains(t, err, "--save-fn and --restore-fn go together")
}
