package sqlitefn

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/shopspring/decimal"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
)

// significantDigits is the least that PostgreSQL gives a result that is not exact.
const significantDigits = 16

// maxPowerDigits bounds the size of a power, and so the time that it takes.
const maxPowerDigits = 2000

var (
	errOverflow  = errors.New("value overflows numeric format")
	errLogarithm = errors.New("cannot take the logarithm of zero or of a negative number")
)

func exact(v driver.Value) (decimal.Decimal, error) {
	if n, ok := v.(int64); ok {
		return decimal.NewFromInt(n), nil
	}
	d, err := decimal.NewFromString(text(v))
	if err != nil {
		return d, fmt.Errorf("an SQLite site cannot compute with the number %.40q", text(v))
	}
	return d, nil
}

func scale(d decimal.Decimal) int32 { return max(-d.Exponent(), 0) }

func spell(d decimal.Decimal) string { return d.StringFixed(scale(d)) }

// onDecimals defines a function of one or two numerics. A single argument is both a and b.
func onDecimals(name string, f func(a, b decimal.Decimal) (decimal.Decimal, error)) definition {
	return definition{name, 1, func(args []driver.Value) (driver.Value, error) {
		a, errA := exact(args[0])
		b, errB := exact(args[len(args)-1])
		if errA != nil || errB != nil {
			return nil, errors.Join(errA, errB)
		}
		d, err := f(a, b)
		return spell(d), err
	}}
}

func decimalFunctions() []definition {
	type number = decimal.Decimal
	log := onDecimals("", logarithm).compute
	commonLog := func(args []driver.Value) (driver.Value, error) {
		if len(args) == 1 {
			args = []driver.Value{int64(10), args[0]}
		}
		return log(args)
	}
	return []definition{
		onDecimals("dec_add", func(a, b number) (number, error) { return a.Add(b), nil }),
		onDecimals("dec_sub", func(a, b number) (number, error) { return a.Sub(b), nil }),
		onDecimals("dec_mul", func(a, b number) (number, error) { return a.Mul(b), nil }),
		onDecimals("dec_div", func(a, b number) (number, error) { return divide(algebra.Div, a, b) }),
		onDecimals("dec_mod", func(a, b number) (number, error) { return divide(algebra.Mod, a, b) }),
		onDecimals("dec_whole_div", func(a, b number) (number, error) {
			if b.IsZero() {
				return b, errDivisionByZero
			}
			whole, _ := a.QuoRem(b, 0)
			return whole, nil
		}),
		// A standard deviation has the places of its variance.
		onDecimals("dec_root", func(a, _ number) (number, error) {
			if a.IsNegative() {
				return a, errors.New("cannot take square root of a negative number")
			}
			return squareRoot(a, scale(a)), nil
		}),
		{"dec_width_bucket", 4, exactBucket},
		{"dec_to_char", 2, formatNumber},
		onDecimals("dec_sqrt", func(a, _ number) (number, error) {
			if a.IsNegative() {
				return a, errors.New("cannot take square root of a negative number")
			}
			groups := (int32(a.NumDigits())+a.Exponent()-1)>>2 + 1 // PostgreSQL counts digits in fours
			if a.IsZero() {
				groups = 1
			}
			return squareRoot(a, max(significantDigits-2*groups+1, scale(a))), nil
		}),
		onDecimals("dec_power", power),
		onDecimals("dec_exp", func(a, _ number) (number, error) { return exponential(a, scale(a)) }),
		onDecimals("dec_ln", func(a, _ number) (number, error) {
			d, err := naturalLog(a)
			return d.Round(max(significantDigits-logMagnitude(a), scale(a))), err
		}),
		{"dec_log", 1, commonLog},
		{"dec_log10", 1, commonLog},
	}
}

// divide gives a quotient or a remainder at the scale that PostgreSQL chooses.
func divide(op *algebra.Op, a, b decimal.Decimal) (decimal.Decimal, error) {
	if b.IsZero() {
		return b, errDivisionByZero
	}
	constant := func(d decimal.Decimal) *algebra.Scalar {
		return algebra.NewConst(algebra.Numeric, algebra.Datum{Text: spell(d)})
	}
	result, ok := logic.Eval(algebra.NewScalar(op, constant(a), constant(b)), nil)
	if !ok {
		return b, errOverflow
	}
	return exact(result.Text)
}

