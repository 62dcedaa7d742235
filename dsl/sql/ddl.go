package sql

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// DDL is what some schema scripts define, in their order.
type DDL struct {
	Tables       []TableDefinition
	Views        []*View
	Declarations *Declarations
	// Locale and SearchPath are the database's, as far as CREATE DATABASE and ALTER DATABASE state them.
	Locale     algebra.Locale
	SearchPath []string
}

// TableDefinition is a table with its columns and constraints. It has no fragments or statistics yet.
type TableDefinition struct {
	Table   *algebra.Table
	Source  diag.Source // its CREATE statement
	Indexes []*algebra.Index
	// Partitions is empty unless a condition can say which rows each holds.
	Partitions []Partition
	// RowSecurity says that policies may hide some of its rows.
	RowSecurity bool
}

// Partition is a table that holds some rows of a partitioned one.
type Partition struct {
	Schema, Name string
	Source       diag.Source
	Where        algebra.List
	Indexes      []*algebra.Index // beside the table's
}

// ReadDDL reads schema scripts as people and pg_dump write them, and passes over the statements that do not bear on
// a query. It goes on after a mistake; the findings include warnings.
func ReadDDL(scripts ...diag.Source) (DDL, diag.List) {
	r := &ddlReader{
		relations: map[relationName]*relationDraft{}, indexes: map[relationName]*relationDraft{},
		declared: newDeclarations(), locale: algebra.NewLocale("", "", ""),
	}
	for _, script := range scripts {
		r.schema = ""
		for _, s := range Split(script) {
			r.src = cut(s.Source, s.Start, s.End)
			r.statement()
		}
	}
	return r.finish(), r.findings
}

// cut gives a part of a source, which still reports places in the whole.
func cut(src diag.Source, from, to int) diag.Source {
	line, column := src.Position(from)
	return diag.Source{Name: src.Name, Text: src.Text[from:to], Line: line - 1, Column: column - 1}
}

// ddlReader applies statements to drafts, which become tables at the end: a later statement may alter an earlier.
type ddlReader struct {
	src        diag.Source // the current statement
	schema     string      // of names that are not qualified
	created    []*relationDraft
	relations  map[relationName]*relationDraft
	indexes    map[relationName]*relationDraft // the table of each
	declared   *Declarations
	locale     algebra.Locale
	searchPath []string
	findings   diag.List
	// incomplete keeps quiet about unknown tables, which a statement that did not parse may define.
	incomplete bool
}

type relationName struct{ schema, name string }

func nameIn(schema, name string) relationName {
	if schema == "" {
		schema = "public"
	}
	return relationName{schema, name}
}

const maxDDLFindings = 100

// report keeps a finding. Warnings stop earlier than mistakes, so that they never crowd one out.
func (r *ddlReader) report(e *diag.Error) {
	if len(r.findings) < maxDDLFindings || !e.Warning && len(r.findings) < 2*maxDDLFindings {
		r.findings = append(r.findings, e)
	}
}

func (r *ddlReader) fail(src diag.Source, at int32, format string, args ...any) {
	r.report(src.Errorf(int(at), format, args...))
}

func (r *ddlReader) warn(src diag.Source, at int32, format string, args ...any) {
	e := src.Errorf(int(at), format, args...)
	e.Warning = true
	r.report(e)
}

