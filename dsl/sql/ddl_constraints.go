package sql

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/diag"
)

// constraintDraft is a constraint or an index.
type constraintDraft struct {
	name string
	// label and nameParts make the name, if none is given.
	label     string
	nameParts []string
	src       diag.Source
	columns   []string
	// reads has the other columns that it cannot do without.
	reads []string
	// doubtful is set if some rows may break it, and deferrable if they may until a transaction ends.
	doubtful, deferrable bool

	// hasIndex is set for any index, and isIndex for one that a plan can use. A bare one is not a constraint.
	hasIndex, isIndex, bare bool
	unique, primary         bool
	descending              []bool
	special                 *specialDraft

	check     *ast.Node
	checkAt   int  // in src, or -1 if src is the check alone, after SELECT
	inherited bool // by heirs

	foreign       *ast.Constraint
	path          []string // the search path where it was written
	target        *relationDraft
	targetColumns []string
}

func (c *constraintDraft) holds() bool { return !c.doubtful && !c.deferrable }

func (c *constraintDraft) needs(column string) bool {
	return slices.Contains(c.columns, column) || slices.Contains(c.reads, column)
}

// mayReferTo reports whether a key is one that the foreign key could rest on.
func (c *constraintDraft) mayReferTo(key *constraintDraft) bool {
	return key.unique && !slices.ContainsFunc(key.columns, func(name string) bool { return !slices.Contains(c.targetColumns, name) })
}

// isLike reports whether PostgreSQL would take one for the other's copy in a partition or an heir.
func (c *constraintDraft) isLike(other *constraintDraft) bool {
	if c.check != nil || other.check != nil {
		return c.check != nil && other.check != nil && c.name == other.name
	}
	return c.isIndex == other.isIndex && c.unique == other.unique && c.target == other.target && slices.Equal(c.columns, other.columns)
}

func (r *ddlReader) columnConstraints(t *relationDraft, def *ast.ColumnDef) (all []*constraintDraft) {
	if i := t.position(def.Colname); i >= 0 && t.columns[i].notNull {
		r.setNotNull(t, &t.columns[i], "")
	}
	last := &constraintDraft{}
	for _, node := range def.Constraints {
		switch c := node.GetConstraint(); c.GetContype() {
		case ast.ConstrType_CONSTR_ATTR_DEFERRABLE, ast.ConstrType_CONSTR_ATTR_DEFERRED:
			last.deferrable = true
		case ast.ConstrType_CONSTR_ATTR_NOT_ENFORCED:
			last.doubtful = true
		case ast.ConstrType_CONSTR_GENERATED:
			if i := t.position(def.Colname); i >= 0 {
				t.columns[i].generatedFrom = slices.Concat(columnsRead(c.RawExpr), functionsCalled(c.RawExpr))
			}
		default:
			if d := r.constraintOf(t, c, []string{def.Colname}); d != nil {
				all, last = append(all, d), d
			}
		}
	}
	return all
}

func (r *ddlReader) setNotNull(t *relationDraft, c *columnDraft, name string) {
	if r.mode != uncertain {
		c.notNull, c.notNullName = true, cmp.Or(name, c.notNullName, objectName(t.name, c.name, "not_null"))
	}
}

// constraintOf reads a constraint of a table, or of the one column given. It applies a NOT NULL at once, and gives nil for it.
func (r *ddlReader) constraintOf(t *relationDraft, c *ast.Constraint, column []string) *constraintDraft {
	d := &constraintDraft{
		name: c.Conname, src: r.src, path: r.path, columns: column, reads: identifiers(c.Including),
		doubtful: c.SkipValidation, deferrable: c.Deferrable || c.Initdeferred,
	}
	if column == nil {
		d.columns = identifiers(slices.Concat(c.Keys, c.FkAttrs))
	}
	if index := t.index(c.Indexname); index != nil {
		d.name, d.columns, d.reads, d.descending = cmp.Or(d.name, index.name), index.columns, index.reads, index.descending
		if t.remove(index); t.clusteredOn == index.name {
			t.clusteredOn = d.name
		}
	}
	if !r.hasColumns(t, r.src, c.Location, d.columns...) {
		return nil
	}
	for _, name := range d.columns {
		switch column := &t.columns[t.position(name)]; {
		case c.Contype == ast.ConstrType_CONSTR_PRIMARY || c.Contype == ast.ConstrType_CONSTR_IDENTITY:
			r.setNotNull(t, column, "")
		case c.Contype == ast.ConstrType_CONSTR_NOTNULL && !c.SkipValidation:
			r.setNotNull(t, column, c.Conname)
		}
	}
	d.nameParts = slices.Concat(d.columns, d.reads)
	switch c.Contype {
	case ast.ConstrType_CONSTR_PRIMARY, ast.ConstrType_CONSTR_UNIQUE:
		d.hasIndex, d.isIndex, d.label = true, len(d.columns) > 0 && !c.WithoutOverlaps, "key"
		if d.unique = d.isIndex; c.Contype == ast.ConstrType_CONSTR_PRIMARY {
			d.primary, d.label, d.nameParts = d.isIndex, "pkey", nil
		}
	case ast.ConstrType_CONSTR_EXCLUSION:
		d.hasIndex, d.label = true, "excl"
		var keys []*ast.IndexElem
		for _, pair := range c.Exclusions {
			e := pair.GetList().GetItems()[0].GetIndexElem()
			d.nameParts, keys = append(d.nameParts, indexColumnName(e)), append(keys, e)
		}
		d.defineSpecial(c.AccessMethod, keys, c.WhereClause)
	case ast.ConstrType_CONSTR_FOREIGN:
		d.foreign, d.targetColumns, d.doubtful, d.label = c, identifiers(c.PkAttrs), d.doubtful || c.FkWithPeriod, "fkey"
	case ast.ConstrType_CONSTR_CHECK:
		d.check, d.checkAt, d.inherited, d.label = c.RawExpr, int(c.Location), !c.IsNoInherit, "check"
		if d.columns, d.nameParts = nil, nil; d.name == "" && len(columnsRead(d.check)) == 1 {
			d.nameParts = columnsRead(d.check)
		}
	default:
		return nil
	}
	return d
}

