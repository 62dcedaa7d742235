package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/plan"
)

// finish adds up the costs of a plan's nodes. What is shipped from a site in several places is computed once, and goes
// over each link once.
func (s *search) finish(q *algebra.Query, root *plan.Node) *plan.Plan {
	p := &plan.Plan{Query: q.WithRoot(root.Rel), Root: root, Unit: s.model.Unit, Model: s.model.Name}
	unshared := s.total(root, false, &plan.Traffic{})
	p.Cost = s.sharedTotal(root, &p.Shipped)
	p.Saved = max(unshared.score()-root.Cost, 0)
	return p
}

func (s *search) sharedTotal(root *plan.Node, shipped *plan.Traffic) float64 {
	(&sharing{outlines: map[*plan.Node]uint64{}, sources: map[uint64][]*source{}}).mark(root)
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

// sharing finds the subtrees that are shipped more than once.
type sharing struct {
	outlines map[*plan.Node]uint64
	sources  map[uint64][]*source
}

// source is a subtree that is shipped, and the hops that its rows have made.
type source struct {
	node *plan.Node
	text string
	hops [][2]string
}

func (sh *sharing) mark(n *plan.Node) {
	var ships []*plan.Node
	for ; n.Rel.Op == algebra.Ship; n = n.Inputs[0] {
		ships = append(ships, n)
	}
	if ships != nil {
		from := sh.sourceOf(n)
		for _, ship := range ships {
			hop := [2]string{ship.Inputs[0].Site, ship.Site}
			if ship.Shared = slices.Contains(from.hops, hop); ship.Shared {
				return
			}
			from.hops = append(from.hops, hop)
		}
		if n.Shared = from.node != n; n.Shared {
			return
		}
	}
	for _, input := range n.Inputs {
		sh.mark(input)
	}
}

func (sh *sharing) sourceOf(n *plan.Node) *source {
	fresh, outline := &source{node: n}, sh.outline(n)
	for _, earlier := range sh.sources[outline] {
		if earlier.node.Rel.Equal(n.Rel) || !n.Rel.Nondeterministic() && fresh.sql() != "" && fresh.sql() == earlier.sql() {
			return earlier
		}
	}
	sh.sources[outline] = append(sh.sources[outline], fresh)
	return fresh
}

// outline is the same for subtrees that have the same operators at the same sites. It spares printing most of them.
func (sh *sharing) outline(n *plan.Node) uint64 {
	hash, known := sh.outlines[n]
	if known {
		return hash
	}
	if hash = algebra.MixText(uint64(n.Rel.Op.ID()), n.Site); n.Rel.Fragment != nil {
		hash = algebra.MixText(hash, n.Rel.Fragment.Name)
	}
	for _, sub := range n.Rel.Subs {
		for _, x := range sub {
			hash += constants(x)
		}
	}
	for _, input := range n.Inputs {
		hash = algebra.Mix(hash, sh.outline(input))
	}
	sh.outlines[n] = hash
	return hash
}

func constants(x *algebra.Scalar) (hash uint64) {
	if x.Op == algebra.Const {
		return x.Hash()
	}
	for _, arg := range x.Args {
		hash += constants(arg)
	}
	return hash
}

// sql is the same for subtrees that differ only in their columns' identities, as two uses of one WITH query do.
func (s *source) sql() string {
	if s.text == "" {
		var outputs []algebra.Output
		for _, ref := range s.node.Rel.Columns() {
			outputs = append(outputs, algebra.Output{Column: ref.Column})
		}
		slices.SortFunc(outputs, func(a, b algebra.Output) int { return a.Column.ID - b.Column.ID })
		s.text, _ = sqlgen.Options{Dialect: sqlgen.PostgreSQL, Compact: true}.Print(s.node.Rel, outputs) // unprintable is unshared
	}
	return s.text
}
