package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A module of its own cannot reach an internal package, so this shows that the public ones are enough.
func TestOutsideModule(t *testing.T) {
	repository, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/outside")); err != nil {
		t.Fatal(err)
	}
	var out []byte
	for _, args := range [][]string{{"mod", "init", "example.org/outside"}, {"work", "init", ".", repository}, {"run", "."}} {
		cmd := exec.Command("go", args...)
		cmd.Dir = folder
		cmd.Env = append(cmd.Environ(), "GOWORK="+filepath.Join(folder, "go.work"))
		if out, err = cmd.CombinedOutput(); err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, out)
		}
	}
	if want := "[item] 150\n[] 0\n"; string(out) != want {
		t.Errorf("got:\n%swant:\n%s", out, want)
	}
}
