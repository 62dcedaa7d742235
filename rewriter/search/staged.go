package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// The values of [Options.Decide]: in which order the join tree, the copies and the sites are chosen.
const (
	Together    = "together"
	TreeFirst   = "tree-first"
	CopiesFirst = "copies-first"
)

// chooseCopies fixes one copy of each fragment before anything else is known: the one at the site that stores the most
// of what the query reads, and of those the result's.
func (s *search) chooseCopies(root *algebra.Rel) {
	stored := make([]float64, len(s.sites))
	var scans []*algebra.Rel
	for r := range root.All() {
		if r.Fragment != nil {
			scans = append(scans, r)
			for _, site := range r.Fragment.Sites {
				stored[s.numbers[site]] += s.estimator.Of(r).Bytes()
			}
		}
	}
	s.copies = map[*algebra.Fragment][]string{}
	for _, scan := range scans {
		best := none
		for _, name := range scan.Fragment.Sites {
			site := s.numbers[name]
			if !s.isDown(site) && (best == none || stored[site] > stored[best] || stored[site] == stored[best] && name == s.options.At) {
				best, s.copies[scan.Fragment] = site, []string{name}
			}
		}
	}
}

// copiesOf names the sites at which a fragment may be read.
func (s *search) copiesOf(f *algebra.Fragment) []string {
	if s.copies != nil {
		return s.copies[f]
	}
	return f.Sites
}

// treeFirst makes shipping free until its result is called, which keeps only the tree that was the best then.
func (s *search) treeFirst(l *lattice, top int32) (done func()) {
	leastHop := s.leastHop
	s.freeShipping, s.leastHop = true, cost{}
	s.epoch++
	return func() {
		g := l.subsets[top].group
		s.keepBestTree(g, s.best(g).cheapest())
		s.freeShipping, s.leastHop = false, leastHop
		s.epoch++
	}
}

// keepBestTree leaves a block only the joins of its cheapest plan, at whichever sites.
func (s *search) keepBestTree(g *group, site int) {
	c := s.best(g)[site]
	for ; c.node == nil && c.from != none; c = s.best(g)[site] {
		site = int(c.from)
	}
	if g.vertex || c.member == nil {
		return
	}
	for _, input := range c.member.node.Inputs {
		s.keepBestTree(s.group(input), site)
	}
	members, fixed := g.members, g.fixed
	s.clear(g)
	for _, m := range members {
		if slices.Contains(m.node.Inputs, c.member.node.Inputs[0]) {
			s.add(g, m.node).enumerated = true
		}
	}
	if g.surveyed = true; fixed {
		g.class.Members = nil
	}
}

// bushy reports whether a node is an inner join whose right input is a join of the same block.
func (s *search) bushy(node *algebra.Rel) bool {
	if node.Op != algebra.Join {
		return false
	}
	right := s.group(node.Inputs[1])
	for !right.vertex && right.class.Basis.Op == algebra.SemiJoin && right.class.Basis.Inputs[1].Representative().Op == algebra.Distinct {
		right = s.group(right.class.Basis.Inputs[0]) // a reduced relation is still one relation
	}
	return right.leaves > 1 && !right.vertex
}
