package sql

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// Schema is what a query can name. A schema argument of "" stands for an unqualified name.
type Schema interface {
	// Table finds a table, or gives nil.
	Table(schema, name string) *algebra.Table
	// View finds a view, or gives nil.
	View(schema, name string) *View
	// Names lists the tables and views, for suggestions.
	Names() []string
}

// View is a named query.
type View struct {
	Schema, Name string
	// Columns renames the query's first columns.
	Columns []string
	// Source holds the SELECT.
	Source diag.Source
	// Guarded says that its query may not be written in its place: it is a security barrier, or some role has a right
	// to it, and perhaps none to its tables.
	Guarded bool
}
