package run_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/run"
)

// The model expects nearly every invoice to pass, and 2 of 100 do.
const (
	unpaid = `SELECT id, product FROM invoice JOIN item ON invoice_id = id WHERE amount - paid <> 0 ORDER BY 1, 2`
	owed   = "17|mallet|17|rasp|17|wrench|64|drill|64|hammer|64|plane|"
)

// invoices gives the example's world, in which a test may change the catalog first.
func invoices(t *testing.T, change func(*catalog.Catalog)) *world {
	t.Helper()
	c, err := catalog.Load("../../examples/invoices/catalog.yaml")
	check(t, err)
	change(c)
	o, err := rewriter.New(rewriter.Config{Catalog: c, Model: "bytes"})
	check(t, err)
	w := &world{c, o, run.New(o)}
	t.Cleanup(func() { check(t, w.runner.Close()) })
	return w
}

// shipsForUnpaid checks the answer, and whether it took the few rows of a semijoin or all items.
func shipsForUnpaid(t *testing.T, w *world, few bool) *run.Result {
	t.Helper()
	got, result := w.answer(t, unpaid)
	if got != owed || (result.Shipped.Rows < 20) != few {
		t.Errorf("got %q by shipping %v rows; few are wanted: %v", got, result.Shipped.Rows, few)
	}
	return result
}

func TestReoptimizingRescuesABadEstimate(t *testing.T) {
	for _, c := range []struct {
		factor  float64
		replans int
	}{{0, 0}, {100, 0}, {10, 1}, {run.Dynamic, 2}} {
		t.Run(fmt.Sprint(c.factor), func(t *testing.T) {
			w := invoices(t, func(*catalog.Catalog) {})
			w.runner.Reoptimize = c.factor
			if result := shipsForUnpaid(t, w, c.replans > 0); len(result.Replans) != c.replans {
				t.Errorf("planned again %d times, want %d", len(result.Replans), c.replans)
			}
		})
	}
}

func TestReoptimizingStoresNothingWhereASiteCannotReceive(t *testing.T) {
	w := invoices(t, func(c *catalog.Catalog) { c.Network.Via, c.Site("accounts").Cannot = "", catalog.Receive })
	w.runner.Reoptimize = run.Dynamic
	for _, step := range shipsForUnpaid(t, w, true).Steps {
		if step.Site == "accounts" && len(step.Inputs) > 0 {
			t.Errorf("step %d stores rows at accounts", step.Number)
		}
	}
}

// dueNow has no time left, but never ends.
type dueNow struct{ context.Context }

func (dueNow) Deadline() (time.Time, bool) { return time.Now(), true }

func TestPlanningAgainLeavesTheStepsTheirTime(t *testing.T) {
	w := invoices(t, func(*catalog.Catalog) {})
	p, err := w.runner.Plan(t.Context(), w.read(t, unpaid))
	check(t, err)
	w.runner.Reoptimize = run.Dynamic
	result, err := w.runner.Run(dueNow{t.Context()}, p)
	check(t, err)
	defer result.Close()
	if r := result.Replans; len(r) != 1 || !r[0].Last || !strings.Contains(fmt.Sprint(r[0].Err), "too little of the time limit") {
		t.Errorf("got %+v", r)
	}
}

func TestNoSiteIsBlamedForAnInterruptedSearch(t *testing.T) {
	w := invoices(t, func(*catalog.Catalog) {})
	p, err := w.runner.Plan(t.Context(), w.read(t, unpaid))
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o, err := rewriter.New(rewriter.Config{
		Catalog:     w.catalog,
		Functions:   []formula.Function{formula.Func0("interrupt()", "Ends the query.", func(*formula.Env) bool { cancel(); return false })},
		RuleSources: []diag.Source{{Name: "ends.rules", Text: "rule ends in normalize {\nproject[items](r)\nif interrupt()\n=> r\n}"}},
	})
	check(t, err)
	runner := run.New(o)
	defer runner.Close()
	runner.Reoptimize = run.Dynamic
	if _, err = runner.Run(ctx, p); !errors.Is(err, context.Canceled) || errors.As(err, new(*run.Error)) || !strings.Contains(err.Error(), "planned again after step 1") {
		t.Errorf("got %v", err)
	}
}

