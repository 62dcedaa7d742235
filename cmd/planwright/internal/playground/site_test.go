package playground

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestWriteReplacesOnlyAPlayground(t *testing.T) {
	site := func(text string) fstest.MapFS {
		return fstest.MapFS{frontPage: {Data: []byte(text)}, optimizerFile: {}}
	}
	folder := filepath.Join(t.TempDir(), "public", "try")
	for _, text := range []string{"old", "new"} {
		if err := Write(site(text), folder); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Remove(filepath.Join(folder, optimizerFile)); err != nil {
		t.Fatal(err)
	}
	if err := Write(site("over someone's page"), folder); err == nil {
		t.Error("another site's page was replaced")
	}
	if text, _ := os.ReadFile(filepath.Join(folder, frontPage)); string(text) != "new" {
		t.Errorf("the page is %q", text)
	}
}

func TestBuildSaysWhatItLacks(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := Build(t.Context(), repository, t.TempDir()); err == nil || !strings.Contains(err.Error(), `no "go" on the PATH`) {
		t.Errorf("got %v", err)
	}
}

func TestOptimizerLeavesOutDriversAndNetwork(t *testing.T) {
	packages, err := builder{ctx: t.Context(), repository: repository}.goTool("list", "-buildvcs=false", "-deps", "./"+home+"/wasm")
	if err != nil {
		t.Fatal(err)
	}
	for _, heavy := range []string{"modernc.org/", "jackc/pgx", "go-sql-driver", "net/http"} {
		if strings.Contains(packages, heavy) {
			t.Errorf("the WebAssembly build imports %s", heavy)
		}
	}
}
