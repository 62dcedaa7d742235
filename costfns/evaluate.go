package costfns

import (
	"fmt"
	"math"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// Term is one part of a cost, with what it was computed from.
type Term struct {
	Name    string
	Value   float64
	Formula string
	File    string
	Line    int
	Inputs  []Param
}

// largest leaves room to add up a plan, where a model says "never" with a number near the largest that there is.
const largest = 1e290

func (e *Estimator) evaluate(f *Formula) (sum float64) {
	for i := range f.parts {
		value := f.parts[i].value(&e.env)
		if !(value >= 0 && value <= math.MaxFloat64) {
			e.refuse(f, &f.parts[i], value)
		}
		if value > largest {
			value = largest
		}
		sum += value
	}
	return sum
}

func (e *Estimator) refuse(f *Formula, p *part, value float64) {
	var inputs []string
	for _, in := range e.inputs(p) {
		inputs = append(inputs, fmt.Sprintf("%s = %g", in.Name, in.Value))
	}
	err := p.file.Errorf(p.source.Pos, "%s gives %g, and must be finite and not negative", f.title, value)
	if inputs != nil {
		err.Message += "; it read " + strings.Join(inputs, ", ")
	}
	panic(err)
}

func (e *Estimator) inputs(p *part) []Param {
	values := make([]Param, 0, len(p.inputs)+len(p.lets))
	for _, in := range p.inputs {
		values = append(values, Param{Name: in.name, Value: in.value(&e.env)})
	}
	return values
}

// estimate evaluates one of the model's `estimate` formulas.
func (e *Estimator) estimate(name string, given ...float64) float64 {
	copy(e.given[:], given)
	return e.evaluate(e.model.estimates[name])
}

// moveTo makes node, whose output is out, the operator that formulas read.
func (e *Estimator) moveTo(node *algebra.Rel, out *Estimate) {
	var left, right *Estimate
	var all extent
	for i, input := range node.Inputs {
		if right = e.Of(input); i == 0 {
			left = right
		}
		all.Rows, all.Width = all.Rows+right.Rows, max(all.Width, right.Width)
	}
	e.at.node, e.at.out, e.at.left, e.at.right, e.at.input, e.at.messages = node, out, left, right, all, 0
	e.at.asked = asked{}
}

// Cost prices an operator alone, given the formula for it and the estimate of its output. Its inputs are taken to be free.
func (e *Estimator) Cost(f *Formula, node *algebra.Rel, out *Estimate, site *catalog.Site) float64 {
	e.moveTo(node, out)
	e.at.site, e.at.spent = site, &nothingSpent
	return e.evaluate(f)
}

// Span is what some rows cost: all of them, and the first.
type Span struct{ Cost, Startup float64 }

// Spent is what an operator's inputs cost: together, and the first and the last by themselves.
type Spent struct {
	Input, Left, Right Span
	own                float64
}

var nothingSpent Spent

// CostOver is [Estimator.Cost] over inputs that cost something.
func (e *Estimator) CostOver(f *Formula, node *algebra.Rel, out *Estimate, site *catalog.Site, inputs Spent) float64 {
	e.moveTo(node, out)
	e.spent, e.at.site, e.at.spent = inputs, site, &e.spent
	e.spent.own = e.evaluate(f)
	return e.spent.own
}

// Startup gives the cost to the first row, with the inputs, of the operator that [Estimator.CostOver] has just priced.
func (e *Estimator) Startup(f *Formula) float64 { return e.evaluate(f) }

// Share gives the share of its input's rows that a limit reads.
func (e *Estimator) Share(f *Formula, node *algebra.Rel, out *Estimate) float64 {
	e.moveTo(node, out)
	return min(e.evaluate(f), 1)
}

// FetchMessages gives the messages that a method sends each way to fetch the matches of its left input.
func (e *Estimator) FetchMessages(node *algebra.Rel, out *Estimate) float64 {
	e.moveTo(node, out)
	f := e.model.messages[node.Op]
	if f == nil {
		f = e.model.messages[node.Op.Logical()]
	}
	return max(e.evaluate(f), 1)
}

// Shipment is rows that cross one link.
type Shipment struct {
	Rows, Width float64
	Link        catalog.Link
	// Custom has the user's own figures of the link.
	Custom   map[string]float64
	From, To *catalog.Site
	// Messages is how many are sent, if the model is not to say.
	Messages float64
}

var shipNode = algebra.Rel{Op: algebra.Ship, Inputs: make([]*algebra.Rel, 1)}

// ShipCost prices a shipment, and says how many messages it takes.
func (e *Estimator) ShipCost(s Shipment) (cost, messages float64) {
	if s.Link.Latency == algebra.Unstated {
		s.Link.Latency = e.defaultLink.Latency
	}
	if s.Link.Bandwidth == algebra.Unstated {
		s.Link.Bandwidth = e.defaultLink.Bandwidth
	}
	e.shipment, e.at.node, e.at.out, e.at.site, e.at.shipment = s, &shipNode, &e.shipped, s.To, &e.shipment
	e.at.asked, e.at.input, e.shipped.Rows, e.shipped.Width = asked{}, extent{s.Rows, s.Width}, s.Rows, s.Width
	if e.at.messages = s.Messages; s.Messages == 0 {
		e.at.messages = e.evaluate(e.shipMessages)
	}
	return e.evaluate(e.ship), e.at.messages
}

// Terms splits the value that a formula has just given.
func (e *Estimator) Terms(f *Formula) []Term {
	terms := make([]Term, len(f.parts))
	for i := range f.parts {
		p := &f.parts[i]
		terms[i] = Term{p.name, min(p.value(&e.env), largest), p.source.Text, p.file.Source.Name, p.source.Pos.Line, e.inputs(p)}
		for _, let := range p.lets {
			if value, err := e.attempt(let.value); err == nil {
				terms[i].Inputs = append(terms[i].Inputs, Param{Name: let.name, Value: value})
			}
		}
	}
	return terms
}

// attempt evaluates what may be undefined, as it stands in a branch that the formula did not take.
func (e *Estimator) attempt(value formula.Of[float64]) (_ float64, err error) {
	defer formula.Recover(&err)
	return value(&e.env), nil
}
