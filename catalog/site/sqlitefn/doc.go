// Package sqlitefn gives SQLite what it needs to answer as PostgreSQL does: the functions and collations that the SQL
// of package sqlgen calls, and the form in which values are stored.
//
// Call [Register] before opening a database with the "sqlite" driver. Declare columns with sqlgen.SQLite.TypeName,
// write them with [Value], and read them with [Datum].
//
// The dec_ functions compute with exact decimals, held as text, and the interval_ functions with intervals. The pg_
// functions are PostgreSQL's, where SQLite's are missing or differ.
// pg_eval runs the rarer operations through logic.Eval.
package sqlitefn
