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
	"github.com/planwright/planwright/dsl/internal/signature"
)

// ParseType reads a type as PostgreSQL spells it. A name that it does not know is a type of [algebra.KindOther].
func ParseType(text string) (algebra.Type, error) { return (*Declarations)(nil).ParseType(text) }

// ParseType is [ParseType] for a type that may be declared. A domain stands for its base type.
func (d *Declarations) ParseType(text string) (algebra.Type, error) {
	if q, err := parsePart("SELECT NULL::", diag.Source{Text: text}); err == nil && len(q.TargetList) == 1 {
		item := q.TargetList[0].GetResTarget()
		if cast := item.Val.GetTypeCast(); item.Name == "" && cast.GetArg().GetAConst() != nil {
			t, err := d.typeNamed(cast.TypeName)
			return d.baseOf(t), err
		}
	}
	return algebra.Type{}, fmt.Errorf("%q is not a SQL type", text)
}

// typeNamed gives the type that a parsed name means.
func (d *Declarations) typeNamed(node *ast.TypeName) (algebra.Type, error) {
	name := builtinName(node.Names)
	var modifiers []int32
	for _, modifier := range node.Typmods {
		if number := modifier.GetAConst().GetIval(); number != nil {
			modifiers = append(modifiers, number.Ival)
		}
	}
	t, known := plainType(name)
	switch entry := d.signatures().Type(splitName(node.Names)); {
	case entry != nil && (entry.Declared || d.signatures().ExtensionSchema(entry.Extension) != ""):
		if len(node.ArrayBounds) > 0 {
			entry = entry.Array()
		}
		return algebra.TypeOfEntry(d.signatures(), entry), nil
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
	case "smallserial", "serial2":
		name = "int2"
	case "serial", "serial4":
		name = "int4"
	case "bigserial", "serial8":
		name = "int8"
	}
	t := algebra.TypeOfEntry(nil, signature.Builtin(name))
	return t, t.Kind != algebra.KindUnknown && t.Kind != algebra.KindOther
}

// splitName gives the schema, or "", and the name.
func splitName(parts []*ast.Node) (schema, name string) {
	if len(parts) > 1 {
		schema = parts[len(parts)-2].GetString_().GetSval()
	}
	return schema, lastName(parts)
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z_][a-z0-9_]*$`) })

func quoted(name string) string {
	if plainName().MatchString(name) && name != "char" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func qualifiedName(schema, name string) string {
	if schema == "" {
		return quoted(name)
	}
	return quoted(schema) + "." + quoted(name)
}

// spellType writes a type's name so that it is safe to print into SQL as it stands.
func spellType(name string, modifiers []int32) string {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		parts[i] = quoted(part)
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

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
