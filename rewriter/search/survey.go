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
		t, scan := s.best(v.group), v.group.ref.Stored()
		l.subsets[i].state, l.subsets[i].least = admitted, t[t.cheapest()].cost
		l.subsets[i].indexed = scan != nil && len(scan.Fragment.Indexes) > 0
	}
	s.ceiling, s.surveying, s.spent = math.MaxFloat64, true, 0
	for i := range l.subsets[n:] {
		l.subsets[n+i].state = barred
	}
	l.allowTree(first)
	l.allowChains()
	s.priceSubset(l, top)
	s.admitWinners(l, top)
	if l.subsets[top].least.possible() {
		s.ceiling = min(l.subsets[top].group.best.dearest().score()*(1+tolerance), s.ceiling)
	}
	var firstRound []subset
	for i := range l.subsets[n:] {
		if l.subsets[n+i].state == admitted {
			firstRound = append(firstRound, l.subsets[n+i])
		}
		l.subsets[n+i].state = unpriced
	}
	s.priceSubset(l, top)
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
	s.ceiling, s.surveying = math.Inf(1), false
	s.epoch++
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

// allowChains allows, from each vertex, the left-deep order that always adds the vertex which leaves the fewest rows.
func (l *lattice) allowChains() {
	growth := make([]float64, len(l.vertices))
	for start := range l.vertices {
		for chain, next := set(0), start; next != none; {
			chain |= 1 << next
			l.allow(chain)
			clear(growth)
			for i, e := range l.edgeSets {
				if rest := e &^ chain; rest != 0 && rest.single() {
					growth[rest.first()] = max(growth[rest.first()], l.vertices[rest.first()].rows*l.edges[i].share)
				}
			}
			next = none
			for near := l.around(chain) &^ chain; near != 0; near &= near - 1 {
				if v := near.first(); (next == none || growth[v] < growth[next]) && l.find(chain|1<<v) != none {
					next = v
				}
			}
		}
	}
}

// priceSubset finds the cheapest split of a subset for each site. A subset that is over the ceiling has no least cost.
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
		if s.spent++; s.ceiling < math.MaxFloat64 && (s.spent > s.surveyBudget || s.late()) {
			break
		}
		if want.group == nil {
			g := s.groupOf(l, i)
			want = goal{group: g, out: s.estimator.Of(&g.ref), table: s.newTable()}
		}
		want.split, want.improved = at, false
		if s.offerSplit(l, &want, sp, worst); !l.loose(l.subsets[sp.right].set) {
			s.offerSplit(l, &want, split{left: sp.right, right: sp.left}, worst)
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
		if least := want.table[want.table.cheapest()].cost; least.score() <= s.ceiling {
			l.subsets[i].least = least
		}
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
func (s *search) offerSplit(l *lattice, want *goal, sp split, worst cost) {
	sides, op := [2]*subset{&l.subsets[sp.left], &l.subsets[sp.right]}, algebra.Join
	if l.loose(sides[1].set) {
		op = l.vertices[sp.right].op
	}
	mark := s.env.Borrow()
	var node *algebra.Rel
	join := func() *algebra.Rel {
		if node == nil {
			node = l.joinOf(sp, s.env.NewRel(), s.env.NewList(min(len(l.edges), 32)), s.env.NewInputs(2))
		}
		return node
	}
	for i := range s.joinMethods[op.ID()] {
		if family := &s.joinMethods[op.ID()][i]; s.mayWin(want, family, sides) {
			s.offerRules(want, family.rules, join())
		}
	}
	for _, rule := range s.direct.For(op) {
		if least := s.leastOf(rule.Copies(), sides); !least.less(worst) {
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
			switch {
			case position == family.probes:
			case position == family.fetches:
				floor = floor.beside(side.least)
			default:
				floor = floor.beside(side.group.best[site].cost)
			}
		}
		if family.fetches != none {
			floor = floor.then(s.leastHop).then(s.leastHop)
		}
		if floor.less(want.table[site].cost) && floor.score() <= s.ceiling {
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
		if c.split == none || c.cost.score() > s.ceiling {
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
