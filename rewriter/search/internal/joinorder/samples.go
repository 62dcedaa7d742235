package joinorder

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rules"
)

// samples are joins of three relations a, b and c, of two columns each.
type samples struct {
	machine *rules.Machine
	a, b, c *algebra.Rel
}

func newSamples(set *rules.Set) *samples {
	columns := &algebra.Columns{}
	relation := func(name string) *algebra.Rel {
		return algebra.New(algebra.Values, algebra.Subs{{columns.New(name, "x", algebra.Integer).Ref(), columns.New(name, "y", algebra.Integer).Ref()}})
	}
	return &samples{set.NewMachine(columns, nil), relation("a"), relation("b"), relation("c")}
}

// on links the first columns of a relation and of each of some others.
func on(r *algebra.Rel, others ...*algebra.Rel) (subs algebra.Subs) {
	for i, other := range others {
		subs[0] = append(subs[0], algebra.NewScalar([]*algebra.Op{algebra.Eq, algebra.Lt}[i], r.Columns()[0], other.Columns()[0]))
	}
	return subs
}

func (s *samples) pairs() []*algebra.Rel {
	return []*algebra.Rel{algebra.New(algebra.Join, on(s.a, s.b), s.a, s.b), algebra.New(algebra.Join, on(s.a, s.b, s.b), s.a, s.b)}
}

func (s *samples) projections() []*algebra.Rel {
	return []*algebra.Rel{algebra.New(algebra.Project, algebra.Subs{s.a.Columns()[:1]}, s.pairs()[0])}
}

func (s *samples) chains(leftDeep bool) (all []*algebra.Rel) {
	for _, top := range []algebra.Subs{on(s.c, s.b), on(s.c, s.b, s.a)} {
		if leftDeep {
			all = append(all, algebra.New(algebra.Join, top, s.pairs()[0], s.c))
		} else {
			all = append(all, algebra.New(algebra.Join, top, s.c, algebra.New(algebra.Join, on(s.a, s.b), s.b, s.a)))
		}
	}
	return all
}

func (s *samples) exchanges(op *algebra.Op, others []*algebra.Op) (all []*algebra.Rel) {
	for _, other := range append([]*algebra.Op{op}, others...) {
		all = append(all,
			algebra.New(op, on(s.a, s.c), algebra.New(other, on(s.a, s.b), s.a, s.b), s.c),
			algebra.New(other, on(s.a, s.c), algebra.New(op, on(s.a, s.b), s.a, s.b), s.c))
	}
	return all
}

// rewritesAll reports whether a rule fires on each of some trees, and gives one that the memo takes for the same.
func (s *samples) rewritesAll(rule *rules.Rule, trees []*algebra.Rel) bool {
	var failure error
	defer formula.Recover(&failure)
	return !slices.ContainsFunc(trees, func(tree *algebra.Rel) bool {
		m, columns := memo.New(func(*algebra.Rel) float64 { return 1 }, true), tree.ColumnSet()
		defer m.Arena.Release()
		var after *algebra.Rel
		if slices.Contains(rule.Roots, tree.Op) {
			after = s.machine.Fire(rule, tree)
		}
		return after == nil || m.Insert(after, columns) != m.Insert(tree, columns)
	})
}
