// Package discover writes a catalog's files from what exists: databases, dumps and data.
//
// [Import] turns each source into DDL, as a dump has it or as a live database describes itself, and reads that as
// any schema file is read. It then merges the tables of all sites, spells the result anew, and loads what it has
// spelt before handing it over.
//
// [Analyze] measures a catalog's tables, from their data files or at their sites.
package discover
