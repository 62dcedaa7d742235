// Package sqlgen prints algebra trees as SQL, for PostgreSQL and for SQLite.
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
// A grouping, window or set operation that stands twice, under whatever columns, becomes a WITH query.
//
// A sort prints nothing. ORDER BY comes from [algebra.Rel.Order], under a limit and at the root.
//
// # SQLite
//
// SQL for SQLite gives PostgreSQL's answers on a connection that has the functions and collations of package
// catalog/site/sqlitefn. Booleans are 0 and 1. Numerics, dates, timestamps and intervals are texts as PostgreSQL
// prints them, and char(n) is unpadded. Numerics, intervals and jsonb compare under a collation, which keeps indexes
// usable, and compute through functions. What has no emulation is refused by name.
//
// Two differences remain. Integer arithmetic that overflows on the way to a result is an error in PostgreSQL and goes
// on in SQLite. Values of a type that is carried by name, such as inet, are equal only if they are spelled alike;
// timestamptz, time, uuid and jsonb are stored as PostgreSQL prints them in UTC.
package sqlgen
