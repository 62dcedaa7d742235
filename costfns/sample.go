package costfns

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// sampledRows says what a tree's rows are in terms that samples can answer: a join of tables on equal columns, each table
// under its own conditions. What else the tree does is taken to be independent of that.
type sampledRows struct {
	// tables are in the order of their first columns.
	tables     []sampledTable
	equalities algebra.List
	// scale is the tree's rows for each of the join's.
	scale float64
	// untried has the columns of the conditions that samples cannot answer. A join on one of them is not independent.
	untried algebra.ColSet
}

type sampledTable struct {
	source    *algebra.Source
	conjuncts algebra.List
}

// sampleState is what an estimate knows from samples. It is worked out when a formula first asks.
type sampleState struct {
	described bool
	rows      *sampledRows // nil if samples say nothing
}

func sampleVariables() map[string]formula.Expr {
	of := func(f func(*sampledRows, tally) float64) number {
		return func(env *formula.Env) float64 {
			e := estimator(env)
			if s := e.current(); s != nil && e.tally(s).answered {
				return f(s, e.tally(s))
			}
			return algebra.Unstated
		}
	}
	return map[string]formula.Expr{
		"sample.rows":  of(func(s *sampledRows, t tally) float64 { return min(t.rows*s.scale, largest) }),
		"sample.hits":  of(func(_ *sampledRows, t tally) float64 { return t.hits }),
		"sample.step":  of(func(s *sampledRows, t tally) float64 { return min(t.step*s.scale, largest) }),
		"sample.share": of(func(_ *sampledRows, t tally) float64 { return t.share }),
		"sample.tables": number(func(env *formula.Env) float64 {
			if s := estimator(env).current(); s != nil {
				return float64(len(s.tables))
			}
			return 0
		}),
	}
}

// current describes the operator that is being estimated. For a join of another kind, it describes the pairs that match.
func (e *Estimator) current() *sampledRows {
	if !e.hasSamples {
		return nil
	}
	if at := e.at; e.described.node != at.node {
		rows := e.describe(at.node)
		e.at, e.described.node, e.described.rows = at, at.node, rows
	}
	return e.described.rows
}

// mostSampledTables keeps a huge join from being described at each of its steps.
const mostSampledTables = 64

func (e *Estimator) describe(node *algebra.Rel) *sampledRows {
	switch {
	case node.Is(algebra.Select):
		return e.narrowed(e.sampled(node.Inputs[0]), node.Subs[0], node.Inputs)
	case !node.Op.IsJoin():
		return nil
	}
	left, right := e.sampled(node.Inputs[0]), e.sampled(node.Inputs[1])
	if left == nil || right == nil || len(left.tables)+len(right.tables) > mostSampledTables {
		return nil
	}
	both := &sampledRows{slices.Concat(left.tables, right.tables), slices.Concat(left.equalities, right.equalities), left.scale * right.scale, left.untried.Union(right.untried)}
	slices.SortFunc(both.tables, func(a, b sampledTable) int { return a.source.Columns[0].ID - b.source.Columns[0].ID })
	for i := range both.tables[1:] {
		if both.tables[i].source == both.tables[i+1].source { // slices of one table, or a table and its own keys
			return nil
		}
	}
	return e.narrowed(both, node.Subs[0], node.Inputs)
}

// narrowed adds some conjuncts over some inputs.
func (e *Estimator) narrowed(s *sampledRows, conjuncts algebra.List, inputs []*algebra.Rel) *sampledRows {
	if s == nil {
		return nil
	}
	next := &sampledRows{slices.Clone(s.tables), slices.Clip(s.equalities), s.scale, s.untried}
	var rest algebra.List
	for _, x := range conjuncts {
		i := slices.IndexFunc(s.tables, func(t sampledTable) bool { return e.passing(t.source, x) != nil })
		switch a, b := x.EquatedColumns(); {
		case i >= 0:
			next.tables[i].conjuncts = append(slices.Clip(next.tables[i].conjuncts), x)
		case a != nil && s.tableOf(a) >= 0 && s.tableOf(b) >= 0 && a.Source != b.Source:
			if s.untried.Has(a) || s.untried.Has(b) {
				return nil
			}
			next.equalities = append(next.equalities, x)
		default:
			rest, next.untried = append(rest, x), next.untried.Union(x.Reads())
		}
	}
	if rest != nil {
		next.scale *= e.conjunction(rest, inputs)
	}
	return next
}

