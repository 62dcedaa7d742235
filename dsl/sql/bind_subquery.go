package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// subquery is a dependent join that waits for its left input.
type subquery struct {
	op    *algebra.Op
	subs  algebra.Subs
	right *algebra.Rel
	guard algebra.List // the rows for which it is evaluated, if that matters
	at    int32
}

func (q subquery) over(left *algebra.Rel) *algebra.Rel {
	return algebra.New(q.op, q.subs, left, guarded(q.right, q.guard))
}

// reads gives the columns that the subquery needs from outside itself.
func (q subquery) reads() algebra.ColSet {
	return q.subs[1].Reads().Minus(q.right.ColumnSet()).Union(q.right.Outer()).Union(q.guard.Reads())
}

func applyAll(r *algebra.Rel, subqueries []subquery) *algebra.Rel {
	for _, q := range subqueries {
		r = q.over(r)
	}
	return r
}

// inner binds the query of a subquery. Unless width is 0, it must have that many columns.
func (b *binder) inner(n *ast.SubLink, width int, s *scope) relation {
	if s.clause.subqueries == nil {
		b.refuse(n.Location, "a subquery in %s", s.clauseName())
	}
	b.subqueries++
	r := b.query(n.Subselect.GetSelectStmt(), s, placement{})
	if width > 0 && len(r.outputs) != width {
		b.fail(n.Location, "the subquery has %d columns, and must have %d", len(r.outputs), width)
	}
	return r
}

// hoist takes a subquery out of its expression, and gives what stands in its place.
func (b *binder) hoist(s *scope, q subquery) *algebra.Scalar {
	c := &s.clause
	if len(c.reached) > 0 && !b.isOpen() && (q.op == algebra.ApplyScalar && !q.right.HasKey(algebra.ColSet{}) || q.right.MayFail()) {
		q.guard = c.guard()
	}
	*c.subqueries = append(*c.subqueries, q)
	return q.subs[0][0].Column.Ref()
}

// rowSubquery gives the fields of a subquery's only row, each as a scalar subquery of its own.
func (b *binder) rowSubquery(n *ast.SubLink, width int, s *scope) algebra.List {
	fields := make(algebra.List, width)
	for i := range fields {
		r := b.inner(n, width, s)
		if width > 1 && r.rel.Nondeterministic() {
			b.refuse(n.Location, "comparing a row with a subquery whose row may differ each time")
		}
		out := r.outputs[i]
		item := algebra.Define(b.newColumn("", out.name, out.column.Type), out.column.Ref())
		fields[i] = b.hoist(s, subquery{op: algebra.ApplyScalar, subs: algebra.Subs{{item}}, right: r.rel, at: n.Location})
	}
	return fields
}

func (b *binder) subquery(n *ast.SubLink, s *scope) *algebra.Scalar {
	switch n.SubLinkType {
	case ast.SubLinkType_EXPR_SUBLINK:
		return b.rowSubquery(n, 1, s)[0]
	case ast.SubLinkType_ARRAY_SUBLINK:
		return b.arraySubquery(n, s)
	}
	at := n.Location
	var left algebra.List
	if n.Testexpr != nil {
		left = b.row(n.Testexpr, s)
		b.repeatable(at, "IN, ANY or ALL with a subquery", left...)
	}
	r := b.inner(n, len(left), s)
	hoist := func(op *algebra.Op, mark *algebra.Scalar, test ...*algebra.Scalar) *algebra.Scalar {
		return b.hoist(s, subquery{op: op, subs: algebra.Subs{{mark}, test}, right: r.rel, at: at})
	}
	if n.SubLinkType == ast.SubLinkType_EXISTS_SUBLINK {
		return hoist(algebra.ApplyExists, b.newColumn("", "found", algebra.Boolean).Ref())
	}
	symbol := "="
	if n.OperName != nil {
		symbol = b.operatorName(n.OperName, at)
	}
	right := make(algebra.List, len(r.outputs))
	for i, out := range r.outputs {
		right[i] = out.column.Ref()
	}
	test, mark := b.test(symbol, left, right, at), b.newColumn("", "found", algebra.Boolean).Ref()
	if n.SubLinkType == ast.SubLinkType_ANY_SUBLINK {
		return hoist(algebra.ApplyAny, mark, test)
	}
	counterexample := not(test)
	if op := comparison(symbol); op != nil && test.Op != algebra.Call {
		counterexample = b.compareRows(op.Negated(), left, right, at)
	}
	return not(hoist(algebra.ApplyAny, mark, counterexample))
}

// joinOn builds a join whose condition may have subqueries. If dependent, the right input reads the left.
func (b *binder) joinOn(op *algebra.Op, on algebra.List, l, r *algebra.Rel, subqueries []subquery, dependent bool) *algebra.Rel {
	if op == algebra.Join {
		var marks algebra.ColSet
		for _, q := range subqueries {
			marks.Add(q.subs[0][0].Column.ID)
		}
		if dependent {
			op = algebra.Apply
		}
		late := func(x *algebra.Scalar) bool { return x.Reads().Intersects(marks) }
		joined := algebra.New(op, algebra.Subs{slices.DeleteFunc(slices.Clone(on), late)}, l, r)
		return unary(algebra.Select, on.Filter(late), applyAll(joined, subqueries))
	}
	spanning := false
	for _, q := range subqueries {
		if op == algebra.FullJoin {
			q.guard = nil // it may read the other side
		}
		switch reads := q.reads(); {
		case !reads.Intersects(l.ColumnSet()):
			r = q.over(r)
		case !reads.Intersects(r.ColumnSet()):
			l = q.over(l)
		case op == algebra.FullJoin:
			b.refuse(q.at, "a subquery that reads both sides of a FULL JOIN")
		default:
			r, spanning = q.over(r), true
		}
	}
	switch {
	case spanning:
		return algebra.New(algebra.ApplyLeft, algebra.Subs{}, l, unary(algebra.Select, on, r))
	case dependent:
		op = algebra.ApplyLeft
	}
	return algebra.New(op, algebra.Subs{on}, l, r)
}
