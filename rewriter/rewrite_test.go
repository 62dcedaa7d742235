package rewriter_test

import (
	"context"
	"fmt"
	"log"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

func ExampleOptimizer_Rewrite() {
	c, err := catalog.Parse(diag.Source{Text: "tables: {emp: {columns: {name: text, pay: integer}}}"}, ".")
	if err != nil {
		log.Fatal(err)
	}
	mine := diag.Source{Name: "mine.rules", Text: "rule two_nots in normalize { not(not(p)) => p }"}
	optimizer, err := rewriter.New(rewriter.Config{Catalog: c, Bare: true, RuleSources: []diag.Source{mine}})
	if err != nil {
		log.Fatal(err)
	}
	r, err := optimizer.Rewrite(context.Background(), "SELECT name FROM emp WHERE NOT NOT pay > 100", rewriter.RewriteOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.SQL)
	fmt.Println(r.Fired)
	// Output:
	// SELECT emp.name
	// FROM emp
	// WHERE emp.pay > 100
	// map[two_nots:1]
}
