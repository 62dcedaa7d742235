package site

import (
	"context"

	"github.com/planwright/planwright/dsl/algebra"
)

// Inspector is a [Conn] whose database has a locale, declarations and partitions of its own, which a catalog may not know.
type Inspector interface {
	// Locale gives the database's, with the time zone in which it starts this role's sessions.
	Locale(ctx context.Context) (algebra.Locale, error)
	// Lacks gives those of some objects that it does not have. An enum with other labels is not the same enum.
	Lacks(ctx context.Context, objects []Object) ([]Object, error)
	// Partitioning looks at the partitioned table that the first of some tables is, or is a partition of.
	Partitioning(ctx context.Context, known [][]string) (Partitioning, error)
}

// Object is a type, or else a function or a collation, that is not built in.
type Object struct {
	// Name is as SQL writes it.
	Name string
	Type algebra.Type
}

// Partitioning is what a database says of a partitioned table.
type Partitioning struct {
	// Root is the table's schema and name, if the role may read it.
	Root []string
	// Unknown names the partitions that are not among the known tables, or under one that is itself a partition.
	Unknown []string
}
