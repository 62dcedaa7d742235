package run_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/run"
)

// The rows in testdata/answers/queries are PostgreSQL's, on the same data in one place. A case is a `bag` of rows, which
// are sorted as text, or a `list`.
func TestAwkwardQueriesGivePostgreSQLsRows(t *testing.T) {
	dir := filepath.Join("testdata", "answers")
	for layout, model := range map[string]string{"one": "standard", "cut": "tuples", "sliced": "bytes"} {
		t.Run(layout, func(t *testing.T) {
			c, err := catalog.Load(filepath.Join(dir, layout+".yaml"))
			check(t, err)
			o, err := rewriter.New(rewriter.Config{Catalog: c, Model: model})
			check(t, err)
			w := &world{catalog: c, optimizer: o, runner: run.New(o)}
			defer w.runner.Close()
			datadriven.RunTest(t, filepath.Join(dir, "queries"), func(t *testing.T, d *datadriven.TestData) string {
				result, err := w.runner.Query(t.Context(), w.read(t, d.Input))
				if err != nil {
					return err.Error()
				}
				defer result.Close()
				var rows []string
				check(t, result.Rows(func(row []algebra.Datum) error {
					rows = append(rows, spell(row))
					return nil
				}))
				if d.Cmd == "bag" {
					slices.Sort(rows)
				}
				return strconv.Itoa(len(rows)) + " rows:" + strings.Join(rows, "")
			})
		})
	}
}

func spell(row []algebra.Datum) string {
	cells := make([]string, len(row))
	for i, d := range row {
		if cells[i] = d.Text; d.Null {
			cells[i] = "NULL"
		}
	}
	return " (" + strings.Join(cells, ",") + ")"
}
