package physical

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
)

// Extraction is the winners for a group, as a tree that is not yet priced.
type Extraction struct {
	Root      *plan.Node
	Transfers []Transfer
	// Choices has what is behind each operator but the enforcers.
	Choices map[*plan.Node]Choice
	// Computed lists a group each time that it is computed, before those that it is computed from.
	Computed []*memo.Group
	// Narrowings are the expressions in use that only drop columns, and so need no operator.
	Narrowings []*memo.Expr

	planner *Planner
	room    int
}

// Transfer is some rows of a plan going from one site to another, by a shipment or a fetch.
type Transfer struct {
	Rows     *algebra.Rel
	From, To int
	Fetched  bool
}

// An input that a rule has copied, as a semijoin does for its keys, is written out at each use. One such copy at each join
// of a chain doubles the tree each time. A tree may have baseOperators, and operatorsPerNode more for each of the query's.
const (
	baseOperators    = 10_000
	operatorsPerNode = 20
)

// Extract gives the plan that has just a group's columns at a site, in an order, and takes them on to a last site. It
// gives nil if that has too many operators to write out.
func (p *Planner) Extract(g *memo.Group, order algebra.List, site, last int) *Extraction {
	x := &Extraction{Choices: map[*plan.Node]Choice{}, planner: p, room: baseOperators + operatorsPerNode*int(g.Ref.Census().Nodes)}
	if x.Root = x.ordered(g, order, 0, site, true); x.room < 0 {
		return nil
	}
	if last != site {
		for _, to := range p.pricer.Route(site, last) {
			x.Root = x.ship(x.Root, to)
		}
	}
	return x
}

// group builds the plan for a group, of whose rows a share goes unread. If exact, it has the group's columns and no others.
func (x *Extraction) group(g *memo.Group, order algebra.List, unread float64, site int, exact bool) *plan.Node {
	var n *plan.Node
	x.room--
	switch w := x.planner.bestFor(g, order, unread).At(site); {
	case x.room < 0:
		return x.node(&g.Ref, site)
	case w.method == nil && w.from != nowhere:
		x.Transfers = append(x.Transfers, Transfer{&g.Ref, int(w.from), site, false})
		return x.ship(x.group(g, nil, 0, int(w.from), true), site)
	case w.method == nil:
		return x.over(algebra.Sort, order, x.group(g, nil, w.early.passOn(0, unread), site, exact))
	case w.method.rule == nil:
		x.Narrowings = append(x.Narrowings, w.method.expr)
		n = x.group(x.planner.memo.Group(w.method.node.Inputs[0]), order, w.early.passOn(0, unread), site, false)
	default:
		x.Computed = append(x.Computed, g)
		n = x.operator(w.method.node, site, x.inputs(g, w, order, unread, site))
		if x.Choices[n] = w.method.choice(g); w.method.node.Op.Fetches() >= 0 {
			x.Transfers = append(x.Transfers, Transfer{w.method.node.Inputs[1], int(w.from), site, true})
		}
	}
	if !exact || n.Rel.ColumnSet().SubsetOf(g.Ref.ColumnSet()) {
		return n
	} else if x.planner.memo.Absorbs(n.Rel, n.Rel.ColumnSet()) {
		n = n.Inputs[0]
	}
	return x.over(algebra.Project, g.Ref.Columns(), n)
}

// ordered is [Extraction.group] for a consumer whose result depends on the order, which the plan then has to state.
func (x *Extraction) ordered(g *memo.Group, order algebra.List, unread float64, site int, exact bool) *plan.Node {
	n := x.group(g, order, unread, site, exact)
	if len(order) == 0 || n.Rel.Order().Equal(order) {
		return n
	}
	return x.over(algebra.Sorted, order, n)
}

