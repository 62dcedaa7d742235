package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// SQL has a place for an aggregate only as a whole item of a grouping, and for a window function only as one of a window.
// Each function here gives the first part of an expression that is out of its place, or nil.

func misplacedInValue(x scalar) scalar {
	switch x.Op {
	case algebra.Agg, algebra.Filtered, algebra.Over, algebra.As, algebra.SortKey:
		return x
	}
	return firstMisplaced(x.Args, misplacedInValue)
}

func misplacedInKey(x scalar) scalar {
	if x.Op == algebra.SortKey {
		x = x.Args[0]
	}
	return misplacedInValue(x)
}

func misplacedInCall(x scalar) scalar {
	if x.Op != algebra.Agg {
		return x
	}
	return firstMisplaced(x.Args, misplacedInKey)
}

func misplacedInAggregate(x scalar) scalar {
	if x.Op != algebra.Filtered {
		return misplacedInCall(x)
	} else if found := misplacedInCall(x.Args[0]); found != nil {
		return found
	}
	return misplacedInValue(x.Args[1])
}

func misplacedInWindow(x scalar) scalar {
	if x.Op != algebra.Over { // a plain value may stand there too
		return misplacedInValue(x)
	} else if found := misplacedInAggregate(x.Args[0]); found != nil {
		return found
	}
	return firstMisplaced(slices.Concat(x.Args[1].Args, x.Args[2].Args), misplacedInKey)
}

func firstMisplaced(xs list, check func(scalar) scalar) scalar {
	for _, x := range xs {
		if found := check(x); found != nil {
			return found
		}
	}
	return nil
}

func misplacedInOperator(r rel) scalar {
	op := r.Op.Logical()
	for i, sub := range op.Subscripts {
		check := misplacedInValue
		switch {
		case op == algebra.Window:
			check = misplacedInWindow
		case (op == algebra.Aggregate || op == algebra.GroupingSets) && i == 1:
			check = misplacedInAggregate
		case sub.Role == algebra.SortKeys:
			check = misplacedInKey
		case sub.Role == algebra.IndexNames:
			continue
		}
		for _, item := range r.Subs[i] {
			if sub.Role == algebra.Items {
				item = item.Body()
			}
			if found := check(item); found != nil {
				return found
			}
		}
	}
	return nil
}

// checkPlacement panics if a rule has put something out of its place.
func (m *Machine) checkPlacement(rule *Rule, before, after rel) {
	remembers := before.Class == nil // a search builds in scratch memory, and its trees end at groups
	if remembers && m.wellFormed == nil {
		m.wellFormed = map[rel]bool{}
	}
	var visit func(r rel)
	visit = func(r rel) {
		if r.Class != nil || remembers && m.wellFormed[r] {
			return
		} else if found := misplacedInOperator(r); found != nil {
			panic(outOfPlace(rule, found, r))
		} else if remembers {
			m.wellFormed[r] = true
		}
		for _, input := range r.Inputs {
			visit(input)
		}
	}
	visit(after)
}

// checkScalarPlacement panics unless y may stand wherever x may, within an operator.
func checkScalarPlacement(rule *Rule, in rel, x, y scalar) {
	var found scalar
	switch x.Op {
	case algebra.Agg, algebra.Filtered:
		found = misplacedInAggregate(y)
		hasFilter := func(z scalar) bool { return z.Op == algebra.Filtered && z.Args[0].Equal(x) }
		if y.Op == algebra.Filtered && slices.ContainsFunc(slices.Concat(in.Subs[:]...), func(item scalar) bool {
			return hasFilter(item.Body()) || slices.ContainsFunc(item.Body().Args, hasFilter)
		}) {
			found = y
		}
	case algebra.Over:
		found = misplacedInWindow(y)
	case algebra.As, algebra.SortKey, algebra.Tuple:
		if y.Op != x.Op {
			found = y
		}
	default:
		found = misplacedInValue(y)
	}
	if found != nil {
		panic(outOfPlace(rule, found, in))
	}
}

func outOfPlace(rule *Rule, x scalar, in rel) *diag.Error {
	what := map[*algebra.Op]string{
		algebra.Agg: "the aggregate " + x.Name, algebra.Filtered: "an aggregate with FILTER", algebra.Over: "a window function",
		algebra.As: "the definition of a column", algebra.SortKey: "a sort key",
	}[x.Op]
	if what != "" {
		return rule.Errorf("the replacement of %s has %s out of its place, in %s", rule.Name, what, in.Op.Logical())
	}
	err := rule.Errorf("the replacement of %s has %s where %s takes only an aggregate or a window function", rule.Name, x.Op, in.Op.Logical())
	err.Hint = "compute it in a project above, or write the rule in SQL"
	return err
}
