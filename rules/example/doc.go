// Package example reads and runs the `example` lines of rules.
//
//	example `select[eno = 'E5'](emp1)` => `empty`
//	example `NOT NOT dur > 5` => `dur > 5`
//
// An example holds if its rule, applied alone and once, somewhere in the first tree, gives the second. The names of
// columns within a tree, and the order of conjuncts and of columns, do not matter. A side may be a query in SQL, and
// the sides of a rule about an expression may be SQL expressions.
//
// Examples are written about a user's catalog or about the small built-in one, [Catalog]. [Before] reads the first
// tree, and [Check] runs them.
package example
