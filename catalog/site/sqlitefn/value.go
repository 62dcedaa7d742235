package sqlitefn

import (
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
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
	case t == algebra.Bytea:
		return blob(d.Text)
	case t.Kind == algebra.KindOther:
		return algebra.Respell(t, d.Text)
	case isMisordered(t, d):
		return nil, fmt.Errorf("an SQLite site cannot hold the %s %q: it would not keep its order", t, d.Text)
	case t.Kind != algebra.KindFloat:
		return d.Text, nil
	case d.Text == "NaN":
		return nil, errNaN
	case t.Size == 4:
		return float64(float32(d.Number)), nil
	}
	return d.Number, nil
}

// isMisordered reports whether a value's text would sort elsewhere than the value does.
func isMisordered(t algebra.Type, d algebra.Datum) bool {
	if t.Kind == algebra.KindDate || t.Kind == algebra.KindTimestamp {
		return strings.HasSuffix(d.Text, " BC") || strings.IndexByte(d.Text, '-') > len("9999")
	}
	return t.Kind == algebra.KindInterval && math.IsInf(d.Number, 0)
}

func blob(text string) (driver.Value, error) {
	d, err := algebra.ParseDatum(algebra.Bytea, text)
	digits, isHex := strings.CutPrefix(d.Text, `\x`)
	// A nil slice would be NULL.
	bytes, invalid := hex.AppendDecode([]byte{}, []byte(digits))
	if err != nil || !isHex || invalid != nil {
		return nil, fmt.Errorf("%.60q is not a valid bytea", text)
	}
	return bytes, nil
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
	case []byte:
		if t == algebra.Bytea {
			return algebra.Datum{Text: `\x` + hex.EncodeToString(v)}, nil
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
