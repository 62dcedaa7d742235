package pricing

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// Outcome is what a plan costs, and how much of that comes after its first row.
type Outcome struct {
	Cost Cost
	// Rest is a part of the cost's score. It is zero if the first row comes at the full cost.
	Rest float64
}

// For gives the cost to a consumer that reads a share of the rows.
func (o Outcome) For(share float64) Cost {
	o.Cost.Sum -= (1 - share) * o.Rest
	return o.Cost
}

// MayStopEarly reports whether an operator is a limit that the model lets read only a part of its input.
func (p *Pricer) MayStopEarly(node *algebra.Rel) bool {
	return node.Is(algebra.Limit) && p.Model.ShareOf(node.Op.Logical()) != nil || p.Model.ShareOf(node.Op) != nil
}

// Share gives the share of its input's rows that an operator reads.
func (p *Pricer) Share(node *algebra.Rel, out *costfns.Estimate) float64 {
	if !p.FirstRows || !node.Is(algebra.Limit) || p.Model.ShareOf(node.Op) == nil || p.weight() == 0 {
		return 1
	}
	return p.Estimator.Share(p.Model.ShareOf(node.Op), node, out)
}

// NeedsInputs reports whether an operator has to be priced by [Pricer.Over].
func (p *Pricer) NeedsInputs(node *algebra.Rel) bool {
	return p.FirstRows || p.readsInputs && (node.Op.Meaning() != nil || p.Model.CostOf(node.Op).ReadsInputs)
}

// Pipelines reports whether an operator's first row may come sooner if an input's does.
func (p *Pricer) Pipelines(node *algebra.Rel) bool {
	if f := p.Model.StartupOf(node.Op); f != nil {
		return f.ReadsStartup
	}
	return node.Op.Meaning() != nil && !p.Model.Prices(node.Op) || dropsColumns(node)
}

// Over gives an operator's own cost at a site, given the outcome of each input, and the [Outcome.Rest] of the whole.
// The outcome of an input that is probed or fetched is zero. A limit's cost is less what it saves, and may be negative.
func (p *Pricer) Over(o *Operator, node *algebra.Rel, out *costfns.Estimate, site int, inputs []Outcome) (own Cost, rest float64) {
	price, rest := p.step(node, out, site, inputs, nil)
	return p.local(price+o.rescan, o.rows, site), rest
}

// weight is what a unit of an operator's cost adds to the score.
func (p *Pricer) weight() float64 { return p.Objective.Total + p.Objective.Response }

// spent puts outcomes in the unit of the formulas.
func (p *Pricer) spent(inputs []Outcome) (s costfns.Spent) {
	var all Cost
	weight, overlap := cmp.Or(p.weight(), 1), p.Objective.Total == 0 && p.Objective.Response > 0
	for i, input := range inputs {
		score := max(input.Cost.Score(), 0)
		if s.Right = (costfns.Span{Cost: score / weight, Startup: max(score-input.Rest, 0) / weight}); i == 0 {
			s.Left = s.Right
		}
		if all = all.Beside(input.Cost); overlap {
			s.Input.Startup = max(s.Input.Startup, s.Right.Startup)
		} else {
			s.Input.Startup += s.Right.Startup
		}
	}
	s.Input.Cost = max(all.Score(), 0) / weight
	s.Input.Startup = min(s.Input.Startup, s.Input.Cost)
	return s
}

// step gives what the formulas say of an operator over some inputs, and adds the terms to a node if one is given.
func (p *Pricer) step(node *algebra.Rel, out *costfns.Estimate, site int, inputs []Outcome, into *plan.Node) (price, rest float64) {
	if node.Op.Meaning() != nil && !p.Model.Prices(node.Op) {
		return p.stepUnfolded(node, out, site, inputs, into)
	}
	formula, spent := p.Model.CostOf(node.Op), p.spent(inputs)
	price = p.Estimator.CostOver(formula, node, out, p.Sites[site], spent)
	if p.addParts(into, formula); !p.FirstRows {
		return price, 0
	}
	if f := p.Model.StartupOf(node.Op); f != nil {
		rest = spent.Input.Cost + price - p.Estimator.Startup(f)
	} else if dropsColumns(node) {
		rest = spent.Input.Cost + price - spent.Input.Startup
	}
	if share := p.Share(node, out); share < 1 && spent.Input.Cost > spent.Input.Startup {
		saved := (1 - share) * (spent.Input.Cost - spent.Input.Startup)
		p.addSaving(into, p.Model.ShareOf(node.Op), share, saved, spent.Input)
		price, rest = price-saved, rest-saved
	}
	return price, max(rest, 0) * p.weight()
}

// dropsColumns reports whether an operator does nothing else. A search does not see each of those that its plan will have,
// so they must not hold up the first row.
func dropsColumns(node *algebra.Rel) bool {
	return node.Op == algebra.Project && !slices.ContainsFunc(node.Subs[0], func(item *algebra.Scalar) bool { return item.Body().Op != algebra.Ref })
}

// stepUnfolded prices an operator that is defined by a tree, and has no formula of its own, as that tree.
func (p *Pricer) stepUnfolded(node *algebra.Rel, out *costfns.Estimate, site int, inputs []Outcome, into *plan.Node) (sum, rest float64) {
	var visit func(part *algebra.Rel, out *costfns.Estimate) Outcome
	visit = func(part *algebra.Rel, out *costfns.Estimate) (o Outcome) {
		below := make([]Outcome, len(part.Inputs))
		for i, input := range part.Inputs {
			if operand := slices.Index(node.Inputs, input); operand >= 0 {
				below[i] = inputs[operand]
			} else {
				below[i] = visit(input, p.Estimator.Of(input))
			}
			o.Cost = o.Cost.Beside(below[i].Cost)
		}
		price, rest := p.step(part, out, site, below, into)
		sum += price
		return Outcome{o.Cost.Then(p.weigh(price, 0, plan.Traffic{})), rest}
	}
	top := p.Unfolded(node)
	rest = visit(algebra.New(top.Op.Logical(), top.Subs, top.Inputs...), out).Rest
	return sum, rest
}

// addSaving adds to a limit, unless it is nil, the negative part for the rows that it does not read.
func (p *Pricer) addSaving(n *plan.Node, f *costfns.Formula, share, saved float64, input costfns.Span) {
	if n == nil {
		return
	}
	for i := range n.Parts { // named parts add up only if all have names
		n.Parts[i].Name = cmp.Or(n.Parts[i].Name, "own")
	}
	statement := p.Estimator.Terms(f)[0]
	n.Parts = append(n.Parts, plan.Part{
		Name: "unread", Value: -saved, Formula: "(share - 1) * (input.cost - input.startup)", File: statement.File, Line: statement.Line,
		Inputs: []plan.Input{{Name: "share", Value: share}, {Name: "input.cost", Value: input.Cost}, {Name: "input.startup", Value: input.Startup}},
	})
}
