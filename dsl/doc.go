// Package dsl reads the language of .rules and .cost files.
//
// Trees are written in the algebra's notation and values in expr. The lexer hands each expr expression over as one
// token, so the grammar here knows only declarations and trees; package formula checks and compiles the expressions.
// What a declaration means is up to package rules or package costfns.
package dsl
