package run_test

import (
	"cmp"
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/discover"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/mysqltest"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/run"
)

// estate is some databases as people keep them. The judge is one more, which runs all their scripts.
type estate struct {
	Name string
	// Sites has each site's script. A site whose name begins with "file" is SQLite, and one with no script is embedded.
	// One that begins with "mysql" is MySQL or MariaDB.
	Sites map[string]string
	// Judged has the judge's script for a site whose own is not PostgreSQL's.
	Judged map[string]string
	// Database has options of CREATE DATABASE and Set a setting, for a site or for "all" and the judge.
	Database, Set map[string]string
	// Everywhere runs first at each server, and Later at a site once the catalog is made.
	Everywhere string
	Later      map[string]string
	Role, At   string
	// Dynamic has the rest of each query planned again after every step.
	Dynamic bool
	// Catalog is YAML, in which dump.sql is the judge's schema; or "dump" for that alone. Without it the sites are imported.
	// More is added to what import writes.
	Catalog, More string
	// Both are run and rewritten. Refused has a pattern for the error of each query.
	Run, Rewrite, Both []string
	Refused            map[string]string
}

const judge = "judge"

func TestServersGiveTheAnswerOfOneDatabase(t *testing.T) {
	server := pgtest.Start(t)
	pgtest.Exec(t, server.Database(t), "CREATE ROLE clerk LOGIN")
	text, err := os.ReadFile(filepath.Join("testdata", "servers.yaml"))
	check(t, err)
	var estates []estate
	check(t, yaml.UnmarshalWithOptions(text, &estates, yaml.Strict()))
	for _, e := range estates {
		t.Run(e.Name, func(t *testing.T) {
			t.Parallel()
			e.try(t, server)
		})
	}
}

func (e estate) build(t *testing.T, server *pgtest.Server, dir string) map[string]string {
	dsns, scripts := map[string]string{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(e.Sites)) {
		scripts[name], scripts[judge] = e.Sites[name], scripts[judge]+";"+cmp.Or(e.Judged[name], e.Sites[name])
	}
	for name, script := range scripts {
		switch {
		case script == "":
		case strings.HasPrefix(name, "file"):
			dsns[name] = "sqlite:" + filepath.Join(dir, name+".db")
			pgtest.Exec(t, dsns[name], script)
		case strings.HasPrefix(name, "mysql"):
			dsns[name] = mysqltest.Start(t).Database(t)
			pgtest.Exec(t, dsns[name], script)
		default:
			dsns[name] = server.Database(t, "TEMPLATE template0", cmp.Or(e.Database[name], e.Database["all"]))
			pgtest.Exec(t, dsns[name], e.Everywhere+";"+script+";ANALYZE")
			if setting := cmp.Or(e.Set[name], e.Set["all"]); setting != "" {
				pgtest.Exec(t, dsns[name], "DO $$ BEGIN EXECUTE format($s$ALTER DATABASE %I SET "+setting+"$s$, current_database()); END $$")
			}
		}
	}
	return dsns
}

func (e estate) asRole(dsn string) string {
	return strings.Replace(dsn, "postgres@", cmp.Or(e.Role, "postgres")+"@", 1)
}

func (e estate) load(t *testing.T, server *pgtest.Server, dir string, dsns map[string]string) *catalog.Catalog {
	files, path := map[string]string{discover.CatalogFile: e.Catalog}, filepath.Join(dir, discover.CatalogFile)
	if dump := filepath.Join(dir, "dump.sql"); strings.Contains(e.Catalog, "dump") {
		check(t, exec.Command(filepath.Join(server.Bin, "pg_dump"), "--schema-only", "--create", "-f", dump, dsns[judge]).Run())
		if e.Catalog == "dump" {
			path = dump
		}
	} else if e.Catalog == "" {
		var o discover.ImportOptions
		for _, name := range slices.Sorted(maps.Keys(e.Sites)) {
			if dsns[name] != "" {
				o.Sources = append(o.Sources, discover.Source{Site: name, DSN: dsns[name]})
			}
		}
		var err error
		files, err = discover.Import(t.Context(), o)
		check(t, err)
		if _, has := e.Sites["embedded"]; has {
			files[discover.CatalogFile] = strings.Replace(files[discover.CatalogFile], "sites:\n", "sites:\n  embedded: {}\n", 1)
		}
		files[discover.CatalogFile] += e.More
	}
	for name, text := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	c, err := catalog.Load(path)
	check(t, err)
	for _, s := range c.Sites {
		s.DSN = e.asRole(dsns[s.Name])
	}
	return c
}

