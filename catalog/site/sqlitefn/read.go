package sqlitefn

import (
	"database/sql/driver"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
)

var typeToRead = memoize(sql.ParseType)

// read is pg_read(value, type), which gives our stored form of what another program has stored.
func read(_ *callContext, args []driver.Value) (driver.Value, error) {
	t, err := typeToRead(text(args[1]))
	if err != nil {
		return nil, err
	}
	v := args[0]
	if t.Kind == algebra.KindText {
		t = t.Unbounded() // SQLite enforces no length
	}
	switch held := v.(type) {
	case int64, float64:
		if t.Kind == algebra.KindDate || t.Kind == algebra.KindTimestamp || t == algebra.Timestamptz {
			return nil, fmt.Errorf("the number %s is not a valid %s: its unit is unknown", text(v), t)
		}
		// SQLite spells a whole float with a point.
		if _, isFloat := v.(float64); isFloat && t.IsText() && !strings.ContainsAny(text(v), ".eI") {
			v = text(v) + ".0"
		}
	case []byte:
		if t == algebra.Bytea {
			return held, nil
		}
		if t == algebra.UUID && len(held) == 16 {
			v = fmt.Sprintf("%x", held)
		} else if !utf8.Valid(held) {
			return nil, fmt.Errorf("the BLOB x'%.30x' is not a valid %s", held, t)
		}
	}
	d, err := Datum(t, v)
	if err != nil {
		return nil, err
	}
	return Value(t, d)
}
