package sqlitefn

import (
	"cmp"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// compareDecimals orders numerics by their digits, without reading them as numbers.
func compareDecimals(a, b string) int {
	classA, classB := class(a), class(b)
	if classA != classB || a == b {
		return cmp.Compare(classA, classB)
	}
	wholeA, fractionA, _ := strings.Cut(a, ".")
	wholeB, fractionB, _ := strings.Cut(b, ".")
	order := cmp.Or(
		cmp.Compare(len(wholeA), len(wholeB)),
		strings.Compare(wholeA, wholeB),
		strings.Compare(strings.TrimRight(fractionA, "0"), strings.TrimRight(fractionB, "0")),
	)
	if classA < 0 {
		return -order
	}
	return order
}

// class orders minus infinity, negative numbers, the other numbers, infinity and NaN.
func class(numeric string) int {
	switch {
	case numeric == "NaN":
		return 2
	case numeric == "Infinity":
		return 1
	case numeric == "-Infinity":
		return -2
	case strings.HasPrefix(numeric, "-"):
		return -1
	}
	return 0
}

func compareIntervals(a, b string) int {
	x, errX := algebra.ParseSpan(a)
	y, errY := algebra.ParseSpan(b)
	if errX != nil || errY != nil {
		return strings.Compare(a, b)
	}
	days := (x.Months-y.Months)*30 + x.Days - y.Days + x.Microseconds/microsPerDay - y.Microseconds/microsPerDay
	micros := x.Microseconds%microsPerDay - y.Microseconds%microsPerDay
	return cmp.Or(cmp.Compare(days+micros/microsPerDay, 0), cmp.Compare(micros%microsPerDay, 0))
}
