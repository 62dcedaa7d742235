package pricing

import (
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// Pricer applies a model to the plans of one query.
type Pricer struct {
	*Network
	Model     *costfns.Model
	Estimator *costfns.Estimator
	// Objective is the model's, unless a trial has put another in its place. [Pricer.Plan] always goes by the model's.
	Objective costfns.Objective
	// Penalties, if set, stand in for the load of the busiest resource, which does not add up over a plan's parts. A unit
	// of cost at a resource counts once more for it, and then as often again as its penalty says.
	Penalties map[Resource]float64
	// FreeShipping takes no account of the network.
	FreeShipping bool
	// Rescan, if set, is what an operator of a correlated subquery pays for each row that it reads.
	Rescan float64
	// FirstRows says that the cost to a first row can make a difference to this query.
	FirstRows bool

	// readsInputs says that some operator's cost depends on that of its inputs.
	readsInputs bool
	query       *algebra.Query
	projective  bool
}

// New gives a pricer for a query's plans. Counts may be nil; projective says that unread columns are dropped.
func New(network *Network, model *costfns.Model, q *algebra.Query, counts *costfns.Counts, projective bool) *Pricer {
	return newPricer(network, model, model.NewEstimator().Trust(counts), q, projective)
}

func newPricer(network *Network, model *costfns.Model, estimator *costfns.Estimator, q *algebra.Query, projective bool) *Pricer {
	p := &Pricer{Network: network, Model: model, Estimator: estimator, Objective: model.Objective, query: q, projective: projective}
	p.Estimator.Learn(q.Root)
	p.readsInputs, p.FirstRows = model.ReadsInputs()
	for r := range q.Root.All() {
		p.FirstRows = p.FirstRows || p.MayStopEarly(r)
	}
	return p
}

// weigh gives the cost of one step from what its formula gives, the rows that it handles, and what it sends.
func (p *Pricer) weigh(price, rows float64, sent plan.Traffic) Cost {
	o := &p.Objective
	if o.Response > 0 {
		rows = price // of two plans that are as quick, the one that does less
	}
	return Cost{Sum: o.Total*price + o.Messages*sent.Messages + o.Bytes*sent.Bytes, Path: o.Response * price, Work: rows}
}

// Operator is what one operator costs without its inputs. Its zero value is not yet priced.
type Operator struct {
	// price holds at the first kind of site, and at all unless others has the rest.
	price  float64
	others []float64
	rescan float64
	// rows counts those that it handles, of which out are its output. If byRows, its price depends on no other size.
	rows, out float64
	byRows    bool
}

// Priced reports whether [Pricer.Operator] has filled it in.
func (o *Operator) Priced() bool { return o.rows > 0 }

// Operator prices a physical operator over groups, whose output is out. Where the price depends on what the inputs
// cost, it is taken as zero, which bounds it; [Pricer.Over] has the true one.
func (p *Pricer) Operator(node *algebra.Rel, out *costfns.Estimate) Operator {
	formula := p.Model.CostOf(node.Op)
	o := Operator{rows: p.handled(node, out), out: out.Rows, byRows: node.Op.Meaning() == nil && !formula.ReadsMoreThanRows}
	if p.Rescan > 0 && !node.Outer().IsEmpty() {
		o.rescan = p.Rescan * p.Estimator.Reread(node)
	}
	if p.readsInputs && (formula.ReadsInputs || node.Op.Meaning() != nil) {
		return o
	}
	if o.price = p.evaluate(node, formula, out, 0); formula.ReadsSite || node.Op.Meaning() != nil {
		for _, site := range p.kinds[1:] {
			o.others = append(o.others, p.evaluate(node, formula, out, site))
		}
	}
	return o
}

func (p *Pricer) handled(node *algebra.Rel, out *costfns.Estimate) float64 {
	rows := out.Rows + 1
	for i, input := range node.Inputs {
		if i != node.Op.Probes() {
			rows += p.Estimator.Of(input).Rows
		}
	}
	return rows
}

// Holds reports whether the price of a method that probes its right input is the same over the left input that it has now.
func (p *Pricer) Holds(o *Operator, node *algebra.Rel, out *costfns.Estimate) bool {
	return o.byRows && o.out == out.Rows && o.rows == p.handled(node, out)
}

// At gives an operator's cost at a site.
func (p *Pricer) At(o *Operator, site int) Cost {
	price := o.price
	if o.others != nil && p.kind[site] > 0 {
		price = o.others[p.kind[site]-1]
	}
	return p.local(price+o.rescan, o.rows, site)
}

// Varies is false if an operator costs the same at all sites.
func (p *Pricer) Varies(o *Operator) bool { return o.others != nil || p.Penalties != nil }

func (p *Pricer) local(price, rows float64, site int) Cost {
	c := p.weigh(price, rows, plan.Traffic{})
	if p.Penalties != nil {
		c.Sum += price * p.penalty(site, site)
	}
	return c
}

// evaluate gives what the formula says of an operator, whatever its inputs cost.
func (p *Pricer) evaluate(node *algebra.Rel, formula *costfns.Formula, out *costfns.Estimate, site int) float64 {
	if node.Op.Meaning() == nil {
		return p.Estimator.Cost(formula, node, out, p.Sites[site])
	}
	price, _ := p.step(node, out, site, make([]Outcome, len(node.Inputs)), nil)
	return price
}

// Unfolded gives the tree that defines an operator, over its inputs.
func (p *Pricer) Unfolded(node *algebra.Rel) *algebra.Rel {
	return node.Op.Meaning().Build(p.query.Columns, node.Subs, node.Inputs)
}

// addParts adds to a node, unless it is nil, the terms of the formula that was evaluated last.
func (p *Pricer) addParts(n *plan.Node, formula *costfns.Formula) {
	if n == nil {
		return
	}
	for _, term := range p.Estimator.Terms(formula) {
		part := plan.Part{Name: term.Name, Value: term.Value, Formula: term.Formula, File: term.File, Line: term.Line}
		part.Inputs = make([]plan.Input, len(term.Inputs))
		for i, input := range term.Inputs {
			part.Inputs[i] = plan.Input{Name: input.Name, Value: input.Value}
		}
		n.Parts = append(n.Parts, part)
	}
}
