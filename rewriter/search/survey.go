package search

import (
	"math"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
)

type surveyState uint8

const (
	unpriced surveyState = iota
	priced
	barred // not part of this round
	admitted
)

// survey prices the splits of a large block without making members of them, and then admits the winners. A first
// round along a few greedy orders gives a ceiling: no part of a good plan costs more than the whole of a known one.
func (s *search) survey(l *lattice, top int32, first *joinTree) {
	n := len(l.vertices)
	for i, v := range l.vertices {
		scan := v.group.ref.Stored()
		l.subsets[i].state, l.subsets[i].indexed = admitted, scan != nil && len(scan.Fragment.Indexes) > 0
	}
	l.bounds, s.surveying, s.spent = s.newBounds(l), true, 0
	for i := range l.subsets[n:] {
		l.subsets[n+i].state = barred
	}
	l.allowTree(first)
	if !l.linear {
		if l.allowChains(false); len(s.sites) > 1 {
			l.allowChains(true)
		}
	}
	s.priceRound(l, top)
	s.admitWinners(l, top)
	if l.subsets[top].least.possible() {
		s.lower(&l.bounds, l.subsets[top].group.best)
	}
	var firstRound []subset
	for i := range l.subsets[n:] {
		if l.subsets[n+i].state == admitted {
			firstRound = append(firstRound, l.subsets[n+i])
		}
		l.subsets[n+i].state = unpriced
	}
	s.priceRound(l, top)
	if s.spent > s.surveyBudget {
		s.giveUp("the search for a join order used up its budget")
	} else if !s.timedOut && l.subsets[top].least.possible() {
		for _, overtaken := range firstRound {
			s.clear(overtaken.group)
		}
	}
	s.admitWinners(l, top)
	if len(s.groupOf(l, top).members) == 0 {
		s.insertInto(s.groupOf(l, top), first.tree)
	}
	s.surveying = false
	s.epoch++
}

func (s *search) priceRound(l *lattice, top int32) {
	s.epoch++
	for i, v := range l.vertices {
		t := s.best(v.group)
		l.subsets[i].least = t[t.cheapest()].cost
	}
	s.priceSubset(l, top)
}

func (l *lattice) allow(s set) {
	if i := l.find(s); i != none && l.subsets[i].state == barred {
		l.subsets[i].state = unpriced
	}
}

func (l *lattice) allowTree(t *joinTree) {
	if t.left != nil {
		l.allow(setOf(t.vertices))
		l.allowTree(t.left)
		l.allowTree(t.right)
	}
}

// allowChains allows, from each vertex, the left-deep order that always adds the vertex which leaves the fewest rows;
// if homely, of those that need no move to another site.
func (l *lattice) allowChains(homely bool) {
	growth := make([]float64, len(l.vertices))
	for start := range l.vertices {
		for chain, next, here := set(0), start, uint64(0); next != none; {
			if chain |= 1 << next; l.bounds.owners[next] != 0 {
				here = l.bounds.owners[next]
			}
			l.allow(chain)
			clear(growth)
			for i, e := range l.edgeSets {
				if rest := e &^ chain; rest != 0 && rest.single() {
					growth[rest.first()] = max(growth[rest.first()], l.vertices[rest.first()].rows*l.edges[i].share)
				}
			}
			moves := func(v int) bool { return homely && l.bounds.owners[v]&^here != 0 }
			next = none
			for near := l.around(chain) &^ chain; near != 0; near &= near - 1 {
				v := near.first()
				better := next == none || moves(next) && !moves(v) || moves(next) == moves(v) && growth[v] < growth[next]
				if better && l.find(chain|1<<v) != none {
					next = v
				}
			}
		}
	}
}

// priceSubset finds the cheapest split of a subset for each site at which it can be of use.
func (s *search) priceSubset(l *lattice, i int32) {
	l.subsets[i].state, l.subsets[i].least = priced, impossible
	want := goal{table: s.borrowTable()}
	s.limit(want.table, &l.bounds, l.all()&^l.subsets[i].set)
	// No split that costs as much as this can win at any site.
	worst, found := want.table.dearest(), false
	for at := l.subsets[i].splits; at != none; at = l.splits[at].next {
		sp := l.splits[at]
		if !s.worthPricing(l, sp, worst) {
			continue
		}
		if s.spent++; l.bounds.ceiling < math.MaxFloat64 && (s.spent > s.surveyBudget || s.late()) {
			break
		}
		want.split, want.improved = at, false
		if s.offerSplit(l, i, &want, sp, worst); !l.loose(l.subsets[sp.right].set) {
			s.offerSplit(l, i, &want, split{left: sp.right, right: sp.left}, worst)
		}
		if want.improved {
			s.offerShipments(&want)
			worst, found = want.table.dearest(), true
		}
	}
	if !found {
		s.spareTables = append(s.spareTables, want.table)
		return
	}
	want.table.release()
	g := want.group
	g.epoch, g.best, g.ordered = s.epoch, want.table, nil
	l.subsets[i].least = want.table[want.table.cheapest()].cost
}

