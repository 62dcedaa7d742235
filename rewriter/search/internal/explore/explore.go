package explore

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/budget"
	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
	"github.com/planwright/planwright/rewriter/search/internal/joinorder"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rules"
)

// Explorer works on one memo.
type Explorer struct {
	Memo    *memo.Memo
	Machine *rules.Machine
	Budget  *budget.Budget
	// Fired adds up the firings of all phases.
	Fired rules.Tally
	// Limit is how many replacements and new expressions a phase may have.
	Limit int
	// Enumerated lists the rules whose laws the join enumerator has applied.
	Enumerated []*rules.Rule
	// KeepsOrder says that they are not to be fired at all.
	KeepsOrder bool
}

// UsualLimit is that of a search.
const UsualLimit = 60_000

// phase is the state of one.
type phase struct {
	*Explorer
	index       rules.Index
	groups      memo.ByGroup[progress]
	pass, spent int
	firings     rules.Tally
}

// progress is how far a group has been explored.
type progress struct {
	pass int
	// reach counts the group's expressions and those of their inputs.
	reach int
	// seen has what was below each expression when rules were last tried on it.
	seen []below
}

// below counts the expressions one and two levels down.
type below struct{ near, far int }

// Run explores all that lies below a group with the rules of one phase.
func (e *Explorer) Run(name string, index rules.Index, root *memo.Group) {
	p := &phase{Explorer: e, index: index, groups: memo.NewByGroup[progress](e.Memo), firings: rules.Tally{}}
	for before := -1; before != e.Memo.Size && !p.exhausted(); {
		before = e.Memo.Size
		p.pass++
		p.explore(root)
	}
	for rule, n := range p.firings {
		e.Fired[rule] += n
	}
	if p.spent > e.Limit {
		_, busiest := p.firings.Busiest()
		e.Budget.GiveUp("the phase %s used up its budget, mostly on %s", name, busiest)
	}
}

func (p *phase) exhausted() bool { return p.spent > p.Limit || p.Budget.Late() }

// overdrawn ends even the last firings that the groups above get once the budget is spent: a tall tree has many.
func (p *phase) overdrawn() bool { return p.spent > 2*p.Limit || p.Budget.TimedOut }

func (p *phase) explore(g *memo.Group) *progress {
	state := p.groups.At(g)
	if state.pass == p.pass {
		return state
	}
	state.pass = p.pass
	reach := 0
	for i := 0; i < len(g.Exprs) && !p.exhausted(); i++ {
		var now below
		for _, input := range g.Exprs[i].Node.Inputs {
			now.far += p.explore(p.Memo.Group(input)).reach
			now.near += len(p.Memo.Group(input).Exprs)
		}
		reach += 1 + now.near
		// A rule is tried again only if something that its pattern can see is new.
		depth := 2
		switch {
		case i == len(state.seen):
			depth, state.seen = 1, append(slices.Grow(state.seen, len(g.Exprs)-i), now)
		case state.seen[i] == now:
			continue
		case state.seen[i].near == now.near:
			depth = 3
		}
		if state.seen[i] = now; g.Private {
			continue
		}
		for _, rule := range p.Machine.Candidates(p.index, g.Exprs[i].Node) {
			if rule.Depth() >= depth && !p.overdrawn() && p.applies(rule, g.Exprs[i]) {
				p.fire(rule, g, g.Exprs[i])
			}
		}
	}
	state.reach = reach
	return state
}

// applies leaves to the enumerator what it has done, and holds a rule to its bound.
func (p *phase) applies(rule *rules.Rule, e *memo.Expr) bool {
	if !slices.Contains(p.Enumerated, rule) {
		return !e.Outpriced || !joinorder.IsDirect(rule) && joinorder.Reaches(rule, p.Memo.Relations(e.Node))
	} else if rule.States(rules.Commutative) {
		return !e.Enumerated
	}
	return !p.KeepsOrder && joinorder.Reaches(rule, p.Memo.Relations(e.Node)) && (!e.Enumerated || slices.ContainsFunc(e.Node.Inputs, p.hasNewJoin))
}

// hasNewJoin reports whether a rule has added to an input a join that the enumerator has not seen.
func (p *phase) hasNewJoin(input *algebra.Rel) bool {
	return slices.ContainsFunc(p.Memo.Group(input).Exprs, func(e *memo.Expr) bool { return e.Rule != nil && !e.Enumerated && e.Node.Op.IsJoin() })
}

func (p *phase) fire(rule *rules.Rule, g *memo.Group, from *memo.Expr) {
	for _, replacement := range p.Machine.FireAll(rule, from.Node, nil) {
		if p.overdrawn() {
			break
		}
		p.Machine.Validate(rule, &g.Ref, replacement)
		before := p.Memo.Size
		p.Memo.InsertInto(g, replacement, memo.Derivation{Rule: rule, Origin: from})
		// What a union of many parts adds is in proportion to the query, and is not what the budget is to stop.
		p.spent += 1 + min(p.Memo.Size-before, 8)
		// An expression of a huge or very wide join takes time in proportion to it.
		const huge = hypergraph.MaxVertices
		if size := g.Relations() + len(g.Ref.Columns()); g.Relations() > huge || size > 2*huge && int(g.Ref.Census().Leaves) > joinorder.UsualLimits.Large {
			p.spent += size / 8
		}
		p.firings[rule]++
	}
}
