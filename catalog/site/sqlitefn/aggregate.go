package sqlitefn

import (
	"database/sql/driver"
	"errors"

	"github.com/shopspring/decimal"

	"github.com/planwright/planwright/dsl/algebra"
)

func aggregates() map[string]func() aggregate {
	summing := func(squares bool, result func(*sums) (decimal.Decimal, bool, error)) func() aggregate {
		return func() aggregate { return &sums{wantSquares: squares, result: result} }
	}
	spread := func(lost int64, root bool) func() aggregate {
		return summing(true, func(s *sums) (decimal.Decimal, bool, error) { return s.spread(lost, root) })
	}
	return map[string]func() aggregate{
		"pg_single":    func() aggregate { return &single{} },
		"pg_bit_or":    func() aggregate { return &bitUnion{} },
		"pg_sum":       func() aggregate { return &floatSum[float64]{} },
		"pg_avg":       func() aggregate { return &floatSum[float64]{mean: true} },
		"pg_sum_real":  func() aggregate { return &floatSum[float32]{} },
		"interval_sum": func() aggregate { return &spans{} },
		"interval_avg": func() aggregate { return &spans{mean: true} },
		"dec_sum":      summing(false, func(s *sums) (decimal.Decimal, bool, error) { return s.total, true, nil }),
		"dec_avg": summing(false, func(s *sums) (decimal.Decimal, bool, error) {
			mean, err := divide(algebra.Div, s.total, decimal.NewFromInt(s.count))
			return mean, true, err
		}),
		"pg_var_pop": spread(0, false), "pg_var_samp": spread(1, false), "pg_variance": spread(1, false),
		"pg_stddev_pop": spread(0, true), "pg_stddev_samp": spread(1, true), "pg_stddev": spread(1, true),
	}
}

// sums adds exactly, so that a row can leave a window without a trace.
type sums struct {
	count          int64
	total, squares decimal.Decimal
	scales         []int64 // how many values have each scale
	wantSquares    bool
	floats         bool // the input is of floats, and so is the result
	result         func(*sums) (value decimal.Decimal, defined bool, err error)
}

func (s *sums) Step(_ *callContext, args []driver.Value) error {
	return s.take(args[0], 1, decimal.Decimal.Add)
}

func (s *sums) WindowInverse(_ *callContext, args []driver.Value) error {
	return s.take(args[0], -1, decimal.Decimal.Sub)
}

func (s *sums) take(v driver.Value, rows int64, combine func(a, b decimal.Decimal) decimal.Decimal) error {
	if v == nil {
		return nil
	}
	d, err := exact(v)
	if err != nil {
		return err
	}
	s.count += rows
	s.scales = append(s.scales, make([]int64, max(int(scale(d))+1-len(s.scales), 0))...)
	s.scales[scale(d)] += rows
	s.total = combine(s.total, d)
	if s.wantSquares {
		_, s.floats = v.(float64)
		s.squares = combine(s.squares, d.Mul(d))
	}
	return nil
}

func (s *sums) WindowValue(*callContext) (driver.Value, error) {
	if s.count == 0 {
		return nil, nil
	}
	for s.scales[len(s.scales)-1] == 0 {
		s.scales = s.scales[:len(s.scales)-1]
	}
	places := int32(len(s.scales) - 1)
	s.total, s.squares = s.total.Round(places), s.squares.Round(2*places)
	value, defined, err := s.result(s)
	switch {
	case err != nil || !defined:
		return nil, err
	case s.floats:
		return value.InexactFloat64(), nil
	}
	return spell(value), nil
}

func (*sums) Final(*callContext) {}

// spread gives the variance with some degrees of freedom lost, or its root.
func (s *sums) spread(lost int64, root bool) (decimal.Decimal, bool, error) {
	n := decimal.NewFromInt(s.count)
	numerator := n.Mul(s.squares).Sub(s.total.Mul(s.total))
	if s.count <= lost || !numerator.IsPositive() {
		return decimal.NewFromInt(0), s.count > lost, nil
	}
	if s.floats { // a numeric's scale would keep fewer digits than a float has
		numerator = numerator.Round(scale(numerator) + 2*significantDigits)
	}
	variance, err := divide(algebra.Div, numerator, n.Mul(decimal.NewFromInt(s.count-lost)))
	if err == nil && root {
		variance = squareRoot(variance, scale(variance))
	}
	return variance, true, err
}

// spans adds intervals.
type spans struct {
	count int64
	total algebra.Span
	mean  bool
}

func (s *spans) Step(_ *callContext, args []driver.Value) error { return s.take(args[0], 1) }

func (s *spans) WindowInverse(_ *callContext, args []driver.Value) error {
	return s.take(args[0], -1)
}

func (s *spans) take(v driver.Value, sign int64) error {
	if v == nil {
		return nil
	}
	span, err := algebra.ParseSpan(text(v))
	s.count += sign
	s.total.Months += sign * span.Months
	s.total.Days += sign * span.Days
	s.total.Microseconds += sign * span.Microseconds
	return err
}

func (s *spans) WindowValue(*callContext) (driver.Value, error) {
	switch {
	case s.count == 0:
		return nil, nil
	case s.mean:
		return scaleSpan(s.total, func(n float64) float64 { return n / float64(s.count) })
	}
	return s.total.Datum().Text, nil
}

func (*spans) Final(*callContext) {}

// single gives the value of the only row.
type single struct {
	value driver.Value
	met   bool
}

func (s *single) Step(_ *callContext, args []driver.Value) error {
	if s.met {
		return errors.New("more than one row returned by a subquery used as an expression")
	}
	s.value, s.met = args[0], true
	return nil
}

func (s *single) WindowInverse(*callContext, []driver.Value) error {
	*s = single{}
	return nil
}

func (s *single) WindowValue(*callContext) (driver.Value, error) { return s.value, nil }

func (*single) Final(*callContext) {}
