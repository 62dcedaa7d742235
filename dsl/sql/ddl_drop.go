package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/internal/signature"
)

func cascades(behavior ast.DropBehavior) bool { return behavior == ast.DropBehavior_DROP_CASCADE }

// drop ignores what does not exist, since a dump may start by dropping all that it then creates.
func (r *ddlReader) drop(s *ast.DropStmt) {
	r.pinForeignKeys()
	cascade := cascades(s.Behavior)
	for _, object := range s.Objects {
		schema, name := "", object.GetString_().GetSval()
		if parts := object.GetList().GetItems(); len(parts) > 0 {
			schema, name = splitName(parts)
		}
		switch s.RemoveType {
		case ast.ObjectType_OBJECT_TABLE, ast.ObjectType_OBJECT_VIEW, ast.ObjectType_OBJECT_MATVIEW, ast.ObjectType_OBJECT_FOREIGN_TABLE:
			if d := r.find(&ast.RangeVar{Schemaname: schema, Relname: name}); d != nil {
				r.dropRelation(d, cascade)
			}
		case ast.ObjectType_OBJECT_INDEX:
			if t, index := r.findIndex(schema, name); t != nil {
				r.dropConstraint(t, index, cascade)
			}
		case ast.ObjectType_OBJECT_TYPE, ast.ObjectType_OBJECT_DOMAIN:
			if t := r.findType(r.path, object.GetTypeName().GetNames()); t != nil {
				r.dropType(t, cascade)
			}
		case ast.ObjectType_OBJECT_SCHEMA:
			if cascade {
				r.dropSchema(name)
			}
		case ast.ObjectType_OBJECT_EXTENSION:
			if cascade {
				r.dropColumns(func(c columnDraft) bool { return c.written != nil && c.written.Extension == name })
			}
			r.forget("extension", name)
		default:
			if routine := object.GetObjectWithArgs(); routine != nil {
				r.dropRoutines(r.takeRoutines(routine), s)
			}
		}
	}
}

func (r *ddlReader) forget(kind, name string) {
	r.declared.statements = slices.DeleteFunc(r.declared.statements, func(s *declaringStatement) bool { return s.kind == kind && s.name == name })
}

func (r *ddlReader) dropRelations(matches func(*relationDraft) bool) {
	for _, d := range r.created {
		if matches(d) {
			r.dropRelation(d, true)
		}
	}
}

func (r *ddlReader) dropRelation(d *relationDraft, cascade bool) {
	if r.relations[nameIn(d.schema, d.name)] != d {
		return
	}
	r.pinForeignKeys()
	var followers []*relationDraft
	if cascade {
		followers = slices.Clone(d.heirs)
		for _, reader := range r.readersOf(d) {
			followers = append(followers, reader.owner)
		}
	}
	delete(r.relations, nameIn(d.schema, d.name))
	d.passedOver = true
	// A foreign key to a partitioned table goes with any of its partitions.
	r.dropForeignKeys(func(c *constraintDraft) bool {
		return c.target == d || cascade && d.parent != nil && slices.Contains(c.target.family(true), d)
	})
	for _, follower := range slices.Concat(d.partitions, followers) {
		r.dropRelation(follower, cascade)
	}
	d.detach()
	for _, parent := range r.created {
		parent.disinherit(d)
	}
}

func (t *relationDraft) disinherit(heir *relationDraft) {
	if t.heirs = slices.DeleteFunc(t.heirs, func(d *relationDraft) bool { return d == heir }); len(t.heirs) == 0 {
		t.heirs = nil
	}
}

func (r *ddlReader) dropForeignKeys(matches func(*constraintDraft) bool) {
	r.pinForeignKeys()
	for _, t := range r.created {
		t.constraints = slices.DeleteFunc(t.constraints, func(c *constraintDraft) bool { return c.target != nil && matches(c) })
	}
}

func (r *ddlReader) dropNamedConstraint(t *relationDraft, cmd *ast.AlterTableCmd, table *ast.RangeVar) {
	if c := t.constraint(cmd.Name); c != nil {
		r.dropConstraint(t, c, cascades(cmd.Behavior))
		return
	}
	if i := slices.IndexFunc(t.columns, func(c columnDraft) bool { return c.notNullName == cmd.Name }); i >= 0 {
		r.alterColumn(t, &ast.AlterTableCmd{Subtype: ast.AlterTableType_AT_DropNotNull, Name: t.columns[i].name}, table)
	} else if !cmd.MissingOk && r.mode == certain && t.first(func(c *constraintDraft) bool { return !c.bare && !c.doubtful }) != nil {
		r.warn(r.src, table.Location, "%s has no constraint %s: it may be any of the others, so none is relied on", t.name, cmd.Name)
		for _, c := range t.constraints {
			c.doubtful = c.doubtful || !c.bare
		}
	}
}

