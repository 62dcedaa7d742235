package costfns

import (
	"cmp"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// Estimate describes the output of an operator.
type Estimate struct {
	Rows, Width float64
	// Counted says that Rows comes from the estimator's [Counts].
	Counted bool

	sentWidth float64      // 0 until it is asked for
	equal     algebra.List // nil until it is asked for
	profiles  []*profile
	counts    []valueCount
	sample    sampleState
	id        rowsID // set only if the estimator has Counts
}

// Bytes is the size of all rows.
func (e *Estimate) Bytes() float64 { return e.Rows * e.Width }

// Estimator applies a model to the trees of one query. It belongs to one goroutine.
//
// A formula that gives NaN, infinity or a negative number makes it panic with a *diag.Error, which
// [formula.Recover] turns into an error.
type Estimator struct {
	model              *Model
	ship, shipMessages *Formula
	defaultLink        catalog.Link
	homes              homes
	env                formula.Env
	trusted            *Counts
	// methodsChosen says that an operator runs as it is written, and does not stand for its methods.
	methodsChosen bool

	// What formulas read.
	at        position
	shipment  Shipment
	sending   algebra.Rel
	shipped   Estimate
	spent     Spent
	condition condition
	given     [3]float64
	givenType string

	// estimates is what is left of a block of blank ones.
	estimates []Estimate
	byClass   []*Estimate
	byNode    map[*algebra.Rel]*Estimate
	widths    []float64 // by column ID, plus one; 0 is not yet known, and see varies
	shares    map[shareKey]float64
	sides     map[sideKey]*profile
	unknown   *profile
	matches   []match
	trials    trials
	// hasSamples says that some table so far has one, and described has what they say of the operator at hand.
	hasSamples bool
	described  struct {
		node *algebra.Rel
		rows *sampledRows
	}
	// queries has what each WITH query has become, by its name.
	queries map[*algebra.Column]*algebra.Query

	definitions map[listKey]map[*algebra.Column]*algebra.Scalar
}

// NewEstimator gives an estimator for one query.
func (m *Model) NewEstimator() *Estimator {
	e := &Estimator{model: m, ship: m.CostOf(algebra.Ship), shipMessages: m.messages[algebra.Ship], shares: map[shareKey]float64{}, byNode: map[*algebra.Rel]*Estimate{}}
	e.trials, e.sides = newTrials(), map[sideKey]*profile{}
	e.env = formula.Env{Slots: make([]formula.Slot, m.slots), Host: e}
	e.defaultLink = catalog.Link{Latency: e.estimate("latency"), Bandwidth: e.estimate("bandwidth")}
	return e
}

// Anew gives an estimator for a finished plan of the same query. It has seen no tree, but need not try conditions on the
// samples again.
func (e *Estimator) Anew() *Estimator {
	fresh := e.model.NewEstimator().Trust(e.trusted)
	fresh.trials, fresh.methodsChosen = e.trials, true
	return fresh
}

// Of estimates a tree. A group has the rows of its representative, however else it can be computed.
func (e *Estimator) Of(r *algebra.Rel) *Estimate {
	if r.Class != nil {
		if id := r.Class.ID; id < len(e.byClass) && e.byClass[id] != nil {
			return e.byClass[id]
		}
	} else if r.Is(algebra.Sort) || r.Op == algebra.Ship {
		return e.Of(r.Inputs[0])
	} else if known := e.byNode[r]; known != nil {
		return known
	}
	at, condition := e.at, e.condition
	estimate := e.derive(r)
	if e.at, e.condition = at, condition; r.Class == nil {
		e.byNode[r] = estimate
		return estimate
	}
	if missing := r.Class.ID + 1 - len(e.byClass); missing > 0 {
		e.byClass = append(e.byClass, make([]*Estimate, missing)...)
	}
	e.byClass[r.Class.ID] = estimate
	return estimate
}

func (e *Estimator) derive(r *algebra.Rel) *Estimate {
	node, estimate := r.Representative(), e.blankEstimate()
	e.hasSamples = e.hasSamples || node.Source != nil && node.Source.Table.Statistics != nil && node.Source.Table.Statistics.Sample != nil
	e.moveTo(node, nil)
	e.described.node = nil // the same memory may have held another
	if rows := e.model.rows[node.Op.ID()]; rows != nil {
		estimate.Rows = e.evaluate(rows)
	} else {
		estimate.Rows = e.at.input.Rows
	}
	if width := e.model.widths[node.Op.ID()]; width != nil {
		estimate.Width = e.evaluate(width)
	} else if len(r.Columns()) == 0 {
		e.givenType = algebra.Boolean.String() // a row without columns still has to be marked as being there
		estimate.Width = e.estimate("width", 0)
	} else {
		estimate.Width = e.width(node, r.Columns())
	}
	if e.trusted != nil {
		e.correct(node, estimate)
	}
	return estimate
}

// blankEstimate takes one from a block, which is quicker than allocating each.
func (e *Estimator) blankEstimate() (blank *Estimate) {
	if len(e.estimates) == 0 {
		e.estimates = make([]Estimate, 31)
	}
	blank, e.estimates = &e.estimates[0], e.estimates[1:]
	return blank
}

// Rows estimates how many rows a relation has.
func (e *Estimator) Rows(r *algebra.Rel) float64 { return e.Of(r).Rows }

// Width estimates the bytes of some of a relation's columns.
func (e *Estimator) Width(r *algebra.Rel, columns algebra.List) float64 { return e.width(r, columns) }

func (e *Estimator) storedRows(leaf *algebra.Rel) float64 {
	if rows := statistics(leaf).Rows; rows != algebra.Unstated {
		return rows
	}
	return e.estimate("rows")
}

func statistics(leaf *algebra.Rel) *algebra.Statistics {
	if leaf.Fragment != nil {
		return leaf.Fragment.Statistics
	}
	return leaf.Source.Table.Statistics
}

// learnQuery notes the rows that a WITH query has, or that a recursion begins with.
func (e *Estimator) learnQuery(r, rows *algebra.Rel) {
	q := &algebra.Query{Root: rows}
	for _, ref := range r.Subs[1] {
		q.Output = append(q.Output, algebra.Output{Column: ref.Column})
	}
	if e.queries == nil {
		e.queries = map[*algebra.Column]*algebra.Query{}
	}
	e.queries[r.Name()] = q
}

// queryOf gives what a with_scan reads: as it has been learnt, or else as it was first written.
func (e *Estimator) queryOf(scan *algebra.Rel) *algebra.Query {
	return cmp.Or(e.queries[scan.Name()], scan.Named().Query)
}
