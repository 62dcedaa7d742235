package costfns

import (
	"math"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// Learn fixes the width of every column of a tree, so that it does not depend on where a search first meets it.
func (e *Estimator) Learn(r *algebra.Rel) {
	if r.Op == algebra.With {
		e.learnQuery(r, r.Inputs[1])
	} else if r.Op.IsRecursive() {
		e.learnQuery(r, r.Inputs[0])
	}
	for _, input := range r.Inputs {
		e.Learn(input)
	}
	if len(r.Inputs) >= 2 {
		return
	}
	for _, ref := range r.Columns() {
		c := ref.Column
		if width := e.columnWidth(r, c); e.definition(r, c) != nil && math.Abs(width-e.deriveWidth(r, c)) > 1e-9 {
			e.widths[c.ID] = varies
		}
	}
}

// varies marks a column that has several definitions of different widths, as in the arms of a union.
const varies = -1

func (e *Estimator) width(r *algebra.Rel, columns algebra.List) (sum float64) {
	for _, ref := range columns {
		sum += e.columnWidth(r, ref.Column)
	}
	return sum
}

// SentWidth estimates the bytes that one of a relation's rows takes in a shipment.
func (e *Estimator) SentWidth(r *algebra.Rel) float64 {
	estimate := e.Of(r)
	if estimate.sentWidth != 0 {
		return estimate.sentWidth
	}
	// A projection drops the columns before they are sent, so the width that a formula gives the operator does not count.
	if node := r.Representative(); e.model.widths[node.Op.ID()] != nil && len(r.Columns()) < len(node.Columns()) {
		r = algebra.New(algebra.Project, algebra.Subs{r.Columns()}, r)
	}
	if f := e.model.widths[algebra.Ship.ID()]; f == nil {
		estimate.sentWidth = e.Of(r).Width
	} else {
		e.sending.Op, e.sending.Inputs = algebra.Ship, append(e.sending.Inputs[:0], r)
		e.moveTo(&e.sending, estimate)
		estimate.sentWidth = e.evaluate(f)
	}
	return estimate.sentWidth
}

// repeatedWidth gives the width of the columns that always have the same value as a narrower one.
func (e *Estimator) repeatedWidth(r *algebra.Rel) (sum float64) {
	equalities := e.equalColumns(r)
	if len(equalities) == 0 {
		return 0
	}
	for _, class := range equalities.EqualColumns() {
		narrowest := math.Inf(1)
		for _, c := range class {
			width := e.columnWidth(r, c)
			sum, narrowest = sum+width, min(narrowest, width)
		}
		sum -= narrowest
	}
	return sum
}

// equalColumns gives the equalities between interchangeable columns among r's facts. The facts themselves are too many to
// derive for each group of a search.
func (e *Estimator) equalColumns(r *algebra.Rel) algebra.List {
	estimate, node := e.Of(r), r.Representative()
	if estimate.equal != nil || len(node.Inputs) == 0 || len(r.Columns()) < 2 {
		return estimate.equal
	}
	found := make(algebra.List, 0, 64)
	switch node.Op.Logical() {
	case algebra.Join:
		found = append(found, e.equalColumns(node.Inputs[1])...)
		fallthrough
	case algebra.Select:
		found = append(found, node.Subs[0]...)
		fallthrough
	case algebra.LeftJoin, algebra.SemiJoin, algebra.AntiJoin, algebra.Project, algebra.Distinct, algebra.Aggregate, algebra.Sort, algebra.Limit, algebra.Ship:
		found = append(found, e.equalColumns(node.Inputs[0])...)
	case algebra.UnionAll:
		found = append(found, e.equalColumns(node.Inputs[0]).Filter(func(x *algebra.Scalar) bool {
			return !slices.ContainsFunc(node.Inputs[1:], func(part *algebra.Rel) bool { return !e.equalColumns(part).Has(x) })
		})...)
	}
	columns := r.ColumnSet()
	found = slices.DeleteFunc(found, func(x *algebra.Scalar) bool {
		a, b := x.EquatedColumns()
		return a == b || !x.Reads().SubsetOf(columns) || !a.Type.Interchangeable(b.Type)
	})
	estimate.equal = append(make(algebra.List, 0, len(found)), found...)
	return estimate.equal
}

func (e *Estimator) columnWidth(r *algebra.Rel, c *algebra.Column) float64 {
	if missing := c.ID + 1 - len(e.widths); missing > 0 {
		e.widths = append(e.widths, make([]float64, missing)...)
	}
	switch e.widths[c.ID] {
	case varies:
		return e.deriveWidth(r.Representative(), c)
	case 0:
		width := e.deriveWidth(r.Representative(), c)
		e.widths[c.ID] = width + 1
	}
	return e.widths[c.ID] - 1
}

func (e *Estimator) deriveWidth(node *algebra.Rel, c *algebra.Column) (width float64) {
	if node.Is(algebra.UnionAll) {
		for _, arm := range node.Inputs {
			width = max(width, e.columnWidth(arm, c))
		}
	} else if width = e.statedWidth(node, c); width == algebra.Unstated {
		kind := algebra.Type{Kind: c.Type.Kind}
		if e.givenType = kind.String(); c.Type.Kind == algebra.KindOther {
			e.givenType = "other"
		}
		width = e.estimate("width", float64(max(c.Type.Size, 0)))
	}
	return width
}

func (e *Estimator) statedWidth(node *algebra.Rel, c *algebra.Column) float64 {
	if node.Source != nil && node.Source.Position(c) >= 0 {
		position := node.Source.Position(c)
		if width := node.Source.Table.Statistics.Columns[position].Width; width != algebra.Unstated {
			return width
		}
		return statistics(node).Columns[position].Width
	}
	if body := e.definition(node, c); body != nil && body.Type.Resizes(c.Type) { // a saved plan writes that as a cast
		return algebra.Unstated
	} else if body != nil {
		return e.valueWidth(body, node.Inputs)
	}
	return e.valueWidth(c.Ref(), node.Inputs)
}

// valueWidth gives the width of an expression where it follows from those of the columns and texts that it is made of.
func (e *Estimator) valueWidth(x *algebra.Scalar, inputs []*algebra.Rel) float64 {
	of := func(arg *algebra.Scalar) float64 { return e.valueWidth(arg, inputs) }
	switch {
	case x.Op == algebra.Ref && holder(inputs, x.Column) != nil:
		return e.columnWidth(holder(inputs, x.Column), x.Column)
	case isExtreme(x):
		return of(x.Args[0])
	case !x.Type.IsText():
		return algebra.Unstated
	case x.Op == algebra.Const:
		return float64(len(x.Value.Text))
	}
	texts := x.Args.Filter(func(arg *algebra.Scalar) bool { return arg.Type.IsText() })
	widths, sum := make([]float64, len(texts)), 0.0
	for i, text := range texts {
		widths[i] = of(text)
		sum += widths[i]
	}
	if len(texts) == 0 || slices.Contains(widths, algebra.Unstated) {
		return algebra.Unstated
	}
	switch x.Op {
	case algebra.Concat:
		return sum
	case algebra.Case, algebra.Coalesce, algebra.Cast:
		return slices.Max(widths)
	case algebra.Call:
		return callWidth(x, sum)
	}
	return algebra.Unstated
}

// callWidth gives the width of a text function's result from that of the texts that it is given.
func callWidth(call *algebra.Scalar, given float64) float64 {
	if !call.HasProperty("keeps_width") {
		return algebra.Unstated
	}
	length := call.Args[len(call.Args)-1]
	if call.HasProperty("cuts_to_length") && length.Op == algebra.Const && length.Value.Number >= 0 {
		return min(length.Value.Number, given)
	}
	return given
}

// definition gives the expression that a node computes a column as, or nil if it does not define it.
func (e *Estimator) definition(node *algebra.Rel, c *algebra.Column) *algebra.Scalar {
	const longList = 256
	for i, sub := range node.Op.Subscripts {
		if sub.Role != algebra.Items {
			continue
		}
		if len(node.Subs[i]) > longList {
			if body := e.definitionsIn(node.Subs[i])[c]; body != nil {
				return body
			}
			continue
		}
		for _, item := range node.Subs[i] {
			if item.Column == c && item.Op == algebra.As {
				return item.Body()
			}
		}
	}
	return nil
}

// definitionsIn indexes a long list of items.
func (e *Estimator) definitionsIn(items algebra.List) map[*algebra.Column]*algebra.Scalar {
	key := listKey{&items[0], len(items)}
	if e.definitions[key] == nil {
		bodies := map[*algebra.Column]*algebra.Scalar{}
		for _, item := range items {
			if item.Op == algebra.As {
				bodies[item.Column] = item.Body()
			}
		}
		if e.definitions == nil {
			e.definitions = map[listKey]map[*algebra.Column]*algebra.Scalar{}
		}
		e.definitions[key] = bodies
	}
	return e.definitions[key]
}

// listKey tells a list by its memory.
type listKey struct {
	first  **algebra.Scalar
	length int
}

// holder gives the first of some relations that has a column, or nil.
func holder(inputs []*algebra.Rel, c *algebra.Column) *algebra.Rel {
	for _, input := range inputs {
		if input.ColumnSet().Has(c) {
			return input
		}
	}
	return nil
}