func exactBucket(args []driver.Value) (driver.Value, error) {
	x, errX := exact(args[0])
	low, errLow := exact(args[1])
	high, errHigh := exact(args[2])
	if err := errors.Join(errX, errLow, errHigh); err != nil {
		return nil, err
	}
	return bucket(high.Cmp(low), x.Cmp(low), x.Cmp(high), integer(args[3]), func() int64 {
		whole, _ := x.Sub(low).Mul(decimal.NewFromInt(integer(args[3]))).QuoRem(high.Sub(low), 0)
		return whole.IntPart()
	})
}

func squareRoot(d decimal.Decimal, places int32) decimal.Decimal {
	root := new(big.Int).Sqrt(d.Shift(2 * (places + 1)).BigInt())
	return decimal.NewFromBigInt(root, -places-1).Round(places)
}

// inexactScale gives the places for a result whose common logarithm is about magnitude.
func inexactScale(magnitude float64, least int32) int32 {
	return max(significantDigits-int32(magnitude), least)
}

// workingPlaces is the precision of a logarithm on the way to another result.
const workingPlaces = 40

func naturalLog(d decimal.Decimal) (decimal.Decimal, error) {
	if !d.IsPositive() {
		return d, errLogarithm
	}
	return d.Ln(workingPlaces)
}

// logMagnitude is PostgreSQL's estimate of the place of the first digit of d's natural logarithm.
func logMagnitude(d decimal.Decimal) int32 {
	switch rest := d.Sub(decimal.NewFromInt(1)).Abs(); {
	case rest.IsZero() || !d.IsPositive():
		return 0
	case rest.LessThanOrEqual(decimal.New(1, -1)):
		return int32(rest.NumDigits()) + rest.Exponent() - 1
	}
	log, _ := d.Ln(significantDigits)
	return int32(math.Log10(log.Abs().InexactFloat64()))
}

func logarithm(base, d decimal.Decimal) (decimal.Decimal, error) {
	x, errX := naturalLog(d)
	y, errY := naturalLog(base)
	switch {
	case errX != nil || errY != nil:
		return d, errLogarithm
	case y.IsZero():
		return d, errDivisionByZero
	}
	return x.DivRound(y, max(significantDigits-logMagnitude(d)+logMagnitude(base), scale(base), scale(d), 0)), nil
}

func exponential(d decimal.Decimal, leastScale int32) (decimal.Decimal, error) {
	magnitude := d.InexactFloat64() * math.Log10E
	if math.Abs(magnitude) > workingPlaces*2 {
		return d, errOverflow
	}
	places := inexactScale(magnitude, leastScale)
	result, err := d.ExpTaylor(places + significantDigits)
	return result.Round(places), err
}

// fractionalPower takes the scale from a rough logarithm, as PostgreSQL does, and the digits from a finer one.
func fractionalPower(a, b decimal.Decimal) (decimal.Decimal, error) {
	log, err := naturalLog(a)
	if err != nil {
		return a, errors.New("a negative number raised to a non-integer power yields a complex result")
	}
	rough := max(8-logMagnitude(a), 0)
	magnitude := log.Round(rough).Mul(b).Round(rough).InexactFloat64() * math.Log10E
	if math.Abs(magnitude) > workingPlaces*2 {
		return a, errOverflow
	}
	places := inexactScale(magnitude, max(scale(a), scale(b)))
	if digits := int32(magnitude) + places + significantDigits; digits > workingPlaces {
		if log, err = a.Ln(digits); err != nil {
			return a, err
		}
	}
	result, err := log.Mul(b).ExpTaylor(places + significantDigits)
	return result.Round(places), err
}

func power(a, b decimal.Decimal) (decimal.Decimal, error) {
	places := max(significantDigits, scale(a))
	switch {
	case b.IsZero():
		return decimal.NewFromInt(1).Round(places), nil
	case a.IsZero() && b.IsNegative():
		return a, errors.New("zero raised to a negative power is undefined")
	case a.IsZero():
		return a.Round(places), nil
	case !b.IsInteger():
		return fractionalPower(a, b)
	case b.Abs().InexactFloat64()*float64(a.NumDigits()) > maxPowerDigits*significantDigits:
		return a, errOverflow
	}
	result, err := a.PowInt32(int32(b.Abs().IntPart()))
	if err == nil && b.IsNegative() {
		result = decimal.NewFromInt(1).DivRound(result, places)
	}
	return result.Round(places), err
}
