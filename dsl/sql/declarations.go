package sql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
)

// Declarations are the types, functions, operators, casts, collations and extensions that a schema adds to
// PostgreSQL's own. Nil has none. A [Schema] that has some gives them by a method Declarations() *Declarations.
type Declarations struct {
	table         *signature.Table
	domains       map[*signature.Type]algebra.Type // the base type of each, with its length and collation
	collations    map[string]algebra.Collation     // by name, with no schema
	statements    []*declaringStatement
	castFunctions []castFunction
}

type castFunction struct {
	from, to *signature.Type
	name     string
}

// QueryingCast names the function of a declared cast if that may read tables, since it is not declared IMMUTABLE.
func (d *Declarations) QueryingCast(from, to algebra.Type) string {
	if d == nil {
		return ""
	}
	for _, c := range d.castFunctions {
		if (c.from != from.Entry() || c.to != to.Entry()) && (c.from.Array() != from.Entry() || c.to.Array() != to.Entry()) {
			continue
		}
		overloads := d.signatures().Overloads(c.name)
		if len(overloads) == 0 || slices.ContainsFunc(overloads, func(r *signature.Routine) bool { return r.Declared && (r.Stable || r.Volatile) }) {
			return c.name
		}
	}
	return ""
}

// Declaration is a statement that declares something.
type Declaration struct {
	// Kind is "extension", "collation", "type", "function", "operator" or "cast".
	Kind string
	// Name is as SQL writes it, with any schema; that of an extension is its bare name.
	Name string
	// SQL has no closing semicolon. That of a function has no body, settings or default values, which may be secret.
	SQL string
}

type declaringStatement struct {
	kind, name string
	node       *ast.Node
	// uses has the types that a type is made of.
	uses []algebra.Type
}

// DeclarationsOf gives those of a schema, or nil.
func DeclarationsOf(schema Schema) *Declarations {
	if declarer, ok := schema.(interface{ Declarations() *Declarations }); ok {
		return declarer.Declarations()
	}
	return nil
}

func newDeclarations() *Declarations {
	return &Declarations{table: signature.NewTable(), domains: map[*signature.Type]algebra.Type{}, collations: map[string]algebra.Collation{}}
}

func (d *Declarations) signatures() *signature.Table {
	if d == nil {
		return nil
	}
	return d.table
}

// baseOf gives a domain's base type, and any other type as it is.
func (d *Declarations) baseOf(t algebra.Type) algebra.Type {
	if d != nil && t.Kind == algebra.KindOther && t.Entry().Form == signature.Domain {
		return d.domains[t.Entry()]
	}
	return t
}

// collationNamed takes a collation that is not declared for PostgreSQL's own if it is spelt like one, as "de_DE" is.
func (d *Declarations) collationNamed(parts []*ast.Node) algebra.Collation {
	schema, name := splitName(parts)
	if d != nil && schema != "pg_catalog" && d.collations[name].Name != "" {
		return d.collations[name]
	} else if name == "default" {
		return algebra.Collation{}
	}
	isBuiltin := schema == "pg_catalog" || schema == "" && (quoted(name) != name || strings.HasPrefix(name, "pg_") || name == "ucs_basic")
	if isBuiltin {
		schema = ""
	}
	return algebra.Collation{Name: qualifiedName(schema, name), Nondeterministic: !isBuiltin}
}

// All gives the statements that declare the same again, in order.
func (d *Declarations) All() []Declaration {
	if d == nil {
		return nil
	}
	return spelt(d.statements)
}

// Needed gives the declarations that a database must have to hold values of some types, in order.
func (d *Declarations) Needed(types ...algebra.Type) []Declaration {
	if d == nil {
		return nil
	}
	var needed []*declaringStatement
	for _, s := range slices.Backward(d.statements) {
		if slices.ContainsFunc(types, s.declares) {
			needed, types = slices.Insert(needed, 0, s), slices.Concat(types, s.uses)
		}
	}
	return spelt(needed)
}

func (s *declaringStatement) declares(t algebra.Type) bool {
	switch s.kind {
	case "extension":
		return s.name == t.Entry().Extension
	case "collation":
		return s.name == t.Collation().Name
	}
	return s.kind == "type" && s.name == strings.TrimSuffix(t.Name, "[]")
}

func spelt(statements []*declaringStatement) (all []Declaration) {
	for _, s := range statements {
		// What cannot be spelt again is left undeclared, which is the cautious reading.
		if text, err := oliphant.Deparse(&ast.ParseResult{Stmts: []*ast.RawStmt{{Stmt: s.node}}}); err == nil {
			all = append(all, Declaration{s.kind, s.name, text})
		}
	}
	return all
}

// HasFunction reports whether a call of some name may be PostgreSQL's, the schema's, or a cast.
func (d *Declarations) HasFunction(name string) bool {
	return len(d.signatures().Overloads(name)) > 0 || d.signatures().Type("", name) != nil
}
