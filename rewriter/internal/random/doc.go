// Package random makes seeded databases, fragmentations and queries for tests.
//
// [NewWorld] gives four small tables, full of NULLs and duplicates, both as one database and as a catalog that spreads
// them over sites. The catalog's statistics lie, so that plans for large tables and slow networks get chosen.
// [World.Query] gives a query whose answer is defined: it cannot fail, and it has a LIMIT only on a total order.
// All of it is text, made without the binder or the printer, so that it can judge them too.
package random
