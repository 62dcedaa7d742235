package search

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// finish adds up the costs of a plan's nodes. What is shared counts once.
func (s *search) finish(q *algebra.Query, root *plan.Node) *plan.Plan {
	p := &plan.Plan{Query: q.WithRoot(root.Rel), Root: root, Unit: s.model.Unit, Model: s.model.Name, Locale: s.options.Locale}
	unshared := s.total(root, false, &plan.Traffic{})
	p.Cost = s.sharedTotal(root, &p.Shipped)
	p.Saved = max(unshared.score()-root.Cost, 0)
	return p
}

func (s *search) sharedTotal(root *plan.Node, shipped *plan.Traffic) float64 {
	markShared(root)
	score := s.total(root, false, shipped).score()
	if weight := s.model.Objective.Busiest; weight > 0 {
		score += weight * busiest(s.loads(root, map[resource]float64{}))
	}
	return score
}

func (s *search) total(n *plan.Node, shared bool, shipped *plan.Traffic) (c cost) {
	shared = shared || n.Shared
	for _, input := range n.Inputs {
		c = c.beside(s.total(input, shared, shipped))
	}
	own := weigh(&s.model.Objective, n.Own, 0, n.Sent.Messages, n.Sent.Bytes)
	if shared {
		own.sum = 0 // it is still waited for
	} else {
		*shipped = shipped.Plus(n.Sent)
	}
	c = c.then(own)
	n.Cost = c.score()
	return c
}
