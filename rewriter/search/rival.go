package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rules"
)

// forcing prices the plans that use one rule. Each group gets a double, which stands for those of its plans that do:
// an operator that the rule made, or any operator with one input taken from a double.
type forcing struct {
	rule *rules.Rule
	// The doubles are numbered from first, in the order of their groups.
	first   int
	doubles []*memo.Group
}

// cheapestUsing gives the cheapest plan over some groups, the memo's first, that uses a rule; or nil.
func (s *search) cheapestUsing(rule *rules.Rule, groups []*memo.Group) *plan.Plan {
	f := &forcing{rule: rule, first: len(s.memo.Groups)}
	for _, g := range groups {
		f.doubles = append(f.doubles, s.memo.Twin(g))
	}
	for i, g := range groups {
		f.fill(f.doubles[i], g)
	}
	s.planner.Veto = f.refuses
	if p := s.cheapestPlan(f.doubles[s.root.ID()]); p != nil {
		return p.Plan
	}
	return nil
}

func (f *forcing) fill(double, g *memo.Group) {
	double.Site, double.Exprs = g.Site, slices.Clone(g.Exprs)
	for _, e := range g.Exprs {
		for i, input := range e.Node.Inputs {
			node := &algebra.Rel{Op: e.Node.Op, Subs: e.Node.Subs, Inputs: slices.Clone(e.Node.Inputs)}
			node.Inputs[i] = &f.doubles[input.Class.ID].Ref
			double.Exprs = append(double.Exprs, &memo.Expr{Node: node, Derivation: e.Derivation})
		}
	}
}

func (f *forcing) isDouble(id int) bool { return id >= f.first && id < f.first+len(f.doubles) }

// refuses reports whether a choice is for a double, and would not use the rule.
func (f *forcing) refuses(c physical.Choice) bool {
	if !f.isDouble(c.Group.ID()) || c.Rule == f.rule {
		return false
	}
	for e := c.Expr; e != nil; e = e.Origin {
		if e.Rule == f.rule {
			return false
		}
	}
	for i, input := range c.Node.Inputs {
		if input.Op == algebra.Sort {
			input = input.Inputs[0]
		}
		if i != c.Node.Op.Probes() && f.isDouble(input.Class.ID) {
			return false
		}
	}
	return true
}
