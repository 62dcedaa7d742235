package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
)

// whyNoPlan names the operator that no rule implements, or the sites' limits that are in the way.
func (s *search) whyNoPlan(root *group, order algebra.List) error {
	limits := slices.Clone(s.limits)
	clear(s.limits)
	if s.epoch++; s.resultSite(root, order) == none {
		if len(s.options.Down) > 0 {
			return fmt.Errorf("there is no plan without %s", strings.Join(s.options.Down, " and "))
		}
		op := s.unimplemented(root).Op
		if op == algebra.Global {
			return fmt.Errorf("there is no plan: no enabled rule turns a table into its fragments")
		}
		return fmt.Errorf("there is no plan: no enabled rule of the phase %s implements %s", s.rules.Pipeline.Implement, op)
	}
	// Put the limits back one by one: those that cannot be are enough to lift.
	var blocking []string
	for site, all := range limits {
		for limit := catalog.Limits(1); limit <= all; limit <<= 1 {
			if !all.Has(limit) {
				continue
			}
			s.limits[site] |= limit
			if s.epoch++; s.resultSite(root, order) == none {
				s.limits[site] &^= limit
				blocking = append(blocking, fmt.Sprintf("%s cannot %s", s.sites[site].Name, limit))
			}
		}
	}
	return fmt.Errorf("no plan fits the sites' limits: there would be one, but that %s", strings.Join(blocking, " and "))
}

func (s *search) unimplemented(g *group) *algebra.Rel {
	node := g.class.Basis
	for _, input := range node.Inputs {
		if t := s.best(s.group(input)); !t[t.cheapest()].cost.possible() {
			return s.unimplemented(s.group(input))
		}
	}
	return node
}