func TestAnEmptyStepSparesTheOthers(t *testing.T) {
	w := invoices(t, func(*catalog.Catalog) {})
	w.runner.Reoptimize = 10
	got, result := w.answer(t, "SELECT count(*) FROM invoice JOIN item ON invoice_id = id WHERE (amount - paid) % 5 <> 0")
	if got != "0|" || result.Shipped.Rows > 1 {
		t.Errorf("got %q by shipping %v rows", got, result.Shipped.Rows)
	}
}

func TestAFetchOfTooManyKeysIsGivenUp(t *testing.T) {
	w := newWorld(t, nil)
	w.runner.Reoptimize = 10
	got, result := w.answer(t, "aggregate[; count(*) AS n](asking_join[l.k = r.k](project[l.k](select[l.k + 1 = 1 + l.k](scan[l])), scan[r]))")
	if fetches := slices.ContainsFunc(result.Steps, func(s *run.Step) bool { return s.Keys != nil }); got != "17600|" || fetches {
		t.Errorf("got %q; it fetches: %v", got, fetches)
	}
}

func TestAskingSites(t *testing.T) {
	server := pgtest.Start(t)
	accounts := server.Database(t)
	w := invoices(t, func(c *catalog.Catalog) {
		c.Site("accounts").DSN = accounts
		fill(t, c, c.Site("accounts"))
	})
	// The server has statistics for what it has an index on, of which the catalog knows nothing.
	pgtest.Exec(t, accounts, "CREATE INDEX ON invoice ((amount - paid)); ANALYZE invoice")
	shipsForUnpaid(t, w, false)
	w.runner.AskSites = true
	if result := shipsForUnpaid(t, w, true); result.Steps[0].Rows != 2 || len(result.Plan.Warnings) > 0 {
		t.Errorf("%v rows are expected of the first step, with the warnings %q", result.Steps[0].Rows, result.Plan.Warnings)
	}
	planned := func(t *testing.T, query string) (float64, string) {
		t.Helper()
		p, err := w.runner.Plan(t.Context(), w.read(t, query))
		check(t, err)
		return p.Root.Rows, strings.Join(p.Warnings, "\n")
	}
	t.Run("a join at one site", func(t *testing.T) {
		const join = "SELECT a.id FROM invoice a JOIN invoice b ON a.amount - a.paid = b.amount - b.paid"
		if rows, _ := planned(t, join); rows != 98*98+2*2 {
			t.Errorf("%v rows are expected", rows)
		}
	})
	t.Run("a parameter is not sent", func(t *testing.T) {
		if _, warnings := planned(t, "SELECT id FROM invoice WHERE paid > $1"); warnings != "" {
			t.Error(warnings)
		}
	})
	pgtest.Exec(t, accounts, "DROP TABLE invoice")
	t.Run("answers are remembered", func(t *testing.T) {
		if rows, warnings := planned(t, unpaid); rows > 10 || warnings != "" {
			t.Errorf("%v rows are expected, with the warnings %q", rows, warnings)
		}
	})
	t.Run("a site that refuses", func(t *testing.T) {
		const want = `site accounts could not be asked for estimates: relation "invoice" does not exist`
		if _, warnings := planned(t, "SELECT id FROM invoice WHERE paid > 7"); warnings != want {
			t.Errorf("got %q, want %q", warnings, want)
		}
	})
}

func TestWhatIsKnownOfSwappedColumnsIsSwappedToo(t *testing.T) {
	w := newWorld(t, nil)
	w.runner.Reoptimize = run.Dynamic
	const arms = "ship[hq](project[a.k AS x, a.j AS y](select[a.k = 100](scan[r AS a]))), " +
		"ship[hq](project[b.j AS x, b.k AS y](select[b.k = 100](scan[r AS b])))"
	got, _ := w.answer(t, "aggregate[; count(*) AS n](ship[hq](join[x = l.k](select[x < 100](ship[east](union_all("+arms+"))), scan[l])))")
	if got != "4|" {
		t.Errorf("got %q", got)
	}
}
