package strategy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/search"
)

// atLargest does every join at the site of the relation that has the most rows, in the cheapest order.
type atLargest struct{}

func (atLargest) Choose(b *search.Block) search.Program {
	var largest search.Set
	for relation := range b.All().Members() {
		if largest == 0 || b.Rows(relation) > b.Rows(largest) {
			largest = relation
		}
	}
	b.Logf("%s stays where it is", b.Name(largest))

	var p search.Program
	seen := map[search.Set]bool{}
	var offer func(of search.Set)
	offer = func(of search.Set) {
		if seen[of] {
			return
		}
		seen[of] = true
		for j := range b.Splits(of) {
			j.Site = b.Home(largest)
			p.Joins = append(p.Joins, j)
			offer(j.Left)
			offer(j.Right)
		}
	}
	offer(b.All())
	return p
}

func Example_ownStrategy() {
	sites, err := catalog.Load("../../examples/hill-climbing/catalog.yaml")
	if err != nil {
		log.Fatal(err)
	}
	optimizer, err := rewriter.New(rewriter.Config{
		Catalog: sites, Model: "tuples",
		Strategy: "at-largest", Strategies: map[string]search.Strategy{"at-largest": atLargest{}},
	})
	if err != nil {
		log.Fatal(err)
	}
	best, err := optimizer.Optimize(context.Background(), "SELECT sal FROM pay JOIN emp USING (title) JOIN asg USING (eno)")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("ships", best.Shipped.Rows, "rows to", best.Root.Site)
	// Output: ships 12 rows to s4
}
