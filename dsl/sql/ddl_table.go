package sql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

const maxTableColumns = 1600 // as in PostgreSQL

// relationDraft is a table or a view as the statements so far leave it. It knows columns by name.
type relationDraft struct {
	schema, name string
	src          diag.Source
	view         *View
	passedOver   bool
	columns      []columnDraft
	constraints  []*constraintDraft
	clusteredOn  string
	// heirs inherit from this table. A scan reads them too, and its keys do not cover them.
	heirs []*relationDraft
	// foreign says that its rows are elsewhere, where nothing checks them.
	foreign, rowSecurity, triggersOff bool

	partitionBy *ast.PartitionSpec
	partitions  []*relationDraft
	parent      *relationDraft
	bound       *ast.PartitionBoundSpec

	table *algebra.Table // when finished
}

type columnDraft struct {
	name    string
	typ     algebra.Type
	notNull bool
}

// constraintDraft is a constraint or an index.
type constraintDraft struct {
	name    string
	src     diag.Source
	columns []string
	// doubtful is set if some rows may break it, and deferrable if they may until a transaction ends.
	doubtful, deferrable bool

	isIndex, unique, primary bool
	descending               []bool

	check     *ast.Node
	inherited bool // by heirs

	foreign       *ast.Constraint
	foreignSchema string // the default one, where it was written
}

func (c *constraintDraft) holds() bool { return !c.doubtful && !c.deferrable }

// some reports whether a test holds for the table, or for any whose rows a scan of it reads.
func (t *relationDraft) some(test func(*relationDraft) bool) bool {
	return test(t) || slices.ContainsFunc(slices.Concat(t.partitions, t.heirs), func(below *relationDraft) bool { return below.some(test) })
}

func (t *relationDraft) position(name string) int {
	return slices.IndexFunc(t.columns, func(c columnDraft) bool { return c.name == name })
}

func (t *relationDraft) constraint(name string) *constraintDraft {
	for _, c := range t.constraints {
		if c.name == name {
			return c
		}
	}
	return nil
}

func (t *relationDraft) dropConstraint(name string) {
	t.constraints = slices.DeleteFunc(t.constraints, func(c *constraintDraft) bool { return c.name == name })
}

// hasColumns reports whether a table has some columns, and the first that it lacks as a mistake.
func (r *ddlReader) hasColumns(t *relationDraft, src diag.Source, from int32, names ...string) bool {
	for _, name := range names {
		if t.position(name) >= 0 {
			continue
		}
		at := from
		for l := range lexemes(src.Text, int(max(from, 0))) {
			if l.is(name, `"`+name+`"`) {
				at = int32(l.at)
				break
			}
		}
		var known []string
		for _, c := range t.columns {
			known = append(known, c.name)
		}
		r.report(src.Errorf(int(at), "table %s has no column %q", t.name, name).Suggest(name, known))
		return false
	}
	return true
}

func (r *ddlReader) createTable(s *ast.CreateStmt, foreign bool) {
	t := &relationDraft{partitionBy: s.Partspec, foreign: foreign}
	if s.OfTypename != nil {
		r.warn(r.src, s.Relation.Location, "%s is passed over: its columns are those of a type", s.Relation.Relname)
		t.passedOver = true
	}
	var parents []*relationDraft
	for _, name := range s.InhRelations {
		if parent := r.table(name.GetRangeVar()); parent != nil {
			parents = append(parents, parent)
		}
	}
	if !r.create(s.Relation, s.IfNotExists, t) || t.passedOver {
		return
	}
	for _, parent := range parents {
		t.copyColumns(parent)
		if s.Partbound != nil {
			t.attach(parent, s.Partbound)
		} else {
			parent.heirs = append(parent.heirs, t)
		}
	}
	for _, element := range s.TableElts {
		if def := element.GetColumnDef(); def != nil {
			r.addColumn(t, def, len(s.InhRelations) > 0)
		} else if like := element.GetTableLikeClause(); like != nil {
			if model := r.table(like.Relation); model != nil {
				t.copyColumns(model)
			}
		}
	}
	for _, element := range s.TableElts {
		if def := element.GetColumnDef(); def != nil {
			r.addColumnConstraints(t, def)
		} else if c := element.GetConstraint(); c != nil {
			r.addConstraint(t, c, nil)
		}
	}
}

func (t *relationDraft) copyColumns(from *relationDraft) {
	for _, c := range from.columns {
		if t.position(c.name) < 0 {
			t.columns = append(t.columns, c)
		}
	}
}

func (r *ddlReader) addColumn(t *relationDraft, def *ast.ColumnDef, mayExist bool) {
	switch {
	case len(t.columns) >= maxTableColumns:
		r.fail(r.src, def.Location, "a table has at most %d columns", maxTableColumns)
	case t.position(def.Colname) >= 0:
		if !mayExist {
			r.fail(r.src, def.Location, "column %s is given twice", def.Colname)
		}
	case def.TypeName != nil:
		t.columns = append(t.columns, r.column(def.Colname, def.TypeName, def.CollClause))
	}
}

