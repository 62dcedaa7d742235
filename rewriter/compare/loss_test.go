package compare_test

import (
	"math"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/compare"
	"github.com/planwright/planwright/rewriter/counts"
)

func TestEachFaultShowsInItsOwnFactor(t *testing.T) {
	const folder = "../../examples/market/"
	market, err := catalog.Load(folder + "catalog.yaml")
	if err != nil {
		t.Fatal(err)
	}
	truth, err := counts.Load(folder + "counts.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	query, err := diag.ReadFile(folder + "refunds.sql")
	if err != nil {
		t.Fatal(err)
	}
	contest, err := compare.New([]compare.Contender{
		{Name: "none", Model: "standard", Config: rewriter.Config{Catalog: market}, Counts: truth},
		{Name: "search", Model: "standard", Config: rewriter.Config{Catalog: market, Strategy: "greedy"}, Counts: truth},
		{Name: "estimates", Model: "standard", Config: rewriter.Config{Catalog: market}},
		{Name: "formulas", Model: "messages", Config: rewriter.Config{Catalog: market, Model: "messages"}, Counts: truth},
	}, compare.Options{Truth: truth})
	if err != nil {
		t.Fatal(err)
	}
	out, err := contest.Compare(t.Context(), query)
	if err != nil || out.Failures != nil {
		t.Fatal(err, out)
	}
	for i, contender := range contest.Contenders {
		l := out.Entries[i].Diagnosis.Losses[0]
		for name, factor := range map[string]float64{"search": l.Search, "estimates": l.Estimates, "formulas": l.Formulas} {
			if name == contender.Name && factor < 1.1 || name != contender.Name && factor != 1 {
				t.Errorf("with a fault in %s, the factor for %s is %v", contender.Name, name, factor)
			}
		}
		if math.Abs(l.Search*l.Estimates*l.Formulas/l.Total-1) > 1e-9 {
			t.Errorf("the factors of %+v do not multiply", l)
		}
	}
}
