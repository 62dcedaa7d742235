//go:build !wasm

package site

import (
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/planwright/planwright/catalog/site/sqlitefn"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// The most digits of a DECIMAL, and the most of those after the point. A numeric of no stated size has both.
const decimalDigits, decimalScale = 65, 30

// fitsDecimal reports whether a numeric type is declared as it is.
func fitsDecimal(t algebra.Type) bool {
	return t.Size > 0 && t.Size <= decimalDigits && t.Scale >= 0 && t.Scale <= min(t.Size, decimalScale)
}

// mysqlLiteral spells a value for a column of its type, or refuses one that the column would change.
func mysqlLiteral(t algebra.Type, d algebra.Datum) (string, error) {
	t, text, fits := withoutPrecision(t), d.Text, true
	switch {
	case d.Null:
		return "NULL", nil
	case t.Kind == algebra.KindBool:
		return strconv.Itoa(int(d.Number)), nil
	case t.Kind == algebra.KindInt:
		return text, nil
	case t.Kind == algebra.KindNumeric:
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(withoutZeros(text), "-"), ".")
		if !math.IsInf(d.Number, 0) && (fitsDecimal(t) || len(whole) <= decimalDigits-decimalScale && len(fraction) <= decimalScale) {
			return withoutZeros(text), nil
		}
		fits = false
	case t.Kind == algebra.KindFloat:
		if t.Size == 4 {
			d.Number = float64(float32(d.Number))
		}
		if !math.IsInf(d.Number, 0) {
			return strconv.FormatFloat(d.Number, 'e', -1, 64), nil
		}
		fits = false
	case t.Kind == algebra.KindDate || t.Kind == algebra.KindTimestamp:
		_, fits = d.Time()
	case t == algebra.Bytea:
		digits, isHex := strings.CutPrefix(text, `\x`)
		if fits = isHex && strings.Trim(digits, "0123456789abcdef") == ""; fits {
			return "x'" + digits + "'", nil
		}
	case t.Kind == algebra.KindOther:
		// SQLite, too, holds these as PostgreSQL prints them.
		respelled, err := sqlitefn.Value(t, d)
		if err != nil {
			return "", err
		}
		if text = fmt.Sprint(respelled); t == algebra.Timestamptz {
			text, fits = strings.CutSuffix(text, "+00")
		}
	}
	if !fits {
		return "", fmt.Errorf("a MySQL site cannot hold the %s %.80q", t, d.Text)
	}
	return sqlgen.MySQL.Literal(text), nil
}

// withoutPrecision gives timestamp for timestamp(3), and so on: they are declared alike.
func withoutPrecision(t algebra.Type) algebra.Type {
	if t.Kind == algebra.KindOther && strings.HasPrefix(t.Name, "time") && strings.HasSuffix(t.Name, ")") {
		return algebra.TypeOfEntry(nil, t.Entry())
	}
	return t
}

// withoutZeros drops the zeros that end a fraction.
func withoutZeros(numeric string) string {
	if !strings.Contains(numeric, ".") {
		return numeric
	}
	return strings.TrimSuffix(strings.TrimRight(numeric, "0"), ".")
}

// mysqlDatum reads what the server gave for a column of a type.
func mysqlDatum(t algebra.Type, v driver.Value) (algebra.Datum, error) {
	var text string
	switch v := v.(type) {
	case nil:
		return algebra.Datum{Null: true}, nil
	case []byte:
		if t == algebra.Bytea {
			return algebra.Datum{Text: `\x` + hex.EncodeToString(v)}, nil
		}
		if text = string(v); !utf8.Valid(v) {
			return algebra.Datum{}, fmt.Errorf("the bytes x'%.30x' are not a valid %s", v, t)
		}
	default:
		text = fmt.Sprint(v)
	}
	t = withoutPrecision(t)
	switch _, fraction, _ := strings.Cut(text, "."); {
	// Such zeros are the column's, or a division's, and not the value's.
	case t.Kind == algebra.KindNumeric && len(fraction) >= decimalScale && t.Size == 0,
		t.Kind == algebra.KindInt, t.Kind == algebra.KindBool:
		text = withoutZeros(text)
	case t == algebra.Timestamptz || t == algebra.TimeOfDay:
		respelled, err := algebra.Respell(t, text)
		return algebra.Datum{Text: respelled}, err
	case t.Kind == algebra.KindText:
		t = t.Unbounded()
	}
	return algebra.ParseDatum(t, text)
}
