// Package sqlgen prints algebra trees as SQL, in the dialect of a database.
//
// [Query] prints for people. [Options] adds what running a plan needs: temporary tables in the place of subtrees, a
// compact form, a fixed join order. [Expression] prints one scalar.
//
// # Blocks
//
// A tree is printed from the leaves up. Each operator adds a clause to the SELECT block of its input if SQL's order
// of evaluation allows, and otherwise makes that block a derived table. A block keeps the text that computes each of
// its columns, so a projection costs nothing and a subquery appears where its column is used. A column is named in a
// derived table instead where writing its expression out would change the meaning: it is volatile, it is on the
// padded side of an outer join, or GROUP BY would take it for a position.
//
// A grouping, window or set operation that stands twice, under whatever columns, becomes a WITH query. A with_query
// is one too: at the head of the statement if it is the root, and else within a derived table.
//
// Rules may move a recursion's latest rows to where SQL does not allow them, such as into EXISTS. The recursive term
// then reads them through a WITH query of its own.
//
// Writes, locks, functions that give rows and rows as values are printed only for a dialect that has PostgreSQL's
// functions.
//
// A sort prints nothing. ORDER BY comes from [algebra.Rel.Order], under a limit and at the root.
//
// # Dialects
//
// The printer knows no database and no function by name. A [Dialect] is a file, in the folder dialects or a user's own,
// which states what SQL gives PostgreSQL's answer there; docs/dialect-files.md describes its lines. A construct that the
// database lacks is spelt out with others where that can be done. Anything else that the file does not state is
// refused by name, and [Options.Check] says so before a plan is chosen.
//
// SQL for SQLite needs a connection that has the functions and collations of package catalog/site/sqlitefn.
package sqlgen
