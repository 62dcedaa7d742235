package site

import (
	"fmt"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// The characters that COPY's text format escapes, and the letter for each.
const (
	escaped = "\\\t\n\r\b\f\v"
	letters = `\tnrbfv`
)

// AppendRow appends a row as a line of the text format of PostgreSQL's COPY.
func AppendRow(line []byte, row []algebra.Datum) []byte {
	for i, d := range row {
		if i > 0 {
			line = append(line, '\t')
		}
		switch {
		case d.Null:
			line = append(line, `\N`...)
		case !strings.ContainsAny(d.Text, escaped):
			line = append(line, d.Text...)
		default:
			for _, c := range []byte(d.Text) {
				if at := strings.IndexByte(escaped, c); at >= 0 {
					line, c = append(line, '\\'), letters[at]
				}
				line = append(line, c)
			}
		}
	}
	return append(line, '\n')
}

// ParseRow reads such a line into row, which has a place for each type. Further fields are dropped.
func ParseRow(line string, types []algebra.Type, row []algebra.Datum) (err error) {
	rest, more := strings.TrimSuffix(line, "\n"), true
	for i, t := range types {
		if !more {
			return fmt.Errorf("a row has %d columns, and %d were expected", i, len(types))
		}
		var field string
		if field, rest, more = strings.Cut(rest, "\t"); field == `\N` {
			row[i] = algebra.Datum{Null: true}
		} else if row[i], err = algebra.ParseDatum(t.Unbounded(), unescape(field)); err != nil {
			return err
		}
	}
	return nil
}

func unescape(field string) string {
	if !strings.Contains(field, `\`) {
		return field
	}
	text := make([]byte, 0, len(field))
	for i := 0; i < len(field); i++ {
		c := field[i]
		if c == '\\' && i+1 < len(field) {
			i++
			if c = field[i]; strings.IndexByte(letters, c) >= 0 {
				c = escaped[strings.IndexByte(letters, c)]
			}
		}
		text = append(text, c)
	}
	return string(text)
}
