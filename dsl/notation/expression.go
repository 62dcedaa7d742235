package notation

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

// expression reads one SQL expression, and gives it the name that PostgreSQL would.
func (b *binder) expression(ph phrase, s scope) (sql.Item, error) {
	if last := ph[len(ph)-1]; last.is("*") {
		return sql.Item{}, b.src.Errorf(last.start, "an expression cannot end with *: list the columns")
	}
	items, err := b.bindSQL(ph, "", sql.SelectItems, s)
	if err != nil {
		return sql.Item{}, err
	}
	if len(items) != 1 {
		return sql.Item{}, b.src.Errorf(ph.start(), "expected one expression")
	}
	return items[0], nil
}

func (b *binder) condition(ph phrase, s scope) (*algebra.Scalar, error) {
	items, err := b.bindSQL(ph, "", sql.Conjuncts, s)
	conjuncts := make(algebra.List, len(items))
	for i, item := range items {
		conjuncts[i] = item.Expr
	}
	return algebra.NewScalar(algebra.And, conjuncts...), err
}

// value reads an expression that stands where a type is wanted.
func (b *binder) value(ph phrase, s scope, want algebra.Type) (*algebra.Scalar, error) {
	// A string, a parameter or NULL takes its type from its place. A length would cut the string, so it is left off.
	cast := ""
	if len(ph) == 1 && want.Kind != algebra.KindUnknown && (ph[0].is("null") || ph[0].kind == literal && strings.ContainsAny(ph[0].text, "'$")) {
		if cast = "::" + want.String(); want.IsText() {
			cast = "::" + algebra.Type{Kind: want.Kind}.String()
		}
	}
	items, err := b.bindSQL(ph, cast, sql.SelectItems, s)
	if err != nil {
		return nil, err
	}
	if len(items) != 1 || items[0].Aliased {
		return nil, b.src.Errorf(ph.start(), "expected one value")
	}
	x := items[0].Expr
	if err := b.checkPlain(ph, x); err != nil {
		return nil, err
	}
	common, ok := algebra.CommonType(x.Type, want)
	switch {
	case x.Type.Kind == want.Kind && ok, want.Kind == algebra.KindUnknown:
		return x, nil
	case ok && common.Kind == want.Kind:
		return algebra.NewCast(x, want), nil
	}
	return nil, b.src.Errorf(ph.start(), "expected a value of type %s, found one of type %s", want, x.Type)
}

// bindSQL hands a phrase, with a suffix, to the SQL binder.
func (b *binder) bindSQL(ph phrase, suffix string, kind sql.ListKind, s scope) ([]sql.Item, error) {
	src := diag.Source{Name: b.src.Name, Text: b.withoutComments(ph) + suffix}
	// Offering only the columns that are mentioned keeps a wide tree quick to read.
	mentioned := map[string]bool{}
	bare := map[string]bool{}
	for i, t := range ph {
		if t.isName() {
			mentioned[t.name()] = true
			bare[t.name()] = bare[t.name()] || i == 0 || !ph[i-1].is(".")
		}
	}
	env := b.environment(s, func(c *algebra.Column) bool {
		return mentioned[c.Name] && (bare[c.Name] || mentioned[c.Qualifier])
	})
	items, err := sql.BindList(src, kind, env)
	if err != nil {
		// With every column on offer, the message can suggest one.
		env = b.environment(s, func(*algebra.Column) bool { return true })
		if items, err = sql.BindList(src, kind, env); err != nil {
			return nil, b.relocate(err, src.Text, ph.start())
		}
	}
	b.keepParams(ph, env.Params)
	return items, nil
}

// keepParams records the types of the parameters that a phrase mentions. The others are left for their own place.
func (b *binder) keepParams(ph phrase, inferred []algebra.Type) {
	params := make([]algebra.Type, len(inferred))
	copy(params, b.query.Params)
	for _, t := range ph {
		if digits, isParam := strings.CutPrefix(t.text, "$"); isParam {
			if n, err := strconv.Atoi(digits); err == nil && n >= 1 && n <= len(params) {
				params[n-1] = inferred[n-1]
			}
		}
	}
	b.query.Params = params
}

func (b *binder) environment(s scope, wanted func(*algebra.Column) bool) *sql.Environment {
	env := &sql.Environment{Params: slices.Clone(b.query.Params), Declarations: sql.DeclarationsOf(b.schema)}
	var seen algebra.ColSet
	for depth, columns := range s {
		into := &env.Outer
		if depth == 0 {
			into = &env.Columns
		}
		for _, c := range columns {
			if wanted(c) && !seen.Has(c) {
				seen.Add(c.ID)
				*into = append(*into, c)
			}
		}
	}
	return env
}

// withoutComments gives a phrase with spaces for what is between its tokens, since SQL does not know "//".
func (b *binder) withoutComments(ph phrase) string {
	text := []byte(b.text(ph))
	for i, t := range ph[1:] {
		for at := ph[i].end - ph.start(); at < t.start-ph.start(); at++ {
			if text[at] != '\n' {
				text[at] = ' '
			}
		}
	}
	return string(text)
}

// relocate moves an error from a piece of the source to its place in the whole, where the piece begins at start.
func (b *binder) relocate(err error, piece string, start int) error {
	var placed *diag.Error
	if !errors.As(err, &placed) {
		return b.src.Errorf(start, "%v", err)
	}
	offset, line, column := 0, 1, 1
	for at, r := range piece + " " {
		if line > placed.Line || line == placed.Line && column > placed.Column {
			break
		}
		if offset, column = at, column+1; r == '\n' {
			line, column = line+1, 1
		}
	}
	moved := b.src.Errorf(start+offset, "%s", placed.Message)
	moved.Hint = placed.Hint
	return moved
}
