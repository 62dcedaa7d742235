// Package logic evaluates scalar expressions and reasons about predicates, with PostgreSQL's meaning.
//
// [Eval] and [Fold] compute exactly or not at all. [Satisfiable], [Implies], [Overlaps] and [Disjoint] are sound
// and incomplete: when unsure they give the answer that keeps a fragment or a filter. [Witness] names a row that
// passes a predicate, and [CNF] and [DNF] reshape one.
//
// # How a predicate is decided
//
// A term is a column, a parameter or any other expression that is not volatile, such as a % 4 or owner(a). The solver
// keeps, for each class of equal terms, the set of values that it may still take: ranges on a line, and perhaps NULL.
//
//   - A condition on one term, however it is nested, is such a set, and narrows the term's class. A condition that
//     we cannot look into is itself a boolean term.
//   - A comparison of two terms merges their classes or passes bounds between them. Terms over equal arguments
//     merge too, and a term over a column with few values left is evaluated.
//   - The disjunctions that remain are tried case by case.
//
// An empty set is a contradiction. Work is counted against a budget that grows with the size of the predicate.
// Text orders by bytes, and [Under] hides what another locale may decide otherwise.
// Every function may be called from several goroutines.
package logic
