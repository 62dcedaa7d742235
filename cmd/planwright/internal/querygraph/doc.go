// Package querygraph gives the graph of a query: a vertex for each use of a table, with the conditions on it alone,
// and an edge for the conditions between tables. A graph that falls into parts stands for their product.
// An outer join or a subquery has an edge of its own, which says its kind and points at its right side.
//
// A column that a view or a subquery computes belongs to the tables that it is computed from, so one graph spans all
// the blocks of a query.
package querygraph
