package run_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/run"
)

// endless has 81 million rows, which no test waits for.
const endless = "project[a.k, b.pad](join(scan[l AS a], scan[l AS b]))"

func TestStepsThatCannotMatterAreSpared(t *testing.T) {
	const none = "ship[hq](select[a.k < 0](scan[l AS a]))"
	// The west's step waits for the east's, so it has not begun when that turns out empty.
	const later = "ship[hq](aggregate[; %s](join[r.k = a.k](scan[r], ship[west](select[a.k < 0](scan[l AS a])))))"
	w := newWorld(t, nil)
	for _, c := range []struct {
		plan, want string
		requests   []int
	}{
		{"project[r.j](ship[hq](join[r.k = a.k](scan[r], ship[west](select[a.k < 0](scan[l AS a])))))", "", []int{1, 0, 0}},
		{fmt.Sprintf(later, "count(*) AS n, max(r.j) AS m"), "0||", []int{1, 0}},
		{fmt.Sprintf(later, "count(*) AS n, bool_or(r.j > 0) AS m"), "0||", []int{1, 1}},
		{"project[n + 1 AS m](" + fmt.Sprintf(later, "count(*) AS n") + ")", "1|", []int{1, 0, 1}},
		{"project[n](left_join[n = a.k](scan[_1], " + none + "))", "7|", []int{1, 1}},
		{"project[n](anti_join[n = a.k](scan[_1], " + none + "))", "7|", []int{1, 1}},
		{"project[n](full_join[n = a.k](" + none + ", scan[_1]))", "7|", []int{1, 1}},
	} {
		got, result := w.answer(t, c.plan)
		var requests []int
		for _, m := range result.Measures {
			requests = append(requests, m.Requests)
		}
		if got != c.want || !slices.Equal(requests, c.requests) {
			t.Errorf("%s\ngot %q after %v requests, want %q after %v", c.plan, got, requests, c.want, c.requests)
		}
	}
}

