package search

import (
	"slices"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// An operator that is defined by a tree is offered and priced as it was declared. Its meaning says where it can run, and
// what order it gives and needs.

func (s *search) unfolded(node *algebra.Rel, inputs []*algebra.Rel) *algebra.Rel {
	return node.Op.Meaning().Build(s.env.Columns, node.Subs, inputs)
}

// cutsInOrder reports whether a limit in an operator's meaning takes its rows in the order of an input.
func cutsInOrder(node *algebra.Rel, input int, meaning *algebra.Rel) bool {
	at := node.Op.Meaning().Inputs[input]
	for depth := len(at.Path); depth >= 0; depth-- {
		if r := (algebra.Place{Path: at.Path[:depth]}).Within(meaning); !r.Is(algebra.Select) && !r.Is(algebra.Project) {
			return r.Is(algebra.Limit)
		}
	}
	return false
}

// price evaluates an operator's formula. One that is defined by a tree, and has none, costs what that tree does.
func (s *search) price(node *algebra.Rel, out *costfns.Estimate, site int, each func(*costfns.Formula)) (sum float64) {
	parts := []*algebra.Rel{node}
	if node.Op.Meaning() != nil && !s.model.Prices(node.Op) {
		parts = s.unfolded(node, node.Inputs).Parts()
		parts[0] = algebra.New(parts[0].Op.Logical(), parts[0].Subs, parts[0].Inputs...)
	}
	for i, part := range parts {
		if i > 0 {
			out = s.estimator.Of(part)
		}
		formula := s.model.CostOf(part.Op)
		if sum += s.estimator.Cost(formula, part, out, s.sites[site]); each != nil {
			each(formula)
		}
	}
	return sum
}

// meaningNode gives the plan for an operator's meaning. Its top has all the cost.
func (s *search) meaningNode(node *algebra.Rel, out *costfns.Estimate, site int, inputs []*plan.Node) *plan.Node {
	rels := make([]*algebra.Rel, len(inputs))
	for i, input := range inputs {
		rels[i] = input.Rel
	}
	var build func(r, overGroups *algebra.Rel) *plan.Node
	build = func(r, overGroups *algebra.Rel) *plan.Node {
		if i := slices.Index(rels, r); i >= 0 {
			return inputs[i]
		}
		n := s.freeNode(r, s.estimator.Of(overGroups), site)
		for i, input := range r.Inputs {
			n.Inputs = append(n.Inputs, build(input, overGroups.Inputs[i]))
		}
		return n
	}
	n := build(s.unfolded(node, rels), s.unfolded(node, node.Inputs))
	n.Rows, n.Bytes = out.Rows, out.Bytes()
	n.Own = s.price(node, out, site, func(formula *costfns.Formula) { s.addParts(n, formula) })
	return n
}
