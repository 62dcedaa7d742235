package search

import (
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// extract builds the chosen plan for a group. If exact, it has the group's columns and no others.
func (s *search) extract(g *group, order algebra.List, site int, exact bool) *plan.Node {
	c, out := s.bestInOrder(g, order)[site], s.estimator.Of(&g.ref)
	var n *plan.Node
	switch {
	case c.node == nil && c.from != none:
		s.transfers = append(s.transfers, transfer{&g.ref, int(c.from), site, false})
		return s.shipNode(s.extract(g, nil, int(c.from), true), out, site)
	case c.node == nil:
		sort := algebra.New(algebra.Sort, algebra.Subs{order}, &g.ref)
		return s.operatorNode(sort, out, site, s.extract(g, nil, site, exact))
	case c.node.Op == algebra.Sort:
		n = s.extract(s.group(c.node.Inputs[0]), order, site, false)
	default:
		n = s.operatorNode(c.node, out, site, s.extractInputs(c, order, site)...)
		if s.explainer.note(n, c); fetchedInput(c.node) != none {
			s.transfers = append(s.transfers, transfer{c.node.Inputs[1], int(c.from), site, true})
		}
	}
	if exact && !n.Rel.ColumnSet().SubsetOf(g.ref.ColumnSet()) {
		if n.Rel.Op == algebra.Project && n.Own == 0 && s.absorbs(n.Rel, n.Rel.ColumnSet()) {
			n = n.Inputs[0]
		}
		return s.freeNode(algebra.New(algebra.Project, algebra.Subs{g.ref.Columns()}, n.Rel), out, site, n)
	}
	return n
}

// extractOrdered is extract for a consumer whose result depends on the order, which the plan then has to state.
func (s *search) extractOrdered(g *group, order algebra.List, site int, exact bool) *plan.Node {
	n := s.extract(g, order, site, exact)
	if len(order) == 0 || n.Rel.Order().Equal(order) {
		return n
	}
	return s.freeNode(algebra.New(algebra.Sorted, algebra.Subs{order}, n.Rel), s.estimator.Of(&g.ref), site, n)
}

// extractAnswer builds the whole plan. An answer keeps its order on the way to the result's site, which does no more to it.
func (s *search) extractAnswer(root *group, order algebra.List, site int) *plan.Node {
	n := s.extractOrdered(root, order, site, true)
	if end, wanted := s.numbers[s.options.At]; wanted && end != site {
		for _, to := range s.route(site, end) {
			n = s.shipNode(n, s.estimator.Of(&root.ref), to)
		}
	}
	return n
}

func (s *search) extractInputs(c choice, order algebra.List, site int) []*plan.Node {
	node, inputs := c.node, make([]*plan.Node, len(c.node.Inputs))
	for i, input := range node.Inputs {
		at, fetched := site, i == fetchedInput(node)
		if fetched {
			at = int(c.from)
		}
		if i == probedInput(node) {
			inputs[i] = s.probedNode(input, at)
			if fetched && !inputs[i].Rel.ColumnSet().Equal(input.ColumnSet()) {
				inputs[i] = s.freeNode(algebra.New(algebra.Project, algebra.Subs{input.Columns()}, inputs[i].Rel), s.estimator.Of(input), at, inputs[i])
			}
		} else if g, inputOrder := s.inputGoal(node, i, order); node.Is(algebra.Limit) || node.Op.Meaning() != nil {
			inputs[i] = s.extractOrdered(g, inputOrder, at, node.Op.Meaning() != nil)
		} else {
			inputs[i] = s.extract(g, inputOrder, at, fetched || comparesRows(node.Op) || node.Is(algebra.UnionAll))
		}
	}
	// An input that has more columns than were asked of it must not bring one that the other input has.
	if len(inputs) == 2 && !node.Op.IsSetOperator() && inputs[0].Rel.ColumnSet().Intersects(inputs[1].Rel.ColumnSet()) {
		for i, input := range node.Inputs {
			narrow := algebra.New(algebra.Project, algebra.Subs{input.Columns()}, inputs[i].Rel)
			inputs[i] = s.freeNode(narrow, s.estimator.Of(input), s.numbers[inputs[i].Site], inputs[i])
		}
	}
	return inputs
}

// probedNode shows an input that a method reaches through an index, and so is not paid for by itself.
func (s *search) probedNode(r *algebra.Rel, site int) *plan.Node {
	node := r.Representative()
	if len(node.Inputs) == 0 {
		return s.freeNode(s.placed(node, site), s.estimator.Of(r), site)
	}
	below := s.probedNode(node.Inputs[0], site)
	return s.freeNode(node.With(node.Subs, below.Rel), s.estimator.Of(r), site, below)
}

// placed names the copy that a scan reads, where there is a choice.
func (s *search) placed(leaf *algebra.Rel, site int) *algebra.Rel {
	if leaf.Fragment == nil || len(leaf.Fragment.Sites) == 1 {
		return leaf
	}
	scan := algebra.NewScan(leaf.Source, leaf.Fragment)
	scan.Site = s.sites[site].Name
	return scan
}

func (s *search) freeNode(r *algebra.Rel, out *costfns.Estimate, site int, inputs ...*plan.Node) *plan.Node {
	return &plan.Node{Rel: r, Site: s.sites[site].Name, Rows: out.Rows, Bytes: out.Bytes(), Inputs: inputs}
}

// operatorNode prices an operator, whose own inputs say what the estimates are, and puts it over the plans for them.
func (s *search) operatorNode(node *algebra.Rel, out *costfns.Estimate, site int, inputs ...*plan.Node) *plan.Node {
	if node.Op.Meaning() != nil {
		return s.meaningNode(node, out, site, inputs)
	}
	r := s.placed(node, site)
	if len(inputs) > 0 {
		r = &algebra.Rel{Op: node.Op, Subs: node.Subs, Inputs: make([]*algebra.Rel, len(inputs))}
		for i, input := range inputs {
			r.Inputs[i] = input.Rel
		}
	}
	n, formula := s.freeNode(r, out, site, inputs...), s.model.CostOf(node.Op)
	n.Own = s.estimator.Cost(formula, node, out, s.sites[site])
	s.addParts(n, formula)
	if fetchedInput(node) != none && inputs[1].Site != n.Site {
		for _, l := range s.legs(s.planTrips(node, out), site, s.numbers[inputs[1].Site], nil) {
			s.addHop(n, l)
		}
	}
	return n
}

func (s *search) shipNode(input *plan.Node, out *costfns.Estimate, to int) *plan.Node {
	n := s.freeNode(algebra.NewShip(s.sites[to].Name, input.Rel), out, to, input)
	s.addHop(n, leg{s.tariff(0, out, 0), s.numbers[input.Site], to})
	return n
}

func (s *search) addHop(n *plan.Node, l leg) {
	f := s.newFare(l.tariff, s.hopKind[l.from][l.to]) // the parts are those of the latest evaluation
	n.Own += f.price
	n.Sent = n.Sent.Plus(plan.Traffic{Rows: l.rows.Rows, Bytes: l.rows.Bytes(), Messages: f.sent})
	s.addParts(n, s.model.CostOf(algebra.Ship))
}

func (s *search) addParts(n *plan.Node, formula *costfns.Formula) {
	for _, term := range s.estimator.Terms(formula) {
		part := plan.Part{Name: term.Name, Value: term.Value, Formula: term.Formula, File: term.File, Line: term.Line}
		for _, input := range term.Inputs {
			part.Inputs = append(part.Inputs, plan.Input{Name: input.Name, Value: input.Value})
		}
		n.Parts = append(n.Parts, part)
	}
}
