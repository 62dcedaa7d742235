package notation

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

// subscript reads a subscript as its role says.
func (n *node) subscript(role algebra.Role, written subscript) (algebra.List, error) {
	if role == algebra.Count && len(written.items) > 1 {
		return nil, n.src.Errorf(written.items[1].start(), "a semicolon parts subscripts: %s", usage(n.op))
	}
	if role == algebra.IndexNames && len(written.items) == 0 {
		return nil, n.errorf("an index must be named: %s", usage(n.op))
	}
	var list algebra.List
	for _, ph := range written.items {
		x, err := n.item(role, ph)
		if err != nil {
			return nil, err
		}
		list = append(list, x)
	}
	return list, nil
}

func (n *node) item(role algebra.Role, ph phrase) (*algebra.Scalar, error) {
	switch role {
	case algebra.Predicate, algebra.Test:
		return n.condition(ph, n.outer.within(n.own))
	case algebra.Count:
		count, err := n.value(ph, n.outer, algebra.Bigint)
		if err != nil {
			return nil, err
		}
		return logic.Fold(count), nil // a bigint is printed as a cast
	case algebra.Reads:
		if n.op == algebra.WithScan {
			return n.queryName(ph)
		}
		return n.column(ph, n.own)
	case algebra.Calls:
		item, err := n.expression(ph, n.outer)
		if err != nil {
			return nil, err
		}
		return item.Expr, n.checkPlain(ph, item.Expr)
	case algebra.Defines:
		return n.declaration(ph)
	case algebra.SortKeys:
		return n.sortKey(ph)
	case algebra.Tuples:
		return n.tuple(ph)
	case algebra.IndexNames:
		return n.index(ph)
	}
	return n.definition(ph)
}

// column reads the name of one of some columns.
func (b *binder) column(ph phrase, columns []*algebra.Column) (*algebra.Scalar, error) {
	item, err := b.expression(ph, scope{columns})
	if err == nil && (item.Expr.Op != algebra.Ref || item.Aliased) {
		mistake := b.src.Errorf(ph.start(), "only a column can stand here")
		mistake.Hint = "compute the expression in a project below, and name it with AS"
		return nil, mistake
	}
	return item.Expr, err
}

// definition reads "column", "expression" or "expression AS name".
func (n *node) definition(ph phrase) (*algebra.Scalar, error) {
	body, alias := ph.cutAlias()
	item, err := n.expression(body, n.outer.within(n.own))
	if err != nil {
		return nil, err
	}
	x := item.Expr
	aggregates := n.op.Logical() == algebra.Aggregate || n.op.Logical() == algebra.GroupingSets
	if aggregates && x.Op == algebra.Call && x.Type.Kind == algebra.KindUnknown {
		// Only its place says that a function which we do not know is an aggregate.
		x = algebra.NewAgg(x.Name, 0, x.Args...)
	}
	if err := n.checkFunctions(ph, x); err != nil {
		return nil, err
	}
	if alias == nil {
		if x.Op == algebra.Ref && !item.Aliased && n.op.Logical() == algebra.Project {
			return x, nil
		}
		return algebra.Define(n.query.Columns.New("", item.Name, x.Type), x), nil
	}
	qualifier, name := alias.qualified()
	c, err := n.define(alias, qualifier, name, x.Type)
	if err != nil {
		return nil, err
	}
	return algebra.Define(c, x), nil
}

// checkFunctions sees that aggregates and window functions are whole items of the operators that compute them.
func (n *node) checkFunctions(ph phrase, x *algebra.Scalar) error {
	switch n.op.Logical() {
	case algebra.Aggregate, algebra.GroupingSets:
		if x.Op != algebra.Agg && x.Op != algebra.Filtered {
			return n.src.Errorf(ph.start(), "expected one aggregate, such as sum(x); compute with it in a project above")
		}
	case algebra.Window:
		if x.Op != algebra.Over {
			return n.src.Errorf(ph.start(), "expected one window function, such as rank() OVER (ORDER BY x)")
		}
	default:
		return n.checkPlain(ph, x)
	}
	return nil
}

func (b *binder) checkPlain(ph phrase, x *algebra.Scalar) error {
	if x.Contains(algebra.Agg) {
		return b.src.Errorf(ph.start(), "an aggregate belongs in aggregate[keys; aggs], and a window function in window[items]")
	}
	return nil
}

