package logic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

const microsPerDay = 86400e6

func isExact(k algebra.Kind) bool  { return k == algebra.KindInt || k == algebra.KindNumeric }
func isMoment(k algebra.Kind) bool { return k == algebra.KindDate || k == algebra.KindTimestamp }

// holds reports whether a comparison is true of values in that order.
func holds(op *algebra.Op, order int) bool {
	switch {
	case order < 0:
		return op == algebra.Lt || op == algebra.Le || op == algebra.Ne
	case order > 0:
		return op == algebra.Gt || op == algebra.Ge || op == algebra.Ne
	}
	return op == algebra.Eq || op == algebra.Le || op == algebra.Ge
}

// compareOperands orders two values that are not NULL, if it is sure how PostgreSQL would.
func compareOperands(a, b operand) (int, bool) {
	kind := max(a.Kind, b.Kind)
	switch {
	case a.IsNumber() && b.IsNumber(), isMoment(a.Kind) && isMoment(b.Kind):
	case a.IsText() && b.IsText():
		// Beside a char(n), the trailing blanks of a text count and those of a varchar do not.
		if a.Kind != b.Kind && (strings.HasSuffix(a.Text, " ") || strings.HasSuffix(b.Text, " ")) {
			return 0, false
		}
	case a.Type == b.Type && algebra.IsSettled(a.Type, a.Text) && algebra.IsSettled(b.Type, b.Text):
	case a.Type == b.Type && a.Labels() != nil:
		x, y := slices.Index(a.Labels(), a.Text), slices.Index(a.Labels(), b.Text)
		return cmp.Compare(x, y), x >= 0 && y >= 0
	case a.Kind != b.Kind || kind == algebra.KindOther || kind == algebra.KindUnknown:
		return 0, false
	}
	return compareValues(kind, &a.Datum, &b.Datum), true
}

func compareValues(kind algebra.Kind, a, b *algebra.Datum) int {
	switch kind {
	case algebra.KindNumeric, algebra.KindFloat:
		if a.Text == "NaN" || b.Text == "NaN" {
			return cmp.Compare(boolean(a.Text == "NaN").Number, boolean(b.Text == "NaN").Number)
		}
	case algebra.KindInterval:
		if a.Number == b.Number && a.Text != b.Text { // Number may have lost microseconds
			x, _ := algebra.ParseSpan(a.Text)
			y, _ := algebra.ParseSpan(b.Text)
			return cmp.Compare(((x.Months-y.Months)*30+x.Days-y.Days)*microsPerDay+x.Microseconds, y.Microseconds)
		}
	}
	return algebra.CompareData(kind, *a, *b)
}
