package sql

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
)

func (r *ddlReader) rename(node *ast.Node, s *ast.RenameStmt) {
	r.pinForeignKeys()
	switch s.RenameType {
	case ast.ObjectType_OBJECT_COLUMN:
		if t := r.altered(s.Relation, s.MissingOk); t != nil {
			r.renameColumn(t, s)
		}
	case ast.ObjectType_OBJECT_TABCONSTRAINT:
		if t := r.altered(s.Relation, s.MissingOk); t != nil {
			r.renameConstraint(t, t.constraint(s.Subname), s.Subname, s.Newname)
		}
	case ast.ObjectType_OBJECT_SCHEMA:
		r.renameSchema(node, s.Subname, s.Newname)
	case ast.ObjectType_OBJECT_TABLE, ast.ObjectType_OBJECT_INDEX:
		if t, index := r.findIndex(s.Relation.Schemaname, s.Relation.Relname); t != nil {
			r.renameConstraint(t, index, index.name, s.Newname)
			return
		}
		fallthrough
	default:
		r.move(node, s.RenameType, s.Relation, s.Object, relationName{name: s.Newname})
	}
}

func (r *ddlReader) setSchema(node *ast.Node, s *ast.AlterObjectSchemaStmt) {
	r.pinForeignKeys()
	if extension := s.Object.GetString_().GetSval(); s.ObjectType == ast.ObjectType_OBJECT_EXTENSION {
		r.forget("extension", extension)
		r.declare(&ast.Node{Node: &ast.Node_CreateExtensionStmt{CreateExtensionStmt: &ast.CreateExtensionStmt{
			Extname: extension, IfNotExists: true,
			Options: []*ast.Node{{Node: &ast.Node_DefElem{DefElem: &ast.DefElem{Defname: "schema", Arg: stringNode(s.Newschema)}}}},
		}}})
		r.retype(func(t *signature.Type) bool { return t.Extension == extension })
		return
	}
	r.move(node, s.ObjectType, s.Relation, s.Object, relationName{schema: s.Newschema})
}

// or fills in the part of a new name that stays as it is.
func (n relationName) or(schema, name string) relationName {
	return relationName{cmp.Or(n.schema, schema), cmp.Or(n.name, name)}
}

// move gives an object another name or schema. One that is unknown may be a sequence.
func (r *ddlReader) move(node *ast.Node, kind ast.ObjectType, relation *ast.RangeVar, object *ast.Node, to relationName) {
	switch kind {
	case ast.ObjectType_OBJECT_TABLE, ast.ObjectType_OBJECT_INDEX, ast.ObjectType_OBJECT_VIEW, ast.ObjectType_OBJECT_MATVIEW, ast.ObjectType_OBJECT_FOREIGN_TABLE:
		if d := r.find(relation); d != nil {
			r.moveRelation(d, to.or(d.schema, d.name))
		}
	case ast.ObjectType_OBJECT_TYPE, ast.ObjectType_OBJECT_DOMAIN:
		if t := r.findType(r.path, object.GetList().GetItems()); t != nil {
			r.moveType(t, to.or(r.types[t].schema, r.types[t].name))
		}
	case ast.ObjectType_OBJECT_FUNCTION, ast.ObjectType_OBJECT_AGGREGATE, ast.ObjectType_OBJECT_ROUTINE:
		for _, f := range r.takeRoutines(object.GetObjectWithArgs()) {
			r.moveRoutine(node, f, to.or(f.Schema, f.Name))
		}
	}
}

// altered finds the table or view of an ALTER statement, or gives nil.
func (r *ddlReader) altered(name *ast.RangeVar, mayBeMissing bool) *relationDraft {
	d := r.find(name)
	if d == nil && !mayBeMissing {
		r.unknownTable(r.src, name)
	} else if d != nil && !d.passedOver {
		return d
	}
	return nil
}

func (r *ddlReader) moveRelation(d *relationDraft, to relationName) {
	if taken := r.relations[nameIn(to.schema, to.name)]; taken != nil {
		if taken != d {
			r.fail(r.src, 0, "there is already a table or view called %s", to.name)
		}
		return
	}
	r.followRelation(d, to)
	delete(r.relations, nameIn(d.schema, d.name))
	d.schema, d.name, r.relations[nameIn(to.schema, to.name)] = to.schema, to.name, d
	if d.view != nil {
		d.view.Schema, d.view.Name = d.schema, d.name
	}
	for _, c := range d.constraints {
		r.hold(d, c)
	}
}

func (r *ddlReader) renameConstraint(t *relationDraft, c *constraintDraft, from, to string) {
	for _, member := range t.family(true) {
		for i := range member.columns {
			if member.columns[i].notNullName == from {
				member.columns[i].notNullName = to
			}
		}
		for _, own := range member.constraints {
			if own == c || own.check != nil && c != nil && c.check != nil && own.name == from {
				// If it may not have been renamed, a later DROP of the old name may be of it.
				own.name, own.doubtful = to, own.doubtful || r.mode == uncertain
				r.hold(member, own)
			}
		}
	}
	if t.clusteredOn == from && c != nil && c.hasIndex {
		t.clusteredOn = to
	}
}

