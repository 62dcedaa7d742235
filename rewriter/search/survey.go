package search

import (
	"math"

	"github.com/planwright/planwright/dsl/algebra"
)

type surveyState uint8

const (
	unpriced surveyState = iota
	priced
	admitted
)

// survey prices the splits of a large block without making members of them, and then admits the winners.
func (s *search) survey(l *lattice, top int32, first *joinTree) {
	// No part of a good plan costs more than the whole of a known one.
	ceiling := math.MaxFloat64
	if s.admitTree(l, first) != none {
		ceiling = min(s.best(l.subsets[top].group).dearest().score()*(1+tolerance), ceiling)
	}
	for i, v := range l.vertices {
		t := s.best(v.group)
		l.subsets[i].state, l.subsets[i].least = admitted, t[t.cheapest()].cost
	}
	s.ceiling, s.surveying, s.spent = ceiling, true, 0
	s.priceSubset(l, top)
	if s.spent > s.surveyBudget {
		s.giveUp("the search for a join order used up its budget")
	}
	s.admitWinners(l, top)
	if len(s.groupOf(l, top).members) == 0 {
		s.insertInto(s.groupOf(l, top), first.tree)
	}
	s.ceiling, s.surveying = math.Inf(1), false
	s.epoch++
}

// admitTree admits the joins of a tree and gives its subset, or none if the lattice lacks one of them.
func (s *search) admitTree(l *lattice, t *joinTree) int32 {
	if t.left == nil {
		return int32(t.vertices[0])
	}
	left, right := s.admitTree(l, t.left), s.admitTree(l, t.right)
	if left == none || right == none || !l.joinable(l.subsets[left].set, l.subsets[right].set) {
		return none
	}
	i := l.find(setOf(t.vertices))
	if s.admit(l, i, split{left: left, right: right}); !l.loose(l.subsets[right].set) {
		s.admit(l, i, split{left: right, right: left})
	}
	s.groupOf(l, i).surveyed = true
	return i
}

// priceSubset finds the cheapest split of a subset for each site. A subset that is over the ceiling gets no group.
func (s *search) priceSubset(l *lattice, i int32) {
	l.subsets[i].state, l.subsets[i].least = priced, impossible
	var want goal
	// No split that costs as much as this can win at any site.
	worst := cost{sum: s.ceiling, work: math.Inf(1)}
	for at := l.subsets[i].splits; at != none; at = l.splits[at].next {
		sp := l.splits[at]
		if !s.worthPricing(l, sp, worst) {
			continue
		}
		if s.spent++; s.spent > s.surveyBudget || s.late() {
			break
		}
		if want.group == nil {
			g := s.groupOf(l, i)
			want = goal{group: g, out: s.estimator.Of(&g.ref), table: s.newTable()}
		}
		want.split, want.improved = at, false
		if s.offerSplit(l, &want, sp); !l.loose(l.subsets[sp.right].set) {
			s.offerSplit(l, &want, split{left: sp.right, right: sp.left})
		}
		if want.improved {
			s.offerShipments(&want)
			if dearest := want.table.dearest(); dearest.less(worst) {
				worst = dearest
			}
		}
	}
	if g := want.group; g != nil {
		g.epoch, g.best, g.ordered, g.surveyed = s.epoch, want.table, nil, true
		l.subsets[i].least = want.table[want.table.cheapest()].cost
	}
}

func (t table) dearest() (worst cost) {
	for i := range t {
		if worst.less(t[i].cost) {
			worst = t[i].cost
		}
	}
	return worst
}

// probeable reports whether a join may reach a subset through an index, as its input at some position, and so not pay
// for reading it.
func (s *search) probeable(l *lattice, i int32, position int) bool {
	if int(i) >= len(l.vertices) || !s.probes[position] {
		return false
	}
	scan := l.subsets[i].group.ref.Stored()
	return scan != nil && len(scan.Fragment.Indexes) > 0
}

// worthPricing prices the sides of a split, as far as it takes to see whether they alone cost more than a bound.
func (s *search) worthPricing(l *lattice, sp split, bound cost) bool {
	sides := [2]int32{sp.left, sp.right}
	if l.subsets[sp.left].state == unpriced {
		sides = [2]int32{sp.right, sp.left}
	}
	var floor cost
	for _, i := range sides {
		if l.subsets[i].state == unpriced {
			s.priceSubset(l, i)
		}
		if int(i) >= len(l.vertices) || !s.probeable(l, i, 0) && !s.probeable(l, i, 1) {
			if floor = floor.beside(l.subsets[i].least); !floor.less(bound) {
				return false
			}
		}
	}
	return true
}

// offerSplit offers a join with its sides as they stand, and what the direct rules make of it.
func (s *search) offerSplit(l *lattice, want *goal, sp split) {
	sides, floor := [2]int32{sp.left, sp.right}, s.borrowCosts()
	clear(floor)
	var free [2]bool
	for position, i := range sides {
		if free[position] = s.probeable(l, i, position); !free[position] {
			for site, c := range l.subsets[i].group.best {
				if position == 1 && s.fetches {
					c.cost = l.subsets[i].least
				}
				floor[site] = floor[site].beside(c.cost)
			}
		}
	}
	direct := s.promising(want, floor, nil)
	s.release(floor)
	mark := s.env.Borrow()
	join := l.joinOf(sp, s.env.NewRel(), s.env.NewList(min(len(l.edges), 32)), s.env.NewInputs(2))
	if direct {
		s.offerMethods(want, join)
	}
	for _, rule := range s.direct.For(join.Op) {
		var least cost
		for position, copies := range rule.Copies() {
			if free[position] {
				copies--
			}
			for range copies {
				least = least.beside(l.subsets[sides[position]].least)
			}
		}
		if least.score() > s.ceiling || !least.less(want.table.dearest()) {
			continue
		}
		for _, replacement := range s.machine.FireAll(rule, join, s.env.NewInputs(2)) {
			s.spent += 4
			s.offerMethods(want, s.overGroups(s.keep(replacement), want.group.ref.ColumnSet(), s.insert))
		}
	}
	s.env.Return(mark)
}

// admitWinners admits the splits that won at some site, from the top down.
func (s *search) admitWinners(l *lattice, i int32) {
	if l.subsets[i].state == admitted || !l.subsets[i].least.possible() {
		return
	}
	l.subsets[i].state = admitted
	for _, c := range l.subsets[i].group.best {
		if c.split == none || !c.cost.possible() {
			continue
		}
		sp := l.splits[c.split]
		s.admitWinners(l, sp.left)
		s.admitWinners(l, sp.right)
		if s.admit(l, i, sp); s.newJoin(l, sp).Op == algebra.Join {
			s.admit(l, i, split{left: sp.right, right: sp.left})
		}
	}
}
