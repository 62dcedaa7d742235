// Package algebra is the relational algebra that queries are bound to, rules rewrite and plans are made of.
//
// A [Rel] is an operator with subscripts and inputs, as in select[p](r). Every subscript is a [List] of [Scalar]
// expressions: a predicate is a list of conjuncts, a projection a list of columns and definitions. Relations are
// bags, logic has three values, and meaning is PostgreSQL's.
//
// Trees are immutable, and hold to four invariants:
//
//   - A [Column] has one identity for the whole query, never a position, so a join commutes without a projection.
//   - The inputs of a set operator expose the same columns, and the inputs of a join expose none in common. One
//     column may stand in several subtrees; a reference means the nearest.
//   - Scalars hold no relations. A subquery is the right input of a dependent join ([Apply] and its kin).
//   - A WITH query that is not written out has a column for a name. Whatever reads it is thus tied to its place, as a
//     correlated subquery is.
//   - Order matters only to a [Limit] and at the root of a [Query], and is what [Rel.Order] says.
//
// A Rel derives its properties on first use and keeps them, so a tree belongs to one goroutine at a time. Scalars
// and schemas may be shared.
package algebra
