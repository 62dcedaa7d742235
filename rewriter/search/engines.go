package search

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// Engine is a site's database. Those of two sites that can do the same are equal.
type Engine interface {
	// Check reports whether it can run an operator, whatever the inputs are.
	Check(*algebra.Rel) error
}

// ErrNoSiteCan is the cause where there would be a plan if the sites' databases could do more.
var ErrNoSiteCan = errors.New("no site can run this query")

// engineAt is one kind of database, its sites, and its answers so far.
type engineAt struct {
	Engine
	sites   []int
	refuses map[uint64]bool
}

func groupEngines(bySite []Engine) (kinds []*engineAt) {
	for site, e := range bySite {
		if i := slices.IndexFunc(kinds, func(k *engineAt) bool { return k.Engine == e }); i >= 0 {
			kinds[i].sites = append(kinds[i].sites, site)
		} else if e != nil {
			kinds = append(kinds, &engineAt{e, []int{site}, map[uint64]bool{}})
		}
	}
	return kinds
}

// questionHash is the same for operators that an engine judges alike. The inputs count only where their columns are
// compared or they read an outer query.
func questionHash(node *algebra.Rel) uint64 {
	hash := uint64(node.Op.ID())
	for i := range node.Op.Logical().Subscripts {
		hash = algebra.Mix(hash, sumOfHashes(node.Subs[i]))
	}
	for _, input := range node.Inputs {
		if comparesRows(node.Op) || !input.Outer().IsEmpty() {
			hash = algebra.Mix(hash, input.Hash())
		}
	}
	return hash
}

func (e *engineAt) cannot(node *algebra.Rel, question uint64) bool {
	refuses, asked := e.refuses[question]
	if !asked {
		refuses = e.Check(node) != nil
		e.refuses[question] = refuses
	}
	return refuses
}

// onlyWhereAble rules out the sites that cannot run an operator.
func (s *search) onlyWhereAble(node *algebra.Rel, total []cost) {
	if len(s.engines) == 0 || node.Fragment != nil {
		return
	}
	question := questionHash(node)
	for _, e := range s.engines {
		if e.cannot(node, question) {
			for _, site := range e.sites {
				total[site] = impossible
			}
		}
	}
}

// onlyWhereProbed rules out the sites that lack the fragment under an input, or cannot run what lies on top of it.
func (s *search) onlyWhereProbed(input *algebra.Rel, total []cost) {
	s.onlyAtCopies(input.Stored(), total)
	for node := input.Representative(); len(s.engines) > 0 && len(node.Inputs) > 0; node = node.Inputs[0].Representative() {
		s.onlyWhereAble(node, total)
	}
}

// onlyWhereSortable rules out the sites that cannot put rows in an order.
func (s *search) onlyWhereSortable(g *group, order algebra.List, t table) {
	if len(s.engines) == 0 {
		return
	}
	able := s.borrowCosts()
	defer s.release(able)
	clear(able)
	s.onlyWhereAble(algebra.New(algebra.Sort, algebra.Subs{order}, &g.ref), able)
	for site, c := range able {
		if !c.possible() {
			t[site] = s.noPlan[site]
		}
	}
}

// runsEverywhere reports whether every site can test a condition on some rows.
func (s *search) runsEverywhere(r *algebra.Rel, x *algebra.Scalar) bool {
	return !slices.ContainsFunc(s.engines, func(e *engineAt) bool {
		test := algebra.New(algebra.Select, algebra.Subs{{x}}, r)
		return e.cannot(test, questionHash(test))
	})
}

// whyNoSiteCan names, of a plan that takes no heed of the engines, the operator that the most sites refuse. It gives nil
// if there is no such plan either.
func (s *search) whyNoSiteCan(q *algebra.Query, root *group) error {
	engines := s.engines
	s.engines = nil
	s.epoch++
	p := s.cheapestPlan(q, root)
	if p == nil || len(engines) == 0 {
		return nil
	}
	var worst map[string][]string // the sites by their reasons
	most := 0
	for n := range p.Root.All() {
		reasons, count, ownSite := map[string][]string{}, 0, false
		for _, e := range engines {
			if err := e.Check(n.Rel); err != nil {
				for _, site := range e.sites {
					name := s.sites[site].Name
					reasons[err.Error()], count, ownSite = append(reasons[err.Error()], name), count+1, ownSite || name == n.Site
				}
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
	if most < len(s.sites) {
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
