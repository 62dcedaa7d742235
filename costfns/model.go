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
	Lets      map[string]Let
	Objective Objective

	costs       map[*algebra.Op]*Formula
	startups    map[*algebra.Op]*Formula
	shares      map[*algebra.Op]*Formula
	messages    map[*algebra.Op]*Formula
	rows        []*Formula // by operator ID
	widths      []*Formula // nil where the columns' widths add up
	selectivity map[string]*Formula
	estimates   map[string]*Formula
	slots       int
	siteNames   siteNames
	met         *meetings
}

// Param is a model's parameter and the value that it has.
type Param struct {
	Name, Doc string
	Value     float64
}

// Let is an expression that a model has named. A [Term] that reads it has its value among its inputs.
type Let struct {
	Formula string
	// IsCondition says that it is true or false, for which an input has 1 or 0.
	IsCondition bool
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
	// ReadsSite is false if the value is the same at every site, and ReadsSender if it is wherever a shipment starts.
	ReadsSite, ReadsSender bool
	// ReadsLinkCustom says that it reads a user's own figure of a link.
	ReadsLinkCustom bool
	// ReadsMoreThanRows is false if it reads only numbers of rows, the site and the indexes.
	ReadsMoreThanRows bool
	// ReadsInputs says that it reads what the inputs cost, and ReadsStartup that it reads what their first rows do.
	ReadsInputs, ReadsStartup bool

	readsRepeatedWidth bool
}

type part struct {
	name   string
	value  formula.Of[float64]
	file   *dsl.File
	source dsl.Expr
	inputs []input
	lets   []input
}

type input struct {
	name  string
	value formula.Of[float64]
}

// CostOf gives the formula that prices an operator.
func (m *Model) CostOf(op *algebra.Op) *Formula {
	if f := formulaFor(m.costs, op); f != nil {
		return f
	}
	return m.costs[op.Logical()]
}

// Prices reports whether the model has a formula for an operator. One that is defined by a tree may have none.
func (m *Model) Prices(op *algebra.Op) bool { return formulaFor(m.costs, op) != nil }

// StartupOf gives the formula for the cost to an operator's first row, or nil if that is its full cost.
func (m *Model) StartupOf(op *algebra.Op) *Formula { return formulaFor(m.startups, op) }

// ShareOf gives the formula for the share of its input that an operator reads, or nil if it reads all.
func (m *Model) ShareOf(op *algebra.Op) *Formula { return formulaFor(m.shares, op) }

// Pipelines reports whether some way to run a logical operator gives its first row sooner if an input does.
func (m *Model) Pipelines(logical *algebra.Op) bool {
	for op, f := range m.startups {
		if f != nil && f.ReadsStartup && op.Logical() == logical {
			return true
		}
	}
	return false
}

// ReadsInputs reports whether some operator's cost depends on what its inputs cost, and on what their first rows do.
func (m *Model) ReadsInputs() (costs, startups bool) {
	for _, f := range m.costs {
		costs, startups = costs || f != nil && f.ReadsInputs, startups || f != nil && f.ReadsStartup
	}
	return costs, startups
}

// SendsEqualColumnsOnce reports whether the width of a shipment takes account of columns that repeat another.
func (m *Model) SendsEqualColumnsOnce() bool {
	f := m.widths[algebra.Ship.ID()]
	return f != nil && f.readsRepeatedWidth
}

// MessagesOf gives the formula for the messages of a shipment or a fetching join, or nil.
func (m *Model) MessagesOf(op *algebra.Op) *Formula { return m.messages[op] }

func formulaFor(formulas map[*algebra.Op]*Formula, op *algebra.Op) *Formula {
	if f, known := formulas[op]; known {
		return f
	}
	// A plan from another optimizer has that one's operators, declared alike.
	for own, f := range formulas {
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
