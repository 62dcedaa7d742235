package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
)

// Filling says what stands in a template's holes.
type Filling struct {
	// Lists has a list for each $name..., and a list of one for each value.
	Lists     map[string]algebra.List
	Relations map[string]*algebra.Rel
	// Sources are read again where the template names their table under their key. An expression may read their columns.
	Sources map[string]*algebra.Source
	// Open is set where the holes stand for what is not known yet. It gives a relation's column of some name.
	Open func(relation, name string) *algebra.Column
}

// Instance is a bound template. An expression has a Value, and its subqueries are dependent joins over one row.
type Instance struct {
	Value  *algebra.Scalar
	Root   *algebra.Rel
	Output []algebra.Output
	// Sources has the tables whose columns an expression names without a FROM, as in emp.title.
	Sources []*algebra.Source
}

// filled is a template while it is being bound.
type filled struct {
	Filling
	holes  []Hole
	places map[int32]holeItem
	// around is the scope of the tables that are named without a FROM.
	around  *scope
	sources []*algebra.Source
}

// Bind fills the holes, and then resolves names and types as for any SQL. New columns come from columns. The schema may be nil.
func (t *Template) Bind(schema Schema, columns *algebra.Columns, filling Filling) (instance *Instance, err error) {
	p := t.parsed
	if filling.Open == nil && slices.ContainsFunc(t.Holes, func(h Hole) bool { return h.Kind == ListHole }) {
		if p, err = t.parse(filling.Lists); err != nil {
			return nil, err
		}
	}
	start := binder{src: p.src, shift: p.shift, schema: schema, declared: DeclarationsOf(schema), columns: columns, readOnly: true, noParams: true}
	if schema == nil {
		start.schema = noSchema{}
	}
	_, err = bindInPasses(start, func(b *binder) {
		b.made, b.filled = columns.Len(), &filled{Filling: filling, holes: t.Holes, places: p.places, around: &scope{}}
		if t.IsQuery {
			r := b.query(p.query, b.filled.around, placement{root: true})
			instance = &Instance{Root: cmp.Or(exposingOrder(r.rel), r.rel), Output: r.results(), Sources: b.filled.sources}
			return
		}
		var subqueries []subquery
		s := &scope{parent: b.filled.around, clause: clause{name: "this expression", aggregates: true, windows: true, setsInPlace: true, subqueries: &subqueries}}
		value := b.expr(p.query.TargetList[0].GetResTarget().Val, s)
		instance = &Instance{Value: value, Root: applyAll(oneRow(), subqueries), Sources: b.filled.sources}
	})
	return instance, err
}

// Adopt gives a string or a NULL that has no type yet the type of its place.
func Adopt(x *algebra.Scalar, t algebra.Type) (typed *algebra.Scalar, err error) {
	err = new(binder).run(func(b *binder) { typed = b.adopt(x, t) })
	return typed, err
}

// Converts reports whether PostgreSQL converts one of two types to the other unasked. It is true if one is unknown.
func Converts(schema Schema, t, u algebra.Type) bool {
	table := DeclarationsOf(schema).signatures()
	return !t.IsDeclared() || !u.IsDeclared() || t.Entry() == u.Entry() ||
		max(table.Cast(t.Entry(), u.Entry()), table.Cast(u.Entry(), t.Entry())) >= signature.Implicit
}

type noSchema struct{}

func (noSchema) Table(_, _ string) *algebra.Table { return nil }
func (noSchema) View(_, _ string) *View           { return nil }
func (noSchema) Names() []string                  { return nil }

// holeAt gives the hole that stands at a location of a template, but not of a view that the template reads.
func (b *binder) holeAt(location int32) (hole Hole, item int, found bool) {
	if b.filled == nil || len(b.views) > 0 {
		return Hole{}, 0, false
	}
	at, found := b.filled.places[location]
	if !found {
		return Hole{}, 0, false
	}
	return b.filled.holes[at.hole], at.item, true
}

