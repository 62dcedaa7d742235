package costfns

import (
	"cmp"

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

func (p *profile) less(a, b *algebra.Datum) bool {
	return algebra.CompareData(p.column.Type.Kind, *a, *b) < 0
}

// narrow takes in the bounds that some conditions on the column set.
func (p *profile) narrow(conjuncts algebra.List) {
	for _, x := range conjuncts {
		if !x.Op.IsComparison() || x.Op == algebra.Ne {
			continue
		}
		op, a, b := x.Op, x.Args[0], x.Args[1]
		if a.Op == algebra.Const {
			op, a, b = op.Mirrored(), b, a
		}
		if a.Op != algebra.Ref || b.Op != algebra.Const || b.Value.Null || b.Type.Kind != a.Type.Kind {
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
