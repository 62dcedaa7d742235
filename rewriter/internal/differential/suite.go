package differential

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/internal/random"
)

const queriesInWorld = 20

// Suite is one differential test.
type Suite struct {
	// Cases is the number of queries, and Seed that of the first world, unless the environment says otherwise.
	Cases, Seed int
	// Joined, if set, is how many tables each query joins.
	Joined int
	// Configs are the ways to plan each query. They have no catalog.
	Configs []rewriter.Config
	// Judge is the DSN of the database that knows the right answers; "" is SQLite, which gets only portable queries.
	// PostgreSQL also runs each query's rewritten SQL. The database is left as it was.
	Judge string
	// Servers are the DSNs of databases of the suite's own, which some worlds take for their first sites.
	Servers []string
	// Reoptimize is that of the runners.
	Reoptimize float64
}

// Run has a subtest for each world.
func (s Suite) Run(t *testing.T) {
	cases, seed := setting(t, "PLANWRIGHT_CASES", s.Cases), setting(t, "PLANWRIGHT_SEED", s.Seed)
	judge, err := site.Open(t.Context(), s.Judge, site.Write)
	must(t, err)
	defer judge.Close()
	for ; cases > 0; cases, seed = cases-queriesInWorld, seed+1 {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			world := random.NewWorld(uint64(seed))
			world.Joined = s.Joined
			must(t, judge.Exec(t.Context(), strings.ReplaceAll(world.Script, "CREATE TABLE", "CREATE TEMPORARY TABLE")))
			defer func() { must(t, judge.Exec(t.Context(), "DROP TABLE d; DROP TABLE c; DROP TABLE b; DROP TABLE a")) }()
			c := load(t, world)
			for i, dsn := range s.Servers[:seed%(len(s.Servers)+1)] {
				c.Sites[i].DSN = dsn
				fill(t, c, c.Sites[i])
			}
			var planners []*planner
			for _, config := range s.Configs {
				config.Catalog = c
				p, err := newPlanner(config)
				must(t, err)
				defer p.runner.Close()
				p.runner.Reoptimize = s.Reoptimize
				planners = append(planners, p)
			}
			for range min(cases, queriesInWorld) {
				q := world.Query(!judge.Dialect().Has("postgresql_functions"))
				if complaint := try(t.Context(), judge, planners, q); complaint != "" {
					t.Errorf("%s\n", complaint)
				}
			}
			if t.Failed() {
				t.Logf("PLANWRIGHT_SEED=%d PLANWRIGHT_CASES=%d runs this world again:\n%s\n%s",
					seed, queriesInWorld, world.Files[random.CatalogFile], world.Script)
			}
		})
	}
}

func setting(t *testing.T, name string, otherwise int) int {
	text := os.Getenv(name)
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return int(n)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, world *random.World) *catalog.Catalog {
	folder := t.TempDir()
	for name, text := range world.Files {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	c, err := catalog.Load(filepath.Join(folder, random.CatalogFile))
	if err != nil {
		t.Fatalf("%v\n%s", err, world.Files[random.CatalogFile])
	}
	return c
}

// fill gives a server its fragments until the test ends.
func fill(t *testing.T, c *catalog.Catalog, s *catalog.Site) {
	ctx := context.WithoutCancel(t.Context())
	conn, err := site.Open(ctx, s.DSN, site.Write)
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close()) })
	for _, table := range c.Tables {
		for _, f := range table.Fragments {
			if !slices.Contains(f.Sites, s.Name) {
				continue
			}
			must(t, site.Store(ctx, conn, f, func(emit site.Emit) error {
				return c.ReadRows(table, func(row catalog.Row) error {
					if !slices.Contains(row.Fragments, f) {
						return nil
					}
					var values []algebra.Datum
					for _, position := range f.Columns {
						values = append(values, row.Values[position])
					}
					return emit(values)
				})
			}))
			t.Cleanup(func() { must(t, conn.Exec(ctx, "DROP TABLE "+f.Name)) })
		}
	}
}
