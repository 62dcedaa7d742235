package rewriter_test

import (
	"math"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter"
)

func TestOperatorsDefinedByTrees(t *testing.T) {
	const rules = `
operator top_n[n; keys](r) = limit[n; []](sort[keys](r))
operator group_join[on; keys; aggs](l, r) = aggregate[keys; aggs](join[on](l, r))
rule use_top_n in implement { limit[n; skip](sort[keys](r)) if len(skip) == 0
    => top_n[n; keys](r) }
rule use_group_join in implement { aggregate[keys; aggs](join[on](l, r)) => group_join[on; keys; aggs](l, r) }`
	schema, err := catalog.Load(statementSchema)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ model, query, operator, sql string }{
		{"cost sort = 1000\ncost top_n = input.rows * n * 1e-9", "SELECT code FROM sale ORDER BY total DESC, id LIMIT 3", "top_n[3; total DESC, id]", "LIMIT 3"},
		{"cost group_join = (left.rows + right.rows) * 1e-12", "SELECT note, sum(total) FROM buyer b JOIN sale ON b.id = buyer_id GROUP BY 1", "group_join[", "GROUP BY"},
		{"cost sort = 1000", "SELECT code FROM sale ORDER BY total LIMIT 3", "", "LIMIT 3"},
	} {
		o, err := rewriter.New(rewriter.Config{
			Catalog: schema, RuleSources: []diag.Source{{Name: "own.rules", Text: rules}},
			ModelSource: diag.Source{Name: "own.cost", Text: "model own extends standard {\n" + c.model + "\n}"},
		})
		if err != nil {
			t.Fatal(err)
		}
		p, err := o.Optimize(t.Context(), c.query)
		if err != nil {
			t.Fatal(err)
		}
		saved := notation.Print(p.Query)
		if !strings.Contains(saved, c.operator) || c.operator == "" && p.Cost < 1000 {
			t.Errorf("want %q in a plan that costs %v:\n%s", c.operator, p.Cost, saved)
		}
		if text, err := sqlgen.Query(p.Query, sqlgen.PostgreSQL); err != nil || !strings.Contains(text, c.sql) {
			t.Errorf("its SQL is %s, %v", text, err)
		}
		q, err := o.Read(diag.Source{Text: saved})
		if err != nil {
			t.Fatal(err)
		}
		if again, err := o.Price(q); err != nil || math.Abs(again.Cost/p.Cost-1) > 1e-3 || notation.Print(again.Query) != saved {
			t.Errorf("read back, it is %+v, %v; want %v", again, err, p.Cost)
		}
	}
}
