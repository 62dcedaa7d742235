package sqlitefn

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/planwright/planwright/dsl/algebra"
)

// pair is the arguments of an aggregate for one row. If it has only one, that is both.
type pair struct{ value, detail driver.Value }

// size is about the memory that a pair takes.
func (p pair) size() int {
	size := 48
	for _, v := range [...]driver.Value{p.value, p.detail} {
		switch v := v.(type) {
		case string:
			size += len(v)
		case []byte:
			size += len(v)
		}
	}
	return size
}

// maxGathered is the memory that one group's rows may take. It is Go's, which SQLite's own limit does not count.
const maxGathered = 512 << 20

var errGatheredTooMuch = fmt.Errorf("one group of an aggregate needs more than the %d MiB of memory that it may take", maxGathered>>20)

// gathered is an aggregate that keeps its rows, in the order in which they come.
type gathered struct {
	rows      []pair
	size      int
	keepNulls bool
	result    func(rows []pair) (driver.Value, error) // of one row or more
}

func gatheringAggregates() map[string]func() aggregate {
	of := func(result func([]pair) (driver.Value, error)) func() aggregate {
		return func() aggregate { return &gathered{result: result} }
	}
	all := map[string]func() aggregate{
		"pg_array_agg":           func() aggregate { return &gathered{keepNulls: true, result: spellArray} },
		"pg_string_agg":          of(joinTexts),
		"pg_string_agg_distinct": of(func(rows []pair) (driver.Value, error) { return joinTexts(withoutRepeats(rows)) }),
		"pg_percentile_cont":     of(interpolate),
		"pg_percentile_disc": of(func(rows []pair) (driver.Value, error) {
			fraction, ok, err := percentile(rows)
			if !ok {
				return nil, err
			}
			return rows[max(int(math.Ceil(fraction*float64(len(rows)))), 1)-1].value, nil
		}),
		"pg_mode": of(mode),
	}
	for _, name := range []string{"corr", "covar_pop", "covar_samp", "regr_slope", "regr_intercept", "regr_r2"} {
		all["pg_"+name] = of(func(rows []pair) (driver.Value, error) { return regress(name, rows) })
	}
	return all
}

func (g *gathered) Step(_ *callContext, args []driver.Value) error {
	if len(args) == 0 {
		return errors.New("the aggregate needs an argument")
	}
	if args[0] != nil || g.keepNulls {
		row := pair{args[0], args[len(args)-1]}
		if g.size += row.size(); g.size > maxGathered {
			g.rows = nil // SQLite asks for the result even so
			return errGatheredTooMuch
		}
		g.rows = append(g.rows, row)
	}
	return nil
}

func (g *gathered) WindowInverse(_ *callContext, args []driver.Value) error {
	if len(g.rows) > 0 && (args[0] != nil || g.keepNulls) {
		g.size -= g.rows[0].size()
		g.rows = g.rows[1:]
	}
	return nil
}

func (g *gathered) WindowValue(*callContext) (driver.Value, error) {
	if len(g.rows) == 0 {
		return nil, nil
	}
	return g.result(g.rows)
}

func (*gathered) Final(*callContext) {}

func joinTexts(rows []pair) (driver.Value, error) {
	parts, length := make([]string, 0, 2*len(rows)), 0
	add := func(v driver.Value) {
		parts = append(parts, text(v))
		length += len(parts[len(parts)-1])
	}
	for i, row := range rows {
		if i > 0 && row.detail != nil {
			add(row.detail)
		}
		add(row.value)
	}
	if length > maxText {
		return nil, errTooLong
	}
	return strings.Join(parts, ""), nil
}

func withoutRepeats(rows []pair) (kept []pair) {
	met := map[[2]string]bool{}
	for _, row := range rows {
		if key := [2]string{text(row.value), text(row.detail)}; !met[key] {
			met[key], kept = true, append(kept, row)
		}
	}
	return kept
}

// spellArray gives the text of an array whose elements are texts already.
func spellArray(rows []pair) (driver.Value, error) {
	elements := make([]string, len(rows))
	for i, row := range rows {
		s := text(row.value)
		switch {
		case row.value == nil:
			s = "NULL"
		case s == "" || strings.EqualFold(s, "NULL") || strings.ContainsAny(s, "\"\\{}, \t\n\r\v\f"):
			s = `"` + strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `"`, `\"`) + `"`
		}
		elements[i] = s
	}
	return "{" + strings.Join(elements, ",") + "}", nil
}

// percentile gives the fraction that each row carries. It is false if that is NULL or wrong.
func percentile(rows []pair) (fraction float64, ok bool, err error) {
	if rows[0].detail == nil {
		return 0, false, nil
	}
	if fraction = float(rows[0].detail); fraction < 0 || fraction > 1 {
		return 0, false, errors.New("a percentile must be between 0 and 1")
	}
	return fraction, true, nil
}

func interpolate(rows []pair) (driver.Value, error) {
	fraction, ok, err := percentile(rows)
	if !ok {
		return nil, err
	}
	position, rest := math.Modf(fraction * float64(len(rows)-1))
	low := rows[int(position)].value
	if rest == 0 {
		return low, nil
	}
	high := rows[int(position)+1].value
	if _, isInterval := low.(string); isInterval {
		return interpolateSpans(text(low), text(high), rest)
	}
	// The conversion keeps the product from being fused.
	return floatResult(float(low)+float64(rest*(float(high)-float(low))), float(low), float(high))
}

// mode gives the first value of the first of the longest runs. Each row names the collation of the values.
func mode(rows []pair) (driver.Value, error) {
	compare := collationNamed(rows[0].detail)
	best, longest, start := 0, 0, 0
	for i, row := range rows {
		if compare(text(row.value), text(rows[start].value)) != 0 {
			start = i
		}
		if i-start+1 > longest {
			best, longest = start, i-start+1
		}
	}
	return rows[best].value, nil
}

// regress computes a statistic of the pairs (y, x) from exact sums.
func regress(name string, rows []pair) (driver.Value, error) {
	var n, sumX, sumY, xx, yy, xy decimal.Decimal
	for _, row := range rows {
		if row.detail == nil {
			continue
		}
		y, errY := exact(row.value)
		x, errX := exact(row.detail)
		if errX != nil || errY != nil {
			return nil, errors.Join(errX, errY)
		}
		n, sumX, sumY = n.Add(decimal.NewFromInt(1)), sumX.Add(x), sumY.Add(y)
		xx, yy, xy = xx.Add(x.Mul(x)), yy.Add(y.Mul(y)), xy.Add(x.Mul(y))
	}
	// Each is n times the sum of products of deviations.
	centred := func(products, a, b decimal.Decimal) float64 { return n.Mul(products).Sub(a.Mul(b)).InexactFloat64() }
	sxx, syy, sxy, count := centred(xx, sumX, sumX), centred(yy, sumY, sumY), centred(xy, sumX, sumY), n.InexactFloat64()
	var result float64
	switch name {
	case "covar_pop":
		result = sxy / (count * count)
	case "covar_samp":
		result = sxy / (count * (count - 1))
	case "corr":
		result = sxy / math.Sqrt(sxx*syy)
	case "regr_slope":
		result = sxy / sxx
	case "regr_intercept":
		result = sumY.Mul(xx).Sub(sumX.Mul(xy)).InexactFloat64() / sxx
	case "regr_r2":
		if result = sxy * sxy / (sxx * syy); syy == 0 && sxx != 0 {
			result = 1
		}
	}
	return Value(algebra.Double, algebra.Datum{Null: math.IsNaN(result) || math.IsInf(result, 0) && (sxx == 0 || syy == 0), Number: result})
}
