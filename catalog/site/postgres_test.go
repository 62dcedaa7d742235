package site_test

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
)

func open(t *testing.T, dsn string) site.Conn {
	t.Helper()
	conn, err := site.Open(t.Context(), dsn, site.Write)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

// answer gives all the values of a query, whose one column is text unless types say otherwise.
func answer(t *testing.T, conn site.Conn, sql string, types ...algebra.Type) string {
	t.Helper()
	if types == nil {
		types = []algebra.Type{algebra.Text}
	}
	var values []string
	check(t, conn.Query(t.Context(), sql, types, func(row []algebra.Datum) error {
		for _, d := range row {
			values = append(values, d.Text)
		}
		return nil
	}))
	return strings.Join(values, "|")
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestLibpqKeys(t *testing.T) {
	dsn := pgtest.Start(t).Database(t)
	u, err := url.Parse(dsn)
	check(t, err)
	keywords := fmt.Sprintf("user=postgres port=%s dbname=%s sslmode=disable ", u.Port(), u.Path[1:])
	for _, dsn := range []string{
		dsn + "&keepalives=1&keepalives_idle=30&keepalives_interval=5&keepalives_count=3&tcp_user_timeout=9000&gssencmode=prefer" +
			"&sslcompression=0&load_balance_hosts=random&replication=off&client_encoding=auto&fallback_application_name=reports",
		keywords + "hostaddr=127.0.0.1 keepalives=0 application_name=reports fallback_application_name=other",
		keywords + "host=localhost hostaddr=127.0.0.1 ssl_min_protocol_version=TLSv1.3 application_name=reports",
	} {
		same(t, answer(t, open(t, dsn), "SELECT current_setting('application_name')"), "reports")
	}
	for _, key := range []string{"gssencmode=require", "sslcrl=list.pem&sslmode=require", "replication=database", "keepalives_idle=soon", "hostaddr=name"} {
		name, _, _ := strings.Cut(key, "=")
		if _, err := site.Open(t.Context(), dsn+"&"+key, site.Read); !errors.Is(err, site.ErrBadDSN) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", key, err)
		}
	}
	if _, err := site.Open(t.Context(), dsn+"&requiressl=1", site.Read); err == nil || !strings.Contains(err.Error(), "TLS") {
		t.Errorf("requiressl on a server without TLS: got %v", err)
	}
}

const oddSettings = "{SQL, DMY}{sql_standard}{America/New_York}{-3}{escape}"

// oddDatabase spells every value otherwise than we read it.
func oddDatabase(t *testing.T, server *pgtest.Server) string {
	dsn := server.Database(t)
	for _, setting := range []string{
		"DateStyle = 'SQL, DMY'", "IntervalStyle = sql_standard", "TimeZone = 'America/New_York'", "extra_float_digits = -3",
		"bytea_output = escape", "client_encoding = LATIN1",
	} {
		pgtest.Exec(t, dsn, "DO $$ BEGIN EXECUTE 'ALTER DATABASE ' || current_database() || $s$ SET "+setting+"$s$; END $$")
	}
	return dsn
}

// checkValues shows that values arrive as they left, in a transaction or not.
func checkValues(t *testing.T, conn site.Conn) {
	array := func(name string) algebra.Type { return algebra.Type{Kind: algebra.KindOther, Name: name + "[]"} }
	for _, begin := range []string{"BEGIN ISOLATION LEVEL REPEATABLE READ", "SAVEPOINT s", "ROLLBACK TO s", "COMMIT"} {
		check(t, site.Queue(t.Context(), conn, begin))
		for text, typ := range map[string]algebra.Type{
			"0.30000000000000004": algebra.Double, "{0.30000000000000004}": array("float8"), `\x00ff`: algebra.Bytea,
			`{"\\x00ff"}`: array("bytea"), "0044-03-15 BC": algebra.Date, "12024-02-03 04:05:06.5": algebra.Timestamp,
			"-infinity": algebra.Date, "0044-03-15 12:00:00+00 BC": algebra.Timestamptz, "-1 days +02:00:00": algebra.Interval, "é€": algebra.Text,
		} {
			same(t, answer(t, conn, fmt.Sprintf("SELECT %s::%s", site.Literal(conn.Dialect(), text), typ), typ), text)
		}
	}
}

func TestSettings(t *testing.T) {
	conn := open(t, oddDatabase(t, pgtest.Start(t)))
	checkValues(t, conn)
	check(t, conn.Exec(t.Context(), "CREATE DATABASE another"))
	zoned, ok := conn.(site.Zoned)
	if !ok {
		t.Fatal("the session has no zone")
	}
	const day = "SELECT timestamptz '2024-03-01 02:00+00'::date"
	same(t, zoned.TimeZone(), "America/New_York")
	check(t, conn.Exec(t.Context(), "BEGIN"))
	same(t, answer(t, conn, day), "2024-03-01")
	zoned.SetTimeZone(zoned.TimeZone())
	same(t, answer(t, conn, day), "2024-02-29")
	check(t, conn.Exec(t.Context(), "ROLLBACK"))
	same(t, answer(t, conn, day), "2024-02-29")
	same(t, answer(t, conn, "SELECT timestamptz '1800-01-01 12:00+00'", algebra.Timestamptz), "1800-01-01 12:00:00+00")
}

func TestNoSettingLeaksThroughAPooler(t *testing.T) {
	server := pgtest.Start(t)
	pooled := server.Pool(t, oddDatabase(t, server))
	checkValues(t, open(t, pooled))
	other, err := pgconn.Connect(t.Context(), pooled)
	check(t, err)
	defer other.Close(t.Context())
	results, err := other.Exec(t.Context(), "SHOW DateStyle; SHOW IntervalStyle; SHOW TimeZone; SHOW extra_float_digits; SHOW bytea_output").ReadAll()
	check(t, err)
	got := ""
	for _, result := range results {
		got += "{" + string(result.Rows[0][0]) + "}"
	}
	same(t, got, oddSettings)
}

func TestRequestsFollowThatForTheLocale(t *testing.T) {
	server := pgtest.Start(t)
	dsn, closed := server.Database(t, "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'tr'"), server.Database(t)
	pgtest.Exec(t, closed, "CREATE ROLE clerk LOGIN; REVOKE SELECT ON pg_database FROM PUBLIC")
	type asker interface {
		site.Conn
		site.Inspector
		site.Reusable
		AskLocale()
	}
	asking := func(t *testing.T, dsn string, queued ...string) asker {
		conn, ok := open(t, dsn).(asker)
		if !ok {
			t.Fatal("the session cannot ask ahead")
		}
		for _, sql := range queued {
			check(t, site.Queue(t.Context(), conn, sql))
		}
		conn.AskLocale()
		return conn
	}
	for name, reach := range map[string]func(*testing.T) string{
		"directly":         func(*testing.T) string { return dsn },
		"through a pooler": func(t *testing.T) string { return server.Pool(t, dsn) },
	} {
		t.Run(name, func(t *testing.T) {
			dsn := reach(t)
			for _, next := range []func(asker){
				func(conn asker) { same(t, answer(t, conn, "SELECT upper('i')"), "İ") },
				func(conn asker) { check(t, conn.Exec(t.Context(), "SELECT")) },
			} {
				for _, queued := range [][]string{nil, {"BEGIN"}} {
					conn := asking(t, dsn, queued...)
					next(conn)
					locale, err := conn.Locale(t.Context())
					check(t, err)
					same(t, locale.Collation+answer(t, conn, "SELECT 1"), "icu:tr1")
					check(t, conn.Exec(t.Context(), "ROLLBACK"))
				}
			}
		})
	}
	t.Run("refused", func(t *testing.T) {
		conn := asking(t, strings.Replace(closed, "postgres@", "clerk@", 1))
		same(t, answer(t, conn, "SELECT 1"), "1")
		_, err := conn.Locale(t.Context())
		same(t, fmt.Sprint(err), "permission denied for table pg_database")
		pgtest.Exec(t, closed, "GRANT SELECT ON pg_database TO clerk")
		check(t, conn.Release())
		check(t, conn.Resume(t.Context()))
		_, err = conn.Locale(t.Context())
		check(t, err)
	})
}
