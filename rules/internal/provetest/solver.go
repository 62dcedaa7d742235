package provetest

import (
	"os"
	"os/exec"
	"testing"
)

// Required reports whether a test that finds no solver is to fail. Then the solvers are the ones that .ci/run installs.
func Required() bool { return os.Getenv("PLANWRIGHT_REQUIRE_SOLVER") != "" }

// Solver gives a program's path, or skips the test.
func Solver(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && Required() {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}
