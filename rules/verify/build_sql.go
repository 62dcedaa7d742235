package verify

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
)

// instance fills the holes of some SQL and binds it, or gives nil. An expression reads the columns that are around it, and
// a query may.
func (b *builder) instance(g *gene, text string, around algebra.List) *sql.Instance {
	t := b.templates[text]
	if t == nil || len(t.typings) == 0 {
		b.misfit = true
		return nil
	}
	f := holeFiller{builder: b, template: t, around: around, leaves: make([]algebra.List, len(t.leaves))}
	f.filling = sql.Filling{Lists: map[string]algebra.List{}, Relations: map[string]*algebra.Rel{}, Sources: map[string]*algebra.Source{}}
	for _, named := range t.open.Sources {
		uses := around.Filter(func(c *algebra.Scalar) bool { return c.Column.Source != nil && c.Column.Source.Table == named.Table })
		if len(uses) == 0 {
			b.misfit = true
			return nil
		}
		f.filling.Sources[named.Alias] = among(g, uses...).Column.Source
	}
	for i := range t.leaves {
		f.leaf(g.part(0).part(i), i)
	}
	atHand := slices.Concat(f.leaves...)
	if !t.IsQuery {
		atHand = slices.Concat(atHand, around)
	}
	typing := t.typing(g, atHand)
	for i, s := range t.slots {
		f.slot(g.part(1).part(i), s, t.types[typing[i]])
	}
	for _, hole := range t.Holes {
		if _, isFilled := f.filling.Lists[hole.Name]; !isFilled && hole.Kind != sql.RelationHole { // as in the select list of EXISTS
			f.filling.Lists[hole.Name] = algebra.List{algebra.Int(1)}
		} else if hole.Kind == sql.RelationHole && f.filling.Relations[hole.Name] == nil {
			f.filling.Relations[hole.Name] = b.rels[hole.Name]
			b.misfit = b.misfit || b.rels[hole.Name] == nil
		}
	}
	if b.misfit {
		return nil
	}
	instance, err := t.Bind(b.schema.catalog, b.columns, f.filling)
	b.misfit = err != nil
	return instance
}

// holeFiller fills the holes of one template.
type holeFiller struct {
	*builder
	template *template
	filling  sql.Filling
	// around has the columns outside the template, and leaves those of each of its leaves.
	around algebra.List
	leaves []algebra.List
}

func (f *holeFiller) columnsOf(leaves []int) (columns algebra.List) {
	for _, i := range leaves {
		columns = append(columns, f.leaves[i]...)
	}
	return columns
}

func (f *holeFiller) leaf(g *gene, i int) {
	l := f.template.leaves[i]
	if l.table != nil {
		if f.filling.Sources[l.name] == nil {
			f.filling.Sources[l.name] = algebra.NewSource(f.columns, l.table, l.name)
			f.sources = append(f.sources, f.filling.Sources[l.name])
		}
		f.leaves[i] = algebra.Refs(f.filling.Sources[l.name].Columns)
		return
	}
	r := f.rels[l.name]
	if r == nil {
		outer := slices.Concat(f.around, f.columnsOf(l.outer))
		r = f.anyRel(g.part(0), place{outer: outer, depth: among(g, 0, 1, 1, freeDepth)})
		if g.oneIn(2) && len(outer) > 0 {
			r = algebra.New(algebra.Select, algebra.Subs{{f.link(g.part(1), among(g, comparisons...), r.Columns(), outer)}}, r)
		}
	}
	f.relation(l.name, r)
	f.leaves[i] = r.Columns()
}

func (f *holeFiller) relation(name string, r *algebra.Rel) {
	if f.filling.Relations[name] = r; name != "_" {
		f.rels[name] = r
	}
}

func (f *holeFiller) slot(g *gene, s *slot, t algebra.Type) {
	if s.Column != "" {
		f.nameColumn(g, s, t)
		return
	}
	own, outer := f.columnsOf(s.own), slices.Concat(f.around, f.columnsOf(s.outer))
	if len(s.own) == 0 {
		own = outer
	}
	items, isFilled := f.lists[s.Hole]
	switch x := f.scalars[s.Hole]; {
	case x != nil:
		items = algebra.List{x}
	case isFilled:
	case s.counts:
		items = algebra.List{f.count(g)}
	case s.IsList && s.sorts:
		items = sortKeys(g, own, g.oneIn(2))
	case s.IsList:
		for i := range f.length(g, 1, 1, 2, 2, 2, 3, 0) {
			items = append(items, f.item(g.part(i), s, t, own, outer))
		}
	default:
		items = algebra.List{f.item(g, s, t, own, outer)}
	}
	if f.filling.Lists[s.Hole] = items; s.IsList && s.Hole != "_" {
		f.lists[s.Hole] = items
	} else if s.Hole != "_" && len(items) == 1 {
		f.scalars[s.Hole] = items[0]
	}
}

