package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bikes(t *testing.T) *Calibrator {
	layout, err := catalog.Load("../../examples/bikes/catalog.yaml")
	check(t, err)
	c, err := New(rewriter.Config{Catalog: layout, Alternatives: 3}, filepath.Join(t.TempDir(), "new.cost"))
	check(t, err)
	t.Cleanup(func() { check(t, c.Close()) })
	return c
}

// The measurements are replaced by what another model says, which the new one then has to say too.
func TestTheNewModelExplainsTheRuns(t *testing.T) {
	c := bikes(t)
	for i, query := range []string{
		"SELECT * FROM ride", "SELECT count(*) FROM rider", "SELECT city, count(*), max(day) FROM ride GROUP BY city",
		"SELECT a.id, b.id FROM ride a JOIN ride b ON a.day = b.day", "SELECT * FROM ride, rider WHERE ride.id = rider.id",
		"SELECT day FROM ride WHERE city = 'Lyon' ORDER BY day", "SELECT DISTINCT day FROM ride",
	} {
		check(t, c.Add(t.Context(), fmt.Sprint(i), diag.Source{Text: query}))
	}
	first := c.runs[0].Measured
	if check(t, c.Repeat(t.Context(), func() {})); c.runs[0].Measured > first {
		t.Error("the quickest run was not kept")
	}
	agree := func(o *rewriter.Optimizer, want func(i int) float64) {
		t.Helper()
		costs, err := c.price(o)
		check(t, err)
		for i, cost := range costs {
			if math.Abs(cost/want(i)-1) > 0.002 {
				t.Errorf("plan %d costs %g, want %g", i, cost, want(i))
			}
		}
	}
	unchanged, err := c.extended(nil)
	check(t, err)
	old, err := c.price(c.optimizer)
	check(t, err)
	agree(unchanged, func(i int) float64 { return old[i] })

	truth, err := c.extended(map[string]float64{"t_row": 3e-6, "t_hash": 2e-5, "t_message": 0.004})
	check(t, err)
	times, err := c.price(truth)
	check(t, err)
	for i := range times {
		c.runs[i].Measured = times[i]
	}
	result, err := c.Fit()
	check(t, err)
	fitted, err := rewriter.New(rewriter.Config{Catalog: c.config.Catalog, ModelSource: diag.Source{Name: "new.cost", Text: result.Model}})
	check(t, err)
	agree(fitted, func(i int) float64 { return times[i] })
	for _, want := range []string{"t_row = 3e-06", "t_hash = 2e-05", "t_message = 0.004", "cannot tell it from t_message"} {
		if !strings.Contains(result.Model, want) {
			t.Errorf("no %q in\n%s", want, result.Model)
		}
	}
}

// slowLine is a server 2 ms away, on a line that takes a millisecond for each row of a probe.
type slowLine struct{ site.Conn }

func (slowLine) Open(_ context.Context, dsn string, _ site.Mode) (site.Conn, error) {
	if dsn == "slow:down" {
		return nil, errors.New("no answer")
	}
	return slowLine{}, nil
}

func (slowLine) Close() error { return nil }

func (slowLine) Query(_ context.Context, sql string, _ []algebra.Type, _ site.Emit) error {
	var rows time.Duration
	if factors := strings.Count(sql, "UNION SELECT 4"); factors > 0 {
		rows = 1 << (2 * factors)
	}
	time.Sleep((2 + rows) * time.Millisecond)
	return nil
}

func TestLinks(t *testing.T) {
	site.Register("slow", slowLine{})
	c := bikes(t)
	c.config.Catalog.Site("lyon").DSN = "slow:up"
	synctest.Test(t, func(t *testing.T) { check(t, c.MeasureLinks(t.Context())) })
	if len(c.links) != 1 || c.links[0].Site != "lyon" || c.links[0].Latency != 0.002 || math.Round(c.links[0].Bandwidth) != 1e6 {
		t.Fatalf("measured %+v", c.links)
	}
	if want := fmt.Sprintf("estimate latency = %.3g", c.links[0].Latency); !strings.Contains(c.text(nil), want) {
		t.Errorf("no %q in\n%s", want, c.text(nil))
	}
	c.config.Catalog.Site("hq").DSN = "slow:down"
	if err := c.MeasureLinks(t.Context()); err == nil || !strings.Contains(err.Error(), "site hq") {
		t.Errorf("a site that is down gave %v", err)
	}
}
