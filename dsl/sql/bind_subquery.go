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

// subquery hoists a subquery out of its expression, and gives what stands in its place.
func (b *binder) subquery(n *ast.SubLink, s *scope) *algebra.Scalar {
	at := n.Location
	switch {
	case s.clause.subqueries == nil:
		b.refuse(at, "a subquery in %s", s.clauseName())
	case n.SubLinkType == ast.SubLinkType_ARRAY_SUBLINK:
		b.refuse(at, "ARRAY(subquery)")
	}
	b.subqueries++
	var left algebra.List
	if n.Testexpr != nil {
		left = b.row(n.Testexpr, s)
		b.repeatable(at, "IN, ANY or ALL with a subquery", left...)
	}
	r := b.query(n.Subselect.GetSelectStmt(), s, placement{})
	hoist := func(op *algebra.Op, item *algebra.Scalar, test ...*algebra.Scalar) *algebra.Scalar {
		q := subquery{op: op, subs: algebra.Subs{{item}, test}, right: r.rel, at: at}
		if len(s.clause.reached) > 0 && (op == algebra.ApplyScalar && !r.rel.HasKey(algebra.ColSet{}) || r.rel.MayFail()) {
			q.guard = s.clause.guard()
		}
		*s.clause.subqueries = append(*s.clause.subqueries, q)
		return item.Column.Ref()
	}
	if n.SubLinkType == ast.SubLinkType_EXISTS_SUBLINK {
		return hoist(algebra.ApplyExists, b.newColumn("", "found", algebra.Boolean).Ref())
	}
	if want := max(len(left), 1); len(r.outputs) != want {
		b.fail(at, "the subquery has %d columns, and must have %d", len(r.outputs), want)
	}
	if n.SubLinkType == ast.SubLinkType_EXPR_SUBLINK {
		out := r.outputs[0]
		return hoist(algebra.ApplyScalar, algebra.Define(b.newColumn("", out.name, out.column.Type), out.column.Ref()))
	}
	symbol := "="
	if n.OperName != nil {
		symbol = builtinName(n.OperName)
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
	if op := comparison(symbol); op != nil {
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
