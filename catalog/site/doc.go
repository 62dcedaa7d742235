// Package site connects to the databases that sites run.
//
// [Open] picks a [Driver] by the form of a DSN:
//
//	postgres://user@host/db, host=… dbname=…     a PostgreSQL server
//	mysql://user@host/db, mariadb://…            a MySQL or MariaDB server
//	sqlite:path, or a path in .db or .sqlite     an SQLite file
//	""                                           a private SQLite database that is gone once it is closed
//
// A program adds a kind of database with [Register]. A [Conn] is one session: it runs SQL in its dialect, and moves
// rows in and out as [algebra.Datum] values, one row at a time. [Transact], [Create] and [Store] are built on it.
//
// No error of this package quotes a DSN, since a DSN may hold a password.
package site
