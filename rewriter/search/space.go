package search

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
)

// Space is all that searches share: the sites, the rules and the model. It is immutable.
type Space struct {
	catalog *catalog.Catalog
	rules   *rules.Set
	model   *costfns.Model
	network

	stages    []rules.Index
	implement rules.Index
	// direct has the rules that turn a join into another of the same two inputs, which a survey tries on each split.
	direct rules.Index
	// probes says for each input of a join whether some method reaches it through an index.
	probes [2]bool
	// joinMethods has the implementation rules for each kind of join, by family.
	joinMethods [][]methodFamily
	// reorders says for each operator whether the enumerator may move it; projective, that unread columns may be dropped.
	reorders   []bool
	projective bool
}

// NewSpace prepares for searches.
func NewSpace(cat *catalog.Catalog, set *rules.Set, model *costfns.Model) *Space {
	s := &Space{
		catalog: cat, rules: set, model: model, network: newNetwork(cat, model.CostOf(algebra.Ship).ReadsSite),
		implement: set.Index(set.Pipeline.Implement), projective: set.Holds(rules.Projective, algebra.Join),
	}
	for _, phase := range set.Pipeline.Explore {
		s.stages = append(s.stages, set.Index(phase))
	}
	s.direct = rules.NewIndex(slices.DeleteFunc(slices.Clone(set.Rules), func(r *rules.Rule) bool {
		explores := slices.ContainsFunc(r.Phases, func(phase string) bool { return slices.Contains(set.Pipeline.Explore, phase) })
		return r.Disabled || r.Copies() == nil || !explores
	}))
	for _, op := range set.Operators {
		if op.IsJoin() && op.Method.Probes >= 0 {
			s.probes[op.Method.Probes] = true
		}
	}
	for _, op := range algebra.Operators() {
		s.joinMethods = append(s.joinMethods, s.families(op))
	}
	s.reorders = make([]bool, len(algebra.Operators()))
	if set.Holds(rules.Commutative, algebra.Join) && set.Holds(rules.Associative, algebra.Join) {
		s.reorders[algebra.Join.ID()] = true
		for _, op := range []*algebra.Op{algebra.LeftJoin, algebra.SemiJoin, algebra.AntiJoin} {
			s.reorders[op.ID()] = set.Holds(rules.Exchange, op) && set.Holds(rules.Exchange, algebra.Join)
		}
	}
	return s
}

// methodFamily is implementation rules whose methods pay for the same inputs.
type methodFamily struct {
	probes, fetches int
	rules           []*rules.Rule
}

func (s *Space) families(op *algebra.Op) (families []methodFamily) {
	for _, rule := range s.implement.For(op) {
		family := methodFamily{probes: none, fetches: none}
		if method := rule.Method(); method != nil && method.IsJoin() {
			family.probes, family.fetches = method.Method.Probes, method.Method.Fetches
		}
		if !op.IsJoin() || family.fetches != none && len(s.sites) == 1 {
			continue
		}
		i := slices.IndexFunc(families, func(f methodFamily) bool { return f.probes == family.probes && f.fetches == family.fetches })
		if i < 0 {
			i, families = len(families), append(families, family)
		}
		families[i].rules = append(families[i].rules, rule)
	}
	// What probes an index is quick to price and often the cheapest, which spares pricing the others.
	slices.SortStableFunc(families, func(a, b methodFamily) int { return cmp.Or(a.fetches-b.fetches, b.probes-a.probes) })
	return families
}