// dropConstraint drops a constraint or an index, with its copies in partitions and heirs.
func (r *ddlReader) dropConstraint(t *relationDraft, gone *constraintDraft, cascade bool) {
	if r.pinForeignKeys(); gone.unique && cascade {
		r.dropForeignKeys(func(c *constraintDraft) bool { return c.target == t && c.mayReferTo(gone) })
	}
	if t.remove(gone); gone.hasIndex && t.clusteredOn == gone.name {
		t.clusteredOn = ""
	}
	for _, below := range t.family(true)[1:] {
		if below.parent != nil || gone.check != nil {
			below.constraints = slices.DeleteFunc(below.constraints, gone.isLike)
		}
	}
}

func (r *ddlReader) dropColumn(t *relationDraft, name string, cascade bool) {
	position := t.position(name)
	if position < 0 {
		return
	}
	r.dropForeignKeys(func(c *constraintDraft) bool { return c.target == t && slices.Contains(c.targetColumns, name) })
	for _, c := range slices.Clone(t.constraints) {
		if c.needs(name) || c.check != nil && slices.Contains(columnsRead(c.check), name) {
			r.dropConstraint(t, c, cascade)
		}
	}
	r.followDroppedColumn(t, position, cascade)
	t.columns = slices.Delete(t.columns, position, position+1)
	for _, c := range slices.Clone(t.columns) {
		if slices.Contains(c.generatedFrom, name) {
			r.dropColumn(t, c.name, cascade)
		}
	}
}

func (r *ddlReader) dropColumns(matches func(columnDraft) bool) {
	for _, t := range r.created {
		for _, c := range slices.Clone(t.columns) {
			if !t.passedOver && matches(c) {
				r.dropColumn(t, c.name, true)
			}
		}
	}
}

func (r *ddlReader) dropType(gone *signature.Type, cascade bool) {
	name, exists := r.types[gone]
	if !exists {
		return
	}
	delete(r.types, gone)
	if cascade {
		isGone := func(t *signature.Type) bool { return t == gone || t == gone.Array() }
		r.dropColumns(func(c columnDraft) bool { return c.written == gone })
		for _, d := range r.dependents(name.name) {
			if len(r.typeNamesIn(d.tree, d.path, gone)) > 0 {
				r.dropDependent(d)
			}
		}
		r.dropRoutinesThat(func(f *signature.Routine) bool {
			return isGone(f.Result) || slices.ContainsFunc(f.Params, func(p signature.Param) bool { return isGone(p.Type) })
		})
		for other := range r.types {
			if isGone(other.Element) {
				r.dropType(other, true)
			}
		}
	}
	r.declared.table.AddType(name.schema, name.name, nil)
	r.forget("type", gone.Name)
}

// dropRoutines finishes a statement that has taken some routines out of the table.
func (r *ddlReader) dropRoutines(taken []*signature.Routine, s *ast.DropStmt) {
	if len(taken) == 0 {
		return
	}
	f := taken[0]
	r.record("function", qualifiedName(f.Schema, f.Name), &ast.Node{Node: &ast.Node_DropStmt{DropStmt: s}})
	if cascades(s.Behavior) {
		r.dropCallers(f)
	}
}

func (r *ddlReader) dropRoutinesThat(matches func(*signature.Routine) bool) {
	for _, f := range r.routines {
		if matches(f) && r.takeRoutine(f) {
			r.forget("function", qualifiedName(f.Schema, f.Name))
			r.dropCallers(f)
		}
	}
}

// takeRoutine takes a routine out of the table, and reports whether it was there.
func (r *ddlReader) takeRoutine(f *signature.Routine) bool {
	return r.declared.table.DropRoutines(f.Schema, f.Name, func(other *signature.Routine) bool { return other == f }) != nil
}

func (r *ddlReader) dropCallers(f *signature.Routine) {
	r.dropColumns(func(c columnDraft) bool { return slices.Contains(c.generatedFrom, f.Name+"()") })
	for _, d := range r.dependents(f.Name) {
		// An operator leaves no call, and nothing tells its overloads apart.
		if len(callsOf(d.tree, f)) > 0 || !isWordByte(f.Name[0]) && d.check != nil {
			r.dropDependent(d)
		}
	}
}

func (r *ddlReader) dropSchema(schema string) {
	r.dropRelations(func(d *relationDraft) bool { return nameIn(d.schema, "").schema == schema })
	r.dropRoutinesThat(func(f *signature.Routine) bool { return nameIn(f.Schema, "").schema == schema })
	for t, name := range r.types {
		if nameIn(name.schema, "").schema == schema {
			r.dropType(t, true)
		}
	}
}
