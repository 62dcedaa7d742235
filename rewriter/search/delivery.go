package search

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// transfer is some rows of a plan going from one site to another, by a shipment or a fetch.
type transfer struct {
	rows     *algebra.Rel
	from, to int
	fetched  bool
}

// cargo says what some rows are made of, whatever their columns and however they were computed.
type cargo struct {
	// Both are sorted. Lenders only give their keys to a semijoin.
	fragments, lenders []string
	// condensed rows have been through an aggregate or a limit.
	condensed bool
}

// delivery is a cargo arriving at a site. Banning one rules out all the groups that differ from each other in detail.
type delivery struct {
	fragments                   string
	reduced, condensed, fetched bool
	site                        int
}

func (s *search) cargoOf(r *algebra.Rel) cargo {
	c, known := s.cargoes[r]
	if known {
		return c
	}
	node := r.Representative()
	inputs := node.Inputs
	switch op := node.Op.Logical(); {
	case node.Fragment != nil:
		c.fragments = []string{node.Source.Alias + "." + node.Fragment.Name}
	case op == algebra.SemiJoin && inputs[1].Representative().Op == algebra.Distinct:
		c.lenders, inputs = slices.Clone(s.cargoOf(inputs[1]).fragments), inputs[:1]
	case op == algebra.Aggregate, op == algebra.GroupingSets, op == algebra.Limit:
		c.condensed = true
	}
	for _, input := range inputs {
		below := s.cargoOf(input)
		c = cargo{append(c.fragments, below.fragments...), append(c.lenders, below.lenders...), c.condensed || below.condensed}
	}
	slices.Sort(c.fragments)
	slices.Sort(c.lenders)
	if c.fragments, c.lenders = slices.Compact(c.fragments), slices.Compact(c.lenders); r.Class != nil { // other nodes may lie in scratch memory
		s.cargoes[r] = c
	}
	return c
}

func (s *search) deliveryOf(t transfer) delivery {
	c := s.cargoOf(t.rows)
	return delivery{strings.Join(c.fragments, " "), len(c.lenders) > 0, c.condensed, t.fetched, t.to}
}

// bans reports whether the plan that is looked for has to do without some rows coming to a site.
func (s *search) bans(rows *algebra.Rel, site int, fetched bool) bool {
	return s.banned != nil && s.banned[s.deliveryOf(transfer{rows: rows, to: site, fetched: fetched})]
}

// within reports whether another cargo has all of c's fragments.
func (c cargo) within(other cargo) bool {
	return !slices.ContainsFunc(c.fragments, func(name string) bool {
		_, found := slices.BinarySearch(other.fragments, name)
		return !found
	})
}
