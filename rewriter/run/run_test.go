package run_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/run"
)

// checkPlans runs written plans, whose steps do not depend on the rules.
func checkPlans(t *testing.T, w *world) {
	const words = "|B|\\.|\\N|a|it's|tab\tand\nline|"
	for _, c := range []struct {
		name, plan, want string
		steps            int
		// shipped counts rows on links, and requests those of the last step but one.
		shipped, requests int
	}{
		{"rows pass through via", "aggregate[; count(*) AS n, max(pad) AS p](ship[west](scan[l]))", "9001|" + strings.Repeat("x", 40) + "|", 2, 2 * 9001, 1},
		{"no columns", "aggregate[; count(*) AS n](ship[hq](project[](scan[r])))", "9001|", 2, 9001, 1},
		{"text stays text", "sort[w](ship[west](ship[east](scan[word])))", words, 2, 0, 1},
		{"a temporary table hides none", "project[n](join[n = k](scan[_1], ship[hq](select[k = 7](scan[l]))))", "7|7|", 2, 2, 1},
		{
			"steps that are alike run once",
			"aggregate[; count(*) AS n](join[a.k = b.k](ship[hq](project[a.k](scan[r AS a])), ship[hq](project[b.k](scan[r AS b]))))",
			"18000|", 2, 9001, 1,
		},
		{
			"steps that are written otherwise and have the same rows run once",
			"aggregate[; sum(a.k - b.j) AS n](join[a.k = b.k](ship[hq](select[a.k < 101 AND a.j > 0](scan[r AS a])), " +
				"ship[hq](project[b.j, b.k](select[b.j > 0 AND b.k < 101](scan[r AS b])))))",
			"392|", 2, 2, 1,
		},
		{
			"what a step has twice is named",
			"project[m - n AS d](join(aggregate[; max(a.k) AS m](ship[hq](scan[r AS a])), aggregate[; max(b.k) AS n](ship[hq](scan[r AS b]))))",
			"0|", 2, 9001, 1,
		},
		{
			"rows are forwarded by column",
			"sort[k, j](ship[west](union_all(project[r.j AS k, r.k AS j](ship[hq](select[r.k = 100](scan[r]))), project[k, j](ship[hq](select[b.k = 101](scan[r AS b]))))))",
			"2|100|2|100|101|3|101|3|", 4, 8, 1,
		},
		{"fetch", "aggregate[; count(*) AS n](asking_join[l.k = r.k](scan[l], scan[r]))", "17600|", 3, 2 * (4501 + 8800), 3},
		{"fetch by keys spelled in two ways", "aggregate[; count(*) AS n](asking_join[l.k = r.k AND r.j = l.j](scan[l], scan[r]))", "17600|", 3, 2 * (4501 + 8800), 23},
		{"fetch for an anti join", "aggregate[; count(*) AS n](asking_anti_join[l.k = r.k](scan[l], scan[r]))", "201|", 3, 2 * (4501 + 8800), 3},
		{"fetch with no keys", "aggregate[; count(*) AS n](asking_join[l.k = r.k](select[l.k < 0](scan[l]), scan[r]))", "0|", 3, 0, 0},
		{"fetch with no equality", "aggregate[; count(*) AS n](asking_join[l.k > r.k](select[l.k = 101](scan[l]), scan[r]))", "4|", 2, 2 * 9001, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, result := w.answer(t, c.plan)
			if got != c.want || len(result.Steps) != c.steps {
				t.Fatalf("got %q in %d steps, want %q in %d", got, len(result.Steps), c.want, c.steps)
			}
			if c.shipped > 0 && int(result.Shipped.Rows) != c.shipped {
				t.Errorf("shipped %v rows, want %d", result.Shipped.Rows, c.shipped)
			}
			if got := result.Measures[c.steps-2].Requests; got != c.requests {
				t.Errorf("made %d requests, want %d", got, c.requests)
			}
		})
	}
}

func TestEmbeddedSitesAndAFile(t *testing.T) {
	checkPlans(t, newWorld(t, map[string]string{"west": "sqlite:" + filepath.Join(t.TempDir(), "west #1?.db")}))
}

func TestEqualColumnsAreSentAsTheModelSays(t *testing.T) {
	w := newWorld(t, nil)
	for model, row := range map[string]string{
		"model once extends standard {}": "100,", "model twice extends standard { width ship = input.width }": "100,100,",
	} {
		own := worldUnder(t, rewriter.Config{Catalog: w.catalog, ModelSource: diag.Source{Name: "own.cost", Text: model}})
		got, result := own.answer(t,
			"project[a.k * b.k AS n](ship[hq](project[a.k, b.k](join[a.k = b.k](select[a.k = 100](scan[r AS a]), scan[r AS b]))))")
		if got != strings.Repeat("10000|", 4) || result.Shipped.Bytes != float64(4*len(row)) {
			t.Errorf("%s: got %q for %v bytes", model, got, result.Shipped.Bytes)
		}
	}
}

