// Package memo holds groups of equivalent expressions, each an operator over other groups.
//
// A group of joins is known by its relations and conjuncts, however they are bracketed, so every way to derive it finds
// the same group. Hashes only find candidates: equality is checked. A group's logical properties and estimates come from
// its basis, which for joins is their canonical order, and so never depend on which expression came first.
//
// A group keeps only the columns that are read above it, if the rules state the projective law.
package memo