func TestStreams(t *testing.T) {
	server := pgtest.Start(t)
	east, west := server.Database(t), server.Database(t)
	w := newWorld(t, map[string]string{"east": east, "west": west})
	// try gives the world a runner that streams and reaches the east by a line. Nothing may be left running after it.
	try := func(name string, scene func(t *testing.T, l *line)) {
		t.Run(name, func(t *testing.T) {
			l := newLine(t, east)
			w.catalog.Site("east").DSN, w.runner = l.dsn, run.New(w.optimizer)
			w.runner.Stream, w.runner.Pool = true, run.NewPool(w.catalog)
			scene(t, l)
			w.runner.Pool.Close()
			check(t, w.runner.Close())
			await(t, east, others, 0)
		})
	}
	// midway does something after a query's first row, and gives the error that ends the rows.
	midway := func(t *testing.T, ctx context.Context, query string, act func() error) error {
		result, err := w.runner.Query(ctx, w.read(t, "ship[hq]("+query+")"))
		check(t, err)
		defer result.Close()
		return result.Rows(func([]algebra.Datum) error {
			now := act
			act = func() error { return nil }
			return now()
		})
	}
	fails := func(t *testing.T, err error, want string) {
		t.Helper()
		if !errors.As(err, new(*run.Error)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	const relayed = "aggregate[; count(*) AS n, max(pad) AS p](ship[west](" + endless + "))"
	const receiving = others + " AND state = 'active' AND query LIKE '%FROM STDIN%'"
	// whileRelaying does something while rows flow from the east into the west.
	whileRelaying := func(t *testing.T, ctx context.Context, act func()) error {
		q, ended := w.read(t, relayed), make(chan error, 1)
		go func() {
			_, err := w.runner.Query(ctx, q)
			ended <- err
		}()
		await(t, west, receiving, 1)
		act()
		return <-ended
	}
	terminate := func(t *testing.T, dsn string) {
		pgtest.Exec(t, dsn, "SELECT pg_terminate_backend(pid) "+others+" AND datname = current_database()")
	}

	try("plans", func(t *testing.T, _ *line) {
		checkPlans(t, w)
	})
	try("only what a site plans by is analyzed", func(t *testing.T, l *line) {
		w.answer(t, "aggregate[; sum(r.j) AS n](join[r.k = a.k AND r.k + 1 > a.j](scan[l AS a], ship[east](scan[r])))")
		if got := l.analyzed.Load(); got == nil || *got != "ANALYZE _1(a)" {
			t.Errorf("got %q", *cmp.Or(got, new("")))
		}
	})
	try("a long answer is whole", func(t *testing.T, _ *line) {
		got, result := w.answer(t, "project[pad](ship[west](join[b.k < 3](scan[l AS a], project[b.k](scan[l AS b]))))")
		if rows := strings.Count(got, "|"); rows != 6*9001 || result.Measures[1].Rows != int64(rows) {
			t.Errorf("got %d rows, and the measures %v", rows, result.Measures)
		}
	})
	try("a slow reader slows the sender", func(t *testing.T, _ *line) {
		enough := errors.New("enough")
		if err := midway(t, t.Context(), endless, func() error {
			await(t, east, others+" AND wait_event = 'ClientWrite'", 1)
			return enough
		}); !errors.Is(err, enough) {
			t.Errorf("got %v", err)
		}
	})
	try("an error after the first row", func(t *testing.T, _ *line) {
		err := midway(t, t.Context(), "project[1 / (4499 - k) AS n, repeat(pad, 10) AS p](scan[l])", func() error { return nil })
		fails(t, err, "site east, step 1: division by zero")
	})
	try("interrupted while answering", func(t *testing.T, _ *line) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		fails(t, midway(t, ctx, endless, func() error { cancel(); return nil }), "context canceled")
	})
	try("lost while answering", func(t *testing.T, _ *line) {
		fails(t, midway(t, t.Context(), endless, func() error { terminate(t, east); return nil }), "site east, step 1: the connection was lost")
	})
	try("interrupted while relaying", func(t *testing.T, _ *line) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		fails(t, whileRelaying(t, ctx, cancel), "context canceled")
	})
	try("the sender is lost", func(t *testing.T, _ *line) {
		fails(t, whileRelaying(t, t.Context(), func() { terminate(t, east) }), "site east, step 1: the connection was lost")
	})
	try("the receiver is lost", func(t *testing.T, _ *line) {
		fails(t, whileRelaying(t, t.Context(), func() { terminate(t, west) }), "site west, step 2: the connection was lost")
	})
	try("the sender falls silent", func(t *testing.T, l *line) {
		w.runner.Timeout = 3 * time.Second
		fails(t, whileRelaying(t, t.Context(), func() { l.silent.Store(true) }), "site east, step 1: timed out after 3s")
	})
	try("a silent site has a copy elsewhere", func(t *testing.T, l *line) {
		l.silent.Store(true)
		w.runner.Timeout = 2 * time.Second
		got, result := w.answer(t, "SELECT count(*) FROM word")
		if warnings := strings.Join(result.Plan.Warnings, "\n"); got != "7|" || !strings.Contains(warnings, "east is down") {
			t.Errorf("got %q with warnings %q", got, warnings)
		}
	})
	try("a wait is told", func(t *testing.T, l *line) {
		l.silent.Store(true)
		ctx, cancel := context.WithCancelCause(t.Context())
		w.runner.Waiting = func(site string, _ int) { cancel(errors.New("tired of " + site)) }
		_, err := w.runner.Query(ctx, w.read(t, "SELECT count(*) FROM l"))
		fails(t, err, "tired of east")
	})
	try("only the sites that a query needs are expected", func(t *testing.T, l *line) {
		w.runner.Pool.Expect(w.read(t, "SELECT * FROM r, word"))
		w.answer(t, "SELECT count(*) FROM r")
		if n := l.connections.Load(); n != 0 {
			t.Errorf("the east got %d connections", n)
		}
		w.runner.Pool.Expect(w.read(t, "SELECT * FROM l ORDER BY pad"))
		await(t, east, others+" AND datname = current_database()", 1)
	})
	try("a limit that is met ends the other parts", func(t *testing.T, _ *line) {
		got, _ := w.answer(t, "limit[2](union_all(ship[hq](project[CAST(pg_sleep(1000) AS text) AS s](scan[r])), ship[hq](project[pad AS s](select[k = 1](scan[l])))))")
		if want := strings.Repeat(strings.Repeat("x", 40)+"|", 2); got != want {
			t.Errorf("got %q", got)
		}
	})
	try("so does one that its own site meets", func(t *testing.T, _ *line) {
		got, _ := w.answer(t, "limit[1](union_all(ship[hq](project[CAST(pg_sleep(1000) AS text) AS s](scan[r])), limit[1](project[CAST(n AS text) AS s](scan[_1]))))")
		if got != "7|" {
			t.Errorf("got %q", got)
		}
	})
	try("a connection serves many queries", func(t *testing.T, l *line) {
		ask := func() {
			if got, _ := w.answer(t, "aggregate[; count(*) AS n](join[l.k = r.k](scan[l], ship[east](scan[r])))"); got != "17600|" {
				t.Errorf("got %q", got)
			}
		}
		ask()
		if ask(); l.connections.Load() != 1 {
			t.Errorf("two queries made %d connections", l.connections.Load())
		}
		terminate(t, east)
		await(t, east, others+" AND datname = current_database()", 0)
		ask()
	})
}
