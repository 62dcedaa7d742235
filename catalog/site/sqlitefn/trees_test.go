package sqlitefn_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Merging operators into one block must not change an answer: any tree gives the same rows as it does with a
// barrier above each node.
func TestMergedBlocksKeepTheirMeaning(t *testing.T) {
	s := open(t)
	for seed := range uint64(1000) {
		g := trees{Rand: rand.New(rand.NewPCG(seed, 0)), columns: &algebra.Columns{}, table: s.m}
		root := g.tree(3, nil)
		var outputs []algebra.Output
		for _, c := range g.some(root.Columns()) {
			outputs = append(outputs, algebra.Output{Name: "x", Column: c.Column})
		}
		rows := func(r *algebra.Rel) ([]string, string) {
			statement, err := sqlgen.Options{Dialect: sqlgen.SQLite, FixedOrder: seed%4 == 0}.Print(r, outputs)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			lines, err := s.run(statement, outputs)
			if err != nil {
				t.Fatalf("seed %d: %v in\n%s", seed, err, statement)
			}
			slices.Sort(lines)
			return lines, statement
		}
		want, _ := rows(withBarriers(root))
		if got, statement := rows(root); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %q, want %q, from\n%s", seed, got, want, statement)
		}
	}
}

// spare is SQLite as a database that lacks much, so that the printer has to spell it out or refuse it.
func spare(t *testing.T, lines string) sqlgen.Dialect {
	path := filepath.Join(t.TempDir(), "spare.dialect")
	err := os.WriteFile(path, []byte("dialect spare extends sqlite {\n"+lines+"\n}"), 0o644)
	d, failure := sqlgen.LoadDialect(path)
	if err := errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	return d
}

// What is spelt out gives the rows of the construct itself, and Check objects to whatever Print refuses.
func TestConstructsThatADialectLacks(t *testing.T) {
	s := open(t)
	dialects := []sqlgen.Dialect{
		spare(t, `lacks full_join, filter, nulls_order, values, is_true, distinct_from, comma_joins, row_subquery, with,
			grouping_expressions, loose_grouping, full_join_on_anything
			sql not_distinct = "$1 IS $2"`),
		spare(t, "lacks correlated_tables, full_join \n sql pack_rows = none"),
		spare(t, "lacks window, intersect, distinct_from \n max(integer) = none"),
	}
	printed := make([]int, len(dialects))
	for seed := range uint64(700) {
		g := trees{Rand: rand.New(rand.NewPCG(seed, 1)), columns: &algebra.Columns{}, table: s.m}
		root := g.tree(3, nil)
		var outputs []algebra.Output
		for _, c := range root.Columns() {
			outputs = append(outputs, algebra.Output{Column: c.Column})
		}
		rows := func(d sqlgen.Dialect) (lines []string, statement string) {
			options := sqlgen.Options{Dialect: d}
			statement, err := options.Print(root, outputs)
			if err != nil {
				if !slices.ContainsFunc(slices.Collect(root.All()), func(r *algebra.Rel) bool { return options.Check(overGroups(r)) != nil }) {
					t.Fatalf("seed %d: each node passes the check, but %v\n%s", seed, err, notation.Tree(root))
				}
				return nil, ""
			}
			if lines, err = s.run(statement, outputs); err != nil {
				t.Fatalf("seed %d: %v in\n%s", seed, err, statement)
			}
			return slices.Sorted(slices.Values(lines)), statement
		}
		want, _ := rows(sqlgen.SQLite)
		for i, d := range dialects {
			if got, statement := rows(d); statement == "" {
				continue
			} else if printed[i]++; !slices.Equal(got, want) {
				t.Fatalf("seed %d: got %q, want %q, from\n%s", seed, got, want, statement)
			}
		}
	}
	if slices.Min(printed) < 100 || printed[0] < 700 {
		t.Errorf("too few trees were printed: %v", printed)
	}
}

// overGroups gives r as a search holds it.
func overGroups(r *algebra.Rel) *algebra.Rel {
	inputs := make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = &algebra.Rel{Op: algebra.Group, Subs: algebra.Subs{input.Columns()}, Class: &algebra.Class{Basis: overGroups(input)}}
	}
	return r.With(r.Subs, inputs...)
}

func withBarriers(r *algebra.Rel) *algebra.Rel {
	inputs := make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = withBarriers(input)
	}
	return algebra.New(algebra.Limit, algebra.Subs{{algebra.Int(1 << 30)}}, r.With(r.Subs, inputs...))
}

// trees makes random trees whose columns are all integers.
type trees struct {
	*rand.Rand
	columns *algebra.Columns
	table   *algebra.Table
}

func isBigint(c *algebra.Column) bool { return c.Type == algebra.Bigint }

func (g trees) op(among ...*algebra.Op) *algebra.Op { return among[g.IntN(len(among))] }

func (g trees) some(xs algebra.List) algebra.List {
	return slices.Clone(xs.Filter(func(*algebra.Scalar) bool { return g.IntN(3) > 0 }))
}

