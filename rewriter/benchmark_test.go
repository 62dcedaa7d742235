package rewriter_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/rewriter"
)

// BenchmarkWorkload plans the files that the glob PLANWRIGHT_QUERIES names, under the catalog PLANWRIGHT_CATALOG and
// the model PLANWRIGHT_MODEL.
func BenchmarkWorkload(b *testing.B) {
	files, _ := filepath.Glob(os.Getenv("PLANWRIGHT_QUERIES"))
	if len(files) == 0 {
		b.Skip("PLANWRIGHT_QUERIES names no files")
	}
	cat, err := catalog.Load(os.Getenv("PLANWRIGHT_CATALOG"))
	if err != nil {
		b.Fatal(err)
	}
	optimizer, err := rewriter.New(rewriter.Config{Catalog: cat, Model: os.Getenv("PLANWRIGHT_MODEL")})
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				b.Fatal(err)
			}
			if _, err := optimizer.Optimize(b.Context(), string(text)); err != nil {
				b.Fatal(err)
			}
		}
	}
}
