package run_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/catalog"
	filling "github.com/planwright/planwright/catalog/fill"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/run"
)

var (
	answers       = filepath.Join("testdata", "answers")
	modelOfLayout = map[string]string{"one": "standard", "cut": "tuples", "sliced": "bytes"}
)

// answersWorld reads a layout of testdata/answers. With a server, each site is a database there.
func answersWorld(t *testing.T, layout, model string, server *pgtest.Server) *world {
	c, err := catalog.Load(filepath.Join(answers, layout+".yaml"))
	check(t, err)
	if server != nil {
		for _, s := range c.Sites {
			s.DSN = server.Database(t)
		}
		_, err = filling.Sites(t.Context(), c, filling.Options{})
		check(t, err)
	}
	o, err := rewriter.New(rewriter.Config{Catalog: c, Model: model})
	check(t, err)
	w := &world{catalog: c, optimizer: o, runner: run.New(o)}
	t.Cleanup(func() { check(t, w.runner.Close()) })
	return w
}

// rows answers a case: a `bag` of rows, which are sorted as text, or a `list`.
func (w *world) rows(t *testing.T, command, text string) string {
	result, err := w.runner.Query(t.Context(), w.read(t, text))
	if err != nil {
		return err.Error()
	}
	defer result.Close()
	var rows []string
	check(t, result.Rows(func(row []algebra.Datum) error {
		rows = append(rows, spell(row))
		return nil
	}))
	if command == "bag" {
		slices.Sort(rows)
	}
	return strconv.Itoa(len(rows)) + " rows:" + strings.Join(rows, "")
}

// The rows in testdata/answers/queries are PostgreSQL's, on the same data in one place.
func TestAwkwardQueriesGivePostgreSQLsRows(t *testing.T) {
	for layout, model := range modelOfLayout {
		t.Run(layout, func(t *testing.T) {
			w := answersWorld(t, layout, model, nil)
			datadriven.RunTest(t, filepath.Join(answers, "queries"), func(t *testing.T, d *datadriven.TestData) string {
				return w.rows(t, d.Cmd, d.Input)
			})
		})
	}
}

// Each query is run, and so is its plan once that has been saved, read back and priced.
func TestRecursionFunctionsAndRowsGivePostgreSQLsRows(t *testing.T) {
	onEachLayout := func(t *testing.T, server *pgtest.Server) {
		for layout, model := range modelOfLayout {
			t.Run(layout, func(t *testing.T) {
				w := answersWorld(t, layout, model, server)
				datadriven.RunTest(t, filepath.Join(answers, "reads"), func(t *testing.T, d *datadriven.TestData) string {
					if server == nil && d.HasArg("postgresql") {
						return d.Expected
					}
					p, err := w.optimizer.Optimize(t.Context(), d.Input)
					check(t, err)
					saved, rows := notation.Print(p.Query), w.rows(t, d.Cmd, d.Input)
					if again := w.rows(t, d.Cmd, saved); again != rows {
						t.Errorf("%s: the saved plan gives %s\n%s", d.Pos, again, saved)
					}
					return rows
				})
			})
		}
	}
	t.Run("embedded", func(t *testing.T) { onEachLayout(t, nil) })
	t.Run("PostgreSQL", func(t *testing.T) { onEachLayout(t, pgtest.Start(t)) })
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
