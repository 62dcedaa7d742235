// Package system has the tables and views of pg_catalog and information_schema.
//
// postgresql.sql is generated from a server by catalogs.sql. It has a line for each, which is a CREATE TABLE with the
// columns and, for a table, its keys. A domain is written as its base type. A line is looked for only when a query
// names it, so that start-up reads none.
package system

//go:generate go test -run TestGeneratedDefinitions -generate
