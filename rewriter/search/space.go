package search

import (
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
	// fetches says that some method joins inputs at different sites.
	fetches bool
	// reorders says for each operator whether the enumerator may move it; projective, that unread columns may be dropped.
	reorders   []bool
	projective bool
}

// NewSpace prepares for searches.
func NewSpace(cat *catalog.Catalog, set *rules.Set, model *costfns.Model) *Space {
	s := &Space{
		catalog: cat, rules: set, model: model, network: newNetwork(cat),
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
		s.fetches = s.fetches || op.Method.Fetches >= 0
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