func (r *ddlReader) column(name string, typeName *ast.TypeName, collate *ast.CollateClause) columnDraft {
	spelling := builtinName(typeName.Names)
	c := columnDraft{notNull: slices.Contains([]string{"serial", "bigserial", "smallserial", "serial2", "serial4", "serial8"}, spelling)}
	t, err := r.declared.typeNamed(typeName)
	if err != nil {
		r.fail(r.src, typeName.Location, "%v", err)
	}
	if c.name, c.typ = name, r.declared.baseOf(t); collate != nil {
		c.typ = c.typ.Collated(r.declared.collationNamed(collate.Collname))
	}
	return c
}

func (r *ddlReader) addColumnConstraints(t *relationDraft, def *ast.ColumnDef) {
	var last *constraintDraft
	for _, node := range def.Constraints {
		switch c := node.GetConstraint(); c.GetContype() {
		case ast.ConstrType_CONSTR_ATTR_DEFERRABLE, ast.ConstrType_CONSTR_ATTR_DEFERRED:
			if last != nil {
				last.deferrable = true
			}
		case ast.ConstrType_CONSTR_ATTR_NOT_ENFORCED:
			if last != nil {
				last.doubtful = true
			}
		default:
			if added := r.addConstraint(t, c, []string{def.Colname}); added != nil {
				last = added
			}
		}
	}
}

// addConstraint adds a constraint of a table, or of the one column given.
func (r *ddlReader) addConstraint(t *relationDraft, c *ast.Constraint, column []string) *constraintDraft {
	d := &constraintDraft{name: c.Conname, src: r.src, columns: column, doubtful: c.SkipValidation, deferrable: c.Deferrable || c.Initdeferred}
	if column == nil {
		d.columns = identifiers(slices.Concat(c.Keys, c.FkAttrs))
	}
	if index := t.constraint(c.Indexname); c.Indexname != "" && index != nil {
		d.columns, d.descending = index.columns, index.descending
		if t.dropConstraint(c.Indexname); d.name == "" {
			d.name = c.Indexname
		}
	}
	if !r.hasColumns(t, r.src, c.Location, d.columns...) {
		return nil
	}
	if c.Contype == ast.ConstrType_CONSTR_PRIMARY || c.Contype == ast.ConstrType_CONSTR_IDENTITY ||
		c.Contype == ast.ConstrType_CONSTR_NOTNULL && !c.SkipValidation {
		for _, name := range d.columns {
			t.columns[t.position(name)].notNull = true
		}
	}
	suffix := "key"
	switch c.Contype {
	case ast.ConstrType_CONSTR_PRIMARY, ast.ConstrType_CONSTR_UNIQUE:
		if len(d.columns) == 0 || c.WithoutOverlaps {
			return nil
		}
		d.isIndex, d.unique, d.primary = true, true, c.Contype == ast.ConstrType_CONSTR_PRIMARY
		if d.primary && d.name == "" {
			d.name = t.name + "_pkey"
		}
	case ast.ConstrType_CONSTR_FOREIGN:
		d.foreign, d.foreignSchema, d.doubtful, suffix = c, r.schema, d.doubtful || c.FkWithPeriod, "fkey"
	case ast.ConstrType_CONSTR_CHECK:
		d.check, d.inherited, suffix = c.RawExpr, !c.IsNoInherit, "check"
	default:
		return nil
	}
	r.register(t, d, suffix)
	return d
}

// register adds a constraint or an index, under the name that PostgreSQL would choose if it has none.
func (r *ddlReader) register(t *relationDraft, d *constraintDraft, suffix string) {
	stem := d.name
	if stem == "" {
		stem = strings.Join(slices.Concat([]string{t.name}, d.columns, []string{suffix}), "_")
	}
	d.name = stem
	for n := 1; t.constraint(d.name) != nil; n++ {
		d.name = stem + strconv.Itoa(n)
	}
	t.constraints = append(t.constraints, d)
	if d.isIndex {
		r.indexes[nameIn(t.schema, d.name)] = t
	}
}

// createIndex keeps B-trees over plain columns of all rows: no other index can be relied on for order or ranges.
func (r *ddlReader) createIndex(s *ast.IndexStmt) {
	t := r.table(s.Relation)
	if t == nil || s.IfNotExists && t.constraint(s.Idxname) != nil {
		return
	}
	d := &constraintDraft{name: s.Idxname, src: r.src, isIndex: true, unique: s.Unique}
	usable := s.WhereClause == nil && (s.AccessMethod == "" || s.AccessMethod == "btree")
	for _, param := range s.IndexParams {
		e := param.GetIndexElem()
		if e.Name == "" || !r.hasColumns(t, r.src, s.Relation.Location, e.Name) {
			return
		}
		descending := e.Ordering == ast.SortByDir_SORTBY_DESC
		usable = usable && e.Collation == nil &&
			(e.NullsOrdering == ast.SortByNulls_SORTBY_NULLS_DEFAULT || descending == (e.NullsOrdering == ast.SortByNulls_SORTBY_NULLS_FIRST))
		d.columns, d.descending = append(d.columns, e.Name), append(d.descending, descending)
	}
	if usable {
		r.register(t, d, "idx")
	}
}
