// Package mysqltest gives a test a MariaDB or MySQL server of its own, listening on loopback.
//
// It looks for mariadbd or mysqld in the folder that MYSQL_BIN names, and else on the PATH and where Debian puts them.
// Where there is none the test is skipped, or fails if PLANWRIGHT_REQUIRE_MYSQL is set. A server takes some seconds to
// start, so subtests do well to share one, each with databases of its own.
package mysqltest
