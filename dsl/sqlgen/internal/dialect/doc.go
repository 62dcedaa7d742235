// Package dialect reads .dialect files, which docs/dialect-files.md describes.
//
// A [Dialect] is the lines of a file and of those that it extends. [Dialect.Find] gives the first [Line] whose
// patterns match a call, and [Line.Template] takes its right side apart into text and holes. Package sqlgen fills them.
//
// Every optimization reads a dialect, so the scanner is written by hand, and a template is compiled at its first use.
//
// # The SQL of a site's driver
//
// These "sql NAME" lines matter only to a database that can be a site, which takes a driver in Go. The manual has the
// others.
//
//   - create_table, create_temporary_table: of the name $1 and the columns $2.
//   - create_index, create_unique_index, add_primary_key: of the index $1, the table $2 and the columns $3.
//   - lookup_index: the same for a temporary table. $4 is the first column.
//   - range_lookup_index: the same for short values, of which the last is sought by a range.
//   - index_prefix_of_TYPE: what an index holds of the column $1, if that is declared as TYPE and is too long to be
//     held whole.
//   - create_schema, analyze, drop_table, drop_tables: of the name $1, or of a list of names.
//   - analyze_stored: replaces analyze for a table that is not temporary.
//   - analyze_columns: like analyze, for only the columns $2.
//   - sample: what follows a table's name to read about $1 percent of it. Without it, a sample is drawn from all rows.
//   - begin_load: starts the transaction of a load.
//   - is_loading: a query that takes the load's lock, and has a row if it cannot.
//   - find_table, find_dependent: queries that have a value if a table exists, and if something keeps it from being
//     replaced. As strings, $1 is the table's name in SQL, $2 its schema or NULL, and $3 its bare name.
//   - find_type, find_collation, find_extension: the same for what the string $1 names. A load creates what they do not
//     find.
//   - find_schema_of: a query for the schema of the name in the string $1, if that schema is missing.
//   - rename_tables: of a list "a TO b, …". If it is stated, a load fills tables under other names, and renames them
//     instead of committing.
//   - session: the settings that the MySQL driver makes when it connects.
//   - begin, begin_snapshot: start a transaction, and one whose statements all see the same data.
//   - begin_read_only, end_read_only: go around a statement that calls a volatile function.
//   - begin_lookups, end_lookups: go around the steps that were planned to read through an index.
//   - share_host: the setting for a site on whose machine another site reads tables for the same query.
//   - fixed_join_order: the setting that keeps the order of joins.
//   - ordered_join, use_index: the join that is not reordered, and the clause that picks the index $1.
//   - small_queries: a setting for a session that verifies rules.
package dialect
