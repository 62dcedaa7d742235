package search

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// ErrNoSiteCan is the cause where there would be a plan if the sites' databases could do more.
var ErrNoSiteCan = errors.New("no site can run this query")

// whyNoPlan names what the sites' databases cannot do, the operator that no rule implements, or the limits in the way.
func (s *search) whyNoPlan() error {
	s.planner.IgnoreEngines()
	s.planner.Refresh()
	if p := s.cheapestPlan(s.root); p != nil {
		return s.whyNoSiteCan(p.Plan)
	}
	limits := slices.Clone(s.planner.Limits)
	if clear(s.planner.Limits); !s.hasPlan() {
		if len(s.options.Down) > 0 {
			return fmt.Errorf("there is no plan without %s", strings.Join(s.options.Down, " and "))
		}
		op := s.unimplemented(s.root).Op
		if op == algebra.Global {
			return errors.New("there is no plan: no enabled rule turns a table into its fragments")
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
			if s.planner.Limits[site] |= limit; !s.hasPlan() {
				s.planner.Limits[site] &^= limit
				blocking = append(blocking, fmt.Sprintf("%s cannot %s", s.catalog.Sites[site].Name, limit))
			}
		}
	}
	return fmt.Errorf("no plan fits the sites' limits: there would be one, but that %s", strings.Join(blocking, " and "))
}

func (s *search) hasPlan() bool {
	s.planner.Reprice()
	return s.resultSite(s.root) != pricing.NoSite
}

func (s *search) unimplemented(g *memo.Group) *algebra.Rel {
	if len(g.Exprs) == 0 {
		return g.Ref.Representative()
	}
	for _, input := range g.Exprs[0].Node.Inputs {
		if _, least := s.planner.Best(s.memo.Group(input)).Cheapest(); !least.Possible() {
			return s.unimplemented(s.memo.Group(input))
		}
	}
	return g.Exprs[0].Node
}

// whyNoSiteCan names, of a plan that takes no heed of the engines, the operator that the most sites refuse.
func (s *search) whyNoSiteCan(p *plan.Plan) error {
	var worst map[string][]string // the sites by their reasons
	most := 0
	for n := range p.Root.All() {
		reasons, count, ownSite := map[string][]string{}, 0, false
		for site, engine := range s.options.Engines {
			if engine == nil {
				continue
			}
			if name, err := s.catalog.Sites[site].Name, engine.Check(n.Rel); err != nil {
				reasons[err.Error()], count, ownSite = append(reasons[err.Error()], name), count+1, ownSite || name == n.Site
			}
		}
		if ownSite && count >= most {
			worst, most = reasons, count
		}
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(worst)) {
		parts = append(parts, fmt.Sprintf("at %s, %s", listSites(worst[reason]), reason))
	}
	if most < len(s.catalog.Sites) {
		parts = append(parts, "the rows cannot reach another site")
	}
	return fmt.Errorf("%w: %s", ErrNoSiteCan, strings.Join(parts, "; "))
}

func listSites(names []string) string {
	const shown = 8
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	} else if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}
