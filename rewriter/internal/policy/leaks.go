package policy

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// isLeakproof reports whether a conjunct or an item tells nothing, by an error, of a row that it should not see.
//
// A constant may fail too, as 1 / $1 does. One that is compared with a column is let pass, as PostgreSQL does, so that an
// index can serve made > now() - interval '1 day'. Under a CASE or an OR, it would fail for just the rows that reach it.
func isLeakproof(x *algebra.Scalar) bool {
	if !x.Op.IsComparison() && x.Op != algebra.In || x.Reads().IsEmpty() {
		return neverFails(x)
	}
	return opNeverFails(x) && !slices.ContainsFunc(x.Args, func(arg *algebra.Scalar) bool {
		return (!arg.Reads().IsEmpty() || arg.IsVolatile()) && !neverFails(arg)
	})
}

func neverFails(x *algebra.Scalar) bool {
	return opNeverFails(x) && !slices.ContainsFunc(x.Args, func(arg *algebra.Scalar) bool { return !neverFails(arg) })
}

// opNeverFails is about the node alone.
func opNeverFails(x *algebra.Scalar) bool {
	hasKind := func(kind algebra.Kind) bool {
		return slices.ContainsFunc(x.Args, func(arg *algebra.Scalar) bool { return arg.Type.Kind == kind && arg.Op != algebra.Const })
	}
	switch op := x.Op; {
	case op.IsComparison() || op == algebra.NotDistinct || op == algebra.In:
		isFloat := func(arg *algebra.Scalar) bool { return arg.Type.Kind == algebra.KindFloat }
		if hasKind(algebra.KindNumeric) && slices.ContainsFunc(x.Args, isFloat) { // a decimal may be too large for a float
			return false
		}
	case op == algebra.Like || op == algebra.ILike: // an escape at the end is an error only for a text that matches up to it
		if x.Args[1].Op != algebra.Const || strings.HasSuffix(x.Args[1].Value.Text, `\`) {
			return false
		}
	case op == algebra.Cast:
		if !x.Type.IsText() && x.Args[0].Op != algebra.Const && x.Args[0].Type != x.Type { // a literal is converted before any row is read
			return false
		}
	case op == algebra.Syntax && len(x.Args) == 0: // DEFAULT, for one
	case op == algebra.Agg: // it sees only the rows that are left
	case !slices.Contains(leakproof, op):
		return false
	}
	return true
}

var leakproof = []*algebra.Op{
	algebra.Ref, algebra.Const, algebra.Param, algebra.And, algebra.Or, algebra.Not, algebra.IsNull, algebra.IsTrue, algebra.Case, algebra.Coalesce,
	algebra.As, algebra.SortKey, algebra.Tuple, algebra.Filtered, algebra.Over, algebra.Locking,
}

func leaks(x *algebra.Scalar) bool { return !isLeakproof(x) }

// mayLeak reports whether something in a tree may be an error for some row.
func mayLeak(root *algebra.Rel) bool {
	for r := range root.All() {
		if slices.ContainsFunc(slices.Concat(r.Subs[:]...), leaks) || r.Op == algebra.ApplyScalar && !r.Inputs[1].HasKey(algebra.ColSet{}) ||
			r.Op == algebra.Limit && !r.Subs[0].Reads().Union(r.Subs[1].Reads()).IsEmpty() {
			return true
		}
	}
	return false
}

// belowSelectList gives a query without what is computed only for the rows that pass all its conditions.
func belowSelectList(r *algebra.Rel) *algebra.Rel {
	for slices.Contains([]*algebra.Op{algebra.Limit, algebra.Sort, algebra.Distinct, algebra.Project, algebra.Window, algebra.Aggregate}, r.Op) {
		r = r.Inputs[0]
	}
	return r
}
