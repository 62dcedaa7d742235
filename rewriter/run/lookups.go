package run

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/plan"
)

// A site runs a correlated subquery again for each outer row. Unless what that reads is stored, with an index, it takes
// quadratic time.

// shortValue is the longest text of which any ordered index can hold several.
const shortValue = 80

// lookup is an index for a temporary table, and the dialect's statement that makes it.
type lookup struct {
	statement string
	columns   []string
}

// lookups lists the indexes by which the subqueries of a step seek an input's rows. Short says that none of its values is
// long. Some databases make joins of EXISTS by themselves.
func (x *Execution) lookups(step, input *Step, dialect sqlgen.Dialect, short bool) (found []lookup) {
	x.printing.Lock()
	defer x.printing.Unlock()
	step.walk(step.root, func(r *algebra.Rel) {
		var inner *algebra.Rel
		switch op := r.Op.Logical(); {
		case op.IsDependent(), !dialect.Has("unnests_exists") && (op == algebra.SemiJoin || op == algebra.AntiJoin):
			inner = r.Inputs[1]
		case op == algebra.Select && !r.Outer().IsEmpty():
			inner = r.Inputs[0]
		default:
			return
		}
		equated, bounded := comparedColumns(r)
		step.walk(algebra.NewShip("", inner), func(parent *algebra.Rel) {
			for _, item := range parent.Subs[0] {
				if item.Op == algebra.As && item.Body().Op == algebra.Ref && equated.Has(item.Column) {
					equated.Add(item.Body().Column.ID)
				}
			}
			for _, child := range parent.Inputs {
				if from := step.stored[child]; from.step == input {
					found = append(found, lookupOf(dialect, from.columns, equated, bounded, short)...)
				}
			}
		})
	})
	return found
}

// lookupOf gives the index on a table's equated columns, and then on one that has a bound, if there are any.
func lookupOf(dialect sqlgen.Dialect, columns []*algebra.Column, equated, bounded algebra.ColSet, short bool) []lookup {
	fits := func(c *algebra.Column) bool {
		return short || !c.Type.IsText() && c.Type.Kind != algebra.KindNumeric
	}
	l := lookup{statement: "lookup_index"}
	_, ordered := dialect.Statement("range_lookup_index")
	for i, c := range columns {
		if equated.Has(c) && isIndexable(c.Type) {
			l.columns, ordered = append(l.columns, shortName(i)), ordered && fits(c)
		}
	}
	last := slices.IndexFunc(columns, func(c *algebra.Column) bool {
		return bounded.Has(c) && !equated.Has(c) && isIndexable(c.Type) && fits(c)
	})
	if ordered && last >= 0 {
		l = lookup{"range_lookup_index", append(l.columns, shortName(last))}
	} else if l.columns == nil {
		return nil
	}
	return []lookup{l}
}

func isIndexable(t algebra.Type) bool {
	return t.Kind != algebra.KindOther || t == algebra.UUID || t == algebra.Timestamptz || t == algebra.TimeOfDay
}

// comparedColumns gives those that an operator's conjuncts equate with something, and those that they bound.
func comparedColumns(r *algebra.Rel) (equated, bounded algebra.ColSet) {
	for _, c := range slices.Concat(r.Subs[:]...) {
		// Local times do not rise with instants where clocks are put forward, so an index could miss some.
		if !c.Op.IsComparison() || c.Op == algebra.Ne || (c.Args[0].Type == algebra.Timestamptz) != (c.Args[1].Type == algebra.Timestamptz) {
			continue
		}
		for _, side := range c.Args {
			switch {
			case side.Op != algebra.Ref:
			case c.Op == algebra.Eq:
				equated.Add(side.Column.ID)
			default:
				bounded.Add(side.Column.ID)
			}
		}
	}
	return equated, bounded
}

// markReducedSubqueries marks each join within a correlated subquery that the outer rows' shipped keys take part in. The
// plan pays for it once, and as a step of its own it runs once.
func markReducedSubqueries(root *plan.Node, apart map[*plan.Node]bool) {
	for n := range root.All() {
		hasKeys := func(keys *plan.Node) bool { return keys.Rel.ColumnSet().Intersects(n.Rel.Outer()) && receives(keys) }
		for _, input := range n.Inputs {
			if join := belowProjections(input); join.Rel.Op.IsJoin() && input.Site == n.Site && slices.ContainsFunc(join.Inputs, hasKeys) &&
				input.Rel.Outer().IsEmpty() && !slices.ContainsFunc(input.Rel.Columns(), isUnstorable) {
				apart[input] = true
			}
		}
	}
}

func isUnstorable(c *algebra.Scalar) bool {
	return c.Type.Kind == algebra.KindUnknown || c.Type.Entry().IsPseudo()
}

// receives reports whether rows are shipped to a node's site for it, which shows that the site takes temporary tables.
func receives(n *plan.Node) bool {
	return n.Rel.Op == algebra.Ship || slices.ContainsFunc(n.Inputs, func(input *plan.Node) bool { return input.Site == n.Site && receives(input) })
}
