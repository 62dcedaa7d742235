package sqlitefn

import (
	"database/sql/driver"
	"errors"
	"math"
)

var errFloatOverflow = errors.New("value out of range: overflow")

// floatResult fails for a NaN, of which SQLite would make NULL, and for an infinity that came of finite numbers.
func floatResult(result, a, b float64) (driver.Value, error) {
	switch {
	case math.IsNaN(result):
		return nil, errNaN
	case math.IsInf(result, 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0):
		return nil, errFloatOverflow
	}
	return result, nil
}

func floatOperators() []definition {
	operator := func(name string, f func(a, b float64) float64) definition {
		return definition{name, 2, func(args []driver.Value) (driver.Value, error) {
			a, b := float(args[0]), float(args[1])
			return floatResult(f(a, b), a, b)
		}}
	}
	return []definition{
		operator("pg_add", func(a, b float64) float64 { return a + b }),
		operator("pg_sub", func(a, b float64) float64 { return a - b }),
		operator("pg_mul", func(a, b float64) float64 { return a * b }),
	}
}

// floatSum adds in order, as PostgreSQL does. Once a row has left a window it adds the rest anew: to subtract the row
// would leave its rounding error behind.
type floatSum[F float32 | float64] struct {
	values []F
	added  int // how many of them total has
	total  F
	mean   bool
}

func (s *floatSum[F]) Step(_ *callContext, args []driver.Value) error {
	if args[0] != nil {
		s.values = append(s.values, F(float(args[0])))
	}
	return nil
}

func (s *floatSum[F]) WindowInverse(_ *callContext, args []driver.Value) error {
	if args[0] != nil && len(s.values) > 0 {
		s.values, s.added, s.total = s.values[1:], 0, 0
	}
	return nil
}

func (s *floatSum[F]) WindowValue(*callContext) (driver.Value, error) {
	for ; s.added < len(s.values); s.added++ {
		sum := s.total + s.values[s.added]
		if _, err := floatResult(float64(sum), float64(s.total), float64(s.values[s.added])); err != nil {
			return nil, err
		}
		s.total = sum
	}
	switch {
	case len(s.values) == 0:
		return nil, nil
	case s.mean:
		return float64(s.total) / float64(len(s.values)), nil
	}
	return float64(s.total), nil
}

func (*floatSum[F]) Final(*callContext) {}
