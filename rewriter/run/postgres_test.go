package run_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
)

// sleeping has the east wait on a temporary table, in step 2, and the west wait beside it.
const sleeping = `union_all(
	ship[hq](project[CAST(pg_sleep(n * 100) AS text) AS s](ship[east](scan[_1]))),
	ship[hq](project[CAST(pg_sleep(k) AS text) AS s](scan[r])))`

const (
	others = "FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
	asleep = others + " AND wait_event = 'PgSleep'"
)

func count(t *testing.T, dsn, from string) (n int) {
	t.Helper()
	conn, err := site.Open(t.Context(), dsn, site.Read)
	check(t, err)
	defer conn.Close()
	check(t, conn.Query(t.Context(), "SELECT count(*) "+from, []algebra.Type{algebra.Bigint}, func(row []algebra.Datum) error {
		n = int(row[0].Number)
		return nil
	}))
	return n
}

// await waits until a count at a server has a value.
func await(t *testing.T, dsn, from string, want int) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); count(t, dsn, from) != want; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s: there are %d, want %d", from, count(t, dsn, from), want)
		}
	}
}

func TestPostgreSQL(t *testing.T) {
	server := pgtest.Start(t)
	east, west := server.Database(t), server.Database(t)
	w := newWorld(t, map[string]string{"east": east, "west": west})
	pgtest.Exec(t, west, `ALTER DATABASE db2 SET DateStyle = 'German'; ALTER DATABASE db2 SET IntervalStyle = 'sql_standard'; CREATE SEQUENCE counter`)
	fails := func(t *testing.T, err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		await(t, east, others, 0)
		for _, dsn := range []string{east, west} {
			await(t, dsn, "FROM pg_namespace WHERE nspname LIKE 'pg_temp%'", 0)
		}
	}
	// whileAsleep does something once both sites are at work, and gives the query's error.
	whileAsleep := func(t *testing.T, act func(cancel func())) error {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		q, ended := w.read(t, sleeping), make(chan error, 1)
		go func() {
			_, err := w.runner.Query(ctx, q)
			ended <- err
		}()
		await(t, east, asleep, 2)
		act(cancel)
		return <-ended
	}

	t.Run("plans", func(t *testing.T) { checkPlans(t, w) })
	t.Run("a server's own spellings", func(t *testing.T) {
		got, _ := w.answer(t, "project[DATE '2024-01-01' + k AS d, k * INTERVAL '1 month' AS i](select[k = 101](scan[r]))")
		if want := strings.Repeat("2024-04-11|8 years 5 mons|", 2); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	t.Run("a step with an index is told to favour it", func(t *testing.T) {
		const setting = "project[current_setting('random_page_cost') AS cost]"
		for plan, want := range map[string]string{"select[k % 10000 = 101](scan[r])": "4|4|", "index_scan[k = 101; r_k_idx](scan[r])": "1|1|"} {
			if got, _ := w.answer(t, setting+"("+plan+")"); got != want {
				t.Errorf("%s: got %q, want %q", plan, got, want)
			}
		}
	})
	t.Run("sites that read on one machine are told so", func(t *testing.T) {
		setting := func(table string) string {
			return "ship[hq](project[current_setting('parallel_setup_cost') AS " + table + "_cost](limit[1](scan[" + table + "])))"
		}
		for plan, want := range map[string]string{setting("l"): "1000|", "join[](" + setting("l") + ", " + setting("r") + ")": "4000|4000|"} {
			if got, _ := w.answer(t, plan); got != want {
				t.Errorf("%s: got %q, want %q", plan, got, want)
			}
		}
	})
	t.Run("interrupted", func(t *testing.T) {
		fails(t, whileAsleep(t, func(cancel func()) { cancel() }), "context canceled")
	})
	t.Run("lost midway", func(t *testing.T) {
		err := whileAsleep(t, func(func()) {
			pgtest.Exec(t, east, "SELECT pg_terminate_backend(pid) "+asleep+" AND datname = current_database()")
		})
		fails(t, err, "site east, step 2: the connection was lost")
	})
	t.Run("timed out", func(t *testing.T) {
		w.runner.Timeout = 300 * time.Millisecond
		defer func() { w.runner.Timeout = 0 }()
		_, err := w.runner.Query(t.Context(), w.read(t, sleeping))
		fails(t, err, "timed out after 300ms")
	})
	t.Run("a function that writes", func(t *testing.T) {
		_, err := w.runner.Query(t.Context(), w.read(t, "ship[hq](project[nextval('counter') AS n](scan[r]))"))
		fails(t, err, "site west, step 1: cannot execute nextval() in a read-only transaction")
	})
	t.Run("a value of no known type", func(t *testing.T) {
		pgtest.Exec(t, west, "CREATE FUNCTION undeclared(integer) RETURNS integer LANGUAGE sql AS 'SELECT $1'")
		_, err := w.runner.Query(t.Context(), w.read(t, "sort[n](ship[hq](project[undeclared(k) AS n](scan[r])))"))
		fails(t, err, "give it one with CAST")
	})
	t.Run("down, with a password", func(t *testing.T) {
		w.catalog.Site("east").DSN = fmt.Sprintf("postgres://ann:hunter2@127.0.0.1:%d/hunter2", pgtest.FreePort(t))
		_, err := w.runner.Query(t.Context(), w.read(t, "SELECT * FROM l"))
		if fails(t, err, "site east, step 1: cannot connect"); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the password is in %v", err)
		}
	})
}
