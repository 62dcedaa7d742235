package compare_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/compare"
	"github.com/planwright/planwright/rewriter/search"
)

func TestSpearman(t *testing.T) {
	for _, c := range []struct {
		xs, ys []float64
		want   string
	}{
		{[]float64{1, 2, 3}, []float64{1, 10, 1e9}, "1.0000"},
		{[]float64{1, 2, 3}, []float64{9, 5, 4}, "-1.0000"},
		{[]float64{1, 2, 3, 4, 5}, []float64{5, 6, 7, 8, 7}, "0.8208"},
		{[]float64{1, 2, 3}, []float64{7, 7, 7}, "NaN"},
		{nil, nil, "NaN"},
	} {
		if got := fmt.Sprintf("%.4f", compare.Spearman(c.xs, c.ys)); got != c.want {
			t.Errorf("Spearman(%v, %v) = %s, want %s", c.xs, c.ys, got, c.want)
		}
	}
}

// A table of 1,000 bytes has a copy at each of three sites.
const copies = `
result: hq
sites: {hq: {}, a: {}, b: {}, c: {}}
network:
  links:
    - {between: [hq, a], latency: 1, bandwidth: 10}
    - {between: [hq, b], latency: 2, bandwidth: 20}
    - {between: [hq, c], latency: 3, bandwidth: 20.2}
    - {between: [a, b], latency: 1000, bandwidth: 1}
    - {between: [a, c], latency: 1000, bandwidth: 1}
    - {between: [b, c], latency: 1000, bandwidth: 1}
tables:
  t: {at: [a, b, c], rows: 100, columns: {x: {type: text, width: 10}}}
`

var wholeTable = diag.Source{Name: "query", Text: "SELECT x FROM t"}

// contest has a contender for each price of a message, which is scaled by the link's latency.
func contest(t *testing.T, prices ...float64) *compare.Contest {
	t.Helper()
	c, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: copies}, ".")
	if err != nil {
		t.Fatal(err)
	}
	model := diag.Source{Name: "line.cost", Text: `model line extends free {
		param price = 1
		cost ship = price * link.latency + bytes / link.bandwidth
	}`}
	var contenders []compare.Contender
	for _, price := range prices {
		config := rewriter.Config{Catalog: c, ModelSource: model, Params: map[string]float64{"price": price}}
		contenders = append(contenders, compare.Contender{Name: fmt.Sprint(price), Config: config})
	}
	contest, err := compare.New(contenders, compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return contest
}

func TestEachPlanIsPricedUnderEachModel(t *testing.T) {
	c := contest(t, 10, 100, 200)
	out, err := c.Compare(t.Context(), wholeTable)
	if err != nil || out.Failures != nil {
		t.Fatal(err, out)
	}
	if len(out.Plans) != 2 || out.Entries[1].Plan != out.Entries[2].Plan {
		t.Fatalf("want the copy at b, and twice that at a; got %+v", out.Entries)
	}
	for i, want := range [][]float64{{70, 250, 450}, {110, 200, 300}} {
		if got := out.Plans[i].Costs; !slices.Equal(got, want) {
			t.Errorf("plan %d costs %v, want %v", i, got, want)
		}
	}
	summary := c.Summarize([]*compare.Outcome{out})
	first, last := summary.Standings[0].Scores[2], summary.Standings[2].Scores[2]
	if summary.Differing != 1 || first.Regret.Worst != 1.5 || first.Best != 0 || last.Best != 1 || math.Abs(last.Relative-300.0/450) > 1e-9 {
		t.Errorf("got %+v", summary)
	}
}

func TestSweepFindsEachChange(t *testing.T) {
	// From 0, both changes lie between the first two values of the grid.
	for _, low := range []float64{0, 0.001} {
		sweep, err := contest(t, 1).Sweep("price", low, 10000)
		if err != nil {
			t.Fatal(err)
		}
		courses, err := sweep.Follow(t.Context(), wholeTable)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, s := range courses[0].Stretches {
			got = append(got, fmt.Sprintf("%s until %.3g, at %.3g", s.Plan.Moves[0].From, s.To, s.ToCost))
		}
		if want := []string{"c until 0.495, at 51", "b until 50, at 150", "a until 1e+04, at 1.01e+04"}; !slices.Equal(got, want) {
			t.Errorf("from %g: got %q, want %q", low, got, want)
		}
	}
}

