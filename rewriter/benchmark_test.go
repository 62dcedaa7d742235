package rewriter_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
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
			statement := sql.Split(diag.Source{Text: query})[0]
			if _, err := optimizer.RewriteStatement(b.Context(), statement, rewriter.RewriteOptions{}); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.N*len(queries))/b.Elapsed().Seconds(), "queries/s")
}

// BenchmarkShards joins and groups two tables that have a fragment at every site, and a third at one.
const shardsQuery = `SELECT kind, sum(price) FROM buyer JOIN sale ON buyer.id = sale.buyer JOIN item ON item.id = sale.item
	WHERE rank = 3 GROUP BY kind`

// overShards plans for two tables that have a fragment at each of some sites.
func overShards(tb testing.TB, sites int) *rewriter.Optimizer {
	tb.Helper()
	var names, buyers, sales []string
	for i := range sites {
		span := fmt.Sprintf("BETWEEN %d AND %d", i*10_000, i*10_000+9_999)
		names = append(names, fmt.Sprintf("s%d: {}", i))
		buyers = append(buyers, fmt.Sprintf("buyer%d: {where: id %s, at: s%[1]d, rows: 10000}", i, span))
		sales = append(sales, fmt.Sprintf("sale%d: {where: buyer %s, at: s%[1]d, rows: 100000}", i, span))
	}
	cat, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: fmt.Sprintf(`
sites: {%s}
tables:
  item: {at: s1, rows: 1000, columns: {id: int, kind: {type: int, distinct: 20}}}
  buyer: {columns: {id: int, rank: {type: int, distinct: 10}}, fragments: {%s}}
  sale: {columns: {buyer: int, item: {type: int, distinct: 1000}, price: int}, fragments: {%s}}`,
		strings.Join(names, ", "), strings.Join(buyers, ", "), strings.Join(sales, ", "))}, "")
	if err != nil {
		tb.Fatal(err)
	}
	optimizer, err := rewriter.New(rewriter.Config{Catalog: cat, At: "s0"})
	if err != nil {
		tb.Fatal(err)
	}
	return optimizer
}

func BenchmarkShards(b *testing.B) {
	for _, sites := range []int{25, 50, 100, 400} {
		optimizer := overShards(b, sites)
		b.Run(fmt.Sprint("sites=", sites), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := optimizer.Optimize(b.Context(), shardsQuery); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestEachOfManyShardsIsJoinedWhereItLies(t *testing.T) {
	for _, sites := range []int{20, 40, 140} {
		p, err := overShards(t, sites).Optimize(t.Context(), shardsQuery)
		if err != nil {
			t.Fatal(err)
		}
		// Each site but one gets the items, and each but one sends its sums.
		if want := float64(2*sites - 2); p.Shipped.Messages != want {
			t.Errorf("%d sites: %g messages, want %g", sites, p.Shipped.Messages, want)
		}
		rounded := slices.ContainsFunc(p.Warnings, func(w string) bool { return strings.Contains(w, "not told apart") })
		if rounded != (sites > 128) {
			t.Errorf("%d sites: the warnings are %q", sites, p.Warnings)
		}
	}
}

func BenchmarkLoadStandardRules(b *testing.B) {
	for b.Loop() {
		if _, err := rewriter.New(rewriter.Config{}); err != nil {
			b.Fatal(err)
		}
	}
}
