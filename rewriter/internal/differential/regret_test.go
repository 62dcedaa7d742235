package differential

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/internal/random"
)

// Each model's plan is saved and priced under all the models. Estimates differ between some equivalent trees, and guards
// read them, so a few plans in a thousand lose to another model's. Fewer still have another price once they are saved.
func TestRegretIsRare(t *testing.T) {
	models := []string{"standard", "bytes", "work"}
	var plans, dearer, twoPrices int
	worst := 1.0
	for cases, seed := setting(t, "PLANWRIGHT_CASES", 120), setting(t, "PLANWRIGHT_SEED", 0); cases > 0; cases, seed = cases-queriesInWorld, seed+1 {
		world := random.NewWorld(uint64(seed))
		c, optimizers := load(t, world), make([]*rewriter.Optimizer, len(models))
		for i, model := range models {
			var err error
			optimizers[i], err = rewriter.New(rewriter.Config{Catalog: c, Model: model})
			must(t, err)
		}
		for range min(cases, queriesInWorld) {
			query := world.Query(false).SQL
			found, saved := costsOfAll(t, optimizers, query)
			for i, cost := range found {
				where := fmt.Sprintf("seed %d under %s: %s", seed, models[i], query)
				if plans++; math.Abs(saved[i][i]-cost) > cost/1000 {
					twoPrices++
					t.Logf("found at %g and priced at %g, %s", cost, saved[i][i], where)
				}
				if least := slices.Min(saved[i]); cost > least*1.005 {
					dearer, worst = dearer+1, max(worst, cost/least)
					t.Logf("regret %.3g, %s", cost/least, where)
				}
			}
		}
	}
	t.Logf("of %d plans, %d have a regret over 1.005, the worst %.3g, and %d have two prices", plans, dearer, worst, twoPrices)
	if dearer > plans/100 || twoPrices > plans/1000 {
		t.Fail()
	}
}

// costsOfAll gives the cost that each optimizer reports for its own plan, and the costs that it gives the saved plans of all.
func costsOfAll(t *testing.T, optimizers []*rewriter.Optimizer, query string) (found []float64, saved [][]float64) {
	saved = make([][]float64, len(optimizers))
	for _, planner := range optimizers {
		p, err := planner.Optimize(t.Context(), query)
		must(t, err)
		found = append(found, p.Cost)
		for i, judge := range optimizers {
			q, err := judge.Read(diag.Source{Name: "saved.plan", Text: notation.Print(p.Query)})
			must(t, err)
			priced, err := judge.Price(q)
			must(t, err)
			saved[i] = append(saved[i], priced.Cost)
		}
	}
	return found, saved
}
