package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/cmd/planwright/internal/playground/project"
)

// answer saves a project's files in the working folder first, as the worker does.
func answer(t *testing.T, s *Session, p project.Project) Answer {
	t.Helper()
	for _, file := range slices.Concat(p.Catalog, p.Rules, p.Model) {
		if err := os.MkdirAll(filepath.Dir(file.Name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file.Name, []byte(file.Text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return s.Answer(t.Context(), p)
}

func TestPresetsLoad(t *testing.T) {
	examples, err := project.Examples(os.DirFS("../../../../.."))
	if err != nil || len(examples) < 20 {
		t.Fatalf("found %d examples: %v", len(examples), err)
	}
	var s Session
	for _, example := range examples {
		t.Chdir(t.TempDir())
		for _, preset := range example.Presets {
			a := answer(t, &s, preset.Project)
			// Some examples show what is refused, but only in a query.
			faulty := func(m Mistake) bool { return !m.Warning && m.File != preset.Project.Query[0].Name }
			if len(a.Results) == 0 || slices.ContainsFunc(a.Mistakes, faulty) {
				t.Errorf("%s, %s: %d results, and %+v", example.Title, preset.Name, len(a.Results), a.Mistakes)
			}
		}
	}
}

func twoSites(query, rules, model string, options project.Options) project.Project {
	const catalog = "result: a\nsites: {a: {}, b: {}}\ntables:\n  t: {at: b, rows: 100, columns: {x: {type: integer}, s: {type: text}}}\n"
	return project.Project{
		Catalog: []project.File{{Name: "c.yaml", Text: catalog}}, Query: []project.File{{Name: "q.sql", Text: query}},
		Rules: []project.File{{Name: "r.rules", Text: rules}}, Model: []project.File{{Name: "m.cost", Text: model}}, Options: options,
	}
}

const (
	prefix = "rule prefix in normalize {\n`strpos($s, $p) = 1` => `starts_with($s, $p)`\n}"
	toll   = "model toll extends free {\nparam rate = 3\ncost ship = rows * rate\n}"
)

func TestSessionFollowsEdits(t *testing.T) {
	t.Chdir(t.TempDir())
	var s Session
	cost := func(query, model string, options project.Options) string {
		a := answer(t, &s, twoSites(query, "", model, options))
		if len(a.Mistakes) > 0 {
			t.Fatal(a.Mistakes)
		}
		return a.Results[0].Plan.Cost
	}
	first, loaded := cost("TABLE t", toll, project.Options{}), s.optimizer
	second := cost("SELECT count(*) FROM t", toll, project.Options{})
	if s.optimizer != loaded {
		t.Error("a new query loaded the rules again")
	}
	got := []string{
		first, second, cost("TABLE t", strings.Replace(toll, "3", "4", 1), project.Options{}),
		cost("TABLE t", toll, project.Options{Set: "rate=5"}), cost("TABLE t", toll, project.Options{At: "b"}),
	}
	if want := []string{"300", "3", "400", "500", "0"}; !slices.Equal(got, want) {
		t.Errorf("the costs are %v, want %v", got, want)
	}
}

func TestEachStatementHasItsResult(t *testing.T) {
	t.Chdir(t.TempDir())
	const script = "SELECT x FROM t WHERE strpos(s, 'a') = 1;\nDELETE FROM t WHERE strpos(s, 'b') = 1;\nSELECT y FROM t;"
	a := answer(t, new(Session), twoSites(script, prefix, toll, project.Options{Why: "prefix"}))
	if len(a.Results) != 3 || len(a.Mistakes) != 1 || a.Mistakes[0].Line != 3 || a.Mistakes[0].Column != 8 {
		t.Fatalf("got %+v and %+v", a.Results, a.Mistakes)
	}
	query, write := a.Results[0], a.Results[1]
	if ship := query.Plan.Root; ship.From != "b" || ship.Terms[0].Formula != "rows * rate" || !strings.Contains(query.Script, "at b") {
		t.Errorf("the plan is %+v, run as %s", ship, query.Script)
	}
	if query.Trace.Rewrites[0].Rule != "prefix" || !strings.Contains(query.Trace.Why, "prefix") || !strings.Contains(a.Rules["prefix"].Text, "strpos") {
		t.Errorf("the trace is %+v, of %+v", query.Trace, a.Rules)
	}
	if write.Plan != nil || write.SQL != "DELETE FROM t WHERE starts_with(s, 'b');" {
		t.Errorf("the write gives %+v", write)
	}
}

func TestMistakesOfAllFilesComeTogether(t *testing.T) {
	t.Chdir(t.TempDir())
	p := twoSites("TABLE t", "rule r in normalize { distinc(r) => r }", strings.Replace(toll, "rows", "rowz", 1), project.Options{})
	p.Catalog[0].Text = strings.Replace(p.Catalog[0].Text, "at: b", "at: c", 1)
	var places []string
	for _, m := range answer(t, new(Session), p).Mistakes {
		places = append(places, fmt.Sprintf("%s:%d", m.File, m.Line))
	}
	if want := []string{"c.yaml:4", "r.rules:1", "m.cost:3"}; !slices.Equal(places, want) {
		t.Errorf("the mistakes are at %v, want %v", places, want)
	}
}

func TestBadOptions(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, options := range map[string]project.Options{
		"time limit": {Timeout: "soon"}, "PARAM=VALUE": {Set: "rate"}, "unknown site": {At: "c"}, "unknown phase": {Through: "all"},
	} {
		if a := answer(t, new(Session), twoSites("TABLE t", "", toll, options)); len(a.Mistakes) != 1 || !strings.Contains(a.Mistakes[0].Message, want) {
			t.Errorf("%+v gives %+v, want %q", options, a.Mistakes, want)
		}
	}
}
