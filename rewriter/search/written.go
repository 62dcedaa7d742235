package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// Price prices a plan as it is written. Where it leaves a copy open, the one at the site `at`, or else the first, is read.
func (sp *Space) Price(q *algebra.Query, at string) (*plan.Plan, error) {
	w := written{search: sp.newSearch(context.Background(), q, Options{Locale: algebra.NewLocale("", "", "")}), possible: map[*algebra.Rel][]int{}}
	root, err := w.localize(q.Root)
	if err != nil {
		return nil, err
	}
	end, wanted := sp.numbers[at]
	if !wanted {
		end = none
	}
	p := w.finish(q, w.node(root, w.choose(root, end), false))
	p.Search = plan.Search{Strategy: "as written", Complete: true}
	if p.Warnings = w.shortfalls; wanted && p.Root.Site != at {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the plan ends at %s, and the result is wanted at %s", p.Root.Site, at))
	}
	return p, nil
}

// written works out where each operator of a written plan runs.
type written struct {
	*search
	possible map[*algebra.Rel][]int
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
	if _, known := w.numbers[r.Site]; r.Site != "" && !known {
		return nil, fmt.Errorf("the catalog has no site %q", r.Site)
	}
	if r.Op == algebra.Ship && !r.Outer().IsEmpty() {
		return nil, fmt.Errorf("what is shipped to %s reads a column of an outer query", r.Site)
	}
	if i := probedInput(r); i != none && (inputs[i].Stored() == nil || len(r.Subs[len(r.Op.Subscripts)-1]) == 0) {
		return nil, fmt.Errorf("%s needs an index of a stored fragment", r.Op)
	}
	for site := range w.sites {
		if w.canRun(r, site) {
			w.possible[r] = append(w.possible[r], site)
		}
	}
	if w.possible[r] == nil && r.Op == algebra.Scan {
		return nil, fmt.Errorf("%s has no copy at %s", r.Fragment.Name, r.Site)
	} else if w.possible[r] == nil {
		return nil, fmt.Errorf("the inputs of a %s are at different sites, such as %s and %s: ship one of them",
			r.Op, w.sites[w.possible[inputs[0]][0]].Name, w.sites[w.possible[inputs[len(inputs)-1]][0]].Name)
	}
	return r, nil
}

func (w *written) canRun(r *algebra.Rel, site int) bool {
	name := w.sites[site].Name
	if r.Site != "" && r.Site != name || r.Fragment != nil && !slices.Contains(r.Fragment.Sites, name) {
		return false
	}
	for i, input := range r.Inputs {
		if r.Op != algebra.Ship && i != fetchedInput(r) && !slices.Contains(w.possible[input], site) {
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

func (w *written) node(r *algebra.Rel, site int, probed bool) *plan.Node {
	out, needs := w.estimator.Of(r), demands(r.Op)
	if probed {
		return w.probedNode(r, site)
	}
	r = r.Folded()
	inputs := make([]*plan.Node, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = w.node(input, w.choose(input, site), i == probedInput(r))
	}
	if r.Op == algebra.Ship {
		needs = catalog.Receive
	}
	if w.limits[site].Has(needs) {
		w.giveUp(fmt.Sprintf("%s cannot %s, which this plan has it do", w.sites[site].Name, w.limits[site]&needs))
	}
	switch {
	case r.Op == algebra.Sorted:
		return w.freeNode(r.With(r.Subs, inputs[0].Rel), out, site, inputs...)
	case r.Op != algebra.Ship:
		return w.operatorNode(r, out, site, inputs...)
	}
	n := inputs[0]
	if from := w.numbers[n.Site]; from != site {
		for _, to := range w.route(from, site) {
			n = w.shipNode(n, out, to)
		}
	}
	return n
}
