package sqlitefn

import (
	"database/sql/driver"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
)

// Value gives what SQLite stores for a value of a type.
func Value(t algebra.Type, d algebra.Datum) (driver.Value, error) {
	switch {
	case d.Null:
		return nil, nil
	case t.Kind == algebra.KindBool:
		return int64(d.Number), nil
	case t.Kind == algebra.KindInt:
		return strconv.ParseInt(d.Text, 10, 64)
	case t.Name == "jsonb":
		return respellJSON(d.Text)
	case t.Kind == algebra.KindOther:
		return algebra.Respell(t, d.Text)
	case t.Kind != algebra.KindFloat:
		return d.Text, nil
	case d.Text == "NaN":
		return nil, errNaN
	case t.Size == 4:
		return float64(float32(d.Number)), nil
	}
	return d.Number, nil
}

// stored gives what SQLite stores for a text in PostgreSQL's input syntax.
func stored(t algebra.Type, text string) (driver.Value, error) {
	d, err := algebra.ParseDatum(t, text)
	if err != nil {
		return nil, err
	}
	return Value(t, d)
}

// Datum reads what SQLite gave for a column of a type.
func Datum(t algebra.Type, v driver.Value) (algebra.Datum, error) {
	switch v := v.(type) {
	case nil:
		return algebra.Datum{Null: true}, nil
	case float64:
		if t.Kind == algebra.KindInt && v == math.Trunc(v) {
			return algebra.ParseDatum(t, strconv.FormatFloat(v, 'f', 0, 64))
		}
	case time.Time: // the driver's reading of a column that was declared as a date
		return algebra.ParseDatum(t, timestamp(v))
	}
	return algebra.ParseDatum(t, text(v))
}

func text(v driver.Value) string {
	switch v := v.(type) {
	case string:
		return v
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case []byte:
		return string(v)
	}
	return fmt.Sprint(v)
}

func integer(v driver.Value) int64 {
	if n, ok := v.(int64); ok {
		return n
	}
	return int64(float(v))
}

func float(v driver.Value) float64 {
	switch v := v.(type) {
	case float64:
		return v
	case int64:
		return float64(v)
	}
	f, _ := strconv.ParseFloat(text(v), 64)
	return f
}
