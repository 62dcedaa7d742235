package physical

import (
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
)

// Engine is a site's database. Those of two sites that can do the same are equal.
type Engine interface {
	// Check reports whether it can run an operator, whatever the inputs are.
	Check(*algebra.Rel) error
}

// Sites says what each site can do, by its number.
type Sites struct {
	Limits []catalog.Limits
	// Copies, if set, names the only sites at which each fragment is read.
	Copies map[*algebra.Fragment][]string

	names []string
	down  []bool
	// limited says that some site is down, or has limits.
	limited bool
	// engine has a position in engines, or -1 for a database that can do anything.
	engine  []int
	engines []*engine
}

// engine is one kind of database, and the operators that it has been asked about.
type engine struct {
	Engine
	refuses map[uint64]bool
}

// NewSites is given the names of those that are down or cannot receive, and the engine of each unless there are none.
func NewSites(sites []*catalog.Site, down, readOnly []string, engines []Engine) *Sites {
	s := &Sites{}
	for i, site := range sites {
		s.names, s.down = append(s.names, site.Name), append(s.down, slices.Contains(down, site.Name))
		if s.Limits = append(s.Limits, site.Cannot); slices.Contains(readOnly, site.Name) {
			s.Limits[i] |= catalog.Receive
		}
		s.limited = s.limited || s.down[i] || s.Limits[i] != 0
		kind := -1
		if engines != nil && engines[i] != nil {
			if kind = slices.IndexFunc(s.engines, func(e *engine) bool { return e.Engine == engines[i] }); kind < 0 {
				kind, s.engines = len(s.engines), append(s.engines, &engine{engines[i], map[uint64]bool{}})
			}
		}
		s.engine = append(s.engine, kind)
	}
	return s
}

// IgnoreEngines takes every database to be able to do anything.
func (s *Sites) IgnoreEngines() { s.engines = nil }

func (s *Sites) alike(a, b int) bool {
	return s.Limits[a] == s.Limits[b] && s.down[a] == s.down[b] && s.engine[a] == s.engine[b]
}

// ability is what a site must have to run an operator.
type ability struct {
	needs catalog.Limits
	// If stored, copies names the sites that have what it reads.
	stored bool
	copies []string
	// refused says of each engine whether it cannot, and is nil if all can.
	refused []bool
}

func (s *Sites) allows(a *ability, site int) bool {
	return !s.Limits[site].Has(a.needs) && !s.down[site] && !s.refuses(a, site) && (!a.stored || slices.Contains(a.copies, s.names[site]))
}

func (s *Sites) allowsAll(a *ability) bool {
	return !a.stored && a.refused == nil && !s.limited
}

func (s *Sites) refuses(a *ability, site int) bool {
	return a.refused != nil && s.engine[site] >= 0 && a.refused[s.engine[site]]
}

func (s *Sites) require(a *ability, node *algebra.Rel) {
	if a.needs, a.refused = a.needs|Demands(node.Op), s.refusals(node, a.refused); node.Op == algebra.Scan {
		a.stored, a.copies = true, s.copiesOf(node.Fragment)
	}
}

// requireProbe asks for the fragment under an input, and for what lies on top of it.
func (s *Sites) requireProbe(a *ability, input *algebra.Rel) {
	a.stored, a.copies = true, s.copiesOf(input.Stored().Fragment)
	for node := input.Representative(); s.engines != nil && len(node.Inputs) > 0; node = node.Inputs[0].Representative() {
		a.refused = s.refusals(node, a.refused)
	}
}

func (s *Sites) copiesOf(f *algebra.Fragment) []string {
	if s.Copies != nil {
		return s.Copies[f]
	}
	return f.Sites
}

// Demands gives the abilities that a site needs to run an operator.
func Demands(op *algebra.Op) catalog.Limits {
	switch op = op.Logical(); {
	case op.IsJoin(), op.IsDependent(), op == algebra.Divide:
		return catalog.Join
	case op == algebra.Aggregate, op == algebra.GroupingSets, op == algebra.Window, op == algebra.Distinct:
		return catalog.Aggregate
	case op.IsSetOperator() && op != algebra.UnionAll:
		return catalog.Join | catalog.Aggregate
	case op == algebra.Ship:
		return catalog.Receive
	}
	return 0
}

// refusals adds to some the engines that cannot run an operator.
func (s *Sites) refusals(node *algebra.Rel, refused []bool) []bool {
	if s.engines == nil || node.Fragment != nil {
		return refused
	}
	question := questionHash(node)
	for i, e := range s.engines {
		refuses, asked := e.refuses[question]
		if !asked {
			refuses = e.Check(node) != nil
			e.refuses[question] = refuses
		}
		if refuses {
			refused = append(refused, make([]bool, len(s.engines)-len(refused))...)
			refused[i] = true
		}
	}
	return refused
}

// questionHash is the same for operators that an engine judges alike. The inputs count only where their columns are
// compared or they read an outer query.
func questionHash(node *algebra.Rel) uint64 {
	hash := uint64(node.Op.ID())
	for i := range node.Op.Logical().Subscripts {
		hash = algebra.Mix(hash, node.Subs[i].UnorderedHash())
	}
	for _, input := range node.Inputs {
		if memo.ComparesRows(node.Op) || !input.Outer().IsEmpty() {
			hash = algebra.Mix(hash, input.Hash())
		}
	}
	return hash
}

// RunsEverywhere reports whether every site can test a condition on some rows.
func (s *Sites) RunsEverywhere(r *algebra.Rel, x *algebra.Scalar) bool {
	return s.engines == nil || s.refusals(algebra.New(algebra.Select, algebra.Subs{{x}}, r), nil) == nil
}
