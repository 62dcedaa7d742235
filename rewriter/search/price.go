package search

import (
	"slices"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
)

// choice is the cheapest way found to have a group's rows at one site.
type choice struct {
	cost cost
	// node is the physical operator, over groups. It is nil if an enforcer comes last: a ship from the site
	// `from`, or else a sort.
	node   *algebra.Rel
	member *member
	rule   *rules.Rule
	// from is also where a method fetches its right input.
	from int32
	// split is the split of a survey that the choice came from.
	split int32
}

// table has a choice for each site.
type table []choice

func (s *search) newTable() table {
	t := make(table, len(s.sites))
	for i := range t {
		t[i] = choice{cost: impossible, from: none}
	}
	return t
}

func (t table) cheapest() (site int) {
	for i := range t {
		if t[i].cost.less(t[site].cost) {
			site = i
		}
	}
	return site
}

// prices are a group's tables. They hold while epoch is the search's.
type prices struct {
	epoch   int
	best    table
	ordered []orderedTable
	// surveyed says that the group's splits were priced without becoming members.
	surveyed bool
}

type orderedTable struct {
	order algebra.List
	table table
}

// goal is what is being priced: a group, perhaps in an order.
type goal struct {
	group *group
	out   *costfns.Estimate
	order algebra.List
	table table
	// member is what the offers are for; it is nil in a survey, which has split instead.
	member   *member
	split    int32
	improved bool
}

// best gives the cheapest way to have a group's rows at each site, in any order.
func (s *search) best(g *group) table {
	if g.epoch == s.epoch {
		return g.best
	}
	// A group that is reached again while it is being priced has no plan yet, which breaks the cycle.
	g.epoch, g.best, g.ordered = s.epoch, s.noPlan, nil
	want := goal{group: g, out: s.estimator.Of(&g.ref), table: s.newTable()}
	s.offerMembers(&want)
	for site := range want.table {
		if g.pin != 0 && site != g.pin-1 {
			want.table[site] = s.noPlan[site]
		}
	}
	s.offerShipments(&want)
	g.best = want.table
	return g.best
}

// bestInOrder is like best, for rows that come in an order.
func (s *search) bestInOrder(g *group, order algebra.List) table {
	unordered := s.best(g)
	if len(order) == 0 {
		return unordered
	}
	for _, known := range g.ordered {
		if known.order.Equal(order) {
			return known.table
		}
	}
	want := goal{group: g, out: s.estimator.Of(&g.ref), order: slices.Clone(order), table: s.newTable()}
	g.ordered = append(g.ordered, orderedTable{want.order, want.table})
	mark := s.env.Borrow()
	sort := s.env.NewRel()
	sort.Op, sort.Subs[0], sort.Inputs = algebra.Sort, want.order, append(s.env.NewInputs(1), &g.ref)
	own := s.ownCosts(sort, want.out)
	for site := range want.table {
		want.table[site].cost = unordered[site].cost.then(own[site])
	}
	s.release(own)
	s.env.Return(mark)
	if (!g.surveyed || !s.surveying) && g.pin == 0 {
		s.offerMembers(&want)
	}
	s.onlyWhereSortable(g, want.order, want.table)
	return want.table
}

func (s *search) offerMembers(want *goal) {
	for _, m := range want.group.members {
		if s.options.LeftDeep && s.bushy(m.node) {
			continue
		}
		if want.member = m; m.node.Op != algebra.Sort {
			s.offerMethods(want, m.node)
			continue
		}
		// A sort does nothing by itself: whoever relies on the order asks for it.
		for site, below := range s.bestInOrder(s.group(m.node.Inputs[0]), want.order) {
			if below.cost.less(want.table[site].cost) {
				want.table[site] = choice{cost: below.cost, node: m.node, member: m, from: none}
			}
		}
	}
}

// offerMethods offers each physical operator that a rule gives for a logical one.
func (s *search) offerMethods(want *goal, logical *algebra.Rel) {
	s.offerRules(want, s.implement.For(logical.Op), logical)
}

func (s *search) offerRules(want *goal, implementing []*rules.Rule, logical *algebra.Rel) {
	for _, rule := range implementing {
		mark := s.env.Borrow()
		for _, node := range s.machine.FireAll(rule, logical, s.env.NewInputs(4)) {
			if node.Op.Meaning() != nil {
				s.machine.Validate(rule, &want.group.ref, node)
				node = s.keep(node.Folded())
				for i, input := range node.Inputs {
					node.Inputs[i] = &s.insert(input, input.ColumnSet()).ref
				}
			} else if node != logical && !s.overInputs(node, logical) {
				if node = s.keep(node); node.Class != nil {
					panic(rule.Errorf("%s gives no operator to run", rule.Name))
				}
				s.machine.Validate(rule, &want.group.ref, node)
				s.insertInputs(node)
			}
			s.offer(want, rule, node, node == logical)
		}
		s.env.Return(mark)
	}
}

// overInputs reports whether a method is just its logical operator's inputs, perhaps sorted, and its subscripts.
func (s *search) overInputs(node, logical *algebra.Rel) bool {
	if !node.Is(logical.Op) || len(node.Inputs) != len(logical.Inputs) || len(node.Subs[0]) != len(logical.Subs[0]) {
		return false
	}
	for i, input := range node.Inputs {
		if input.Op == algebra.Sort {
			input = input.Inputs[0]
		}
		if input != logical.Inputs[i] && (i != probedInput(node) || input != logical.Inputs[i].Representative()) {
			return false
		}
	}
	return true
}

// insertInputs puts into the memo the trees that an implementation rule has built below its operator.
func (s *search) insertInputs(node *algebra.Rel) {
	for i, input := range node.Inputs {
		at := &node.Inputs[i]
		if input.Op == algebra.Sort {
			at = &input.Inputs[0]
		}
		if i != probedInput(node) {
			*at = &s.insert(*at, (*at).ColumnSet()).ref
		}
	}
}

// keep copies a tree out of scratch memory.
func (s *search) keep(r *algebra.Rel) *algebra.Rel {
	if r.Class != nil || r.Source != nil {
		return r
	}
	kept := &algebra.Rel{Op: r.Op, Inputs: make([]*algebra.Rel, len(r.Inputs))}
	for i := range r.Op.Subscripts {
		kept.Subs[i] = slices.Clone(r.Subs[i])
	}
	for i, input := range r.Inputs {
		kept.Inputs[i] = s.keep(input)
	}
	return kept
}
