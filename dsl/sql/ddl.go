package sql

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/internal/signature"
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
		relations: map[relationName]*relationDraft{}, holders: map[relationName][]*relationDraft{}, types: map[*signature.Type]relationName{},
		bodies: map[string]diag.Source{}, declared: newDeclarations(), locale: algebra.NewLocale("", "", ""),
	}
	for _, script := range scripts {
		r.setPath(r.searchPath)
		for _, r.src = range committed(script) {
			r.called = nil
			r.statement()
		}
	}
	return r.finish(), r.findings
}

// committed gives the statements of a script, but for those that it rolls back.
func committed(script diag.Source) (statements []diag.Source) {
	savepoints := map[string]int{} // the start of the transaction has no name
	for _, s := range Split(script) {
		src := cut(s.Source, s.Start, s.End)
		first := firstLexeme(src.Text, 0)
		if !first.is("begin", "start", "savepoint", "commit", "end", "rollback", "abort") {
			statements = append(statements, src)
			continue
		}
		words, name := slices.Collect(lexemes(src.Text, 0)), ""
		if first.is("savepoint") || slices.ContainsFunc(words, func(l lexeme) bool { return l.is("to") }) {
			name = words[len(words)-1].name()
		}
		if kept, open := savepoints[name]; open && first.is("rollback", "abort") {
			statements = statements[:min(kept, len(statements))]
		}
		if first.is("begin", "start", "savepoint") {
			savepoints[name] = len(statements)
		} else if name == "" {
			clear(savepoints)
		}
	}
	return statements
}

// cut gives a part of a source, which still reports places in the whole.
func cut(src diag.Source, from, to int) diag.Source {
	line, column := src.Position(from)
	return diag.Source{Name: src.Name, Text: src.Text[from:to], Line: line - 1, Column: column - 1}
}

// ddlReader applies statements to drafts, which become tables at the end: a later statement may alter an earlier.
type ddlReader struct {
	src diag.Source // the current statement
	// path is where names that are not qualified are found, and schema, its first, is where they are made.
	path      []string
	schema    string
	created   []*relationDraft
	relations map[relationName]*relationDraft
	// holders has the tables that have, or once had, an index or a constraint of each name.
	holders    map[relationName][]*relationDraft
	unpinned   []*constraintDraft // foreign keys that know their targets by name only
	types      map[*signature.Type]relationName
	routines   []*signature.Routine
	bodies     map[string]diag.Source // of the functions and procedures that change the schema
	called     []string               // those of them that the current statement has run
	mode       certainty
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
	if r.mode != certain && !e.Warning {
		return
	}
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
	return first.text != "" && first.text != `\` && !first.is("copy", "insert", "update", "delete", "revoke", "comment", "pragma"), !first.is("grant")
}

func (r *ddlReader) statement() {
	read, needed := importance(r.src.Text)
	if r.procedural() || !read {
		return
	}
	statements, err := parseAfter("", r.src)
	var e *diag.Error
	if errors.As(err, &e) && needed && r.mode == certain {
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
		outer := r.path
		r.setPath(slices.Concat([]string{cmp.Or(s.CreateSchemaStmt.Schemaname, s.CreateSchemaStmt.Authrole.GetRolename())}, outer))
		for _, element := range s.CreateSchemaStmt.SchemaElts {
			r.apply(element)
		}
		r.setPath(outer)
	case *ast.Node_VariableSetStmt:
		if set := s.VariableSetStmt; set.Name == "search_path" {
			r.setPath(settingValues(set))
		}
	case *ast.Node_CreateTableAsStmt:
		r.createTableAs(s.CreateTableAsStmt)
	case *ast.Node_RenameStmt:
		r.rename(statement, s.RenameStmt)
	case *ast.Node_AlterObjectSchemaStmt:
		r.setSchema(statement, s.AlterObjectSchemaStmt)
	case *ast.Node_DiscardStmt:
		if target := s.DiscardStmt.Target; target == ast.DiscardMode_DISCARD_TEMP || target == ast.DiscardMode_DISCARD_ALL {
			r.dropRelations(func(d *relationDraft) bool { return d.temporary })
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

func (r *ddlReader) setPath(path []string) {
	r.path = slices.DeleteFunc(slices.Clone(path), func(schema string) bool { return schema == systemSchema })
	r.schema = append(slices.Clip(r.path), "")[0]
}

// searched gives the schemas in which a name is looked for.
func searched(schema string, path []string) []string {
	if schema != "" {
		return []string{schema}
	}
	return append(slices.Clip(path), "")
}

func (r *ddlReader) find(name *ast.RangeVar) *relationDraft { return r.findAlong(r.path, name) }

func (r *ddlReader) findAlong(path []string, name *ast.RangeVar) *relationDraft {
	for _, schema := range searched(name.GetSchemaname(), path) {
		if d := r.relations[nameIn(schema, name.GetRelname())]; d != nil {
			return d
		}
	}
	return nil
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
	d.schema, d.name, d.src, d.path, d.temporary = r.schemaOf(name), name.Relname, r.src, r.path, name.Relpersistence == "t"
	if r.relations[nameIn(d.schema, d.name)] != nil {
		if !mayExist {
			r.fail(r.src, name.Location, "there is already a table or view called %s", d.name)
		}
		return false
	}
	r.relations[nameIn(d.schema, d.name)], r.created = d, append(r.created, d)
	return true
}
