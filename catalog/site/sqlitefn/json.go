package sqlitefn

import (
	"cmp"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
)

// maxJSONDepth bounds the work, as each level is read once for each level above it.
const maxJSONDepth = 100

// respellJSON gives a jsonb as PostgreSQL prints it.
func respellJSON(source string) (string, error) {
	var out strings.Builder
	var value json.RawMessage
	err := json.Unmarshal([]byte(source), &value)
	if err == nil {
		err = writeJSON(&out, value, 0)
	}
	if err != nil {
		return "", fmt.Errorf("%.60q is not a valid jsonb: %w", source, err)
	}
	return out.String(), nil
}

// writeJSON writes a value that is known to be well formed.
func writeJSON(out *strings.Builder, value json.RawMessage, depth int) (err error) {
	if depth > maxJSONDepth {
		return fmt.Errorf("an SQLite site holds at most %d levels", maxJSONDepth)
	}
	switch value[0] {
	case '{':
		var members map[string]json.RawMessage
		err = json.Unmarshal(value, &members)
		shortestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }
		out.WriteByte('{')
		for i, key := range slices.SortedFunc(maps.Keys(members), shortestFirst) {
			out.WriteString(separator(i) + quoteJSON(key) + ": ")
			err = cmp.Or(err, writeJSON(out, members[key], depth+1))
		}
		out.WriteByte('}')
	case '[':
		var elements []json.RawMessage
		err = json.Unmarshal(value, &elements)
		out.WriteByte('[')
		for i, element := range elements {
			out.WriteString(separator(i))
			err = cmp.Or(err, writeJSON(out, element, depth+1))
		}
		out.WriteByte(']')
	case '"':
		var s string
		err = json.Unmarshal(value, &s)
		out.WriteString(quoteJSON(s))
	case 't', 'f', 'n':
		out.Write(value)
	default:
		var number algebra.Datum
		number, err = algebra.ParseDatum(algebra.Numeric, string(value))
		out.WriteString(number.Text)
	}
	return err
}

func separator(position int) string {
	if position == 0 {
		return ""
	}
	return ", "
}

// quoteJSON escapes no more than PostgreSQL does, which is less than package json does.
func quoteJSON(s string) string {
	const special, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	quoted := []byte{'"'}
	for _, c := range []byte(s) {
		switch i := strings.IndexByte(special, c); {
		case i >= 0:
			quoted = append(quoted, '\\', letters[i])
		case c < ' ':
			quoted = fmt.Appendf(quoted, `\u%04x`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

// stringOrFraction matches a string, or the fraction of a number, in a jsonb as it is stored.
var stringOrFraction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:\\.|[^"\\])*"|\.\d+`) })

// compareJSON takes 1.0 for 1, as jsonb does. Only equality follows PostgreSQL's; the order is arbitrary.
func compareJSON(a, b string) int {
	trimmed := func(s string) string {
		if !strings.Contains(s, ".") {
			return s
		}
		return stringOrFraction().ReplaceAllStringFunc(s, func(token string) string { return strings.TrimRight(token, "0.") })
	}
	return strings.Compare(trimmed(a), trimmed(b))
}

// member gives what a key or a position finds in a jsonb, or nil.
func member(document, key driver.Value) json.RawMessage {
	source := []byte(text(document))
	position, isPosition := key.(int64)
	if !isPosition {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(source, &members) // any other value has no members
		return members[text(key)]
	}
	var elements []json.RawMessage
	if json.Unmarshal(source, &elements) != nil || elements == nil {
		if len(source) == 0 || source[0] == '{' {
			return nil
		}
		elements = []json.RawMessage{source} // PostgreSQL keeps a scalar as an array of one
	}
	if position < 0 {
		position += int64(len(elements))
	}
	if position < 0 || position >= int64(len(elements)) {
		return nil
	}
	return elements[position]
}

func jsonFunctions() []definition {
	return []definition{
		{"pg_json_member", 2, func(args []driver.Value) (driver.Value, error) {
			if found := member(args[0], args[1]); found != nil {
				return string(found), nil
			}
			return nil, nil
		}},
		{"pg_json_text", 2, func(args []driver.Value) (driver.Value, error) {
			switch found := member(args[0], args[1]); {
			case found == nil || found[0] == 'n':
				return nil, nil
			case found[0] == '"':
				var s string
				err := json.Unmarshal(found, &s)
				return s, err
			default:
				return string(found), nil
			}
		}},
	}
}