func (g trees) value(columns algebra.List) *algebra.Scalar {
	switch n := g.IntN(12); {
	case n == 0:
		return algebra.Null(algebra.Integer)
	case n == 1 || len(columns) == 0:
		return algebra.Int(g.Int64N(3) + 1)
	case n < 5:
		return algebra.NewScalar(g.op(algebra.Sub, algebra.Coalesce), g.value(columns), g.value(columns))
	}
	return columns[g.IntN(len(columns))]
}

func (g trees) condition(a, b algebra.List) algebra.List {
	compare := func() *algebra.Scalar {
		return algebra.NewScalar(g.op(algebra.Eq, algebra.Eq, algebra.Lt, algebra.Ne), g.value(a), g.value(b))
	}
	return g.some(algebra.List{compare(), compare()})
}

func (g trees) define(x *algebra.Scalar) *algebra.Scalar {
	return algebra.Define(g.columns.New("", "id", algebra.Bigint), x)
}

func (g trees) tree(depth int, outer algebra.List) *algebra.Rel {
	type subs = algebra.Subs
	if depth <= 0 {
		if g.IntN(5) == 0 {
			rows := algebra.List{algebra.NewScalar(algebra.Tuple, g.value(outer)), algebra.NewScalar(algebra.Tuple, g.value(outer))}
			return algebra.New(algebra.Values, subs{{g.columns.New("", "v", algebra.Bigint).Ref()}, g.some(rows)})
		}
		source := algebra.NewSource(g.columns, g.table, "m")
		small := algebra.NewScalar(algebra.Mod, source.Columns[slices.IndexFunc(source.Columns, isBigint)].Ref(), algebra.Int(4))
		return algebra.New(algebra.Project, subs{{source.Columns[0].Ref(), g.define(small)}}, algebra.NewGlobal(source))
	}
	left := g.tree(depth-1, outer)
	own := left.Columns()
	all := slices.Concat(own, outer)
	largest := algebra.NewAgg("max", 0, g.value(all))
	if g.IntN(4) == 0 {
		largest = algebra.NewScalar(algebra.Filtered, largest, algebra.NewScalar(algebra.And, g.condition(own, all)...))
	}
	switch g.IntN(14) {
	case 12:
		keys := g.some(own)
		sets := algebra.List{algebra.NewScalar(algebra.Tuple, keys...), algebra.NewScalar(algebra.Tuple, g.some(keys)...)}
		return algebra.New(algebra.GroupingSets, subs{keys, {g.define(largest)}, sets}, left)
	case 13:
		right, mark := g.tree(depth-1, all), g.columns.New("", "mark", algebra.Boolean).Ref()
		marked := algebra.New(g.op(algebra.ApplyExists, algebra.ApplyAny), subs{{mark}, g.condition(all, right.Columns())}, left, right)
		return algebra.New(algebra.Project, subs{append(slices.Clone(own), g.define(algebra.NewCast(mark, algebra.Integer)))}, marked)
	case 0:
		return algebra.New(algebra.Select, subs{g.condition(all, all)}, left)
	case 1, 2:
		return algebra.New(algebra.Project, subs{g.some(append(g.some(own), g.define(g.value(all))))}, left)
	case 3:
		return algebra.New(algebra.Distinct, subs{}, left)
	case 4:
		return algebra.New(algebra.Aggregate, subs{g.some(own), {g.define(largest)}}, left)
	case 5:
		keys, _ := own.Map(func(c *algebra.Scalar) *algebra.Scalar {
			return algebra.NewSortKey(c, algebra.Flags(g.IntN(4))*algebra.Descending)
		})
		return algebra.New(algebra.Limit, subs{{algebra.Int(3)}}, algebra.New(algebra.Sort, subs{keys}, left))
	case 6:
		over := algebra.NewScalar(algebra.Over, largest, algebra.NewScalar(algebra.Tuple, g.some(own)...), algebra.NewScalar(algebra.Tuple))
		return algebra.New(algebra.Window, subs{{g.define(over)}}, left)
	case 7, 8:
		right := g.tree(depth-1-g.IntN(2), outer)
		op := g.op(algebra.Join, algebra.LeftJoin, algebra.FullJoin, algebra.SemiJoin, algebra.AntiJoin, algebra.Divide)
		return algebra.New(op, subs{g.condition(all, right.Columns())}, left, right)
	case 9, 10:
		right := g.tree(depth-1-g.IntN(2), all)
		op := g.op(algebra.Apply, algebra.ApplyLeft, algebra.ApplySemi, algebra.ApplyAnti)
		return algebra.New(op, subs{g.condition(all, right.Columns())}, left, right)
	}
	right := g.tree(depth-1, outer)
	items, _ := own.Map(func(c *algebra.Scalar) *algebra.Scalar { return algebra.Define(c.Column, g.value(right.Columns())) })
	op := g.op(algebra.UnionAll, algebra.Intersect, algebra.IntersectAll, algebra.Except, algebra.ExceptAll)
	return algebra.New(op, subs{}, left, algebra.New(algebra.Project, subs{items}, right))
}
