// Package sqlmatch matches SQL with holes against trees, by meaning.
//
// A pattern is bound once, with a column of no type in each hole. Matching then backtracks over the choices that do not
// change a meaning: the sides of a comparison, the order of conjuncts, and the order of the tables in a join.
//
// Both sides of a query are seen as blocks. A block is the leaves under some inner joins, selections and projections,
// with all their conjuncts, and with each computed column written out. The outermost block may have more than the pattern:
// as in view matching (Goldstein and Larson, 2001), the other tables and conjuncts stay above the replacement, provided
// that they read only what the pattern's select list shows. So
//
//	SELECT id, name FROM emp WHERE title = 'temp'
//
// matches SELECT upper(name) FROM emp WHERE id < 9 AND 'temp' = title, in the context
// project[upper(name)](select[id < 9](…)).
package sqlmatch
