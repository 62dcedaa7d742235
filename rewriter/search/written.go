package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// Price prices a plan as it is written. Where it leaves a copy open, the one at the site `at`, or else the first, is read.
func (sp *Space) Price(q *algebra.Query, at string) (*plan.Plan, error) {
	return sp.PriceWith(q, Options{At: at})
}

// PriceWith is [Space.Price] under the At and the Counts of some options.
func (sp *Space) PriceWith(q *algebra.Query, options Options) (*plan.Plan, error) {
	at := options.At
	pricer := pricing.New(sp.network, sp.model, q, options.Counts, sp.laws.Projective)
	w := written{Pricer: pricer, possible: map[*algebra.Rel][]int{}}
	root, err := w.localize(q.Root)
	if err != nil {
		return nil, err
	}
	end := sp.network.Number(at)
	site := w.choose(root, end)
	if end == pricing.NoSite {
		site = w.source(root, root)
	}
	p := pricer.Plan(w.place(root, site), root.ColumnSet())
	p.Search, p.Locale = plan.Search{Strategy: "as written", Complete: true}, algebra.NewLocale("", "", "")
	if p.Warnings = w.warnings; end != pricing.NoSite && p.Root.Site != at {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the plan ends at %s, and the result is wanted at %s", p.Root.Site, at))
	}
	return p, nil
}

// written works out where each operator of a written plan runs.
type written struct {
	*pricing.Pricer
	possible map[*algebra.Rel][]int
	warnings []string
}

// localize finds the sites at which each node can run, and reads a table that is not cut as its one fragment.
func (w *written) localize(r *algebra.Rel) (*algebra.Rel, error) {
	if r.Op == algebra.Global {
		table := r.Source.Table
		if len(table.Fragments) > 1 {
			return nil, fmt.Errorf("%s is cut into fragments, and a plan names those that it reads, as in scan[%s]", table.Name, table.Fragments[0].Name)
		}
		r = algebra.NewScan(r.Source, table.Fragments[0])
	}
	inputs := make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		var err error
		if inputs[i], err = w.localize(input); err != nil {
			return nil, err
		}
	}
	if len(inputs) > 0 {
		r = r.With(r.Subs, inputs...)
	}
	if _, known := w.Numbers[r.Site]; r.Site != "" && !known {
		return nil, fmt.Errorf("the catalog has no site %q", r.Site)
	}
	if r.Op == algebra.Ship && !r.Outer().IsEmpty() {
		return nil, fmt.Errorf("what is shipped to %s reads a column of an outer query", r.Site)
	}
	if i := r.Op.Probes(); i >= 0 && (inputs[i].Stored() == nil || len(r.Subs[len(r.Op.Subscripts)-1]) == 0) {
		return nil, fmt.Errorf("%s needs an index of a stored fragment", r.Op)
	}
	for site := range w.Sites {
		if w.canRun(r, site) {
			w.possible[r] = append(w.possible[r], site)
		}
	}
	if w.possible[r] == nil && r.Op == algebra.Scan {
		return nil, fmt.Errorf("%s has no copy at %s", r.Fragment.Name, r.Site)
	} else if w.possible[r] == nil {
		return nil, fmt.Errorf("the inputs of a %s are at different sites, such as %s and %s: ship one of them",
			r.Op, w.Sites[w.possible[inputs[0]][0]].Name, w.Sites[w.possible[inputs[len(inputs)-1]][0]].Name)
	}
	return r, nil
}

func (w *written) canRun(r *algebra.Rel, site int) bool {
	name := w.Sites[site].Name
	if r.Site != "" && r.Site != name || r.Fragment != nil && !slices.Contains(r.Fragment.Sites, name) {
		return false
	}
	for i, input := range r.Inputs {
		if r.Op != algebra.Ship && i != r.Op.Fetches() && !slices.Contains(w.possible[input], site) {
			return false
		}
	}
	return true
}

func (w *written) choose(r *algebra.Rel, preferred int) int {
	if slices.Contains(w.possible[r], preferred) {
		return preferred
	}
	return w.possible[r][0]
}

// source gives the site of an input that is shipped by top, or is itself the top. The text does not say where one runs that
// reads no table: that is the site with the fewest warnings, and of those the cheapest. A shipment that costs nothing is made.
func (w *written) source(input, top *algebra.Rel) int {
	best := w.choose(input, w.Number(top.Site))
	if len(w.possible[input]) == 1 || len(input.Scans()) > 0 {
		return best
	}
	judge := func(site int) (warnings int, cost float64) {
		trial := written{Pricer: w.Pricer, possible: maps.Clone(w.possible)}
		trial.possible[input] = []int{site}
		placed := trial.place(top, trial.choose(top, site))
		return len(trial.warnings), w.Plan(placed, top.ColumnSet()).Cost
	}
	fewest, least := judge(best)
	for _, site := range w.possible[input] {
		warnings, cost := judge(site)
		if worse := cmp.Or(warnings-fewest, cmp.Compare(cost, least)); worse < 0 || worse == 0 && w.Sites[best].Name == top.Site {
			best, fewest, least = site, warnings, cost
		}
	}
	return best
}

func (w *written) place(r *algebra.Rel, site int) *plan.Node {
	at := w.Sites[site]
	if lacking := at.Cannot & physical.Demands(r.Op); lacking != 0 {
		if warning := fmt.Sprintf("%s cannot %s, which this plan has it do", at.Name, lacking); !slices.Contains(w.warnings, warning) {
			w.warnings = append(w.warnings, warning)
		}
	}
	if len(r.Inputs) == 0 {
		return &plan.Node{Rel: physical.AtCopy(r, at.Name), Site: at.Name}
	}
	n, inputs := &plan.Node{Site: at.Name}, make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		from := w.choose(input, site)
		if r.Op == algebra.Ship {
			from = w.source(input, r)
		}
		n.Inputs = append(n.Inputs, w.place(input, from))
		inputs[i] = n.Inputs[i].Rel
	}
	if r.Op != algebra.Ship {
		n.Rel = r.With(r.Subs, inputs...)
		return n
	}
	if n = n.Inputs[0]; n.Site != at.Name {
		for _, to := range w.Route(w.Numbers[n.Site], site) {
			n = &plan.Node{Rel: algebra.NewShip(w.Sites[to].Name, n.Rel), Site: w.Sites[to].Name, Inputs: []*plan.Node{n}}
		}
	}
	return n
}