// item builds a value for a hole: mostly a column or a literal, since guards ask for those.
func (f *holeFiller) item(g *gene, s *slot, t algebra.Type, own, outer algebra.List) *algebra.Scalar {
	columns, shape := visible(g, own, outer), g.pick(8)
	if s.alone && len(own) > 0 && (s.IsList || g.oneIn(2)) {
		t = among(g, own...).Type
	}
	exact := columns.Filter(func(c *algebra.Scalar) bool { return sameType(c.Type, t) })
	if len(exact) > 0 && t.Kind == algebra.KindChar {
		t = among(g, exact...).Type // a literal has its length
	}
	switch {
	case s.grouped && t.Kind == algebra.KindBool:
		return algebra.NewScalar(among(g, comparisons...), algebra.NewAgg("count", 0), f.constant(g, algebra.Integer))
	case s.grouped && s.alone:
		return f.aggregateOver(g.part(0), nil, own, false)
	case s.grouped && shape < 2 && len(exact) > 0:
		return algebra.NewAgg(among(g, "min", "max"), 0, among(g, exact...))
	case s.grouped:
		return f.constant(g, t)
	case t.Kind == algebra.KindBool && shape < 5:
		return f.conjunct(g.part(0), sides{left: own, outer: outer}, 1)
	case (shape < 4 || shape < 6 && s.alone) && len(exact) > 0:
		return among(g, exact...)
	case shape < 6:
		return f.constant(g, t)
	}
	return f.scalar(g.part(0), nil, t, columns, freeDepth)
}

// nameColumn gives a relation the column that the template names in it, unless it has one.
func (f *holeFiller) nameColumn(g *gene, s *slot, t algebra.Type) {
	r := f.filling.Relations[s.Hole]
	if r == nil || slices.ContainsFunc(r.Columns(), func(c *algebra.Scalar) bool { return c.Column.Name == s.Column }) {
		return
	}
	value := f.builder.leaf(g, t, r.Columns())
	item := algebra.Define(f.columns.New("", s.Column, value.Type), value)
	// The matcher sees through a projection that is at the top.
	named := algebra.New(algebra.Project, algebra.Subs{append(slices.Clip(r.Columns()), item)}, r)
	f.relation(s.Hole, algebra.New(algebra.Limit, algebra.Subs{nil, {algebra.Int(0)}}, named))
}

// sqlScalar builds an expression that fits some SQL. Its subqueries wait for [builder.withSubqueries].
func (b *builder) sqlScalar(g *gene, text string, columns algebra.List) *algebra.Scalar {
	instance := b.instance(g, text, columns)
	if instance == nil || instance.Value == nil {
		return nil
	}
	for r, at := instance.Root, len(b.subqueries); len(r.Inputs) > 0; r = r.Inputs[0] {
		b.subqueries = slices.Insert(b.subqueries, at, r)
	}
	value, err := sql.Adopt(instance.Value, algebra.Type{})
	if err != nil {
		return nil
	}
	return value
}

// withSubqueries puts the subqueries of the latest expression over the input that it reads.
func (b *builder) withSubqueries(input *algebra.Rel) *algebra.Rel {
	for _, q := range b.subqueries {
		input = q.With(q.Subs, append([]*algebra.Rel{input}, q.Inputs[1:]...)...)
	}
	b.subqueries = nil
	return input
}

// sqlCondition builds the conjuncts of a node from SQL in its brackets.
func (b *builder) sqlCondition(g *gene, text string, node *algebra.Rel) algebra.List {
	var own algebra.List
	for _, input := range node.Inputs {
		own = slices.Concat(own, input.Columns())
	}
	x := b.scalar(g, sqlPattern(text), algebra.Boolean, own, freeDepth)
	b.misfit = b.misfit || x.Contains(algebra.Agg)
	node.Inputs[0] = b.withSubqueries(node.Inputs[0])
	return algebra.Conjuncts(x)
}

// sqlRel builds a query that fits some SQL. At the top it is now and then part of a larger one.
func (b *builder) sqlRel(g *gene, text string, at place) *algebra.Rel {
	instance := b.instance(g.part(0), text, at.outer)
	if instance == nil {
		return b.stored(g, algebra.Global, nil)
	}
	r := instance.Root
	if t := b.templates[text]; t.open.Table() != nil {
		return r.Inputs[0]
	} else if !at.top || r.Order() != nil || len(r.Columns()) == 0 || !g.oneIn(4) {
		return r
	}
	r = algebra.New(algebra.Select, algebra.Subs{{b.test(g.part(1), r.Columns())}}, r)
	return algebra.New(algebra.Project, algebra.Subs{someOf(g, r.Columns(), 1+g.pick(2))}, r)
}
