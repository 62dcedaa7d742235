package measuring

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/dsl/algebra"
)

// The two texts.
const (
	original = iota
	rewrite
)

const (
	// Both texts are timed in each round. Rounds go on until there have been fewestRounds and they have taken
	// enoughTime, but stop at mostRounds or at the time limit.
	fewestRounds, mostRounds = 3, 25
	enoughTime               = 300 * time.Millisecond
	// A rewrite is clearly faster if it wins that share of the rounds, and its median is less by that share and time.
	leastWins, leastGain = 0.75, 0.2
	leastSaving          = 100 * time.Microsecond
	// patience is how long past the limit the server has to say that it has stopped.
	patience = 10 * time.Second
)

// trial is one transaction, in which both texts see the same rows.
type trial struct {
	conn    site.Conn
	limit   time.Duration
	queries [2]*query
	// broken is set once the session is of no more use.
	broken error
}

var errTimeLimit = errors.New("the time limit was reached")

func (t *trial) run(ctx context.Context) (report.Measurement, error) {
	const begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL standard_conforming_strings = on; SET LOCAL statement_timeout = %d; SAVEPOINT trial"
	if err := t.conn.Exec(ctx, fmt.Sprintf(begin, t.limit.Milliseconds())); err != nil {
		return report.Measurement{}, err
	}
	result := t.judge(ctx)
	if t.broken != nil {
		return result, t.broken
	}
	return result, t.conn.Exec(ctx, "ROLLBACK")
}

// attempt times some work. If it fails, the transaction goes on with the same snapshot.
func (t *trial) attempt(ctx context.Context, work func(context.Context) error) (time.Duration, error) {
	if t.broken != nil {
		return 0, t.broken
	}
	limited, cancel := context.WithTimeout(ctx, t.limit+patience)
	defer cancel()
	start := time.Now()
	err := work(limited)
	took := time.Since(start)
	if err == nil {
		return took, nil
	}
	if t.conn.Exec(ctx, "ROLLBACK TO trial") != nil {
		t.broken = err
	} else if took >= t.limit {
		err = errTimeLimit
	}
	return took, err
}

func (t *trial) read(ctx context.Context, which int, h heading) (rows bag, err error) {
	_, err = t.attempt(ctx, func(ctx context.Context) error {
		return t.conn.Query(ctx, t.queries[which].text, texts(len(h.names)), func(row []algebra.Datum) error {
			rows.add(h, row)
			return nil
		})
	})
	return rows, err
}

func verdict(v report.Verdict, format string, args ...any) report.Measurement {
	return report.Measurement{Verdict: v, Reason: fmt.Sprintf(format, args...)}
}

// failure judges by the error of one of the texts.
func (t *trial) failure(which int, err error) report.Measurement {
	switch late := errors.Is(err, errTimeLimit); {
	case which == original && late:
		return verdict(report.NotCompared, "the original ran past the limit of %v", t.limit)
	case which == original:
		return verdict(report.NotCompared, "the original fails: %v", err)
	case late:
		return verdict(report.NotFaster, "the rewrite ran past the limit of %v", t.limit)
	}
	return verdict(report.Different, "the rewrite fails where the original does not: %v", err)
}

func (t *trial) judge(ctx context.Context) report.Measurement {
	var effect string
	if _, err := t.attempt(ctx, func(ctx context.Context) (err error) {
		effect, err = t.sideEffect(ctx)
		return err
	}); err != nil {
		return verdict(report.NotRun, "its functions and views could not be looked up: %v", err)
	} else if effect != "" {
		return verdict(report.NotRun, "%s", effect)
	}
	var headings [2]heading
	var failures [2]error
	for which, q := range t.queries {
		_, failures[which] = t.attempt(ctx, func(ctx context.Context) (err error) {
			headings[which], err = describe(ctx, t.conn, q.text)
			return err
		})
		if failures[which] != nil {
			return t.failure(which, failures[which])
		}
	}
	h := headings[original]
	if !slices.Equal(h.names, headings[rewrite].names) || !slices.Equal(h.types, headings[rewrite].types) {
		return verdict(report.Different, "the original has the columns %v, and the rewrite %v", h, headings[rewrite])
	}
	return t.compare(ctx, h)
}

// compare runs each text once for its rows, which also warms the caches for both.
func (t *trial) compare(ctx context.Context, h heading) report.Measurement {
	before, failed := t.read(ctx, original, h)
	if failed != nil && !errors.Is(failed, errTimeLimit) {
		return t.failure(original, failed)
	}
	start := time.Now()
	after, err := t.read(ctx, rewrite, h)
	switch {
	case failed != nil && err == nil:
		return verdict(report.NotCompared, "the rewrite took %v, but the original ran past the limit of %v, so their rows cannot be compared; raise --time-limit",
			time.Since(start).Round(time.Millisecond), t.limit)
	case failed != nil:
		return t.failure(original, failed)
	case err != nil:
		return t.failure(rewrite, err)
	case before == after:
		result := t.race(ctx)
		result.Rows = &before.rows
		return result
	}
	for range fewestRounds {
		if again, err := t.read(ctx, original, h); err != nil {
			return t.failure(original, err)
		} else if again != before {
			return verdict(report.NotCompared, "the original gives other rows each time")
		}
	}
	return verdict(report.Different, "the rewrite gives other rows than the original (%d against %d)", after.rows, before.rows)
}

// race times the texts in turn, each going first in every other round.
func (t *trial) race(ctx context.Context) report.Measurement {
	var times [2][]time.Duration
	var spent time.Duration
	for round := 0; round < mostRounds && spent < t.limit && (round < fewestRounds || spent < enoughTime); round++ {
		for _, which := range []int{round % 2, 1 - round%2} {
			took, err := t.attempt(ctx, func(ctx context.Context) error {
				return t.conn.Query(ctx, t.queries[which].text, nil, func([]algebra.Datum) error { return nil })
			})
			if err != nil {
				return t.failure(which, err)
			}
			times[which], spent = append(times[which], took), spent+took
		}
	}
	return judgeTimes(times[original], times[rewrite])
}

func judgeTimes(before, after []time.Duration) report.Measurement {
	wins := 0
	for i := range before {
		if after[i] < before[i] {
			wins++
		}
	}
	was, now := median(before), median(after)
	result := report.Measurement{Verdict: report.NotFaster, Runs: len(before), Original: milliseconds(was), Rewritten: milliseconds(now)}
	if float64(wins) >= leastWins*float64(len(before)) && was-now >= max(leastSaving, time.Duration(leastGain*float64(was))) {
		result.Verdict = report.Faster
	}
	return result
}

func median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
