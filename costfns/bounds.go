package costfns

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// isPlaced reports whether the statistics say where a value lies among the column's.
func (p *profile) isPlaced() bool {
	return len(p.stats.Histogram) > 1 || p.stats.Min != nil && p.stats.Max != nil
}

// bounds gives what the statistics and the conditions so far say of the least and the greatest value; either may be nil.
func (p *profile) bounds() (least, most *algebra.Datum) {
	least, most = cmp.Or(p.least, p.stats.Min), cmp.Or(p.most, p.stats.Max)
	if h := p.stats.Histogram; len(h) > 1 {
		return cmp.Or(least, &h[0]), cmp.Or(most, &h[len(h)-1])
	}
	return least, most
}

func (p *profile) isBounded() bool {
	least, most := p.bounds()
	return least != nil && most != nil
}

func (p *profile) less(a, b *algebra.Datum) bool {
	return algebra.CompareData(p.column.Type.Kind, *a, *b) < 0
}

// narrow takes in the bounds that some conditions on the column set, and the few values that they may leave, however common.
func (p *profile) narrow(conjuncts algebra.List) {
	for _, x := range conjuncts {
		if (x.Op == algebra.Eq || x.Op == algebra.In) && x.Args[0].Op == algebra.Ref && x.Args[1:].Reads().IsEmpty() {
			p.distinct, p.inTable = min(p.distinct, float64(len(x.Args)-1)), min(p.inTable, float64(len(x.Args)-1))
		}
		if !x.Op.IsComparison() || x.Op == algebra.Ne {
			continue
		}
		op, a, b := x.Op, x.Args[0], x.Args[1]
		if a.Op == algebra.Const {
			op, a, b = op.Mirrored(), b, a
		}
		if b = asInstant(a, b); a.Op != algebra.Ref || b.Op != algebra.Const || b.Value.Null || b.Type.Kind != a.Type.Kind {
			continue
		}
		least, most := p.bounds()
		if op != algebra.Lt && op != algebra.Le && (least == nil || p.less(least, &b.Value)) {
			p.least = &b.Value
		}
		if op != algebra.Gt && op != algebra.Ge && (most == nil || p.less(&b.Value, most)) {
			p.most = &b.Value
		}
	}
}

// spanValues takes the bounds from rows that are written out.
func (p *profile) spanValues(values *algebra.Rel) {
	position := slices.Index(values.Subs[0], p.column.Ref())
	for i, row := range values.Subs[1] {
		switch x := row.Args[position]; {
		case x.Op != algebra.Const || x.Value.Null || x.Type.Kind != p.column.Type.Kind:
			p.least, p.most = nil, nil
			return
		case i == 0:
			p.least, p.most = &x.Value, &x.Value
		default:
			p.least, p.most = p.outermost(p.least, &x.Value, true), p.outermost(p.most, &x.Value, false)
		}
	}
}

// isOffset reports whether x is a column that is converted, or moved by constants, and so about keeps its order.
func isOffset(x *algebra.Scalar) bool {
	if x.Op == algebra.Cast || (x.Op == algebra.Add || x.Op == algebra.Sub) && x.Args[1].Op == algebra.Const {
		return !x.Type.IsText() && isOffset(x.Args[0])
	}
	return x.Op == algebra.Ref
}

// valueAt gives what an expression over one column comes to for a value of it, or nil.
func valueAt(x *algebra.Scalar, value *algebra.Datum) *algebra.Datum {
	if value == nil {
		return nil
	}
	result, ok := compileValue(x)(func(*algebra.Column) algebra.Datum { return *value })
	if !ok || result.Null {
		return nil
	} else if x.Type == algebra.Timestamptz {
		result = algebra.Datum{Text: result.Text + utc}
	}
	return &result
}

// outermost gives the lower of two bounds, or else the higher; nil if one is unknown.
func (p *profile) outermost(a, b *algebra.Datum, lower bool) *algebra.Datum {
	switch {
	case a == nil || b == nil:
		return nil
	case p.less(a, b) == lower:
		return a
	}
	return b
}
