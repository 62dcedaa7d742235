package search

import (
	"slices"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
)

func probedInput(node *algebra.Rel) int {
	if node.Op.Method == nil {
		return none
	}
	return node.Op.Method.Probes
}

func fetchedInput(node *algebra.Rel) int {
	if node.Op.Method == nil {
		return none
	}
	return node.Op.Method.Fetches
}

// keptInput gives the input whose order an operator's output has.
func keptInput(node *algebra.Rel) int {
	switch op := node.Op; {
	case op == algebra.Select, op == algebra.Project, op == algebra.With, op.Logical() == algebra.Limit:
		return 0
	case op.Method != nil:
		return op.Method.Keeps
	}
	return none
}

// inputGoal gives the group that an input stands for, and the order that it must come in if the operator's output is
// to be in order. It gives a nil group if the operator cannot deliver that.
func (s *search) inputGoal(node *algebra.Rel, i int, order algebra.List) (*group, algebra.List) {
	input, own := node.Inputs[i], algebra.List(nil)
	if input.Op == algebra.Sort {
		input, own = input.Inputs[0], input.Subs[0]
	} else if node.Is(algebra.Limit) || node.Op.Meaning() != nil && cutsInOrder(node, i, s.unfolded(node, node.Inputs)) {
		own = input.Order()
	}
	switch {
	case len(order) == 0 || i != keptInput(node) || beginsWith(own, order):
		return s.group(input), own
	case own == nil && !node.Is(algebra.Limit) && order.Reads().SubsetOf(input.ColumnSet()):
		return s.group(input), order
	}
	return nil, nil
}

func beginsWith(order, prefix algebra.List) bool {
	return len(prefix) <= len(order) && order[:len(prefix)].Equal(prefix)
}

// mayDeliver reports whether an operator can give its rows in an order, if its inputs help.
func (s *search) mayDeliver(node *algebra.Rel, order algebra.List) bool {
	switch {
	case node.Op.Meaning() != nil:
		meaning := s.unfolded(node, node.Inputs)
		sorts := func(part *algebra.Rel) bool { return part.Is(algebra.Sort) || part.Is(algebra.Limit) }
		return beginsWith(meaning.Order(), order) && slices.ContainsFunc(meaning.Parts(), sorts)
	case keptInput(node) != none:
		return keptInput(node) != probedInput(node)
	case node.Op == algebra.Scan:
		for i, index := range node.Fragment.Indexes {
			if (index.Kind == algebra.Clustered || index.Kind == algebra.OrderedFile) && beginsWith(node.Indexes()[i].Args, order) {
				return true
			}
		}
	case len(node.Inputs) == 1 && probedInput(node) == 0:
		indexes := node.Subs[len(node.Op.Subscripts)-1]
		return len(indexes) == 1 && beginsWith(indexes[0].Args, order)
	}
	return false
}

// offer prices a physical operator at every site, and takes it where it is the cheapest so far. It allocates only for
// a winner that is not stable, that is, lies in scratch memory.
func (s *search) offer(want *goal, rule *rules.Rule, node *algebra.Rel, stable bool) {
	if len(want.order) > 0 && !s.mayDeliver(node, want.order) || s.forcing != nil && s.forcing.refuses(want, rule, node) {
		return
	}
	total := s.borrowCosts()
	defer s.release(total)
	// Inputs in any order are no dearer than in a given one, so they bound the cost before any sort is priced.
	needsOrder, feasible := s.inputCosts(node, want.order, false, total)
	if !feasible || !s.promising(want, total, nil) {
		return
	}
	own := s.ownCosts(node, want.out)
	defer s.release(own)
	if needsOrder {
		if !s.promising(want, total, own) {
			return
		}
		s.inputCosts(node, want.order, true, total)
	}
	fetches := fetchedInput(node) != none
	if fetches {
		s.fetch(want, node, total, own)
	}
	for site := range want.table {
		c, from := total[site].then(own[site]), int32(none)
		if !c.less(want.table[site].cost) {
			continue
		}
		if fetches {
			from = s.sources[site]
		}
		if !stable && want.member != nil {
			node, stable = s.keep(node), true
		}
		want.table[site], want.improved = choice{cost: c, member: want.member, rule: rule, from: from, split: want.split}, true
		if want.member != nil {
			want.table[site].node = node
		}
	}
}

// promising reports whether some costs, with others after them, beat the best so far at some site.
func (s *search) promising(want *goal, first, then []cost) bool {
	for site, c := range first {
		if then != nil {
			c = c.then(then[site])
		}
		if c.less(want.table[site].cost) {
			return true
		}
	}
	return false
}

// inputCosts sets total to the cost of having all of an operator's inputs at each site where it can run.
func (s *search) inputCosts(node *algebra.Rel, order algebra.List, inOrder bool, total []cost) (needsOrder, feasible bool) {
	needs, parts := demands(node.Op), []*algebra.Rel{node}
	if node.Op.Meaning() != nil {
		parts = s.unfolded(node, node.Inputs).Parts()
		for _, part := range parts {
			needs |= demands(part.Op)
		}
	}
	for site := range total {
		if total[site] = (cost{}); s.limits[site].Has(needs) || s.isDown(site) {
			total[site] = impossible
		}
	}
	for _, part := range parts {
		s.onlyWhereAble(part, total)
	}
	if node.Op == algebra.Scan {
		s.onlyAtCopies(node, total)
	}
	for i, input := range node.Inputs {
		switch i {
		case fetchedInput(node):
			continue
		case probedInput(node):
			if input.Stored() == nil || len(node.Subs[len(node.Op.Subscripts)-1]) == 0 {
				return false, false
			}
			s.onlyWhereProbed(input, total)
			continue
		}
		g, inputOrder := s.inputGoal(node, i, order)
		if g == nil {
			return false, false
		}
		below := s.best(g)
		if needsOrder = needsOrder || len(inputOrder) > 0; inOrder {
			below = s.bestInOrder(g, inputOrder)
		}
		for site := range total {
			total[site] = total[site].beside(below[site].cost)
		}
	}
	return needsOrder, true
}

func (s *search) onlyAtCopies(scan *algebra.Rel, total []cost) {
	for site := range total {
		if !slices.Contains(s.copiesOf(scan.Fragment), s.sites[site].Name) {
			total[site] = impossible
		}
	}
}

// ownCosts prices an operator alone at each site. The caller releases the result.
func (s *search) ownCosts(node *algebra.Rel, out *costfns.Estimate) []cost {
	own, formula, rows := s.borrowCosts(), s.model.CostOf(node.Op), out.Rows+1
	for i, input := range node.Inputs {
		if i != probedInput(node) {
			rows += s.estimator.Of(input).Rows
		}
	}
	for site := range own {
		switch twin := s.twin[site]; {
		case s.tolls != nil:
			price := s.price(node, out, site, nil)
			own[site] = weigh(&s.model.Objective, price, rows, 0, 0).then(cost{sum: price * s.toll(between(site, site))})
		case site > 0 && !formula.ReadsSite && node.Op.Meaning() == nil:
			own[site] = own[0]
		case twin < site:
			own[site] = own[twin]
		default:
			own[site] = weigh(&s.model.Objective, s.price(node, out, site, nil), rows, 0, 0)
		}
	}
	return own
}

// borrowCosts gives room for a cost at each site, until it is released.
func (s *search) borrowCosts() []cost {
	if n := len(s.spare); n > 0 {
		costs := s.spare[n-1]
		s.spare = s.spare[:n-1]
		return costs
	}
	return make([]cost, len(s.sites))
}

func (s *search) release(costs []cost) { s.spare = append(s.spare, costs) }