func TestQueriesShareEmbeddedSites(t *testing.T) {
	w := newWorld(t, nil)
	var jobs sync.WaitGroup
	for range 4 {
		jobs.Go(func() {
			if got, _ := w.answer(t, "SELECT count(*) FROM l JOIN r ON l.k = r.k WHERE l.k < 110"); got != "40|" {
				t.Errorf("got %q", got)
			}
		})
	}
	jobs.Wait()
}

func TestAnEmbeddedSiteOutlivesATimeout(t *testing.T) {
	w := newWorld(t, nil)
	for _, endless := range []string{
		"SELECT count(*) FROM l a, l b, l c WHERE a.k + b.k + c.k < 0",
		// The first rows come at once.
		"SELECT a.k FROM l a, l b, l c WHERE a.k + b.k + c.k = 0",
	} {
		w.answer(t, "SELECT count(*) FROM l")
		w.runner.Timeout = 100 * time.Millisecond
		_, err := w.runner.Query(t.Context(), w.read(t, endless))
		if err == nil || !strings.Contains(err.Error(), "timed out after 100ms") {
			t.Fatalf("got %v", err)
		}
		w.runner.Timeout = 0
	}
	if got, _ := w.answer(t, "SELECT count(*) FROM l"); got != "9001|" {
		t.Errorf("got %q", got)
	}
}

// unreachable is a driver whose databases are all down.
type unreachable struct{ tries *int }

func (u unreachable) Open(context.Context, string, site.Mode) (site.Conn, error) {
	*u.tries++
	return nil, errors.New("nobody home")
}

func TestASiteThatIsDownIsPlannedAround(t *testing.T) {
	w, tries := newWorld(t, nil), 0
	site.Register("nowhere", unreachable{&tries})
	_, usual := w.answer(t, "SELECT count(*) FROM word")
	down := usual.Steps[0].Site
	w.catalog.Site(down).DSN = "nowhere:"

	got, result := w.answer(t, "SELECT count(*) FROM word")
	if warnings := strings.Join(result.Plan.Warnings, "\n"); got != "7|" || !strings.Contains(warnings, down+" is down") {
		t.Errorf("got %q with warnings %q", got, warnings)
	}
	_, err := w.runner.Query(t.Context(), w.read(t, "SELECT * FROM l, r"))
	var failure *run.Error
	if !errors.As(err, &failure) || failure.Site != down || !strings.Contains(err.Error(), "no plan without "+down) {
		t.Errorf("got %v", err)
	}
	if tries != 1 {
		t.Errorf("the site was tried %d times", tries)
	}
}

func TestAllStepsSeeOneClock(t *testing.T) {
	const clock = "now() AS a, localtimestamp AS b, current_date AS c, localtime AS d, age(DATE '2000-01-01') AS e"
	got, _ := newWorld(t, nil).answer(t, "aggregate[; count(*) AS n](distinct(union_all(project["+clock+"](scan[_1]), "+
		"ship[hq](project["+clock+"](scan[l])), ship[hq](project["+clock+"](scan[r])))))")
	if got != "1|" {
		t.Errorf("got %q readings", got)
	}
}

func TestASearchThatWouldNotRepayItselfIsNarrowed(t *testing.T) {
	const query = `SELECT count(*) FROM l a JOIN r b ON a.k = b.k JOIN l c ON c.k = b.k + 1 JOIN r d ON d.k = c.k + 1 JOIN _1 ON n = d.j + 1
		JOIN l e ON e.k = d.k + 1 WHERE a.k < 110`
	w := newWorld(t, nil)
	want, full := w.answer(t, query)
	w.runner.BoundSearch = true
	got, narrowed := w.answer(t, query)
	if got != want || narrowed.Plan.Search.Complete || narrowed.Plan.Search.Work >= full.Plan.Search.Work || narrowed.Plan.Warnings != nil {
		t.Errorf("got %q by %+v, and %q by %+v", got, narrowed.Plan.Search, want, full.Plan.Search)
	}
	if _, small := w.answer(t, "SELECT count(*) FROM l JOIN r USING (k)"); !small.Plan.Search.Complete {
		t.Error("a small search was narrowed")
	}
}
