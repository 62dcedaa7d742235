package peer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"runtime"
	"text/tabwriter"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/rewriter"
)

// exhaustive makes PostgreSQL try every join order, as the optimizer does.
const exhaustive = "SET geqo = off; SET join_collapse_limit = 20; SET from_collapse_limit = 20"

// Timing is the least time that each planner took on one query.
type Timing struct {
	ID         string  `json:"id"`
	Ours       float64 `json:"planwright_ms"`
	PostgreSQL float64 `json:"postgresql_ms"`
	Complete   bool    `json:"complete"`
}

// Race plans each query several times with both planners. The database has the schema, and nothing is run on it.
func Race(ctx context.Context, o *rewriter.Optimizer, dsn string, items iter.Seq[input.Item], repeats int) ([]Timing, error) {
	if repeats < 1 {
		return nil, errors.New("--repeat must be at least 1")
	}
	config, err := pgx.ParseConfig(dsn)
	if err != nil {
		return nil, errors.New("--dsn must name a PostgreSQL database") // pgx's own message may show the password
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, exhaustive); err != nil {
		return nil, err
	}
	// On one thread, the time of the garbage collector counts too.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var timings []Timing
	for item := range items {
		if item.Err != nil {
			return nil, item.Err
		}
		t := Timing{ID: item.ID, Ours: math.Inf(1), PostgreSQL: math.Inf(1)}
		for range repeats {
			if err := t.lap(ctx, o, conn, item); err != nil {
				return nil, fmt.Errorf("%s: %w", item.ID, err)
			}
		}
		timings = append(timings, t)
	}
	return timings, nil
}

// lap plans a query once more. Ours goes first, so that PostgreSQL gets only what has been read as one query.
func (t *Timing) lap(ctx context.Context, o *rewriter.Optimizer, conn *pgx.Conn, item input.Item) error {
	start := time.Now()
	q, err := o.Read(item.Source)
	if err != nil {
		return err
	}
	p, err := o.OptimizeQuery(ctx, q)
	if err != nil {
		return err
	}
	t.Ours, t.Complete = min(t.Ours, float64(time.Since(start).Microseconds())/1000), p.Search.Complete
	var explained []struct {
		Milliseconds float64 `json:"Planning Time"`
	}
	if err := conn.QueryRow(ctx, "EXPLAIN (SUMMARY, FORMAT JSON) "+item.Source.Text).Scan(&explained); err != nil {
		return err
	}
	t.PostgreSQL = min(t.PostgreSQL, explained[0].Milliseconds)
	return nil
}

// WriteTable prints the timings and their total.
func WriteTable(out io.Writer, timings []Timing) error {
	table, total := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), Timing{ID: "total", Complete: true}
	fmt.Fprintln(table, "query\tPlanwright\tPostgreSQL\tratio\tsearch")
	row := func(t Timing) {
		search := map[bool]string{true: "complete", false: "not complete"}[t.Complete]
		fmt.Fprintf(table, "%s\t%.1f ms\t%.1f ms\t%.1fx\t%s\n", t.ID, t.Ours, t.PostgreSQL, t.PostgreSQL/t.Ours, search)
	}
	for _, t := range timings {
		row(t)
		total.Ours, total.PostgreSQL, total.Complete = total.Ours+t.Ours, total.PostgreSQL+t.PostgreSQL, total.Complete && t.Complete
	}
	row(total)
	return table.Flush()
}