// isOpen reports whether the holes have no types yet, so that calls over them are not resolved.
func (b *binder) isOpen() bool { return b.filled != nil && b.filled.Open != nil }

// holeValue gives what fills a reference, or nil if it is no hole for a value.
func (b *binder) holeValue(ref *ast.ColumnRef) *algebra.Scalar {
	if ref == nil {
		return nil
	}
	hole, item, found := b.holeAt(ref.Location)
	if !found || hole.Kind == RelationHole {
		return nil
	}
	x := b.filled.Lists[hole.Name][item].Body()
	if x.Op == algebra.SortKey {
		return x.Args[0]
	}
	return x
}

// placed adds the aggregates within a hole's value to the block that it is put in.
func (b *binder) placed(x *algebra.Scalar, s *scope) *algebra.Scalar {
	switch {
	case s.block == nil || !s.clause.aggregates || x.Op == algebra.Over:
	case x.Op == algebra.Agg:
		return s.block.grouping.aggregate(b, x.Name, x)
	case x.Op == algebra.Filtered:
		return s.block.grouping.aggregate(b, x.Args[0].Name, x)
	default:
		if args, changed := x.Args.Map(func(arg *algebra.Scalar) *algebra.Scalar { return b.placed(arg, s) }); changed {
			return x.WithArgs(args)
		}
	}
	return x
}

func (b *binder) holeRelation(hole Hole, at int32, alias *ast.Alias) fromItem {
	r := b.filled.Relations[hole.Name]
	if r == nil {
		b.fail(at, "a list cannot stand in FROM")
	}
	entry := &rangeEntry{name: "_" + strings.ToLower(hole.Name), at: at, derived: true, hole: hole.Name}
	for _, c := range r.Columns() {
		entry.fields = append(entry.fields, field{c.Column.Name, c})
	}
	return b.named(r, entry, alias)
}

// openColumn gives a column of a relation that is not known yet, or nil if the entry is no such relation.
func (b *binder) openColumn(entry *rangeEntry, name string) *algebra.Scalar {
	if !b.isOpen() || entry.hole == "" {
		return nil
	}
	c := b.filled.Open(entry.hole, name)
	b.made = b.columns.Len()
	return c.Ref()
}

// matchedSource gives the use of a table that a template names again, unless an enclosing block reads that one already.
func (b *binder) matchedSource(table *algebra.Table, alias string, outer *scope) *algebra.Source {
	if b.filled == nil || len(b.views) > 0 {
		return nil
	}
	for level := outer; level != nil; level = level.parent {
		if level.rangeNamed("", alias) != nil {
			return nil
		}
	}
	if source := b.filled.Sources[alias]; source != nil && source.Table == table {
		return source
	}
	return nil
}

// rangeAround lets a template qualify a column by a table, or by a relation's hole, that no FROM has. It gives nil if
// the name is neither.
func (b *binder) rangeAround(ref *ast.ColumnRef, schema, name string) *rangeEntry {
	if b.filled == nil || len(b.views) > 0 {
		return nil
	}
	var entry *rangeEntry
	if hole, _, found := b.holeAt(ref.Location); found {
		entry = b.holeRelation(hole, ref.Location, nil).ranges[0]
	} else if table := b.schema.Table(schema, name); table != nil {
		source := b.matchedSource(table, name, nil)
		if source == nil {
			source = algebra.NewSource(b.columns, table, name)
		}
		b.made, b.filled.sources = b.columns.Len(), append(b.filled.sources, source)
		entry = &rangeEntry{schema: cmp.Or(table.Schema, defaultSchema), name: name, fields: fieldsOf(source), at: ref.Location}
	} else {
		return nil
	}
	b.filled.around.ranges = append(b.filled.around.ranges, entry)
	return entry
}

func fieldsOf(source *algebra.Source) []field {
	fields := make([]field, len(source.Columns))
	for i, c := range source.Columns {
		fields[i] = field{c.Name, c.Ref()}
	}
	return fields
}
