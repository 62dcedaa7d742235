package verify

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// canOverflow reports whether the node itself is out of its type's range for some arguments.
func canOverflow(x *algebra.Scalar) bool {
	switch t := x.Type; x.Op {
	case algebra.Add, algebra.Sub, algebra.Mul, algebra.Neg, algebra.Div:
		return t.Kind == algebra.KindInt || t.Kind == algebra.KindFloat
	case algebra.Cast:
		from := x.Args[0].Type
		return from.IsNumber() && t.IsNumber() && t.Size > 0 && (from.Kind == t.Kind && (from.Size > t.Size || from.Size == 0) || from.Kind > t.Kind)
	case algebra.Call:
		return x.MayOverflow() && !slices.ContainsFunc(x.Args, (*algebra.Scalar).MayOverflow)
	}
	return false
}

// addsArithmetic reports whether the replacement computes something that can overflow, and that the original does not.
// An expression that only moves does not count, though it may meet other rows: any database moves them so. In a rule over
// relations it may then read other columns, or have their definitions written out, so there only its operator and types count.
func (f *firing) addsArithmetic() bool {
	sites := func(tree *algebra.Rel) (found []uint64) {
		var visit func(xs algebra.List)
		visit = func(xs algebra.List) {
			for _, x := range xs {
				if visit(x.Args); canOverflow(x) && f.rule.OfExpression() {
					found = append(found, x.Hash())
				} else if canOverflow(x) {
					found = append(found, algebra.MixText(algebra.MixText(uint64(x.Op.ID()), x.Name), x.Type.String()))
				}
			}
		}
		visit(expressions(tree))
		return found
	}
	before := sites(f.before)
	if len(before) > 0 && !f.typesMatter() { // an overflow would not say whose it is, and other trees have none of their own
		return false
	}
	return slices.ContainsFunc(sites(f.after), func(site uint64) bool { return !slices.Contains(before, site) })
}

// rangeChecked has integers computed as decimals and converted back, which fails where PostgreSQL would. SQLite's own have
// 64 bits whatever their type, and turn into floats beyond that.
func rangeChecked(x *algebra.Scalar) *algebra.Scalar {
	if x.Type.Kind != algebra.KindInt || !canOverflow(x) && x.Name != "abs" || x.Op == algebra.Cast || x.Op == algebra.Call && x.Name != "abs" {
		return x
	}
	args, _ := x.Args.Map(func(arg *algebra.Scalar) *algebra.Scalar {
		if arg.Type.Kind != algebra.KindInt {
			return nil
		}
		return algebra.NewCast(arg, algebra.Numeric)
	})
	switch {
	case slices.Contains(args, nil): // a difference of dates
		return x
	case x.Op == algebra.Div:
		return algebra.NewCast(algebra.NewCall("div", args...), x.Type)
	case x.Op == algebra.Call:
		return algebra.NewCast(algebra.NewCall(x.Name, args...), x.Type)
	}
	return algebra.NewCast(algebra.NewScalar(x.Op, args...), x.Type)
}

func isOverflow(err error) bool {
	return strings.Contains(err.Error(), "out of range") || strings.Contains(err.Error(), "overflow")
}
