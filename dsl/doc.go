// Package dsl reads the language of .rules and .cost files. Its sub-packages lead from any text to a tree, and back.
//
//	text                      tree                          text
//	SQL          sql ───────►             ───► sqlgen      SQL, in a site's dialect
//	the notation notation ──►  algebra    ───► notation    the notation
//	                           algebra/logic reasons about its conditions
//
//	.rules, .cost   dsl ──► declarations, whose expressions formula compiles to functions over such trees
//
// All of them report a mistake through diag, with its place in the text.
//
// In a .rules or .cost file, trees are written in the notation and values in expr. The lexer hands each expr expression over
// as one token, so the grammar here knows only declarations and trees. What a declaration means is up to package rules or
// package costfns.
package dsl
