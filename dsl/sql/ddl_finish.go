package sql

import (
	"errors"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// finish turns the drafts into tables, keeping only the constraints that every row is sure to meet.
func (r *ddlReader) finish() DDL {
	defined := DDL{Declarations: r.declared, Locale: r.locale, SearchPath: r.searchPath}
	r.pinForeignKeys()
	for _, d := range r.created {
		switch {
		case d.passedOver || d.parent != nil:
		case d.view != nil:
			defined.Views = append(defined.Views, d.view)
		default:
			r.finishTable(d)
			partitions, _ := r.partitionsOf(d, d.table, nil)
			defined.Tables = append(defined.Tables, TableDefinition{d.table, d.src, d.indexesOn(d.table), partitions, d.rowSecurity})
		}
	}
	for _, d := range r.created {
		for _, c := range d.constraints {
			if c.foreign != nil && d.table != nil {
				r.finishForeignKey(d, c)
			}
		}
	}
	return defined
}

func (r *ddlReader) finishTable(d *relationDraft) {
	d.table = d.withKeys()
	d.table.SpecialIndexes = r.specialIndexes(d)
	for _, c := range d.constraints {
		if c.check != nil && c.holds() && !d.some(isForeign) && (c.inherited || d.heirs == nil) {
			d.table.Facts = append(d.table.Facts, r.checkFacts(d.table, c)...)
		}
	}
}

// withKeys gives the table with its columns and keys as they are now.
func (t *relationDraft) withKeys() *algebra.Table {
	table := &algebra.Table{Schema: t.schema, Name: t.name}
	var maker algebra.Columns
	for i, c := range t.columns {
		table.Columns = append(table.Columns, maker.New(t.name, c.name, c.typ))
		if !t.some(func(below *relationDraft) bool { return below.mayHoldNull(t, c.name) }) {
			table.NotNull.Add(i)
		}
		if collation := c.typ.Collation(); collation.Name != "" && !collation.IsBytewise() {
			if table.Collations == nil {
				table.Collations = map[int]string{}
			}
			table.Collations[i] = strings.ReplaceAll(collation.Name, `"`, "")
		}
	}
	for _, c := range t.constraints {
		if c.unique && c.holds() && t.heirs == nil && !t.some(isForeign) {
			key := positionsIn(table, c.columns)
			if slices.ContainsFunc(key, func(position int) bool { return !table.NotNull.Has(table.Columns[position]) }) {
				continue
			}
			if c.primary {
				table.Keys = slices.Insert(slices.DeleteFunc(table.Keys, func(k []int) bool { return slices.Equal(k, key) }), 0, key)
			} else if !slices.ContainsFunc(table.Keys, func(k []int) bool { return slices.Equal(k, key) }) {
				table.Keys = append(table.Keys, key)
			}
		}
	}
	return table
}

func isForeign(d *relationDraft) bool { return d.foreign }

// mayHoldNull reports whether a table that a scan of top reads allows NULL in a column. A partition cannot where top does not.
func (t *relationDraft) mayHoldNull(top *relationDraft, column string) bool {
	i := t.position(column)
	return t.foreign || (t == top || t.parent == nil) && (i < 0 || !t.columns[i].notNull)
}

// keepsReferences reports whether the foreign keys from and to a table cover all the rows that a scan of it reads.
func (t *relationDraft) keepsReferences() bool {
	return !t.some(func(below *relationDraft) bool { return below.heirs != nil || below.foreign || below.triggersOff })
}

// positionsIn gives -1 for a name that the table lacks.
func positionsIn(t *algebra.Table, names []string) []int {
	positions := make([]int, len(names))
	for i, name := range names {
		positions[i] = slices.IndexFunc(t.Columns, func(c *algebra.Column) bool { return c.Name == name })
	}
	return positions
}

// indexesOn gives a draft's indexes over the columns of t: its own table, or the one that it is a partition of.
func (t *relationDraft) indexesOn(table *algebra.Table) (indexes []*algebra.Index) {
	for _, c := range t.constraints {
		if !c.isIndex {
			continue
		}
		index := &algebra.Index{Name: c.name, Columns: positionsIn(table, c.columns), Unique: c.unique && c.holds() && t.heirs == nil}
		if slices.Contains(c.descending, true) {
			index.Descending = c.descending
		}
		if c.name == t.clusteredOn {
			index.Kind = algebra.Clustered
		}
		if !slices.Contains(index.Columns, -1) {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

func (r *ddlReader) finishForeignKey(d *relationDraft, c *constraintDraft) {
	target, names := c.target, c.targetColumns
	if target == nil {
		r.unknownTable(c.src, c.foreign.Pktable)
		return
	}
	if target.table == nil || !r.hasColumns(target, c.src, c.foreign.Pktable.Location, names...) {
		return
	}
	i := slices.IndexFunc(target.constraints, func(key *constraintDraft) bool {
		return c.mayReferTo(key) && key.holds()
	})
	if i < 0 {
		i = slices.IndexFunc(target.constraints, c.mayReferTo)
	}
	if i < 0 {
		r.warn(c.src, c.foreign.Pktable.Location, "the foreign key is passed over: it does not refer to a key of %s", target.name)
		return
	}
	if len(names) != len(c.columns) {
		r.fail(c.src, c.foreign.Pktable.Location, "the foreign key has %d columns, and the key that it refers to %d", len(c.columns), len(names))
	} else if c.holds() && target.constraints[i].holds() && d.keepsReferences() && target.keepsReferences() && !target.rowSecurity {
		d.table.ForeignKeys = append(d.table.ForeignKeys, algebra.ForeignKey{
			Columns: positionsIn(d.table, c.columns), Target: target.table, TargetColumns: positionsIn(target.table, names),
		})
	}
}

// checkFacts gives what a CHECK says of every row. It passes a row for which it is NULL.
func (r *ddlReader) checkFacts(t *algebra.Table, c *constraintDraft) (facts algebra.List) {
	conjuncts, err := bindConditionNode(binder{src: c.src, declared: r.declared}, c.check, t.Columns)
	if e := (*diag.Error)(nil); errors.As(err, &e) {
		e.Message, e.Warning = "the CHECK is passed over: "+e.Message, true
		r.report(e)
	}
	if err != nil {
		return nil
	}
	for _, x := range conjuncts {
		switch {
		case x.IsVolatile() || callsStable(x) || t.OrdersCollated(algebra.List{x}) != nil:
		case isNeverNull(x, t.NotNull):
			facts = append(facts, x)
		default:
			facts = append(facts, not(algebra.NewScalar(algebra.IsTrue, not(x))))
		}
	}
	return facts
}

// callsStable reports whether x has a call such as now(), so that what held when a row was stored may not hold now.
func callsStable(x *algebra.Scalar) bool {
	return x.Op == algebra.Call && x.Signature().Stable || slices.ContainsFunc(x.Args, callsStable)
}

func isNeverNull(x *algebra.Scalar, notNull algebra.ColSet) bool {
	switch x.Op {
	case algebra.Ref:
		return notNull.Has(x.Column)
	case algebra.Const:
		return !x.Value.Null
	case algebra.IsNull, algebra.IsTrue, algebra.NotDistinct:
		return true
	case algebra.Call:
		return false
	}
	return !slices.ContainsFunc(x.Args, func(arg *algebra.Scalar) bool { return !isNeverNull(arg, notNull) })
}
