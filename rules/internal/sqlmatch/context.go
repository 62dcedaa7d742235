package sqlmatch

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// factoring writes a subject's expressions over the outputs of a matched query.
type factoring struct {
	*matcher
	columns *algebra.Columns
	seed    uint64
	// patterns has the pattern's outputs, written out. For each, values has what it was found to be, and stands the columns for that.
	patterns       algebra.List
	values, stands []algebra.List
	// inner has the columns that only the matched query has.
	inner algebra.ColSet
}

// surround sets the match's context: a consumer over what is left of its block, and over a gap for the matched query.
// It is false if those read something that the query does not show.
func (m *matcher) surround(columns *algebra.Columns, consumer *algebra.Rel, rest block, then func() bool) bool {
	f := &factoring{matcher: m, columns: columns, seed: consumer.Hash(), patterns: m.pattern.expandAll(m.outputs)}
	f.values, f.stands = make([]algebra.List, len(f.patterns)), make([]algebra.List, len(f.patterns))
	for r := range consumer.Inputs[0].All() {
		f.inner = f.inner.Union(r.ColumnSet())
	}
	read := consumer.Subs[0].Reads().Union(consumer.Subs[1].Reads()).Union(rest.conjuncts.Reads())
	read = read.Union(m.subject.expandAll(consumer.Inputs[0].Columns().Within(read)).Reads())
	for _, q := range slices.Backward(slices.Clone(rest.subqueries)) {
		if read.Has(q.Subs[0][0].Column) {
			read = read.Union(m.subject.expandAll(q.Inputs[0].Columns().Within(q.Inputs[1].Outer().Union(q.Subs[1].Reads()))).Reads())
		}
	}
	rest.subqueries = slices.DeleteFunc(slices.Clone(rest.subqueries), func(q *algebra.Rel) bool { return !read.Has(q.Subs[0][0].Column) })
	for _, r := range rest.leaves {
		f.inner = f.inner.Minus(r.ColumnSet())
	}
	for _, q := range rest.subqueries {
		f.inner = f.inner.Minus(q.Subs[0].Defined())
	}

	lists, relations, tables, named := slices.Clone(m.Lists), slices.Clone(m.Relations), m.Tables, m.Named
	defer func() {
		copy(m.Lists, lists)
		copy(m.Relations, relations)
		m.Tables, m.Named = tables, named
	}()
	f.fixLists()
	var subs algebra.Subs
	for i := range subs {
		var ok bool
		if subs[i], ok = mapAll(consumer.Subs[i], f.item); !ok {
			return false
		}
	}
	// The gap's columns are known only once all is factored, so that is done twice.
	for range 2 {
		m.Gap = algebra.New(algebra.Empty, algebra.Subs{slices.Concat(f.stands...)})
		whole := block{append([]*algebra.Rel{m.Gap}, rest.leaves...), rest.conjuncts, rest.subqueries}
		if m.Context = whole.assemble(func(x *algebra.Scalar) *algebra.Scalar { return f.factor(m.subject.expand(x)) }); m.Context == nil {
			return false
		}
	}
	if !f.finish() {
		return false
	}
	if consumer.Op == algebra.Aggregate {
		keys := subs[0].Filter(func(key *algebra.Scalar) bool { return key.Op == algebra.As && !m.Context.ColumnSet().Has(key.Column) })
		if subs[0] = consumer.Subs[0]; len(keys) > 0 {
			m.Context = algebra.New(algebra.Project, algebra.Subs{slices.Concat(m.Context.Columns(), keys)}, m.Context)
		}
	}
	m.Context = consumer.With(subs, m.Context)
	return then()
}

// fixLists settles the outputs that are * over a relation's hole, or a list that is filled already.
func (f *factoring) fixLists() {
	for i, p := range f.patterns[:len(f.Output)] {
		if !f.isList(p) {
			continue
		}
		values := f.Lists[f.standIns[p.Column].hole]
		if in := f.standIns[p.Column]; in.column == allColumns {
			values = f.Relations[in.hole].Columns()
		}
		for _, x := range values {
			f.stand(i, x)
		}
	}
}

