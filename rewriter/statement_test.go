package rewriter_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter"
)

const statementSchema = "testdata/statements/schema.sql"

// eachStatement runs the data files. `rules` sets the user's for the cases after it, and `rewrite` and `lint` take a statement.
func eachStatement(t *testing.T, run func(t *testing.T, d *datadriven.TestData, rewrite func(string) (*rewriter.Rewritten, error)) string) {
	schema, err := catalog.Load(statementSchema)
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob("testdata/statements/*.txt")
	for _, file := range files {
		var optimizer *rewriter.Optimizer
		datadriven.RunTest(t, file, func(t *testing.T, d *datadriven.TestData) string {
			switch d.Cmd {
			case "judge":
				return run(t, d, nil)
			case "rules":
				if optimizer, err = rewriter.New(rewriter.Config{Catalog: schema, RuleSources: []diag.Source{{Name: "mine.rules", Text: d.Input}}}); err != nil {
					return err.Error()
				}
				return ""
			}
			options, style := rewriter.RewriteOptions{Reprint: d.HasArg("reprint")}, "dollar"
			d.MaybeScanArgs(t, "placeholders", &style)
			if options.Placeholders, err = sql.ParsePlaceholders(style); err != nil {
				t.Fatal(err)
			}
			return run(t, d, func(text string) (*rewriter.Rewritten, error) {
				s := sql.Split(diag.Source{Name: "q.sql", Text: text})[0]
				if d.Cmd == "lint" {
					findings, warnings, err := optimizer.Lint(t.Context(), s, options.Placeholders)
					return &rewriter.Rewritten{Text: text, Findings: findings, Warnings: warnings}, err
				}
				return optimizer.RewriteStatement(t.Context(), s, options)
			})
		})
	}
}

func TestStatementsAreRewrittenInPlace(t *testing.T) {
	eachStatement(t, func(t *testing.T, d *datadriven.TestData, rewrite func(string) (*rewriter.Rewritten, error)) string {
		if d.Cmd == "judge" {
			return ""
		}
		r, err := rewrite(d.Input)
		if err != nil {
			return "error: " + err.Error()
		}
		lines := []string{r.Text}
		if r.Text == d.Input {
			lines[0] = "unchanged"
		} else if again, err := rewrite(r.Text); !d.HasArg("reprint") && !d.HasArg("differs") && (err != nil || again.Text != r.Text) {
			t.Errorf("%s: a second rewrite gives %+v, %v", d.Pos, again, err)
		}
		for _, c := range r.Changes {
			lines = append(lines, fmt.Sprintf("-- %d:%d %s", c.Line, c.Column, c.Rule))
		}
		for _, f := range r.Findings {
			lines = append(lines, fmt.Sprintf("-- %d:%d-%d:%d %s: %s", f.Line, f.Column, f.EndLine, f.EndColumn, f.Rule, f.Message))
		}
		for _, warning := range r.Warnings {
			lines = append(lines, "-- warning: "+warning)
		}
		return strings.Join(lines, "\n")
	})
}

// A case's `with` has its parameters' values, and `gain` how many times fewer rows the plan must handle. `differs` says
// that a policy changes its meaning: the original then runs after the SQL of the last `judge`, which has PostgreSQL do the same.
func TestRewrittenStatementsOnPostgreSQL(t *testing.T) {
	dsn := pgtest.Start(t).Database(t)
	script, err := os.ReadFile(statementSchema)
	if err != nil {
		t.Fatal(err)
	}
	pgtest.Exec(t, dsn, string(script)+"ANALYZE")
	var judge string
	eachStatement(t, func(t *testing.T, d *datadriven.TestData, rewrite func(string) (*rewriter.Rewritten, error)) string {
		if d.Cmd == "judge" {
			judge = d.Input
			return ""
		}
		r, err := rewrite(d.Input)
		if err != nil || r.Text == d.Input || d.HasArg("placeholders") {
			return d.Expected
		}
		var arguments []string
		gain := 0
		d.MaybeScanArgs(t, "with", &arguments)
		d.MaybeScanArgs(t, "gain", &gain)
		setting := ""
		if d.HasArg("differs") {
			setting = judge
		}
		before, after := observe(t, dsn, setting, d.Input, arguments), observe(t, dsn, "", r.Text, arguments)
		if !slices.Equal(before.rows, after.rows) {
			t.Errorf("%s: the rows or the tables differ", d.Pos)
		}
		if before.work < after.work*float64(gain) {
			t.Errorf("%s: it handled %v rows, and now handles %v", d.Pos, before.work, after.work)
		}
		return d.Expected
	})
}

type observation struct {
	// rows has the result's, and a digest of each table afterwards.
	rows []string
	work float64
}

func observe(t *testing.T, dsn, setting, statement string, arguments []string) (o observation) {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), dsn)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	rows := func(text string) (lines []string) {
		results, err := conn.Exec(t.Context(), text).ReadAll()
		if err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
		for _, row := range results[0].Rows {
			lines = append(lines, string(bytes.Join(row, []byte("|"))))
		}
		return slices.Sorted(slices.Values(lines))
	}
	execute := "EXECUTE tried"
	if arguments != nil {
		execute += "('" + strings.Join(arguments, "', '") + "')"
	}
	rows("SET max_parallel_workers_per_gather = 0; SET jit = off; SET TimeZone = 'America/Sao_Paulo'; BEGIN;" + setting + "; SAVEPOINT start; PREPARE tried AS " + statement)
	var plans []struct{ Plan planNode }
	if err := json.Unmarshal([]byte(rows("EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) " + execute)[0]), &plans); err != nil {
		t.Fatal(err)
	}
	rows("ROLLBACK TO start")
	o.rows, o.work = rows(execute), plans[0].Plan.handled()
	rows("RESET ROLE")
	for _, table := range []string{"buyer", "sale", "claim"} {
		o.rows = append(o.rows, rows("SELECT sum(hashtext(t::text))::text FROM public."+table+" t")...)
	}
	rows("ROLLBACK TO start")
	return o
}

type planNode struct {
	Rows     float64 `json:"Actual Rows"`
	Loops    float64 `json:"Actual Loops"`
	Filtered float64 `json:"Rows Removed by Filter"`
	Unjoined float64 `json:"Rows Removed by Join Filter"`
	Plans    []planNode
}

func (n planNode) handled() float64 {
	rows := max(n.Rows+n.Filtered+n.Unjoined, 1) * n.Loops
	for _, input := range n.Plans {
		rows += input.handled()
	}
	return rows
}
