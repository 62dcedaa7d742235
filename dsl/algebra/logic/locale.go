package logic

import (
	"github.com/planwright/planwright/dsl/algebra"
)

// foreign gives the settings in which a locale may differ from the one that this package computes in. The time zone is
// not among them, since nothing is concluded that depends on it.
func foreign(l algebra.Locale) algebra.Dependence {
	return l.Differs(algebra.Locale{})&^algebra.OnTimeZone | algebra.OnOwnCollation
}

// FoldUnder is [Fold] in a database with some locale.
func FoldUnder(l algebra.Locale, x *algebra.Scalar) *algebra.Scalar {
	if folded := Fold(x); folded != x && (x.OwnDependence()&foreign(l) == 0 || isStrict(x) && folded.IsNullConst()) {
		return folded
	}
	return x
}

// FoldAll is [FoldUnder] for each part of x, from the bottom up.
func FoldAll(l algebra.Locale, x *algebra.Scalar) *algebra.Scalar {
	if args, changed := x.Args.Map(func(arg *algebra.Scalar) *algebra.Scalar { return FoldAll(l, arg) }); changed {
		x = x.WithArgs(args)
	}
	return FoldUnder(l, x)
}

// Under gives conditions fit to be reasoned about in a database with some locale. Each test that the locale decides
// becomes one of which nothing is known, not even that it is the same each time: a fragment's rows may have been
// picked under another locale than a query's.
func Under(l algebra.Locale, conditions algebra.List) algebra.List {
	under, _ := conditions.Map(func(x *algebra.Scalar) *algebra.Scalar {
		switch {
		case x.DependsOn()&foreign(l) == 0:
			return x
		case x.Op == algebra.And || x.Op == algebra.Or || x.Op == algebra.Not || x.Op == algebra.IsTrue:
			return x.WithArgs(Under(l, x.Args))
		}
		return algebra.Make(algebra.Scalar{Op: algebra.Call, Type: algebra.Boolean, Flags: algebra.Volatile})
	})
	return under
}
