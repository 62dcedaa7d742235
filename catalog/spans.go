package catalog

import (
	"math"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// span is the values between two bounds, both included. A nil bound is none.
type span struct{ low, high *algebra.Datum }

// axis is a column along which fragments are laid out. Its spans are a quick outer bound on what a condition
// lets through; the exact questions go to package logic.
type axis struct{ *algebra.Column }

func hasOrder(t algebra.Type) bool {
	return t.Kind != algebra.KindOther && t.Kind != algebra.KindUnknown
}

// hasBounds reports whether statistics can give a type's least and greatest values. Instants in UTC order as their texts do.
func hasBounds(t algebra.Type) bool { return hasOrder(t) || t == algebra.Timestamptz }

func (a axis) compare(x, y *algebra.Datum) int { return algebra.CompareData(a.Type.Kind, *x, *y) }

// before reports whether s ends before t starts.
func (a axis) before(s, t span) bool {
	return s.high != nil && t.low != nil && a.compare(s.high, t.low) < 0
}

func (a axis) isPoint(s span) bool {
	return s.low != nil && s.high != nil && a.compare(s.low, s.high) == 0
}

// count gives the most values that lie in some spans.
func (a axis) count(spans []span) (n float64) {
	for _, s := range spans {
		switch {
		case a.isPoint(s):
			n++
		case a.Type.Kind == algebra.KindInt && s.low != nil && s.high != nil:
			n += max(s.high.Number-s.low.Number+1, 0)
		default:
			return math.Inf(1)
		}
	}
	return n
}

func (a axis) intersect(s, t span) span {
	if s.low == nil || t.low != nil && a.compare(t.low, s.low) > 0 {
		s.low = t.low
	}
	if s.high == nil || t.high != nil && a.compare(t.high, s.high) < 0 {
		s.high = t.high
	}
	return s
}

func (a axis) hull(spans []span) span {
	all := spans[0]
	for _, s := range spans[1:] {
		if all.low != nil && (s.low == nil || a.compare(s.low, all.low) < 0) {
			all.low = s.low
		}
		if all.high != nil && (s.high == nil || a.compare(s.high, all.high) > 0) {
			all.high = s.high
		}
	}
	return all
}

// spans covers the values for which all conjuncts may be true. It gives nil if it cannot narrow them, or if they
// may be true of NULL.
func (a axis) spans(conjuncts algebra.List) []span {
	var result []span
	for _, x := range conjuncts {
		spans := a.spansOf(x)
		if len(spans) > len(result) {
			spans, result = result, spans
		}
		if spans == nil {
			continue
		}
		limit := a.hull(spans)
		for i := range result {
			result[i] = a.intersect(result[i], limit)
		}
	}
	return result
}

func (a axis) spansOf(x *algebra.Scalar) (spans []span) {
	switch {
	case x.Op == algebra.And:
		return a.spans(x.Args)
	case x.Op == algebra.Or:
		for _, arm := range x.Args {
			more := a.spansOf(arm)
			if more == nil {
				return nil
			}
			spans = append(spans, more...)
		}
	case x.Op == algebra.In && x.Args[0] == a.Ref() && !slices.ContainsFunc(x.Args[1:], a.isNoBound):
		for _, value := range x.Args[1:] {
			spans = append(spans, span{&value.Value, &value.Value})
		}
	case x.Op.IsComparison():
		op, left, right := x.Op, x.Args[0], x.Args[1]
		if right == a.Ref() {
			op, left, right = op.Mirrored(), right, left
		}
		switch {
		case left != a.Ref() || a.isNoBound(right):
		case op == algebra.Eq:
			return []span{{&right.Value, &right.Value}}
		case op == algebra.Lt || op == algebra.Le:
			return []span{{high: &right.Value}}
		case op == algebra.Gt || op == algebra.Ge:
			return []span{{low: &right.Value}}
		}
	}
	return spans
}

func (a axis) isNoBound(x *algebra.Scalar) bool {
	alike := x.Type.Kind == a.Type.Kind || x.Type.IsNumber() && a.Type.IsNumber()
	return x.Op != algebra.Const || x.Value.Null || !alike || !hasOrder(a.Type)
}
