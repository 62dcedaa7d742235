package sql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

// A migration drops a constraint by the name that PostgreSQL chose for it, so the same name must be chosen here.

// objectName joins a table's name, its columns' and a label, and shortens the longer of the first two until all fits.
func objectName(table, columns, label string) string {
	const longest = 63
	room := longest - len(label) - 1
	if columns != "" {
		room--
	}
	for len(table)+len(columns) > room {
		if len(table) > len(columns) {
			table = table[:len(table)-1]
		} else {
			columns = columns[:len(columns)-1]
		}
	}
	if columns != "" {
		table += "_" + columns
	}
	return strings.ToValidUTF8(table, "") + "_" + label
}

// chooseName gives the first name that nothing in the table's schema has.
func (r *ddlReader) chooseName(t *relationDraft, d *constraintDraft) string {
	var parts []string
	for _, stem := range d.nameParts {
		part := stem
		for n := 1; slices.Contains(parts, part); n++ {
			part = stem + strconv.Itoa(n)
		}
		parts = append(parts, part)
	}
	for n, label := 1, d.label; ; n, label = n+1, d.label+strconv.Itoa(n) {
		name := nameIn(t.schema, objectName(t.name, strings.Join(parts, "_"), label))
		clashes := func(other *relationDraft) bool {
			return other.isIn(name.schema) && (d.hasIndex && other.index(name.name) != nil || !d.bare && other.constraint(name.name) != nil)
		}
		if !slices.ContainsFunc(r.holders[name], clashes) && (!d.hasIndex || r.relations[name] == nil) {
			return name.name
		}
	}
}

func indexColumnName(e *ast.IndexElem) string {
	expression := e.GetExpr()
	for expression.GetTypeCast() != nil {
		expression = expression.GetTypeCast().Arg
	}
	switch {
	case expression.GetFuncCall() != nil:
		return lastName(expression.GetFuncCall().Funcname)
	case expression.GetColumnRef() != nil:
		return lastName(expression.GetColumnRef().Fields)
	case expression.GetCoalesceExpr() != nil:
		return "coalesce"
	}
	return cmp.Or(e.GetName(), "expr")
}

// hold notes that a table has an index or a constraint under its present name.
func (r *ddlReader) hold(t *relationDraft, c *constraintDraft) {
	name := nameIn(t.schema, c.name)
	r.holders[name] = append(r.holders[name], t)
}

// isIn reports whether the relation is still in a schema.
func (t *relationDraft) isIn(schema string) bool {
	return !t.passedOver && nameIn(t.schema, "") == nameIn(schema, "")
}

// findIndex gives an index and its table, or nil. The schema may be "".
func (r *ddlReader) findIndex(written, name string) (*relationDraft, *constraintDraft) {
	for _, schema := range searched(written, r.path) {
		for _, t := range r.holders[nameIn(schema, name)] {
			if t.isIn(schema) && t.index(name) != nil {
				return t, t.index(name)
			}
		}
	}
	return nil, nil
}

func (t *relationDraft) first(matches func(*constraintDraft) bool) *constraintDraft {
	if i := slices.IndexFunc(t.constraints, matches); i >= 0 {
		return t.constraints[i]
	}
	return nil
}

func (t *relationDraft) constraint(name string) *constraintDraft {
	return t.first(func(c *constraintDraft) bool { return c.name == name && !c.bare })
}

func (t *relationDraft) index(name string) *constraintDraft {
	return t.first(func(c *constraintDraft) bool { return c.name == name && c.hasIndex })
}

func (t *relationDraft) remove(gone *constraintDraft) {
	t.constraints = slices.DeleteFunc(t.constraints, func(c *constraintDraft) bool { return c == gone })
}
