package physical

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
	"github.com/planwright/planwright/rules"
)

// method is a physical operator over groups. An input may be under a sort, which asks for an order.
type method struct {
	node *algebra.Rel
	expr *memo.Expr
	// rule is nil for a logical sort or ship, which does nothing by itself. Whoever relies on the order asks for it, and a ship
	// asks for its input at one site.
	rule *rules.Rule
	ability
	own  pricing.Operator
	next *method // of the same expression
}

// Choice is an operator of a plan, over groups, with the expression that it computes and the rule that gave it.
type Choice struct {
	Group *memo.Group
	Node  *algebra.Rel
	Expr  *memo.Expr
	Rule  *rules.Rule
}

func (m *method) choice(of *memo.Group) Choice { return Choice{of, m.node, m.expr, m.rule} }

// expression is one of a group's, with the methods of those rules that have been fired on it.
type expression struct {
	*memo.Expr
	// declined has a bit for each of the first rules for its operator that has given no method.
	declined uint64
	methods  *method
}

// prepare gives a group's state for this generation.
func (p *Planner) prepare(g *memo.Group) *group {
	s := p.groups.At(g)
	if s.generation == p.generation {
		return s
	}
	s.generation, s.stays, s.Indexed, s.exprs = p.generation, !p.shippable(&g.Ref), IsIndexed(&g.Ref), p.expressions.Make(len(g.Exprs))[:0]
	if s.Indexed {
		s.lacking = ^uint64(0)
		for _, name := range p.copiesOf(g.Ref.Stored().Fragment) {
			s.lacking &^= 1 << p.pricer.Numbers[name]
		}
	}
	for _, expr := range g.Exprs {
		if node := expr.Node; isEnforced(node.Op) {
			m := &method{node: node, expr: expr}
			if node.Op == algebra.Ship {
				m.stored, m.copies = true, []string{node.Site}
			}
			s.exprs = append(s.exprs, expression{Expr: expr, methods: m})
		} else if !p.LeftDeep || !p.isBushy(expr.Node) {
			s.exprs = append(s.exprs, expression{Expr: expr})
		}
	}
	return s
}

func isEnforced(op *algebra.Op) bool { return op == algebra.Sort || op == algebra.Ship }

// fire gives an expression the methods that the nth rule for its operator has, unless it has them.
func (p *Planner) fire(g *memo.Group, e *expression, n int, rule *rules.Rule) {
	last := &e.methods
	for ; *last != nil; last = &(*last).next {
		if (*last).rule == rule {
			return
		}
	}
	if e.declined>>n&1 != 0 {
		return
	}
	e.declined |= 1 << n
	mark := p.env.Borrow()
	for _, physical := range p.machine.FireAll(rule, e.Node, p.env.NewInputs(4)) {
		if m, ok := p.newMethod(g, rule, e.Node, physical); ok {
			m.node, m.expr = Keep(p.memo, m.node, e.Node), e.Expr
			*last = p.methods.New()
			**last = m
			last, e.declined = &(*last).next, e.declined&^(1<<n)
		}
	}
	p.env.Return(mark)
}

// FireAll fires the rules that bounds have spared, so that a trace can say of any method why it lost.
func (p *Planner) FireAll() {
	for _, g := range p.memo.Groups {
		for i, s := 0, p.prepare(g); i < len(s.exprs); i++ {
			for n, rule := range p.implement.For(s.exprs[i].Node.Op) {
				p.fire(g, &s.exprs[i], n, rule)
			}
		}
	}
}

// newMethod takes what a rule has made of a logical operator. It is false if that probes what has no index.
func (p *Planner) newMethod(g *memo.Group, rule *rules.Rule, logical, node *algebra.Rel) (m method, ok bool) {
	if node != logical && (node.Op.Meaning() != nil || !overSameInputs(node, logical)) {
		if node = Keep(p.memo, node, logical); node.Class != nil {
			panic(rule.Errorf("%s gives no operator to run", rule.Name))
		}
		p.machine.Validate(rule, &g.Ref, node)
		node = node.Folded()
		for i, input := range node.Inputs {
			at := &node.Inputs[i]
			if input.Op == algebra.Sort && node.Op.Meaning() == nil {
				at = &input.Inputs[0]
			}
			if i != node.Op.Probes() {
				*at = &p.memo.Insert(*at, (*at).ColumnSet()).Ref
			}
		}
	}
	if fetched := node.Op.Fetches(); fetched >= 0 && node.Inputs[fetched].Op == algebra.Sort {
		panic(rule.Errorf("%s sorts the input that %s fetches, whose rows come key by key", rule.Name, node.Op))
	}
	m.node, m.rule = node, rule
	if node.Op.Meaning() == nil {
		p.require(&m.ability, node)
	} else {
		for _, part := range p.pricer.Unfolded(node).Parts() {
			p.require(&m.ability, part)
		}
	}
	switch probed := node.Op.Probes(); {
	case probed < 0:
	case node.Inputs[probed].Stored() == nil || len(node.Subs[len(node.Op.Subscripts)-1]) == 0:
		return m, false
	case probed != node.Op.Fetches():
		p.requireProbe(&m.ability, node.Inputs[probed])
	}
	return m, true
}

// overSameInputs reports whether a method is just its logical operator's inputs, perhaps sorted, and its subscripts.
func overSameInputs(node, logical *algebra.Rel) bool {
	own := len(logical.Op.Subscripts)
	if !node.Is(logical.Op) || len(node.Inputs) != len(logical.Inputs) || !slices.EqualFunc(node.Subs[:own], logical.Subs[:own], slices.Equal) {
		return false
	}
	for i, input := range node.Inputs {
		if input = unsorted(input); input != logical.Inputs[i] && (i != node.Op.Probes() || input != logical.Inputs[i].Representative()) {
			return false
		}
	}
	return true
}

func unsorted(input *algebra.Rel) *algebra.Rel {
	if input.Op == algebra.Sort {
		return input.Inputs[0]
	}
	return input
}

// isBushy reports whether a node is an inner join whose right input is a join of the same block.
func (p *Planner) isBushy(node *algebra.Rel) bool {
	if node.Op != algebra.Join {
		return false
	}
	right := p.memo.Group(node.Inputs[1])
	for !right.Vertex && len(right.Exprs) > 0 {
		first := right.Exprs[0].Node
		if first.Op != algebra.SemiJoin || first.Inputs[1].Representative().Op != algebra.Distinct {
			break
		}
		right = p.memo.Group(first.Inputs[0]) // a reduced relation is still one relation
	}
	return right.Relations() > 1 && !right.Vertex
}
