package memo

import (
	"testing"

	"github.com/planwright/planwright/dsl/algebra"
)

func TestGroupsAreToldApartByEquality(t *testing.T) {
	var columns algebra.Columns
	relation := func(name string) *algebra.Rel {
		return algebra.New(algebra.Values, algebra.Subs{{columns.New(name, "x", algebra.Integer).Ref()}})
	}
	a, b, c := relation("a"), relation("b"), relation("c")
	join := func(op, test *algebra.Op, x, y, l, r *algebra.Rel) *algebra.Rel {
		return algebra.New(op, algebra.Subs{{algebra.NewScalar(test, x.Columns()[0], y.Columns()[0])}}, l, r)
	}
	inner, left, eq := algebra.Join, algebra.LeftJoin, algebra.Eq
	// The trees of one line are equivalent, and those of two are not.
	lines := [][]*algebra.Rel{
		{join(inner, eq, b, c, join(inner, eq, a, b, a, b), c), join(inner, eq, a, b, a, join(inner, eq, b, c, c, b))},
		{join(inner, algebra.Lt, b, c, join(inner, eq, a, b, a, b), c)},
		{join(inner, eq, a, c, join(inner, eq, a, b, a, b), c)},
		{join(left, eq, a, c, join(inner, eq, a, b, a, b), c), join(inner, eq, a, b, join(left, eq, a, c, a, c), b)},
		{join(left, eq, b, c, join(left, eq, a, b, a, b), c)},
		{join(left, eq, a, b, a, join(left, eq, b, c, b, c))},
	}
	for _, mask := range []uint64{^uint64(0), 0} { // the second makes all hashes collide
		m, lineOf := New(func(*algebra.Rel) float64 { return 1 }, true), map[*Group]int{}
		m.hashMask = mask
		for i, trees := range lines {
			for j, tree := range trees {
				g := m.Insert(tree, tree.ColumnSet())
				if line, known := lineOf[g]; known != (j > 0) || known && line != i || len(g.Exprs) != j+1 {
					t.Errorf("mask %x: tree %d of line %d is in a group of %d, known %v from line %d", mask, j, i, len(g.Exprs), known, line)
				}
				lineOf[g] = i
			}
		}
	}
}
