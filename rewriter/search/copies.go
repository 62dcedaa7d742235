package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// chooseCopies fixes one copy of each fragment before anything else is known: the one at the site that stores the most
// of what the query reads, and of those the result's.
func (s *search) chooseCopies() map[*algebra.Fragment][]string {
	stored, copies := map[string]float64{}, map[*algebra.Fragment][]string{}
	for r := range s.query.Root.All() {
		if r.Fragment != nil {
			copies[r.Fragment] = nil
			for _, site := range r.Fragment.Sites {
				stored[site] += s.pricer.Estimator.Of(r).Bytes()
			}
		}
	}
	for fragment := range copies {
		best := ""
		for _, site := range fragment.Sites {
			better := best == "" || stored[site] > stored[best] || stored[site] == stored[best] && site == s.options.At
			if better && !slices.Contains(s.options.Down, site) {
				best, copies[fragment] = site, []string{site}
			}
		}
	}
	return copies
}
