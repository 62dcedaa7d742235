package search

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// contents says what some rows are made of, whatever their columns and however they were computed.
type contents struct {
	// Both are sorted. Reducers only give their keys to a semijoin.
	fragments, reducers []string
	// condensed rows have been through an aggregate or a limit.
	condensed bool
}

// delivery is some contents arriving at a site. Banning one rules out all the groups that differ from each other in detail.
type delivery struct {
	fragments                   string
	reduced, condensed, fetched bool
	site                        int
}

func (s *lister) contentsOf(r *algebra.Rel) contents {
	c, known := s.contents[r]
	if known {
		return c
	}
	node := r.Representative()
	inputs := node.Inputs
	switch op := node.Op.Logical(); {
	case node.Fragment != nil:
		c.fragments = []string{node.Source.Alias + "." + node.Fragment.Name}
	case op == algebra.SemiJoin && inputs[1].Representative().Op == algebra.Distinct:
		c.reducers, inputs = slices.Clone(s.contentsOf(inputs[1]).fragments), inputs[:1]
	case op == algebra.Aggregate, op == algebra.GroupingSets, op == algebra.Limit:
		c.condensed = true
	}
	for _, input := range inputs {
		below := s.contentsOf(input)
		c = contents{append(c.fragments, below.fragments...), append(c.reducers, below.reducers...), c.condensed || below.condensed}
	}
	slices.Sort(c.fragments)
	slices.Sort(c.reducers)
	if c.fragments, c.reducers = slices.Compact(c.fragments), slices.Compact(c.reducers); r.Class != nil { // other nodes may lie in scratch memory
		s.contents[r] = c
	}
	return c
}

func (s *lister) deliveryOf(t transfer) delivery {
	c := s.contentsOf(t.Rows)
	return delivery{strings.Join(c.fragments, " "), len(c.reducers) > 0, c.condensed, t.Fetched, t.To}
}

// within reports whether other contents have all of c's fragments.
func (c contents) within(other contents) bool {
	return !slices.ContainsFunc(c.fragments, func(name string) bool {
		_, found := slices.BinarySearch(other.fragments, name)
		return !found
	})
}
