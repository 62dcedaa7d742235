package policy

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// isLeakproof reports whether x is no error for any row, so that it tells nothing of one that it should not see.
func isLeakproof(x *algebra.Scalar) bool {
	if x.Reads().IsEmpty() && !x.IsVolatile() {
		return true
	}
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
		if !x.Type.IsText() {
			return false
		}
	case op == algebra.Agg: // it sees only the rows that are left
	case !slices.Contains(leakproof, op):
		return false
	}
	return !slices.ContainsFunc(x.Args, leaks)
}

var leakproof = []*algebra.Op{
	algebra.Ref, algebra.And, algebra.Or, algebra.Not, algebra.IsNull, algebra.IsTrue, algebra.Case, algebra.Coalesce,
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
