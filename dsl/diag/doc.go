// Package diag reports mistakes in the files that people write: where, why, and what was perhaps meant.
//
// A reader keeps its input as a [Source] and turns a byte offset into an [Error], which prints as
//
//	joins.rules:3:5: unknown operator "selcet"
//	    selcet[p](r) => r
//	    ^
//	did you mean "select"?
package diag
