package rewriter_test

import (
	"context"
	"fmt"
	"log"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/rewriter"
)

func Example() {
	sites, err := catalog.Load("../examples/managers/catalog.yaml")
	if err != nil {
		log.Fatal(err)
	}
	optimizer, err := rewriter.New(rewriter.Config{Catalog: sites, Model: "tuples"})
	if err != nil {
		log.Fatal(err)
	}
	best, err := optimizer.Optimize(context.Background(), "SELECT ename FROM emp WHERE eno = 'E5'")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("reads", best.Fragments(), "and ships", best.Shipped.Rows, "row to", best.Root.Site)
	// Output: reads [emp2] and ships 1 row to s5
}
