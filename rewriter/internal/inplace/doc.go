// Package inplace rewrites a statement within its own text, for a database that has an optimizer of its own.
//
// There are three kinds of rule. A user's own always apply. Those that the database's planner applies by itself only bring
// a tree into the shape that the others match, and are no reason for a change. Those of the phase tune are proposals,
// each kept only if package target prices the new statement clearly lower.
//
// An edit works on text, one change at a time: bind, find the innermost expression or block where a rule has something to
// say, put new text there, and bind again. It ends when the text gives no rule a reason, so a second edit changes nothing.
//
// A block that the printer has written is trusted, as any printed query is. Text that is stitched together from the
// printer's and the author's is not: it is taken only if it binds to a tree with the same fingerprint.
package inplace
