// Package fill puts a catalog's data files into the databases of its sites.
//
// [Sites] works in three stages, so that a mistake found in one leaves every database as it was:
//
//  1. Each data file is read once, checked, and cut into fragments in a temporary file.
//  2. Each database gets its tables, rows, indexes and statistics in one transaction, side by side with the others.
//  3. When all have succeeded, they commit.
//
// A database that cannot roll back CREATE TABLE gets its tables under other names, and renames them in the third stage.
//
// [Data] is the first stage alone, from which embedded sites are filled.
package fill
