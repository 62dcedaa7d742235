package verify

import (
	"slices"
	"strconv"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
)

// rounds is how often a recursion goes on at most. A column counts them, so that every tree has an end.
const rounds = 2

// unbuildable says why no tree is built for a pattern with an operator at its head, or is "".
func unbuildable(op *algebra.Op, pattern *dsl.Tree) string {
	switch {
	case op == algebra.Lock || op == algebra.Locking || op.IsWrite():
		return "verify compares rows, and cannot test what " + op.Name + " locks or writes"
	case op == algebra.WholeRow || op == algebra.Syntax:
		return "verify cannot make up a " + op.Name
	case op.IsRecursive() && slices.ContainsFunc(inputPatterns(pattern, 2), func(p *dsl.Tree) bool { return variable(p) == "" }):
		return "verify cannot test a pattern that looks into the inputs of " + op.Name + ", since the recursion might not end"
	}
	return ""
}

// whyUnbuildable gives the first such reason within a pattern.
func whyUnbuildable(pattern *dsl.Tree) string {
	if pattern == nil || variable(pattern) != "" {
		return ""
	}
	for _, name := range pattern.Heads {
		if op := algebra.Lookup(name.Text); op != nil && unbuildable(op, pattern) != "" {
			return unbuildable(op, pattern)
		}
	}
	for _, input := range pattern.Inputs {
		if why := whyUnbuildable(input.Tree); why != "" {
			return why
		}
	}
	return ""
}

// needsOwnBuilder reports whether an operator's subscripts and inputs cannot be chosen each by itself.
func needsOwnBuilder(op *algebra.Op) bool {
	return op.IsRecursive() || op.IsWrite() ||
		slices.Contains([]*algebra.Op{algebra.With, algebra.WithScan, algebra.FunctionScan, algebra.ProjectSet, algebra.Lock}, op)
}

// special builds a node of such an operator.
func (b *builder) special(g *gene, op *algebra.Op, at place) (r *algebra.Rel) {
	patterns := inputPatterns(at.pattern, op.Arity)
	input := func(i int) *algebra.Rel {
		return b.rel(g.part(firstInput+i), place{pattern: patterns[i], outer: at.outer, depth: at.depth})
	}
	switch {
	case unbuildable(op, at.pattern) != "":
		b.misfit = true
		return b.stored(g, algebra.Global, nil)
	case op == algebra.With:
		query := input(1)
		name := b.name(query, false)
		b.names = append(b.names, name)
		r = defining(name, input(0))
		b.names = b.names[:len(b.names)-1]
	case op == algebra.WithScan && len(b.names) > 0:
		r = b.withScan(among(g, b.names...))
	case op == algebra.WithScan:
		if len(b.enclosing) == 0 || g.oneIn(2) {
			b.enclosing = append(b.enclosing, b.name(b.rel(g.part(firstInput), place{depth: 1}), false))
		}
		r = b.withScan(among(g, b.enclosing...))
	case op == algebra.FunctionScan:
		subs := algebra.Subs{{b.newColumn(algebra.Integer).Ref()}, {b.series(g.part(0), at.outer)}}
		if g.oneIn(2) {
			subs[2] = algebra.List{b.newColumn(algebra.Bigint).Ref()}
		}
		r = algebra.New(op, subs)
	case op == algebra.ProjectSet:
		below := input(0)
		items := make(algebra.List, among(g, 1, 1, 2))
		for i := range items {
			items[i] = b.define(b.series(g.part(i), below.Columns()))
		}
		r = algebra.New(op, algebra.Subs{items}, below)
	default:
		r = b.recursion(g, op, at)
		for i, pattern := range patterns {
			if name := variable(pattern); name != "_" {
				b.rels[name] = r.Inputs[i]
			}
		}
	}
	for i := 0; at.pattern != nil && i < min(len(at.pattern.Subscripts), len(r.Subs)); i++ {
		if name := at.pattern.Subscripts[i].Text; name != "_" {
			b.lists[name] = r.Subs[i]
		}
	}
	return r
}

// name gives a name to all columns of a query.
func (b *builder) name(query *algebra.Rel, recurs bool) *algebra.Column {
	named := &algebra.Query{Root: query, Columns: b.columns}
	for _, ref := range query.Columns() {
		named.Output = append(named.Output, algebra.Output{Name: ref.Column.Name, Column: ref.Column})
	}
	b.defined++
	name := b.columns.New("", "named"+strconv.Itoa(b.defined), algebra.Type{})
	name.Names = &algebra.Named{Query: named, Recurs: recurs}
	return name
}

func defining(name *algebra.Column, body *algebra.Rel) *algebra.Rel {
	query := name.Names.Query.Root
	return algebra.New(algebra.With, algebra.Subs{{name.Ref()}, query.Columns()}, body, query)
}

func (b *builder) withScan(name *algebra.Column) *algebra.Rel {
	var columns algebra.List
	for _, out := range name.Names.Query.Output {
		columns = append(columns, b.newColumn(out.Column.Type).Ref())
	}
	return algebra.New(algebra.WithScan, algebra.Subs{columns, {name.Ref()}})
}

// series gives a call with up to two rows.
func (b *builder) series(g *gene, columns algebra.List) *algebra.Scalar {
	last := algebra.NewScalar(algebra.Mod, exactly(b.leaf(g, algebra.Integer, columns), algebra.Integer), algebra.Int(3))
	return algebra.NewCall("generate_series", algebra.Int(1), last)
}

// recursion builds a recursive union of whole numbers whose step joins the latest rows to a table.
func (b *builder) recursion(g *gene, op *algebra.Op, at place) *algebra.Rel {
	values := algebra.List{b.newColumn(algebra.Integer).Ref(), b.newColumn(algebra.Integer).Ref()}
	round := b.newColumn(algebra.Integer)
	term := func(g *gene, input *algebra.Rel, number *algebra.Scalar) *algebra.Rel {
		return algebra.New(algebra.Project, algebra.Subs{append(b.conform(g, values, input, nil), algebra.Define(round, number))}, input)
	}
	first := term(g.part(0), b.rel(g.part(firstInput), place{outer: at.outer, depth: min(at.depth, 1)}), algebra.Int(0))
	name := b.name(first, true)
	latest := b.withScan(name)
	number := latest.Columns()[len(values)]
	join := &algebra.Rel{Op: algebra.Join, Inputs: []*algebra.Rel{latest, b.stored(g.part(firstInput+1), algebra.Global, nil)}}
	join.Subs[0] = append(slices.Clip(b.conjuncts(g.part(1), join, nil)), algebra.NewScalar(algebra.Lt, number, algebra.Int(rounds)))
	step := term(g.part(2), algebra.New(algebra.Join, join.Subs, join.Inputs...), algebra.NewScalar(algebra.Add, number, algebra.Int(1)))
	return algebra.New(op, algebra.Subs{{name.Ref()}, first.Columns()}, first, step)
}