// follow sweeps price from 0 to 100, and gives the one course.
func follow(t *testing.T, config rewriter.Config, query diag.Source) *compare.Course {
	t.Helper()
	c, err := compare.New([]compare.Contender{{Name: "my", Config: config}}, compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	sweep, err := c.Sweep("price", 0, 100)
	if err != nil {
		t.Fatal(err)
	}
	courses, err := sweep.Follow(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	return courses[0]
}

func TestPlansChangeWhereTheirCostsMeet(t *testing.T) {
	const transfer = " * link.latency + bytes / link.bandwidth"
	for ship, want := range map[string]string{
		"price" + transfer:                     "c 0.49505 b 50 a",
		"price * price" + transfer:             "c 0.703598 b 7.07107 a",
		"100 / (price + 1)" + transfer:         "a 1 b",
		"(price < 42.5 ? 1 : 1000)" + transfer: "b 42.5 a", // a jump
		"price * link.latency":                 "a",        // all tie at 0
		"price":                                "",         // all tie everywhere
	} {
		config := contest(t, 1).Contenders[0].Config
		config.ModelSource.Text = "model my extends free {\nparam price = 1\ncost ship = " + ship + "\n}"
		stretches := follow(t, config, wholeTable).Stretches
		got := stretches[0].Plan.Moves[0].From
		for _, s := range stretches[1:] {
			got += fmt.Sprintf(" %.6g %s", s.From, s.Plan.Moves[0].From)
		}
		if want == "" && len(stretches) > 1 || want != "" && got != want {
			t.Errorf("%s: got %q, want %q", ship, got, want)
		}
	}
}

// erratic joins two relations at each site in turn, whatever that costs.
type erratic struct{ turns *int }

func (e erratic) Choose(*search.Block) search.Program {
	*e.turns++
	return search.Program{Joins: []search.Join{{Left: 1, Right: 2, Site: []string{"a", "b", "c"}[*e.turns%3]}}}
}

func TestASearchThatMissesDoesNotMoveTheChanges(t *testing.T) {
	config := contest(t, 1).Contenders[0].Config
	config.Strategy, config.Strategies = "erratic", map[string]search.Strategy{"erratic": erratic{new(int)}}
	stretches := follow(t, config, diag.Source{Name: "query", Text: "SELECT t.x FROM t JOIN t u ON t.x = u.x WHERE t.x <> u.x || 'a'"}).Stretches
	if len(stretches) < 2 || len(stretches) > 3 || !slices.ContainsFunc(stretches, func(s compare.Stretch) bool { return s.Regret > 1.1 }) {
		t.Fatalf("want a change or two, and the search's regret; got %+v", stretches)
	}
	for i, s := range stretches[1:] {
		if before := stretches[i].ToCost; math.Abs(s.FromCost/before-1) > 1e-8 {
			t.Errorf("at %g the cost jumps from %g to %g", s.From, before, s.FromCost)
		}
	}
}

func TestAFreePlanDoesNotDecideTheMean(t *testing.T) {
	outcome := func(regret float64) *compare.Outcome {
		p := &compare.Candidate{Costs: []float64{1}, Regrets: []float64{regret}}
		return &compare.Outcome{Entries: []compare.Entry{{Plan: p}}, Plans: []*compare.Candidate{p}}
	}
	got := contest(t, 1).Summarize([]*compare.Outcome{outcome(1), outcome(4), outcome(math.Inf(1))}).Standings[0].Scores[0].Regret
	if math.Abs(got.Mean-2) > 1e-9 || !math.IsInf(got.Worst, 1) {
		t.Errorf("got %+v", got)
	}
}