func (e estate) try(t *testing.T, server *pgtest.Server) {
	dir := t.TempDir()
	dsns := e.build(t, server, dir)
	c := e.load(t, server, dir, dsns)
	for name, script := range e.Later {
		pgtest.Exec(t, dsns[name], script)
		pgtest.Exec(t, dsns[judge], script)
	}
	for _, model := range []string{"standard", "bytes"} {
		o, err := rewriter.New(rewriter.Config{Catalog: c, At: e.At, Model: model})
		check(t, err)
		for _, query := range slices.Concat(e.Run, e.Both) {
			got, types, err := e.answerOf(t.Context(), o, query)
			if want := e.judged(t, dsns[judge], query, types); err != nil || !alike(got, want, query) {
				t.Errorf("run %s\ngot  %q, %v\nwant %q", query, got, err, want)
			}
		}
		for query, pattern := range e.Refused {
			if got, _, err := e.answerOf(t.Context(), o, query); err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) {
				t.Errorf("run %s\ngot %q, %v; want an error like %q", query, got, err, pattern)
			}
		}
	}
	o, err := rewriter.New(rewriter.Config{Catalog: c})
	check(t, err)
	for _, query := range slices.Concat(e.Rewrite, e.Both) {
		r, err := o.Rewrite(t.Context(), query, rewriter.RewriteOptions{})
		check(t, err)
		types := slices.Repeat([]algebra.Type{algebra.Text}, len(r.Query.Output))
		if got, want := e.judged(t, dsns[judge], r.SQL, types), e.judged(t, dsns[judge], query, types); !alike(got, want, query) {
			t.Errorf("rewrite %s\nas %s\ngot  %q\nwant %q", query, r.SQL, got, want)
		}
	}
}

// answerOf takes a runner that has yet to learn anything of the sites.
func (e estate) answerOf(ctx context.Context, o *rewriter.Optimizer, query string) (rows []string, types []algebra.Type, err error) {
	q, err := o.Read(diag.Source{Name: "query", Text: query})
	if err != nil {
		return nil, nil, err
	}
	runner := run.New(o)
	defer runner.Close()
	if e.Dynamic {
		runner.Reoptimize = run.Dynamic
	}
	result, err := runner.Query(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	defer result.Close()
	for _, c := range result.Columns {
		if types = append(types, c.Type); c.Type == algebra.Timestamptz {
			types[len(types)-1] = algebra.Text // as the server shows it
		}
	}
	err = result.Rows(func(row []algebra.Datum) error {
		rows = append(rows, spell(row))
		return nil
	})
	return rows, types, err
}

func (e estate) judged(t *testing.T, dsn, query string, types []algebra.Type) (rows []string) {
	conn, err := site.Open(t.Context(), e.asRole(dsn), site.Read)
	check(t, err)
	defer conn.Close()
	if zoned, ok := conn.(site.Zoned); ok {
		zoned.SetTimeZone(zoned.TimeZone())
	}
	err = conn.Query(t.Context(), query, types, func(row []algebra.Datum) error {
		rows = append(rows, spell(row))
		return nil
	})
	if err != nil {
		t.Errorf("the judge refuses %s: %v", query, err)
	}
	return rows
}

func alike(got, want []string, query string) bool {
	if !regexp.MustCompile(`ORDER BY [^()]*$`).MatchString(query) {
		got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	}
	return slices.Equal(got, want)
}