// importance says whether a statement is read at all, and whether it matters if it does not parse. A function that
// is not read is opaque, which is safe.
func importance(text string) (read, needed bool) {
	first := firstLexeme(text, 0)
	if first.is("create", "alter", "drop") {
		second := firstLexeme(text, first.end())
		if second.is("or") {
			second = firstLexeme(text, firstLexeme(text, second.end()).end())
		}
		return !second.is("procedure", "trigger", "sequence"), !second.is("function", "aggregate", "operator", "extension")
	}
	return first.text != "" && first.text != `\` && !first.is("copy", "insert", "revoke", "comment", "do", "select", "pragma"), !first.is("grant")
}

func (r *ddlReader) statement() {
	read, needed := importance(r.src.Text)
	if !read {
		return
	}
	statements, err := parseAfter("", r.src)
	var e *diag.Error
	if errors.As(err, &e) && needed {
		r.incomplete = true
		r.report(e)
	}
	for _, s := range statements {
		r.apply(s.Stmt)
	}
}

func (r *ddlReader) apply(statement *ast.Node) {
	switch s := statement.Node.(type) {
	case *ast.Node_CreateStmt:
		r.createTable(s.CreateStmt, false)
	case *ast.Node_CreateForeignTableStmt:
		r.createTable(s.CreateForeignTableStmt.BaseStmt, true)
	case *ast.Node_AlterTableStmt:
		r.alterTable(s.AlterTableStmt)
	case *ast.Node_IndexStmt:
		r.createIndex(s.IndexStmt)
	case *ast.Node_ViewStmt:
		r.createView(s.ViewStmt)
	case *ast.Node_CreatedbStmt:
		r.createDatabase(s.CreatedbStmt)
	case *ast.Node_AlterDatabaseSetStmt:
		r.setForDatabase(s.AlterDatabaseSetStmt.Setstmt)
	case *ast.Node_GrantStmt:
		r.grant(s.GrantStmt)
	case *ast.Node_DropStmt:
		r.drop(s.DropStmt)
	case *ast.Node_ClusterStmt:
		if s.ClusterStmt.Indexname != "" {
			if t := r.table(s.ClusterStmt.Relation); t != nil {
				t.clusteredOn = s.ClusterStmt.Indexname
			}
		}
	case *ast.Node_CreateSchemaStmt:
		outer := r.schema
		r.schema = s.CreateSchemaStmt.Schemaname
		for _, element := range s.CreateSchemaStmt.SchemaElts {
			r.apply(element)
		}
		r.schema = outer
	case *ast.Node_VariableSetStmt:
		if set := s.VariableSetStmt; set.Name == "search_path" {
			r.schema = append(settingValues(set), "")[0]
		}
	case *ast.Node_CreateTableAsStmt:
		name := s.CreateTableAsStmt.Into.Rel
		r.warn(r.src, name.Location, "%s is passed over: it is stored from a query, and its columns are not declared", name.Relname)
		r.create(name, true, &relationDraft{passedOver: true})
	case *ast.Node_RenameStmt:
		if r.find(s.RenameStmt.Relation) != nil && s.RenameStmt.RenameType != ast.ObjectType_OBJECT_TRIGGER && s.RenameStmt.RenameType != ast.ObjectType_OBJECT_POLICY {
			r.fail(r.src, 0, "RENAME is not supported in a schema file: write the new name in the CREATE statement")
		}
	case *ast.Node_AlterObjectSchemaStmt:
		if r.find(s.AlterObjectSchemaStmt.Relation) != nil {
			r.fail(r.src, 0, "SET SCHEMA is not supported in a schema file: write the schema in the CREATE statement")
		}
	default:
		r.declare(statement)
	}
}

func (r *ddlReader) schemaOf(name *ast.RangeVar) string {
	if name.GetSchemaname() == "" {
		return r.schema
	}
	return name.Schemaname
}

func (r *ddlReader) find(name *ast.RangeVar) *relationDraft {
	if d := r.relations[nameIn(r.schemaOf(name), name.GetRelname())]; d != nil {
		return d
	}
	return r.relations[nameIn(name.GetSchemaname(), name.GetRelname())]
}

// table finds a table that must exist. It gives nil for anything else, and reports a name that is unknown.
func (r *ddlReader) table(name *ast.RangeVar) *relationDraft {
	d := r.find(name)
	if d == nil {
		r.unknownTable(r.src, name)
	} else if d.view != nil || d.passedOver {
		return nil
	}
	return d
}

func (r *ddlReader) unknownTable(src diag.Source, name *ast.RangeVar) {
	if r.incomplete || len(r.findings) >= 2*maxDDLFindings {
		return
	}
	var names []string
	if len(r.findings) < maxDDLFindings {
		for known := range maps.Keys(r.relations) {
			names = append(names, strings.TrimPrefix(known.schema+"."+known.name, "public."))
		}
	}
	written := strings.TrimPrefix(name.Schemaname+"."+name.Relname, ".")
	r.report(src.Errorf(int(name.Location), "unknown table %q", written).Suggest(strings.TrimPrefix(written, "public."), names))
}

// create registers a draft, and reports whether its name was free.
func (r *ddlReader) create(name *ast.RangeVar, mayExist bool, d *relationDraft) bool {
	d.schema, d.name, d.src = r.schemaOf(name), name.Relname, r.src
	if r.relations[nameIn(d.schema, d.name)] != nil {
		if !mayExist {
			r.fail(r.src, name.Location, "there is already a table or view called %s", d.name)
		}
		return false
	}
	r.relations[nameIn(d.schema, d.name)], r.created = d, append(r.created, d)
	return true
}

func (r *ddlReader) createView(s *ast.ViewStmt) {
	start, end, depth := 0, len(r.src.Text), 0
	var previous lexeme
	for l := range lexemes(r.src.Text, int(s.View.Location)) {
		switch {
		case l.text == "(":
			depth++
		case l.text == ")":
			depth--
		case depth > 0:
		case start == 0 && l.is("as"):
			start = firstLexeme(r.src.Text, l.end()).at
		case start > 0 && previous.is("with") && l.is("check", "local", "cascaded") && s.WithCheckOption != ast.ViewCheckOption_NO_CHECK_OPTION:
			end = previous.at
		}
		previous = l
	}
	d := &relationDraft{view: &View{
		Schema: r.schemaOf(s.View), Name: s.View.Relname, Columns: identifiers(s.Aliases), Source: cut(r.src, start, end),
		Guarded: isOn(option(s.Options, "security_barrier")),
	}}
	if old := r.relations[nameIn(d.view.Schema, d.view.Name)]; old != nil && old.view != nil && s.Replace {
		d.view.Guarded = d.view.Guarded || old.view.Guarded
		old.view = d.view
		return
	}
	r.create(s.View, false, d)
}

// drop ignores what does not exist, since a dump may start by dropping all that it then creates.
func (r *ddlReader) drop(s *ast.DropStmt) {
	for _, object := range s.Objects {
		if routine := object.GetObjectWithArgs(); routine != nil && len(r.takeRoutines(routine)) > 0 {
			r.record("function", builtinName(routine.Objname), &ast.Node{Node: &ast.Node_DropStmt{DropStmt: s}})
		} else if name := object.GetTypeName(); name != nil {
			r.dropType(r.nameOf(name.Names))
		}
		parts := identifiers(object.GetList().GetItems())
		if len(parts) == 0 {
			continue
		}
		name := nameIn(r.schema, parts[len(parts)-1])
		if len(parts) > 1 {
			name.schema = parts[len(parts)-2]
		}
		switch s.RemoveType {
		case ast.ObjectType_OBJECT_TABLE, ast.ObjectType_OBJECT_VIEW, ast.ObjectType_OBJECT_MATVIEW, ast.ObjectType_OBJECT_FOREIGN_TABLE:
			if d := r.relations[name]; d != nil {
				r.dropRelation(d)
			}
		case ast.ObjectType_OBJECT_INDEX:
			if t := r.indexes[name]; t != nil {
				t.dropConstraint(name.name)
			}
		}
	}
}

func (r *ddlReader) dropRelation(d *relationDraft) {
	delete(r.relations, nameIn(d.schema, d.name))
	d.passedOver = true
	for _, partition := range slices.Clone(d.partitions) {
		r.dropRelation(partition)
	}
	d.detach()
}
