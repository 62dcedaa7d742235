package rewriter_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

// workload gives the files that the glob PLANWRIGHT_QUERIES names, and an optimizer for the catalog PLANWRIGHT_CATALOG
// and the model PLANWRIGHT_MODEL.
func workload(b *testing.B, packs ...diag.Source) (*rewriter.Optimizer, []string) {
	b.Helper()
	files, _ := filepath.Glob(os.Getenv("PLANWRIGHT_QUERIES"))
	if len(files) == 0 {
		b.Skip("PLANWRIGHT_QUERIES names no files")
	}
	cat, err := catalog.Load(os.Getenv("PLANWRIGHT_CATALOG"))
	if err != nil {
		b.Fatal(err)
	}
	optimizer, err := rewriter.New(rewriter.Config{Catalog: cat, Model: os.Getenv("PLANWRIGHT_MODEL"), RuleSources: packs})
	if err != nil {
		b.Fatal(err)
	}
	var queries []string
	for _, file := range files {
		source, err := diag.ReadFile(file)
		if err != nil {
			b.Fatal(err)
		}
		queries = append(queries, source.Text)
	}
	b.ReportAllocs()
	return optimizer, queries
}

func optimizeAll(b *testing.B, packs ...diag.Source) {
	optimizer, queries := workload(b, packs...)
	for b.Loop() {
		for _, query := range queries {
			if _, err := optimizer.Optimize(b.Context(), query); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func BenchmarkOptimize(b *testing.B) { optimizeAll(b) }

// BenchmarkOptimizeWithIdleRules adds 1,000 rules that begin with a common operator and do not match below it.
func BenchmarkOptimizeWithIdleRules(b *testing.B) {
	shapes := []string{
		"normalize { select[p](divide[on](l, r)) if len(p) == %d => divide[on](l, r) }",
		"explore { join[on](l, except_all(a, b)) if len(on) == %d => join[on](except_all(a, b), l) }",
		"prune { project[items](window[f](r)) if len(f) == %d => project[items](r) }",
		"normalize { eq(neg(a), neg(b)) if size(a) == %d => eq(a, b) }",
	}
	var pack strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&pack, "rule idle_%d in "+shapes[i%len(shapes)]+"\n", i, 1000+i)
	}
	optimizeAll(b, diag.Source{Name: "idle.rules", Text: pack.String()})
}

func BenchmarkRewrite(b *testing.B) {
	optimizer, queries := workload(b)
	for b.Loop() {
		for _, query := range queries {
			if _, err := optimizer.Rewrite(b.Context(), query, rewriter.RewriteOptions{}); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.N*len(queries))/b.Elapsed().Seconds(), "queries/s")
}

func BenchmarkLoadStandardRules(b *testing.B) {
	for b.Loop() {
		if _, err := rewriter.New(rewriter.Config{}); err != nil {
			b.Fatal(err)
		}
	}
}