func (s *search) borrowTable() table {
	if n := len(s.spareTables); n > 0 {
		t := s.spareTables[n-1]
		s.spareTables = s.spareTables[:n-1]
		return t
	}
	return make(table, len(s.sites))
}

func (t table) dearest() (worst cost) {
	for i := range t {
		if worst.less(t[i].cost) {
			worst = t[i].cost
		}
	}
	return worst
}

// worthPricing prices the sides of a split, as far as it takes to see whether they alone cost more than a bound. A
// vertex that has an index may be probed, and so not be paid for.
func (s *search) worthPricing(l *lattice, sp split, bound cost) bool {
	a, b := sp.left, sp.right
	if l.subsets[a].state == barred || l.subsets[b].state == barred {
		return false
	}
	if l.subsets[a].state == unpriced {
		a, b = b, a
	}
	var floor cost
	for _, i := range [2]int32{a, b} {
		if l.subsets[i].state == unpriced {
			s.priceSubset(l, i)
		}
		if !l.subsets[i].indexed {
			if floor = floor.beside(l.subsets[i].least); !floor.less(bound) {
				return false
			}
		}
	}
	return true
}

// offerSplit offers a join with its sides as they stand, and what the direct rules make of it. It fires only the rules
// whose results could win, to judge by what their inputs cost.
func (s *search) offerSplit(l *lattice, i int32, want *goal, sp split, worst cost) {
	if l.leftDeep && int(sp.right) >= len(l.vertices) {
		return
	}
	sides, op := [2]*subset{&l.subsets[sp.left], &l.subsets[sp.right]}, algebra.Join
	if l.loose(sides[1].set) {
		op = l.vertices[sp.right].op
	}
	mark := s.env.Borrow()
	var node *algebra.Rel
	join := func() *algebra.Rel {
		if want.group == nil {
			want.group = s.groupOf(l, i)
			want.out, want.group.surveyed = s.estimator.Of(&want.group.ref), true
		}
		if node == nil {
			node = l.joinOf(sp, s.env.NewRel(), s.env.NewList(min(len(l.edges), 32)), s.env.NewInputs(2))
		}
		return node
	}
	for f := range s.joinMethods[op.ID()] {
		if family := &s.joinMethods[op.ID()][f]; s.mayWin(want, family, sides) {
			s.offerRules(want, family.rules, join())
		}
	}
	for _, rule := range s.direct.For(op) {
		if least := s.leastOf(rule.Copies(), sides); l.linear || !least.less(worst) {
			continue
		}
		for _, replacement := range s.machine.FireAll(rule, join(), s.env.NewInputs(2)) {
			s.spent += 4
			s.offerMethods(want, s.overGroups(s.keep(replacement), want.group.ref.ColumnSet(), s.insert))
		}
	}
	s.env.Return(mark)
}

// mayWin reports whether the inputs that a family of methods has to pay for leave it a chance at some site.
func (s *search) mayWin(want *goal, family *methodFamily, sides [2]*subset) bool {
	if family.probes != none && !sides[family.probes].indexed {
		return false
	}
	for site := range want.table {
		var floor cost
		for position, side := range sides {
			switch position {
			case family.probes:
			case family.fetches:
				floor = floor.beside(side.least)
			default:
				floor = floor.beside(side.group.best[site].cost)
			}
		}
		if family.fetches != none {
			floor = floor.then(s.leastHop).then(s.leastHop)
		}
		if floor.less(want.table[site].cost) {
			return true
		}
	}
	return false
}

// leastOf bounds from below what a direct rule's replacement costs.
func (s *search) leastOf(copies []rules.Copy, sides [2]*subset) (least cost) {
	for _, c := range copies {
		if side := sides[c.Input]; !side.indexed || c.Position == none || !s.probes[c.Position] {
			least = least.beside(side.least)
		}
	}
	return least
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
		if s.admit(l, i, sp); !l.loose(l.subsets[sp.right].set) {
			s.admit(l, i, split{left: sp.right, right: sp.left})
		}
	}
}
