package site_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/mysqltest"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
)

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func ignore([]algebra.Datum) error { return nil }

func TestMySQL(t *testing.T) {
	server := mysqltest.Start(t)
	t.Run("driver", func(t *testing.T) { checkDriver(t, server.Database(t)) })

	t.Run("values", func(t *testing.T) {
		conn := open(t, strings.Replace(server.Database(t), "mysql:", "mariadb:", 1))
		for _, test := range []struct {
			typ, text string
			refused   bool
		}{
			{"numeric(8,2)", "10.50", false}, {"numeric", "0.123456789012345678901234567891", false}, {"real", "1.2345678", false},
			{"double precision", "1.7976931348623157e+308", false}, {"date", "0001-01-01", false}, {"time", "24:00:00", false},
			{"timestamptz", "1901-02-03 04:05:06.7+00", false}, {"varchar(3)", "😀' ", false}, {"integer[]", "{1,NULL}", false},
			{"timestamp(3)", "2024-02-03 04:05:06.7", false}, {"numeric(100,40)", "1.5" + strings.Repeat("0", 39), false},
			{"numeric", "0.1234567890123456789012345678912", true}, {"numeric", "1" + strings.Repeat("0", 35), true}, {"numeric(8,2)", "NaN", true},
			{"double precision", "-Infinity", true}, {"date", "infinity", true}, {"date", "0044-03-15 BC", true}, {"timestamptz", "infinity", true},
		} {
			typ, err := sql.ParseType(test.typ)
			check(t, err)
			value, err := algebra.ParseDatum(typ, test.text)
			check(t, err)
			table := site.Table{Name: []string{"t"}, Columns: []site.Column{{Name: "c", Type: typ}}, Temporary: true}
			check(t, conn.Exec(t.Context(), "DROP TABLE IF EXISTS t;"+table.Definition(conn.Dialect())))
			err = conn.Copy(t.Context(), table, func(emit site.Emit) error { return emit([]algebra.Datum{value}) })
			if test.refused {
				refused(t, err, test.text)
				continue
			}
			check(t, err)
			same(t, answer(t, conn, "SELECT c FROM t", typ), test.text)
		}
	})

	t.Run("warnings", func(t *testing.T) {
		conn := open(t, server.Database(t))
		for query, want := range map[string]string{"SELECT 1 / 0": "division by zero", "SELECT CAST('1x' AS SIGNED)": "1x", "SELECT missing": "missing"} {
			refused(t, conn.Query(t.Context(), query, []algebra.Type{algebra.Text}, ignore), want)
			check(t, site.Queue(t.Context(), conn, "SELECT 2 / 0"))
			same(t, answer(t, conn, "SELECT 'a' = 'A', 'a' = 'a '", algebra.Boolean, algebra.Boolean), "false|false")
		}
		refused(t, conn.Query(t.Context(), "SELECT '0000-00-00'", []algebra.Type{algebra.Date}, ignore), "0000-00-00")
	})

	t.Run("long texts are sorted whole", func(t *testing.T) {
		conn := open(t, server.Database(t))
		check(t, conn.Exec(t.Context(), "CREATE TABLE t AS SELECT 1 n, CONCAT(REPEAT('é', 65000), 'b') s UNION ALL SELECT 2, CONCAT(REPEAT('é', 65000), 'a')"))
		same(t, answer(t, conn, "SELECT n FROM t ORDER BY s, n"), "2|1")
		same(t, answer(t, conn, "SELECT n FROM t ORDER BY s, n LIMIT 1"), "2")
		same(t, answer(t, conn, "SELECT CHAR_LENGTH(GROUP_CONCAT(REPEAT(s, 9))) FROM t"), "1170019")
	})

	t.Run("cancelling ends the server's work", func(t *testing.T) {
		dsn := server.Database(t)
		conn, watcher := open(t, dsn), open(t, dsn)
		check(t, conn.Exec(t.Context(), "DO GET_LOCK('work', 0)"))
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if err := conn.Query(ctx, "SELECT BENCHMARK(1e15, 1 + 1)", nil, ignore); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		same(t, answer(t, watcher, "SELECT GET_LOCK('work', 60)"), "1")
	})

	t.Run("refusals", func(t *testing.T) {
		dsn := server.Database(t)
		for dsn, want := range map[string]string{
			strings.Replace(dsn, "root@", "root:hunter2@", 1): "Access denied", dsn + "?sslmode=require": `"sslmode"`, dsn + "x": "Unknown database",
		} {
			_, err := site.Open(t.Context(), dsn, site.Read)
			refused(t, err, want)
		}
	})
}