// withoutRepeatedKeys makes one of the keys that a definition has over the same columns, as PostgreSQL does.
func withoutRepeatedKeys(all []*constraintDraft) (kept []*constraintDraft) {
	for _, d := range all {
		if d == nil {
			continue
		}
		i := slices.IndexFunc(kept, func(k *constraintDraft) bool {
			return k.unique && k.isLike(d) && slices.Equal(k.reads, d.reads) && k.deferrable == d.deferrable
		})
		switch {
		case i < 0:
			kept = append(kept, d)
		case d.primary:
			d.name, kept[i] = cmp.Or(d.name, kept[i].name), d
		default:
			kept[i].name = cmp.Or(kept[i].name, d.name)
		}
	}
	return kept
}

func (r *ddlReader) addConstraints(t *relationDraft, all []*constraintDraft) {
	for _, d := range all {
		if d == nil {
			continue
		}
		if d.name == "" {
			d.name = r.chooseName(t, d)
		}
		if d.doubtful = d.doubtful || r.mode == uncertain; d.foreign != nil {
			r.unpinned = append(r.unpinned, d)
		}
		t.constraints = append(t.constraints, d)
		r.hold(t, d)
	}
}

// copyConstraints gives a table those of another's that it has no like of. Indexes get names of their own.
func (r *ddlReader) copyConstraints(t, from *relationDraft, wanted func(*constraintDraft) bool) {
	r.pinForeignKeys()
	own := slices.Clone(t.constraints)
	for _, c := range from.constraints {
		if !wanted(c) || slices.ContainsFunc(own, c.isLike) {
			continue
		}
		copied := *c
		if c.hasIndex {
			copied.name = ""
		}
		r.addConstraints(t, []*constraintDraft{&copied})
	}
}

// pinForeignKeys finds the targets of foreign keys, before a statement takes a name away.
func (r *ddlReader) pinForeignKeys() {
	r.unpinned = slices.DeleteFunc(r.unpinned, func(c *constraintDraft) bool {
		if c.target = cmp.Or(c.target, r.findAlong(c.path, c.foreign.Pktable)); c.target == nil {
			return false
		}
		if i := slices.IndexFunc(c.target.constraints, func(key *constraintDraft) bool { return key.primary }); i >= 0 && len(c.targetColumns) == 0 {
			c.targetColumns = c.target.constraints[i].columns
		}
		return len(c.targetColumns) > 0
	})
}

// createIndex lets plans use B-trees over plain columns of all rows: no other index can be relied on for order or ranges.
func (r *ddlReader) createIndex(s *ast.IndexStmt) {
	t := r.table(s.Relation)
	if t == nil {
		return
	}
	if holder, _ := r.findIndex(nameIn(t.schema, "").schema, s.Idxname); holder != nil && (s.IfNotExists || r.mode != certain) {
		return
	}
	d := &constraintDraft{name: s.Idxname, label: "idx", src: r.src, hasIndex: true, bare: true}
	d.isIndex = s.WhereClause == nil && (s.AccessMethod == "" || s.AccessMethod == "btree")
	var keys []*ast.IndexElem
	for _, param := range s.IndexParams {
		e := param.GetIndexElem()
		keys = append(keys, e)
		if e.Name != "" && !r.hasColumns(t, r.src, s.Relation.Location, e.Name) {
			return
		}
		descending := e.Ordering == ast.SortByDir_SORTBY_DESC
		d.isIndex = d.isIndex && e.Name != "" && e.Collation == nil &&
			(e.NullsOrdering == ast.SortByNulls_SORTBY_NULLS_DEFAULT || descending == (e.NullsOrdering == ast.SortByNulls_SORTBY_NULLS_FIRST))
		d.columns, d.descending, d.nameParts = append(d.columns, e.Name), append(d.descending, descending), append(d.nameParts, indexColumnName(e))
	}
	for _, param := range s.IndexIncludingParams {
		d.reads, d.nameParts = append(d.reads, param.GetIndexElem().GetName()), append(d.nameParts, param.GetIndexElem().GetName())
	}
	if d.unique = s.Unique && d.isIndex; !d.isIndex {
		d.defineSpecial(s.AccessMethod, keys, s.WhereClause)
	}
	r.addConstraints(t, []*constraintDraft{d})
}
