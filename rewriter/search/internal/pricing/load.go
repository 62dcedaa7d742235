package pricing

import (
	"maps"
	"slices"

	"github.com/planwright/planwright/rewriter/plan"
)

// Resource is a site, as its number twice, or the link between two sites, the lower number first.
type Resource [2]int

func between(a, b int) Resource { return Resource{min(a, b), max(a, b)} }

func (p *Pricer) penalty(a, b int) float64 {
	return p.Objective.Busiest * (1 + p.Penalties[between(a, b)])
}

// Loads adds up what a priced plan has each resource do, and gives the most that any does.
func (p *Pricer) Loads(root *plan.Node) (loads map[Resource]float64, most float64) {
	loads = map[Resource]float64{{}: 0}
	var add func(n *plan.Node)
	add = func(n *plan.Node) {
		if n.Shared {
			return
		}
		at := between(p.Numbers[n.Site], p.Numbers[n.Site])
		for _, input := range n.Inputs {
			if add(input); input.Site != n.Site {
				at = between(p.Numbers[input.Site], p.Numbers[n.Site])
			}
		}
		loads[at] += n.Own
	}
	add(root)
	return loads, slices.Max(slices.Collect(maps.Values(loads)))
}
