package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/internal/signature"
)

const maxTableColumns = 1600 // as in PostgreSQL

// relationDraft is a table or a view as the statements so far leave it. It knows columns by name.
type relationDraft struct {
	schema, name string
	src          diag.Source
	path         []string // the search path when it was made
	view         *View
	materialized *View
	passedOver   bool
	temporary    bool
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
	// notNullName is that of its NOT NULL, which is a constraint from PostgreSQL 18 on.
	notNullName string
	// written is the type as it was named, which may be a domain, or that of its elements.
	written *signature.Type
	// generatedFrom has the columns and functions that a generated column reads.
	generatedFrom []string
}

// some reports whether a test holds for the table, or for any whose rows a scan of it reads.
func (t *relationDraft) some(test func(*relationDraft) bool) bool {
	return test(t) || slices.ContainsFunc(slices.Concat(t.partitions, t.heirs), func(below *relationDraft) bool { return below.some(test) })
}

func (t *relationDraft) position(name string) int {
	return slices.IndexFunc(t.columns, func(c columnDraft) bool { return c.name == name })
}

func (t *relationDraft) columnNames() []string {
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.name
	}
	return names
}

// family gives the table and, unless only it is meant, all whose rows a scan of it reads.
func (t *relationDraft) family(withHeirs bool) []*relationDraft {
	all := []*relationDraft{t}
	for i := 0; i < len(all) && withHeirs; i++ {
		all = append(all, all[i].partitions...)
		for _, heir := range all[i].heirs {
			if !slices.Contains(all, heir) {
				all = append(all, heir)
			}
		}
	}
	return all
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
		r.report(src.Errorf(int(at), "table %s has no column %q", t.name, name).Suggest(name, t.columnNames()))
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
			r.copyColumnsLike(t, like.Relation)
		}
	}
	var constraints []*constraintDraft
	for _, element := range s.TableElts {
		if def := element.GetColumnDef(); def != nil {
			constraints = append(constraints, r.columnConstraints(t, def)...)
		} else if c := element.GetConstraint(); c != nil {
			constraints = append(constraints, r.constraintOf(t, c, nil))
		}
	}
	r.addConstraints(t, withoutRepeatedKeys(constraints))
	for _, element := range s.TableElts {
		if like := element.GetTableLikeClause(); like != nil && r.find(like.Relation) != nil {
			const includingConstraints, includingIndexes = 1 << 2, 1 << 6 // of PostgreSQL's TableLikeOption
			r.copyConstraints(t, r.find(like.Relation), func(c *constraintDraft) bool {
				return c.check != nil && like.Options&includingConstraints != 0 || c.hasIndex && like.Options&includingIndexes != 0
			})
		}
	}
}

func (r *ddlReader) copyColumnsLike(t *relationDraft, name *ast.RangeVar) {
	model := r.find(name)
	if model != nil && model.view != nil {
		columns, err := r.columnsOfQuery(model.view, model.path)
		if err != nil {
			r.passOver(t, name, err)
		}
		model = &relationDraft{columns: columns}
	} else if model = r.table(name); model == nil {
		return
	}
	first := len(t.columns)
	t.copyColumns(model)
	for i := range t.columns[first:] {
		t.columns[first+i].generatedFrom = nil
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
	c.written = elementOrSelf(t.Entry())
	if c.name, c.typ = name, r.declared.baseOf(t); collate != nil {
		c.typ = c.typ.Collated(r.declared.collationNamed(collate.Collname))
	}
	return c
}

func elementOrSelf(t *signature.Type) *signature.Type {
	if t != nil && t.Form == signature.Array {
		return t.Element
	}
	return t
}
