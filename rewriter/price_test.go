package rewriter_test

import (
	"math"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/rewriter"
)

func TestAnotherOptimizerPricesAPlanAlike(t *testing.T) {
	cat, err := catalog.Load("../examples/departments/catalog.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var optimizers [2]*rewriter.Optimizer
	for i := range optimizers {
		if optimizers[i], err = rewriter.New(rewriter.Config{Catalog: cat}); err != nil {
			t.Fatal(err)
		}
	}
	found, err := optimizers[0].Optimize(t.Context(), "SELECT name, dname FROM employee JOIN department USING (did)")
	if err != nil {
		t.Fatal(err)
	}
	priced, err := optimizers[1].Price(found.Query)
	if err != nil {
		t.Fatal(err)
	}
	if math.Abs(priced.Cost-found.Cost) > 1e-9*found.Cost {
		t.Errorf("found at %g, and priced at %g", found.Cost, priced.Cost)
	}
}
