// Package dialect reads .dialect files, which docs/dialects.md describes.
//
// A [Dialect] is the lines of a file and of those that it extends. [Dialect.Find] gives the first [Line] whose
// patterns match a call, and [Line.Template] takes its right side apart into text and holes. Package sqlgen fills them.
//
// Every optimization reads a dialect, so the scanner is written by hand, and a template is compiled at its first use.
package dialect
