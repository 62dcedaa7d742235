package sqlitefn

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"

	"github.com/shopspring/decimal"

	"github.com/planwright/planwright/dsl/algebra"
)

var errNaN = errors.New("an SQLite site cannot hold the float NaN")

// onFloats defines a function that fails where its result leaves the finite numbers, as PostgreSQL's do.
func onFloats(name string, f func(a, b float64) float64) definition {
	return definition{"pg_" + name, 1, func(args []driver.Value) (driver.Value, error) {
		a, b := float(args[0]), float(args[len(args)-1])
		result := f(a, b)
		if math.IsNaN(result) || math.IsInf(result, 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0) {
			return nil, fmt.Errorf("%s is undefined or out of range for %v", name, a)
		}
		return result, nil
	}}
}

func onFloat(name string, f func(float64) float64) definition {
	return onFloats(name, func(a, _ float64) float64 { return f(a) })
}

func floatPower(a, b float64) float64 {
	if a < 0 && b != math.Floor(b) || a == 0 && b < 0 {
		return math.NaN()
	}
	return math.Pow(a, b)
}

func numberFunctions() []definition {
	exactQuotient := onDecimals("", func(a, b decimal.Decimal) (decimal.Decimal, error) { return divide(algebra.Div, a, b) })
	return []definition{
		onFloat("double", func(f float64) float64 { return f }),
		onFloat("real", func(f float64) float64 { return float64(float32(f)) }),
		onFloat("sign", func(f float64) float64 { return float64(cmp.Compare(f, 0)) }),
		onFloat("ceil", math.Ceil), onFloat("floor", math.Floor), onFloat("trunc", math.Trunc),
		onFloat("round", math.RoundToEven), onFloat("sqrt", math.Sqrt), onFloat("exp", math.Exp),
		onFloat("ln", math.Log), onFloat("log", math.Log10), onFloat("log10", math.Log10), onFloats("power", floatPower),
		onFloat("asin", math.Asin), onFloat("acos", math.Acos),
		{"pg_width_bucket", 4, func(args []driver.Value) (driver.Value, error) {
			x, low, high, count := float(args[0]), float(args[1]), float(args[2]), integer(args[3])
			if math.IsInf(low, 0) || math.IsInf(high, 0) {
				return nil, errors.New("lower and upper bounds must be finite")
			}
			return bucket(cmp.Compare(high, low), cmp.Compare(x, low), cmp.Compare(x, high), count, func() int64 {
				return int64(float64(count) * (x - low) / (high - low))
			})
		}},
		{"pg_div", 2, quotient},
		{"pg_mod", 2, func(args []driver.Value) (driver.Value, error) {
			if integer(args[1]) == 0 {
				return nil, errDivisionByZero
			}
			return integer(args[0]) % integer(args[1]), nil
		}},
		{"pg_quotient", 2, func(args []driver.Value) (driver.Value, error) { // AVG's division
			if float(args[1]) == 0 {
				return nil, nil
			}
			if _, inexact := args[0].(float64); inexact {
				return quotient(args)
			}
			return exactQuotient.compute(args)
		}},
		{"pg_row_count", 1, func(args []driver.Value) (driver.Value, error) {
			if integer(args[0]) < 0 {
				return nil, errors.New("LIMIT and OFFSET must not be negative")
			}
			return args[0], nil
		}},
	}
}

// bucket is width_bucket, given how high compares with low, and the value with each of them.
func bucket(direction, toLow, toHigh int, count int64, inside func() int64) (driver.Value, error) {
	switch {
	case count <= 0 || direction == 0:
		return nil, errors.New("width_bucket needs a count above zero, and bounds that differ")
	case toLow == -direction:
		return int64(0), nil
	case toHigh != -direction:
		return count + 1, nil
	}
	return inside() + 1, nil
}

func quotient(args []driver.Value) (driver.Value, error) {
	if float(args[1]) == 0 {
		return nil, errDivisionByZero
	}
	a, wholeA := args[0].(int64)
	b, wholeB := args[1].(int64)
	if wholeA && wholeB {
		return a / b, nil
	}
	return floatResult(float(args[0])/float(args[1]), float(args[0]), float(args[1]))
}
