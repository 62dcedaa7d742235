package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rules"
)

// forcing prices the plans that use one rule. Each group gets a double, which stands for those of its plans that do:
// an operator that the rule made, or any operator with one input taken from a double.
type forcing struct {
	rule *rules.Rule
	// doubles has the double of each group by its ID, and isDouble the doubles themselves.
	doubles  []*group
	isDouble map[*algebra.Class]bool
}

// cheapestUsing gives the cheapest plan in the memo that uses a rule, or nil.
func (s *search) cheapestUsing(rule *rules.Rule, q *algebra.Query, root *group) *plan.Plan {
	f := &forcing{rule: rule, doubles: make([]*group, len(s.groups)), isDouble: s.explainer.isDouble}
	// The doubles of earlier rules get none of their own.
	groups := slices.DeleteFunc(slices.Clone(s.groups), func(g *group) bool { return f.isDouble[&g.class] })
	for _, g := range groups {
		double := &group{identity: g.identity, class: g.class}
		double.class.ID, double.class.Hash = len(s.groups), algebra.Mix(g.class.Hash, uint64(len(s.groups)))
		double.ref = algebra.Rel{Op: algebra.Group, Subs: g.ref.Subs, Class: &double.class}
		s.groups, f.doubles[g.class.ID], f.isDouble[&double.class] = append(s.groups, double), double, true
	}
	for _, g := range groups {
		f.fill(f.doubles[g.class.ID], g)
	}
	s.forcing = f
	defer func() {
		s.forcing = nil
		for _, g := range groups {
			f.doubles[g.class.ID].members = nil
		}
	}()
	top, order := f.doubles[root.class.ID], q.Root.Order()
	site := s.resultSite(top, order)
	if site == none {
		return nil
	}
	return s.finish(q, s.extractAnswer(top, order, site))
}

func (f *forcing) fill(double, g *group) {
	for _, m := range g.members {
		// A sort is passed through with no offer that could be refused.
		if m.node.Op != algebra.Sort || f.made(m) {
			double.members = append(double.members, m)
		}
		for i, input := range m.node.Inputs {
			if f.doubles[input.Class.ID] == nil {
				continue
			}
			node := &algebra.Rel{Op: m.node.Op, Subs: m.node.Subs, Inputs: slices.Clone(m.node.Inputs)}
			node.Inputs[i] = &f.doubles[input.Class.ID].ref
			double.members = append(double.members, &member{node: node, rule: m.rule, origin: m.origin})
		}
	}
}

func (f *forcing) made(m *member) bool {
	for m != nil && m.rule != f.rule {
		m = m.origin
	}
	return m != nil
}

// refuses reports whether an offer is for a double, and would not use the rule.
func (f *forcing) refuses(want *goal, rule *rules.Rule, node *algebra.Rel) bool {
	if !f.isDouble[&want.group.class] || rule == f.rule || f.made(want.member) {
		return false
	}
	for i, input := range node.Inputs {
		if input.Op == algebra.Sort {
			input = input.Inputs[0]
		}
		if i != probedInput(node) && f.isDouble[input.Class] {
			return false
		}
	}
	return true
}
