package subplan_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/internal/subplan"
	"github.com/planwright/planwright/rewriter/run"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var queries = []string{
	"SELECT rider.name, count(*) FROM rider JOIN ride ON ride.rider_id = rider.id WHERE minutes > 20 GROUP BY rider.name",
	"SELECT r.name FROM rider r JOIN ride x ON x.rider_id = r.id WHERE 20 < x.minutes AND x.city = 'Lyon'",
	"SELECT a.id FROM rider a JOIN rider b ON a.plan_id < b.plan_id WHERE a.id > 2",
	"SELECT a.id FROM rider a JOIN rider b ON a.plan_id < b.plan_id WHERE b.id > 2",
	"SELECT a.id FROM rider a JOIN rider b ON a.plan_id = b.plan_id AND a.id = b.plan_id",
	"SELECT a.id FROM rider a JOIN rider b ON a.plan_id = b.plan_id JOIN rider c ON c.plan_id = b.plan_id",
	"SELECT a.id FROM rider a JOIN rider b ON a.plan_id = b.plan_id JOIN rider c ON c.id = b.id",
	"SELECT r.id, x.id FROM rider r LEFT JOIN ride x ON x.rider_id = r.id AND x.minutes > r.id * 12",
	"SELECT r.id, x.id FROM rider r JOIN ride x ON x.rider_id = r.id AND x.minutes > r.id * 12",
	"SELECT r.id, x.id FROM rider r FULL JOIN ride x ON x.rider_id = r.id AND x.minutes > 40",
	"SELECT id FROM rider r WHERE EXISTS (SELECT FROM ride WHERE rider_id = r.id AND minutes > 40)",
	"SELECT id FROM rider r WHERE NOT EXISTS (SELECT FROM ride WHERE rider_id = r.id AND minutes > 40)",
	"SELECT rider_id FROM ride GROUP BY rider_id HAVING sum(minutes) > 60",
	"SELECT rider_id FROM ride GROUP BY rider_id HAVING max(minutes) > 60",
	"SELECT DISTINCT minutes / 10 FROM ride",
	"SELECT DISTINCT minutes / 30 FROM ride",
}

func bikes(t *testing.T) (*rewriter.Optimizer, *run.Runner) {
	o := must(rewriter.New(rewriter.Config{Catalog: must(catalog.Load("../../../examples/bikes/catalog.yaml"))}))
	runner := run.New(o)
	t.Cleanup(func() { runner.Close() })
	return o, runner
}

func TestTreesOfOneKeyHaveTheSameRows(t *testing.T) {
	o, runner := bikes(t)
	rows, seen, repeats := map[costfns.Key]float64{}, map[string]bool{}, 0
	for _, text := range queries {
		q, expander := must(o.Read(diag.Source{Text: text})), subplan.Expander{}
		var met []rewriter.Subplan
		observed := &costfns.Counts{Observe: func(key costfns.Key, node *algebra.Rel) {
			met = append(met, rewriter.Subplan{Key: key, Query: q.WithRoot(expander.Tree(node))})
		}}
		must(o.Trusting(observed).OptimizeQuery(t.Context(), q))
		for _, s := range met {
			tree := notation.Tree(s.Query.Root)
			if seen[s.Key.String()+tree] {
				continue
			}
			got := must(runner.Count(t.Context(), o, s))
			if want, known := rows[s.Key]; known && got != want {
				t.Errorf("%s has %v rows, and another tree of its key %v", tree, got, want)
			} else if known {
				repeats++
			}
			seen[s.Key.String()+tree], rows[s.Key] = true, got
		}
	}
	if repeats < 50 {
		t.Errorf("only %d trees shared a key with another", repeats)
	}
}

func TestTheSQLOfASubplanGivesItsCount(t *testing.T) {
	o, runner := bikes(t)
	for _, text := range queries {
		for _, s := range must(o.Subplans(t.Context(), must(o.Read(diag.Source{Text: text})), 1000)) {
			result, want := must(runner.Query(t.Context(), must(o.Read(diag.Source{Text: s.SQL()})))), must(runner.Count(t.Context(), o, s))
			if err := result.Rows(func(row []algebra.Datum) error {
				if row[0].Number != want {
					t.Errorf("%s gives %v, and the count is %v", s.SQL(), row[0].Number, want)
				}
				return nil
			}); err != nil {
				t.Error(err)
			}
			result.Close()
		}
	}
}

func TestEveryConnectedSetIsListed(t *testing.T) {
	o, _ := bikes(t)
	// A chain of nine is past the size that keeps all its splits, and has 45 runs.
	text, aliases := "SELECT a.name FROM rider a", "abcdefghi"
	for i := 1; i < len(aliases); i++ {
		text += fmt.Sprintf(" JOIN rider %[1]c ON %[1]c.id < %[2]c.plan_id AND %[1]c.name <> '%[1]c'", aliases[i], aliases[i-1])
	}
	named := 0
	for _, s := range must(o.Subplans(t.Context(), must(o.Read(diag.Source{Text: text})), 1000)) {
		if s.Tables != nil && strings.Contains(aliases, strings.Join(s.Tables, "")) {
			named++
		}
	}
	if named != 45 {
		t.Errorf("%d sets are listed", named)
	}
}

func TestAJoinTooLargeToSearchIsTooLargeToList(t *testing.T) {
	o, _ := bikes(t)
	text := "SELECT hub.name FROM rider hub"
	for i := range 21 {
		text += fmt.Sprintf(" JOIN rider r%[1]d ON r%[1]d.plan_id < hub.id + %[1]d", i)
	}
	if _, err := o.Subplans(t.Context(), must(o.Read(diag.Source{Text: text})), 1000); !errors.Is(err, rewriter.ErrTooManySubplans) {
		t.Errorf("the listing ends with %v", err)
	}
}
