// Package testenv gives tests what they need around them: files, and programs other than Go.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Need skips the test unless each program is on the PATH. With $CI set it fails instead,
// so that CI cannot pass by leaving tests out.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Lacks(t, err.Error())
		}
	}
}

// Lacks skips the test for a reason, or fails it if $CI is set.
func Lacks(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
