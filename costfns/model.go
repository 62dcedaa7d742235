package costfns

import (
	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// Model is a compiled cost model.
type Model struct {
	Name, Doc string
	// Unit is what costs are counted in, or "".
	Unit      string
	Params    []Param
	Objective Objective

	costs       map[*algebra.Op]*Formula
	messages    map[*algebra.Op]*Formula
	rows        []*Formula // by operator ID
	widths      []*Formula // nil where the columns' widths add up
	selectivity map[string]*Formula
	estimates   map[string]*Formula
	slots       int
}

// Param is a model's parameter and the value that it has.
type Param struct {
	Name, Doc string
	Value     float64
}

// Objective is the weights of the sum that a model minimizes.
type Objective struct {
	Total    float64 // the costs of all operators
	Response float64 // the costs along the longest path
	Busiest  float64 // the costs at the site or link that has the most
	Messages float64
	Bytes    float64
}

// Formula is what one statement of a model computes, for one subject.
type Formula struct {
	title string // as in "cost hash_join"
	parts []part
	// ReadsSite is false if the value is the same at every site.
	ReadsSite bool
}

type part struct {
	name   string
	value  formula.Of[float64]
	file   *dsl.File
	source dsl.Expr
	inputs []input
}

type input struct {
	name  string
	value formula.Of[float64]
}

// CostOf gives the formula that prices an operator.
func (m *Model) CostOf(op *algebra.Op) *Formula {
	if f := m.ownCost(op); f != nil {
		return f
	}
	return m.costs[op.Logical()]
}

// Prices reports whether the model has a formula for an operator. One that is defined by a tree may have none.
func (m *Model) Prices(op *algebra.Op) bool { return m.ownCost(op) != nil }

func (m *Model) ownCost(op *algebra.Op) *Formula {
	if f, known := m.costs[op]; known {
		return f
	}
	// A plan from another optimizer has that one's operators, declared alike.
	for own, f := range m.costs {
		if own.Name == op.Name && own.Logical() == op.Logical() && len(own.Subscripts) == len(op.Subscripts) {
			return f
		}
	}
	return nil
}

// Decomposes reports whether the best plan is made of the best plans for its parts. A sum and a longest path each
// have that property, but a mixture of them has not.
func (o Objective) Decomposes() bool {
	return o.Response == 0 || o.Total+o.Busiest+o.Messages+o.Bytes == 0
}
