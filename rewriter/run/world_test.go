package run_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/run"
)

// manyRows is enough for several batches of keys, and for rows to leave memory.
const manyRows = 4500

// layout has a table named as a temporary one might be.
const layout = `
result: hq
sites: {hq: {}, east: {}, west: {}}
network: {via: hq}
tables:
  l:
    {at: east, data: l.csv, columns: {k: {type: integer}, j: {type: numeric}, pad: {type: text}}}
  r:
    {at: west, data: r.csv, indexes: [k], columns: {k: {type: integer}, j: {type: integer}}}
  word:
    {at: [east, west], data: word.csv, columns: {w: {type: text}}}
  _1:
    {at: hq, data: one.csv, columns: {n: {type: integer}}}
`

const fetchingRules = `
operator asking_join[on](l, r) implements join fetches r
operator asking_anti_join[on](l, r) implements anti_join fetches r
`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is a catalog with data, and a runner for it.
type world struct {
	catalog   *catalog.Catalog
	optimizer *rewriter.Optimizer
	runner    *run.Runner
}

// newWorld fills the sites that are given a DSN. Each key of l and of r stands twice, and a row of each is NULL.
func newWorld(t *testing.T, dsns map[string]string) *world {
	t.Helper()
	var l, r strings.Builder
	for i := range 2 * manyRows {
		fmt.Fprintf(&l, "%d,%d%s,%s\n", i/2, i/2%7, []string{"", ".0"}[i%2], strings.Repeat("x", 40))
		fmt.Fprintf(&r, "%d,%d\n", i/2+100, (i/2+100)%7)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"l.csv": "k,j,pad\n,,none\n" + l.String(), "r.csv": "k,j\n,1\n" + r.String(), "one.csv": "n\n7\n",
		"word.csv": "w\na\nB\n\"tab\tand\nline\"\n\\N\n\\.\n\"\"\nit's\n",
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	c, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: layout}, dir)
	check(t, err)
	for name, dsn := range dsns {
		c.Site(name).DSN = dsn
		fill(t, c, c.Site(name))
	}
	o, err := rewriter.New(rewriter.Config{Catalog: c, RuleSources: []diag.Source{{Name: "asking.rules", Text: fetchingRules}}})
	check(t, err)
	w := &world{c, o, run.New(o)}
	t.Cleanup(func() { check(t, w.runner.Close()) })
	return w
}

func fill(t *testing.T, c *catalog.Catalog, at *catalog.Site) {
	conn, err := site.Open(t.Context(), at.DSN, site.Write)
	check(t, err)
	defer conn.Close()
	for _, table := range c.Tables {
		if f := table.Fragments[0]; strings.Contains(strings.Join(f.Sites, " "), at.Name) {
			check(t, site.Store(t.Context(), conn, f, func(emit site.Emit) error {
				return c.ReadRows(table, func(row catalog.Row) error { return emit(row.Values) })
			}))
		}
	}
}

func (w *world) read(t *testing.T, text string) *algebra.Query {
	t.Helper()
	q, err := w.optimizer.Read(diag.Source{Name: "query", Text: text})
	check(t, err)
	return q
}

// answer gives a query's values with a bar after each.
func (w *world) answer(t *testing.T, text string) (string, *run.Result) {
	t.Helper()
	result, err := w.runner.Query(t.Context(), w.read(t, text))
	check(t, err)
	defer result.Close()
	var b strings.Builder
	check(t, result.Rows(func(row []algebra.Datum) error {
		for _, d := range row {
			b.WriteString(d.Text + "|")
		}
		return nil
	}))
	return b.String(), result
}