// finish fills the lists of the select list, and gives each other output its place even if nothing reads it.
func (f *factoring) finish() bool {
	f.Outputs = nil
	for i, p := range f.patterns {
		switch {
		case f.isList(p) && i >= len(f.Output):
		case f.isList(p):
			if in := f.standIns[p.Column]; in.column == "" && f.Lists[in.hole] == nil {
				f.Lists[in.hole] = append(algebra.List{}, f.values[i]...)
			}
			f.Outputs = append(f.Outputs, f.stands[i]...)
		case f.stands[i] == nil:
			f.Outputs = append(f.Outputs, nil)
		default:
			f.Outputs = append(f.Outputs, f.stands[i][0])
		}
		if i == len(f.Output)-1 {
			f.Shown = len(f.Outputs)
		}
	}
	for i, hole := range f.Holes {
		if f.Lists[i] == nil && f.Relations[i] == nil && hole.Name != "_" {
			return false
		}
	}
	return true
}

// item factors one of the consumer's. Its own aggregate is none of the pattern's.
func (f *factoring) item(item *algebra.Scalar) *algebra.Scalar {
	var own func(x *algebra.Scalar) *algebra.Scalar
	own = func(x *algebra.Scalar) *algebra.Scalar {
		if !IsAggregate(x) && x.Op != algebra.SortKey {
			return f.factor(f.subject.expand(x))
		}
		if args, ok := mapAll(x.Args, own); ok {
			return x.WithArgs(args)
		}
		return nil
	}
	if value := own(item.Body()); value != nil {
		return algebra.Define(item.Column, value)
	}
	return nil
}

// factor gives x with the gap's columns for the outputs within it, or nil if it needs more.
func (f *factoring) factor(x *algebra.Scalar) *algebra.Scalar {
	if !x.Reads().Intersects(f.inner) && !HasAggregate(x) {
		return x
	}
	for i, values := range f.values {
		if j := slices.IndexFunc(values, x.Equal); j >= 0 && !x.IsVolatile() {
			return f.stands[i][j]
		}
	}
	open := -1
	for i, p := range f.patterns {
		switch {
		case f.isList(p):
			if in := f.standIns[p.Column]; open < 0 && i < len(f.Output) && in.column == "" && f.Lists[in.hole] == nil {
				open = i
			}
		case f.values[i] == nil && f.keep(p, x):
			return f.stand(i, x)
		}
	}
	if open >= 0 && x.Reads().SubsetOf(f.inner) {
		return f.stand(open, x)
	}
	if args, ok := mapAll(x.Args, f.factor); ok && x.Op != algebra.Ref && !IsAggregate(x) {
		return x.WithArgs(args)
	}
	return nil
}

// keep matches an output, and keeps the bindings of the first way.
func (f *factoring) keep(p, x *algebra.Scalar) bool {
	var kept Match
	if !x.Reads().SubsetOf(f.inner) || !f.scalar(p, x, func() bool {
		kept = Match{Lists: slices.Clone(f.Lists), Relations: slices.Clone(f.Relations), Tables: f.Tables, Named: f.Named}
		return true
	}) {
		return false
	}
	copy(f.Lists, kept.Lists)
	copy(f.Relations, kept.Relations)
	f.Tables, f.Named = kept.Tables, kept.Named
	return true
}

// stand gives the column that stands for a value of an output: its own, if it is one.
func (f *factoring) stand(output int, x *algebra.Scalar) *algebra.Scalar {
	c := x
	if x.Op != algebra.Ref || slices.Contains(slices.Concat(f.stands...), x) {
		key := algebra.Mix(algebra.Mix(f.seed, uint64(output<<20+len(f.values[output]))), x.Hash())
		c = f.columns.Derived(key, "", "value", x.Type).Ref()
	}
	f.values[output], f.stands[output] = append(f.values[output], x), append(f.stands[output], c)
	return c
}

// Fill puts a tree in the gap of a context.
func Fill(context, gap, r *algebra.Rel) *algebra.Rel {
	if context == gap {
		return r
	}
	if len(context.Inputs) == 0 {
		return context
	}
	return context.With(context.Subs, append([]*algebra.Rel{Fill(context.Inputs[0], gap, r)}, context.Inputs[1:]...)...)
}