func (x *Extraction) inputs(of *memo.Group, w *Winner, order algebra.List, unread float64, site int) []*plan.Node {
	node := w.method.node
	inputs := make([]*plan.Node, len(node.Inputs))
	for i, input := range node.Inputs {
		at, fetched := site, i == node.Op.Fetches()
		if fetched {
			at = int(w.from)
		}
		below := 0.0
		if !fetched {
			below = x.planner.unreadBelow(node, of, w.early.passOn(i, unread))
		}
		if i == node.Op.Probes() {
			if inputs[i] = x.probed(input, at); fetched && !inputs[i].Rel.ColumnSet().Equal(input.ColumnSet()) {
				inputs[i] = x.over(algebra.Project, input.Columns(), inputs[i])
			}
		} else if g, inputOrder := x.planner.inputGoal(node, i, order); node.Is(algebra.Limit) || node.Op.Meaning() != nil {
			inputs[i] = x.ordered(g, inputOrder, below, at, node.Op.Meaning() != nil)
		} else {
			inputs[i] = x.group(g, inputOrder, below, at, fetched || memo.ComparesRows(node.Op) || node.Is(algebra.UnionAll))
		}
	}
	// An input that has more columns than were asked of it must not bring one that the other input has, or that the operator
	// is to read from an outer query.
	clash := len(inputs) == 2 && !node.Op.IsSetOperator() && inputs[0].Rel.ColumnSet().Intersects(inputs[1].Rel.ColumnSet())
	for i, input := range node.Inputs {
		if clash || !of.Ref.Outer().IsEmpty() && inputs[i].Rel.ColumnSet().Intersects(node.Outer()) {
			inputs[i] = x.over(algebra.Project, input.Columns(), inputs[i])
		}
	}
	return inputs
}

// probed shows an input that a method reaches through an index.
func (x *Extraction) probed(r *algebra.Rel, site int) *plan.Node {
	if r = r.Representative(); len(r.Inputs) == 0 {
		return x.operator(r, site, nil)
	}
	return x.operator(r, site, []*plan.Node{x.probed(r.Inputs[0], site)})
}

// operator puts an operator over the plans for its inputs.
func (x *Extraction) operator(node *algebra.Rel, site int, inputs []*plan.Node) *plan.Node {
	if len(inputs) == 0 {
		if node.Source == nil { // a rule may have made it in the arena
			node = node.With(node.Subs)
		}
		return x.node(AtCopy(node, x.planner.names[site]), site)
	}
	r, plans := &algebra.Rel{Op: node.Op, Subs: node.Subs}, map[*algebra.Rel]*plan.Node{}
	for _, input := range inputs {
		r.Inputs = append(r.Inputs, input.Rel)
	}
	if node.Op.Meaning() == nil {
		return x.node(r, site, inputs...)
	}
	for _, input := range inputs {
		plans[input.Rel] = input
	}
	var unfold func(r *algebra.Rel) *plan.Node
	unfold = func(r *algebra.Rel) *plan.Node {
		if plans[r] != nil {
			return plans[r]
		}
		n := x.node(r, site)
		for _, input := range r.Inputs {
			n.Inputs = append(n.Inputs, unfold(input))
		}
		return n
	}
	return unfold(x.planner.pricer.Unfolded(r))
}

// AtCopy names the copy that a scan reads, where there is a choice.
func AtCopy(leaf *algebra.Rel, site string) *algebra.Rel {
	if leaf.Fragment == nil || len(leaf.Fragment.Sites) == 1 {
		return leaf
	}
	scan := algebra.NewScan(leaf.Source, leaf.Fragment)
	scan.Site = site
	return scan
}

func (x *Extraction) node(r *algebra.Rel, site int, inputs ...*plan.Node) *plan.Node {
	return &plan.Node{Rel: r, Site: x.planner.names[site], Inputs: inputs}
}

func (x *Extraction) over(op *algebra.Op, subscript algebra.List, input *plan.Node) *plan.Node {
	return &plan.Node{Rel: algebra.New(op, algebra.Subs{subscript}, input.Rel), Site: input.Site, Inputs: []*plan.Node{input}}
}

func (x *Extraction) ship(input *plan.Node, to int) *plan.Node {
	return x.node(algebra.NewShip(x.planner.names[to], input.Rel), to, input)
}
