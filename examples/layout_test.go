package examples

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/planwright/planwright/"

// layers are the top-level folders. Each may import itself and those after it.
var layers = []string{"examples", "cmd", "rewriter", "rules", "costfns", "catalog", "dsl"}

func layerOf(name string) int {
	top, _, _ := strings.Cut(name, "/")
	return slices.Index(layers, top)
}

// sourceFiles gives the Go files but for tests, by their paths from the root.
func sourceFiles(t *testing.T) (names []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			names = append(names, name)
		}
		return nil
	})
	if err != nil || names == nil {
		t.Fatalf("found %d files: %v", len(names), err)
	}
	return names
}

func TestImportsPointDown(t *testing.T) {
	for _, name := range sourceFiles(t) {
		if layerOf(name) < 0 {
			t.Errorf("%s is in none of %v", name, layers)
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours && layerOf(imported) < layerOf(name) {
				t.Errorf("%s imports %s, which is above it", name, imported)
			}
		}
	}
}

func TestEachPackageHasItsDoc(t *testing.T) {
	names := sourceFiles(t)
	for _, name := range names {
		// A program's comment stands in its main.go.
		folder := path.Dir(name)
		if !slices.Contains(names, folder+"/doc.go") && !slices.Contains(names, folder+"/main.go") {
			t.Errorf("%s is in a package with no doc.go", name)
		}
	}
}

func TestIndexesListEveryPage(t *testing.T) {
	for index, pattern := range map[string]string{"README.md": "docs/*.md", "examples/README.md": "examples/*/README.md"} {
		text, err := os.ReadFile(filepath.Join(root, index))
		if err != nil {
			t.Fatal(err)
		}
		pages, _ := fs.Glob(os.DirFS(root), pattern)
		for _, page := range pages {
			link := strings.TrimSuffix(strings.TrimPrefix(page, "examples/"), "/README.md")
			if !strings.Contains(string(text), "]("+link+") |") {
				t.Errorf("the table in %s does not list %s", index, link)
			}
		}
	}
}
