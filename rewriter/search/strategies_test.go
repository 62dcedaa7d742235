package search_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/search"
)

func searched(t *testing.T, config rewriter.Config, yaml, query string) float64 {
	t.Helper()
	_, p := optimize(t, config, yaml, query)
	return p.Cost
}

func TestNoStrategyBeatsExhaustiveInItsSpace(t *testing.T) {
	for i, space := range []rewriter.Config{{}, {LeftDeep: true}, {Products: true}, {Decide: search.CopiesFirst}, {Model: "response"}} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(3, uint64(i)))
			for n := range 8 {
				yaml, query := search.RandomProblem(random, 2+n%4)
				config := space
				config.Strategy = search.Exhaustive
				least := searched(t, config, yaml, query)
				for _, config.Strategy = range rewriter.Strategies() {
					if config.Strategy == "sdd1" {
						config.Disable = []string{"reduce_left"} // its chains of semijoins are longer than the rules allow
					}
					if cost := searched(t, config, yaml, query); cost < least*(1-1e-7) {
						t.Errorf("%s costs %g, and exhaustive %g\n%s\n%s", config.Strategy, cost, least, yaml, query)
					}
					config.Disable = nil
				}
				config.Strategy, config.Decide = search.Auto, search.TreeFirst
				if cost := searched(t, config, yaml, query); cost < least*(1-1e-7) && space.Decide == "" {
					t.Errorf("the tree first costs %g, and exhaustive %g\n%s\n%s", cost, least, yaml, query)
				}
			}
		})
	}
}
