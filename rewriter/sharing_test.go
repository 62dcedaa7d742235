package rewriter_test

import (
	"sync"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/rewriter"
)

// The shared optimizer is new, so that with -race this also finds what is computed on first use.
func TestGoroutinesShareAnOptimizer(t *testing.T) {
	open := func() *rewriter.Optimizer {
		sites, err := catalog.Load("../examples/managers/catalog.yaml")
		if err != nil {
			t.Fatal(err)
		}
		o, err := rewriter.New(rewriter.Config{Catalog: sites})
		if err != nil {
			t.Fatal(err)
		}
		return o
	}
	alone, shared, start := open(), open(), make(chan struct{})
	var group sync.WaitGroup
	defer group.Wait()
	defer close(start)
	for _, query := range []string{
		"SELECT ename FROM emp, asg WHERE emp.eno = asg.eno AND resp = 'Manager'",
		"SELECT title, count(*) FROM emp WHERE eno IN (SELECT eno FROM asg WHERE dur > 12) GROUP BY title ORDER BY 1",
	} {
		want, err := alone.Optimize(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		for range 4 {
			group.Go(func() {
				<-start
				if got, err := shared.Optimize(t.Context(), query); err != nil {
					t.Error(err)
				} else if got.Cost != want.Cost || got.Shipped != want.Shipped {
					t.Errorf("%s costs %g, but %g alone", query, got.Cost, want.Cost)
				}
			})
		}
	}
}