func (s *sampledRows) tableOf(c *algebra.Column) int {
	return slices.IndexFunc(s.tables, func(t sampledTable) bool { return t.source == c.Source && t.source.Position(c) >= 0 })
}

// sampled describes a tree that has its estimate.
func (e *Estimator) sampled(r *algebra.Rel) *sampledRows {
	estimate := e.Of(r)
	if !estimate.sample.described {
		estimate.sample = sampleState{true, e.deriveSampled(r.Representative(), estimate.Rows)}
	}
	return estimate.sample.rows
}

func (e *Estimator) deriveSampled(node *algebra.Rel, rows float64) *sampledRows {
	switch op := node.Op.Logical(); op {
	case algebra.Global, algebra.Scan:
		return e.storedSampled(node, rows)
	case algebra.Select, algebra.Join:
		if e.trusted != nil { // it may have been counted
			return e.scaledTo(e.describe(node), rows)
		}
		return e.describe(node)
	case algebra.Project, algebra.Sort, algebra.Ship:
		return e.sampled(node.Inputs[0])
	case algebra.Distinct:
		if input := node.Inputs[0]; input.HasKey(input.ColumnSet()) {
			return e.sampled(input)
		}
	case algebra.SemiJoin, algebra.AntiJoin:
		// A semijoin that only anticipates a join would count twice.
		if s := e.sampled(node.Inputs[0]); s != nil && node.Census().Reducers == 0 && e.Rows(node.Inputs[0]) > 0 {
			return &sampledRows{s.tables, s.equalities, s.scale * rows / e.Rows(node.Inputs[0]), s.untried}
		}
	case algebra.UnionAll:
		return e.scaledTo(e.commonTo(node.Inputs), rows)
	}
	return nil
}

func (e *Estimator) storedSampled(leaf *algebra.Rel, rows float64) *sampledRows {
	table := leaf.Source.Table
	if table.Statistics == nil || table.Statistics.Sample == nil || table.Statistics.Rows <= 0 {
		return nil
	}
	s := &sampledRows{tables: []sampledTable{{source: leaf.Source}}}
	if f := leaf.Fragment; f != nil {
		s.tables[0].conjuncts = leaf.Source.Bind(f.Where)
		// Fragments that lie together join more than a table's rows at large do, so it must be known which rows these are.
		if f.Follows != nil || slices.ContainsFunc(s.tables[0].conjuncts, func(x *algebra.Scalar) bool { return e.passing(leaf.Source, x) == nil }) {
			return nil
		}
	}
	return e.scaledTo(s, rows)
}

func (e *Estimator) scaledTo(s *sampledRows, rows float64) *sampledRows {
	if s == nil || e.tally(s).rows == 0 {
		return nil
	}
	return &sampledRows{s.tables, s.equalities, rows / e.tally(s).rows, s.untried}
}

// commonTo gives the join that all parts of a union are of, under the conditions that they all have.
func (e *Estimator) commonTo(parts []*algebra.Rel) *sampledRows {
	first := e.sampled(parts[0])
	if first == nil {
		return nil
	}
	common := &sampledRows{tables: slices.Clone(first.tables), equalities: first.equalities, untried: first.untried}
	for _, part := range parts[1:] {
		s := e.sampled(part)
		if s == nil || !slices.EqualFunc(s.tables, common.tables, func(a, b sampledTable) bool { return a.source == b.source }) ||
			s.equalities.UnorderedHash() != common.equalities.UnorderedHash() {
			return nil
		}
		for i := range s.tables {
			common.tables[i].conjuncts = common.tables[i].conjuncts.Filter(s.tables[i].conjuncts.Has)
		}
		common.untried = common.untried.Union(s.untried)
	}
	return common
}

func (t sampledTable) hash() uint64 {
	return algebra.Mix(uint64(t.source.Columns[0].ID), t.conjuncts.UnorderedHash())
}

func (s *sampledRows) hash() (hash uint64) {
	for _, t := range s.tables {
		hash = algebra.Mix(hash, t.hash())
	}
	return algebra.Mix(hash, s.equalities.UnorderedHash())
}
