package sql

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// ParseType reads a type as PostgreSQL spells it. A name that it does not know is a type of [algebra.KindOther].
func ParseType(text string) (algebra.Type, error) {
	if q, err := parsePart("SELECT NULL::", diag.Source{Text: text}); err == nil && len(q.TargetList) == 1 {
		item := q.TargetList[0].GetResTarget()
		if cast := item.Val.GetTypeCast(); item.Name == "" && cast.GetArg().GetAConst() != nil {
			return typeNamed(cast.TypeName)
		}
	}
	return algebra.Type{}, fmt.Errorf("%q is not a SQL type", text)
}

// typeNamed gives the type that a parsed name means.
func typeNamed(node *ast.TypeName) (algebra.Type, error) {
	name := builtinName(node.Names)
	var modifiers []int32
	for _, modifier := range node.Typmods {
		if number := modifier.GetAConst().GetIval(); number != nil {
			modifiers = append(modifiers, number.Ival)
		}
	}
	t, known := plainType(name)
	switch {
	case name == algebra.Timestamptz.Name: // as with timestamp, only a cast heeds its precision
		t = algebra.Timestamptz
	case !known:
		t = algebra.Type{Kind: algebra.KindOther, Name: spellType(name, modifiers)}
	case len(modifiers) == 0:
	case t.Kind == algebra.KindNumeric:
		t.Size = modifiers[0]
		if len(modifiers) > 1 {
			t.Scale = modifiers[1]
		}
		if t.Size < 1 || t.Size > 1000 || t.Scale < -1000 || t.Scale > 1000 || len(modifiers) > 2 {
			return t, fmt.Errorf("numeric takes a precision from 1 to 1000, and a scale from -1000 to 1000")
		}
	case t.IsText() && name != "text":
		const longest = 10 << 20
		if t.Size = modifiers[0]; t.Size < 1 || t.Size > longest {
			return t, fmt.Errorf("the length of a text type must be from 1 to %d", longest)
		}
	case t.Kind != algebra.KindTimestamp && t.Kind != algebra.KindInterval:
		return t, fmt.Errorf("type %s takes no length or precision", t)
	}
	if len(node.ArrayBounds) > 0 {
		t = algebra.Type{Kind: algebra.KindOther, Name: t.String() + "[]"}
	}
	return t, nil
}

func plainType(name string) (algebra.Type, bool) {
	switch name {
	case "bool":
		return algebra.Boolean, true
	case "int2", "smallserial", "serial2":
		return algebra.Type{Kind: algebra.KindInt, Size: 2}, true
	case "int4", "serial", "serial4":
		return algebra.Integer, true
	case "int8", "bigserial", "serial8":
		return algebra.Bigint, true
	case "numeric":
		return algebra.Numeric, true
	case "float4":
		return algebra.Type{Kind: algebra.KindFloat, Size: 4}, true
	case "float8":
		return algebra.Double, true
	case "text", "varchar":
		return algebra.Text, true
	case "bpchar":
		return algebra.Type{Kind: algebra.KindChar}, true
	case "date":
		return algebra.Date, true
	case "timestamp":
		return algebra.Timestamp, true
	case "interval":
		return algebra.Interval, true
	}
	return algebra.Type{}, false
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z_][a-z0-9_]*$`) })

// spellType writes a type's name so that it is safe to print into SQL as it stands.
func spellType(name string, modifiers []int32) string {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		if !plainName().MatchString(part) || part == "char" {
			parts[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
		}
	}
	name = strings.Join(parts, ".")
	if len(modifiers) == 0 {
		return name
	}
	numbers := make([]string, len(modifiers))
	for i, modifier := range modifiers {
		numbers[i] = strconv.Itoa(int(modifier))
	}
	return name + "(" + strings.Join(numbers, ",") + ")"
}
