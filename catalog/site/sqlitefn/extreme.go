package sqlitefn

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"strings"
)

// collationNamed gives one of our collations, and for any other name the order of bytes.
func collationNamed(name driver.Value) func(a, b string) int {
	switch text(name) {
	case "decimal":
		return compareDecimals
	case "interval":
		return compareIntervals
	}
	return strings.Compare
}

// extreme defines pg_greatest(collation, values…) for a direction of 1, and pg_least for -1. Unlike SQLite's max and
// min, they pass over NULL.
func extreme(direction int) func(*callContext, []driver.Value) (driver.Value, error) {
	return func(_ *callContext, args []driver.Value) (best driver.Value, err error) {
		if len(args) == 0 {
			return nil, errors.New("the name of a collation comes first")
		}
		for _, v := range args[1:] {
			if best == nil || v != nil && compareValues(v, best, args[0]) == direction {
				best = v
			}
		}
		return best, nil
	}
}

func compareValues(a, b, collation driver.Value) int {
	m, wholeA := a.(int64)
	n, wholeB := b.(int64)
	if _, isText := a.(string); isText {
		return collationNamed(collation)(text(a), text(b))
	} else if wholeA && wholeB {
		return cmp.Compare(m, n)
	}
	return cmp.Compare(float(a), float(b))
}