// declaration reads "name type", perhaps with COLLATE. A dependent join's mark needs no type.
func (n *node) declaration(ph phrase) (*algebra.Scalar, error) {
	alias, rest := ph.cutName()
	if alias == nil || len(rest) == 0 && !n.op.IsDependent() {
		return nil, n.src.Errorf(ph.start(), `expected a name and a type, as in "id integer"`)
	}
	t, err := algebra.Boolean, error(nil)
	if len(rest) == 1 && rest[0].is(algebra.Type{}.String()) {
		t = algebra.Type{}
	} else if slices.ContainsFunc(rest, func(t token) bool { return t.is("collate") }) {
		items, err := sql.BindList(diag.Source{Text: "NULL::" + n.text(rest)}, sql.SelectItems, &sql.Environment{Declarations: sql.DeclarationsOf(n.schema)})
		if err != nil {
			return nil, n.relocate(err, "", rest.start())
		}
		t = items[0].Expr.Type
	} else if len(rest) > 0 {
		if t, err = sql.DeclarationsOf(n.schema).ParseType(n.text(rest)); err != nil {
			return nil, n.relocate(err, n.text(rest), rest.start())
		}
	}
	qualifier, name := alias.qualified()
	c, err := n.define(alias, qualifier, name, t)
	if err != nil {
		return nil, err
	}
	return c.Ref(), nil
}

type definitionKey struct {
	qualifier, name string
	kind            algebra.Kind
}

// definition is a column, and the binder's clock when it was last defined.
type definition struct {
	column *algebra.Column
	at     int
}

// define gives the column that a new name stands for. It is the one that the name has in other subtrees, which is how
// the inputs of a union come to share columns; but a value is never replaced under an identity that is in scope.
func (n *node) define(alias phrase, qualifier, name string, t algebra.Type) (*algebra.Column, error) {
	if source := n.sources[qualifier]; source != nil {
		at := slices.IndexFunc(source.Columns, func(c *algebra.Column) bool { return c.Name == name })
		if at >= 0 && !n.outer.within(n.own).has(source.Columns[at]) {
			c := source.Columns[at]
			if t.Kind != c.Type.Kind && t.Kind != algebra.KindUnknown {
				return nil, n.src.Errorf(alias.start(), "%q is of type %s, not %s", fullName(c), c.Type, t)
			}
			return c, nil
		}
	}
	n.clock++
	key := definitionKey{qualifier, name, t.Kind}
	if wide, ok := n.widest[key]; ok && holds(wide, t) {
		t = wide
	}
	for _, known := range n.definitions[key] {
		if known.at <= n.entered && holds(known.column.Type, t) && !n.outer.has(known.column) {
			known.at = n.clock
			return known.column, nil
		}
	}
	c := n.query.Columns.New(qualifier, name, t)
	n.definitions[key] = append(n.definitions[key], &definition{c, n.clock})
	return c, nil
}

// holds reports whether a column of type t takes every value of type u as it is.
func holds(t, u algebra.Type) bool {
	common, ok := algebra.CommonType(t, u)
	return ok && common == t
}

func (n *node) sortKey(ph phrase) (*algebra.Scalar, error) {
	ph, nullsFirst := ph.cutSuffix("nulls", "first")
	ph, nullsLast := ph.cutSuffix("nulls", "last")
	ph, descending := ph.cutSuffix("desc")
	if !descending {
		ph, _ = ph.cutSuffix("asc")
	}
	ref, err := n.column(ph, n.own)
	if err != nil {
		return nil, err
	}
	var flags algebra.Flags
	if descending {
		flags |= algebra.Descending
	}
	if nullsFirst || descending && !nullsLast {
		flags |= algebra.NullsFirst
	}
	return algebra.NewSortKey(ref, flags), nil
}

// tuple reads a row of values, or a grouping set.
func (n *node) tuple(ph phrase) (*algebra.Scalar, error) {
	fields, isRow := ph.fields(), n.op.Logical() == algebra.Values
	if isRow && len(fields) != len(n.subs[0]) {
		return nil, n.src.Errorf(ph.start(), "the row has %d values for %d columns", len(fields), len(n.subs[0]))
	}
	args := make(algebra.List, len(fields))
	for i, field := range fields {
		var err error
		if isRow {
			args[i], err = n.value(field, n.outer, n.subs[0][i].Type)
		} else {
			args[i], err = n.column(field, n.own)
		}
		if err != nil {
			return nil, err
		}
	}
	return algebra.NewScalar(algebra.Tuple, args...), nil
}

// index finds an index of the fragment that the operator probes.
func (n *node) index(ph phrase) (*algebra.Scalar, error) {
	if len(n.inputs) == 0 {
		return nil, n.errorf("%s has no input whose indexes it could use", n.op.Name)
	}
	probed := n.op.Method.Probes
	if probed < 0 {
		probed = len(n.inputs) - 1
	}
	scan := n.inputs[probed].Stored()
	if scan == nil {
		return nil, n.src.Errorf(n.term.inputs[probed].head.start,
			"%s reaches this input through an index, so it must be a scan, under selections and projections at most", n.op.Name)
	}
	name, names := n.verbatim(ph), []string(nil)
	for _, index := range scan.Indexes() {
		if index.Name == name || len(ph) == 1 && index.Name == ph[0].name() {
			return index, nil
		}
		names = append(names, index.Name)
	}
	return nil, n.src.Errorf(ph.start(), "%s has no index %q", scan.Fragment.Name, name).Suggest(name, names)
}