func (r *ddlReader) renameColumn(t *relationDraft, s *ast.RenameStmt) {
	from, to := s.Subname, s.Newname
	renamed := func(names []string) []string {
		names = slices.Clone(names)
		for i := range names {
			if names[i] == from {
				names[i] = to
			}
		}
		return names
	}
	if t.view != nil {
		if names := r.viewColumns(t); slices.Contains(names, from) {
			r.followColumn(t, names, from)
			t.view.Columns = renamed(names)
		}
		return
	}
	if !r.hasColumns(t, r.src, s.Relation.Location, from) {
		return
	} else if t.position(to) >= 0 {
		r.fail(r.src, s.Relation.Location, "table %s already has a column %s", t.name, to)
		return
	}
	family := t.family(true)
	for _, member := range family {
		r.followColumn(member, member.columnNames(), from)
		for i, name := range renamed(member.columnNames()) {
			member.columns[i].name, member.columns[i].generatedFrom = name, renamed(member.columns[i].generatedFrom)
		}
		for _, c := range member.constraints {
			if c.columns, c.reads = renamed(c.columns), renamed(c.reads); c.check != nil {
				renameInCheck(member, c, from, to)
			}
		}
		for _, param := range member.partitionBy.GetPartParams() {
			if key := param.GetPartitionElem(); key.Name == from {
				key.Name = to
			}
		}
	}
	for _, other := range r.created {
		for _, c := range other.constraints {
			if slices.Contains(family, c.target) {
				c.targetColumns = renamed(c.targetColumns)
			}
		}
	}
}

func (r *ddlReader) moveType(t *signature.Type, to relationName) {
	if r.typeIn(to.schema, to.name) != nil {
		return
	}
	from, parts := r.types[t], []*ast.Node{stringNode(to.name)}
	if to.schema != "" {
		parts = slices.Insert(parts, 0, stringNode(to.schema))
	}
	spelling := qualifiedName(to.schema, to.name)
	for _, d := range r.dependents(from.name) {
		for _, name := range r.typeNamesIn(d.tree, d.path, t) {
			d.replaceName(name.Location, spelling)
		}
		d.save()
	}
	for _, s := range r.declared.statements {
		for _, name := range r.typeNamesIn(s.node, []string{from.schema}, t) {
			name.Names = parts
		}
		if s.kind != "type" || s.name != t.Name {
			continue
		}
		switch s.name = spelling; created := s.node.Node.(type) {
		case *ast.Node_CreateEnumStmt:
			created.CreateEnumStmt.TypeName = parts
		case *ast.Node_CreateDomainStmt:
			created.CreateDomainStmt.Domainname = parts
		case *ast.Node_CreateRangeStmt:
			created.CreateRangeStmt.TypeName = parts
		case *ast.Node_CompositeTypeStmt:
			created.CompositeTypeStmt.Typevar.Schemaname, created.CompositeTypeStmt.Typevar.Relname = to.schema, to.name
		}
	}
	r.declared.table.AddType(from.schema, from.name, nil)
	r.declared.table.AddType(to.schema, to.name, t)
	t.Name, t.Array().Name, r.types[t] = spelling, spelling+"[]", to
	r.retype(func(other *signature.Type) bool { return other == t })
}

// moveRoutine puts a routine back into the table under another name.
func (r *ddlReader) moveRoutine(node *ast.Node, f *signature.Routine, to relationName) {
	spelling := qualifiedName(to.schema, to.name)
	overloaded := slices.ContainsFunc(r.declared.table.Overloads(f.Name), func(other *signature.Routine) bool {
		return len(other.Params) == len(f.Params)
	})
	for _, d := range r.dependents(f.Name) {
		calls := callsOf(d.tree, f)
		if len(calls) > 0 && overloaded {
			r.warn(r.src, 0, "a view or a CHECK of %s is passed over: it may call this %s or another", d.owner.name, f.Name)
			r.dropDependent(d)
			continue
		}
		for _, call := range calls {
			d.replaceName(call.Location, spelling)
		}
		d.save()
	}
	f.Schema, f.Name = to.schema, to.name
	r.declared.table.AddRoutine(f)
	r.record("function", spelling, node)
}

func (r *ddlReader) renameSchema(node *ast.Node, from, to string) {
	for _, d := range r.created {
		if d.isIn(from) {
			r.moveRelation(d, relationName{to, d.name})
		}
	}
	for t, name := range r.types {
		if nameIn(name.schema, "").schema == from {
			r.moveType(t, relationName{to, name.name})
		}
	}
	for _, f := range r.routines {
		if nameIn(f.Schema, "").schema == from && r.takeRoutine(f) {
			r.moveRoutine(node, f, relationName{to, f.Name})
		}
	}
}

// retype spells anew each use of the types whose names have changed.
func (r *ddlReader) retype(changed func(*signature.Type) bool) {
	respelt := func(t algebra.Type) algebra.Type {
		if entry := t.Entry(); t.Kind == algebra.KindOther && (changed(entry) || entry.Form == signature.Array && changed(entry.Element)) {
			return algebra.TypeOfEntry(r.declared.table, entry).Collated(t.Collation())
		}
		return t
	}
	for _, t := range r.created {
		for i := range t.columns {
			t.columns[i].typ = respelt(t.columns[i].typ)
		}
	}
	for domain, base := range r.declared.domains {
		r.declared.domains[domain] = respelt(base)
	}
	for _, s := range r.declared.statements {
		for i := range s.uses {
			s.uses[i] = respelt(s.uses[i])
		}
	}
}
