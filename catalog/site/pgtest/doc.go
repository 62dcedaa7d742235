// Package pgtest gives a test a PostgreSQL server of its own, made by initdb and listening on loopback.
//
// It looks for initdb in the folder that PG_BIN names, on the PATH, and where Debian puts it. Where there is none
// the test is skipped, or fails if PLANWRIGHT_REQUIRE_POSTGRES is set. A server takes about a second to start, so
// subtests do well to share one, each with databases of its own.
package pgtest
