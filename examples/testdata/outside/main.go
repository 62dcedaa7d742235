// Outside is a stranger's program: it adds a function, a rule and a model through the public packages alone.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rewriter"
)

const (
	catalogText = `
sites: {hq: {}, east: {}}
result: hq
tables:
  item: {at: east, rows: 50, columns: {kind: text}}
`
	rulesText = `
rule drop_retired in normalize {
    eq(_, kind)
    if is_retired(kind)
    => false
}
`
	modelText = `
model toll extends free {
    cost ship = rows * tariff()
}
`
)

func main() {
	sites, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: catalogText}, ".")
	if err != nil {
		log.Fatal(err)
	}
	optimizer, err := rewriter.New(rewriter.Config{
		Catalog:     sites,
		RuleSources: []diag.Source{{Name: "mine.rules", Text: rulesText}},
		ModelSource: diag.Source{Name: "toll.cost", Text: modelText},
		Functions: []formula.Function{
			formula.Func0("tariff()", "The price of a row.", func(*formula.Env) float64 { return 3 }),
			formula.Func1("is_retired(x)", "Whether x names a kind that no item has.", func(_ *formula.Env, x *algebra.Scalar) bool {
				return x.Op == algebra.Const && x.Value.Text == "fax"
			}),
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, query := range []string{"SELECT * FROM item", "SELECT * FROM item WHERE kind = 'fax'"} {
		best, err := optimizer.Optimize(context.Background(), query)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(best.Fragments(), best.Cost)
	}
}
