package discover_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/discover"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

// The schema declares no foreign key.
const forumSchema = `CREATE TABLE member (id integer PRIMARY KEY, fame integer, city text, land text);
CREATE TABLE post (id integer PRIMARY KEY, member_id integer, score integer);
CREATE TABLE prize (id integer PRIMARY KEY, winner_id integer, year integer);
CREATE TABLE reply (id integer PRIMARY KEY, post_id integer, length integer);`

// forumRows gives rows in which a few members have most of the posts and prizes, and those posts score high.
func forumRows() map[string][]string {
	random, rows := rand.New(rand.NewPCG(3, 4)), map[string][]string{}
	skewed := func(n int) int { u := random.Float64(); return int(float64(n) * u * u * u * u) }
	add := func(table, format string, values ...any) {
		rows[table] = append(rows[table], fmt.Sprintf(format, values...))
	}
	for i := range 8000 {
		add("member", "%d,%d,'c%d','l%d'", i, 8000/(i+1), i%40, i%40/4)
	}
	for i := range 12000 {
		member := skewed(8000)
		add("post", "%d,%d,%d", i, member, random.IntN(10)+100/(member+1))
		add("reply", "%d,%d,%d", i, skewed(12000), random.IntN(100))
	}
	for i := range 3000 {
		member := skewed(8000)
		add("prize", "%d,%d,%d", i, member, 2000+member/400+random.IntN(3))
	}
	return rows
}

var forumQueries = []string{
	"member WHERE city = 'c7' AND land = 'l1'",
	"member m, post p WHERE m.id = p.member_id AND fame > 100",
	"member m, post p WHERE m.id = p.member_id AND fame > 100 AND score > 20",
	"member m, post p WHERE m.id = p.member_id AND fame < 3 AND score > 5",
	"post p WHERE member_id IN (SELECT id FROM member WHERE fame > 100)",
	"post p, prize z WHERE p.member_id = z.winner_id",
	"post p, prize z WHERE p.member_id = z.winner_id AND year = 2001 AND score < 50",
	"member m, post p, prize z WHERE m.id = p.member_id AND m.id = z.winner_id AND fame < 1000",
	"member m, post p, reply r WHERE m.id = p.member_id AND p.id = r.post_id AND length < 50 AND land <> 'l3'",
	"reply a, reply b WHERE a.post_id = b.post_id AND a.length < 50",
}

// forum writes the tables as files into a folder, and fills a database with them.
func forum(t *testing.T, dsn string) (folder string, conn site.Conn) {
	folder = t.TempDir()
	conn, err := site.Open(t.Context(), dsn, site.Write)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	must(t, conn.Exec(t.Context(), forumSchema))
	must(t, os.WriteFile(filepath.Join(folder, "schema.sql"), []byte(forumSchema), 0o600))
	headers := map[string]string{"member": "id,fame,city,land", "post": "id,member_id,score", "prize": "id,winner_id,year", "reply": "id,post_id,length"}
	for table, rows := range forumRows() {
		must(t, conn.Exec(t.Context(), "INSERT INTO "+table+" VALUES ("+strings.Join(rows, "),(")+")"))
		must(t, os.WriteFile(filepath.Join(folder, table+".csv"), []byte(headers[table]+"\n"+strings.ReplaceAll(strings.Join(rows, "\n"), "'", "")), 0o600))
	}
	return folder, conn
}

// analyzed measures a catalog, and gives one that has only the statistics file.
func analyzed(t *testing.T, folder, layout string, finish func(*catalog.Catalog)) (c *catalog.Catalog, file string) {
	write := func(name, text string) string {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
		return filepath.Join(folder, name)
	}
	c, err := catalog.LoadLayout(write("layout.yaml", "schema: schema.sql\n"+layout))
	must(t, err)
	want(t, "failures", discover.Analyze(t.Context(), c, discover.AnalyzeOptions{}), "[]")
	finish(c)
	file = c.StatisticsFile()
	write("stats.json", file)
	c, err = catalog.Load(write("catalog.yaml", "schema: schema.sql\nstatistics: stats.json\n"))
	must(t, err)
	return c, file
}

func miss(t *testing.T, config rewriter.Config, conn site.Conn, from string) float64 {
	o, err := rewriter.New(config)
	must(t, err)
	p, err := o.Optimize(t.Context(), "SELECT 1 FROM "+from)
	must(t, err)
	var rows float64
	must(t, conn.Query(t.Context(), "SELECT count(*) FROM "+from, []algebra.Type{algebra.Bigint}, func(row []algebra.Datum) error { rows = row[0].Number; return nil }))
	return max(p.Root.Rows/rows, rows/p.Root.Rows)
}

const forumFiles = "tables: {member: {data: member.csv}, post: {data: post.csv}, prize: {data: prize.csv}, reply: {data: reply.csv}}"

func TestSamplesEstimateSkewedJoins(t *testing.T) {
	const size = 300 << 10
	for name, source := range map[string]func(*testing.T) (dsn, layout string){
		"files": func(t *testing.T) (string, string) { return "sqlite:" + filepath.Join(t.TempDir(), "db"), forumFiles },
		"sqlite": func(t *testing.T) (string, string) {
			dsn := "sqlite:" + filepath.Join(t.TempDir(), "db")
			return dsn, "sites: {a: {dsn: '" + dsn + "'}}"
		},
		"postgresql": func(t *testing.T) (string, string) {
			dsn := pgtest.Start(t).Database(t)
			return dsn, "sites: {a: {dsn: '" + dsn + "'}}"
		},
	} {
		t.Run(name, func(t *testing.T) {
			dsn, layout := source(t)
			folder, conn := forum(t, dsn)
			c, file := analyzed(t, folder, layout, func(c *catalog.Catalog) {
				want(t, "shortfalls", discover.Sample(t.Context(), c, discover.AnalyzeOptions{}, size), "[]")
			})
			if len(file) > size || len(file) < size*9/10 {
				t.Errorf("the file has %d bytes of the %d that it may have", len(file), size)
			}
			worstClassical := 1.0
			for _, from := range forumQueries {
				if factor := miss(t, rewriter.Config{Catalog: c}, conn, from); factor > 1.4 {
					t.Errorf("%s: the estimate is out by %.2f times", from, factor)
				}
				worstClassical = max(worstClassical, miss(t, rewriter.Config{Catalog: c, Estimator: "textbook"}, conn, from))
			}
			for _, from := range forumQueries {
				lazy, err := catalog.LoadOnDemand(filepath.Join(folder, "catalog.yaml"))
				must(t, err)
				if got, eager := miss(t, rewriter.Config{Catalog: lazy}, conn, from), miss(t, rewriter.Config{Catalog: c}, conn, from); got != eager {
					t.Errorf("%s: read on demand, the estimate is out by %v times and not %v", from, got, eager)
				}
			}
			if worstClassical < 20 {
				t.Errorf("the classical estimates are out by only %.1f times: they read samples, or the data is not skewed", worstClassical)
			}
		})
	}
}

// The keys of a table need no DISTINCT, so nothing in the tree marks their semijoin as a reducer.
func TestAJoinDoesNotCountItsReducerAgain(t *testing.T) {
	folder, _ := forum(t, "sqlite:"+filepath.Join(t.TempDir(), "db"))
	c, _ := analyzed(t, folder, forumFiles, func(c *catalog.Catalog) {
		want(t, "shortfalls", discover.Sample(t.Context(), c, discover.AnalyzeOptions{}, 300<<10), "[]")
	})
	o, err := rewriter.New(rewriter.Config{Catalog: c})
	must(t, err)
	const members = "select[land = 'l3'](scan[member])"
	q, err := o.Read(diag.Source{Text: "join[member_id = member.id](" + members + ", semi_join[member_id = member.id](scan[post], project[member.id](" + members + ")))"})
	must(t, err)
	p, err := o.Price(q)
	must(t, err)
	if joined, reduced := p.Root.Rows, p.Root.Inputs[1].Rows; math.Abs(joined/reduced-1) > 0.15 {
		t.Errorf("of %.0f posts that each have a member, %.0f are joined", reduced, joined)
	}
}

func TestCorrelation(t *testing.T) {
	dsn := pgtest.Start(t).Database(t)
	folder, conn := forum(t, dsn)
	must(t, conn.Exec(t.Context(), "ANALYZE"))
	for name, layout := range map[string]string{"files": forumFiles, "pg_stats": "sites: {a: {dsn: '" + dsn + "'}}"} {
		c, _ := analyzed(t, folder, layout, func(*catalog.Catalog) {})
		member, post := c.Fragment("member").Statistics.Columns, c.Fragment("post").Statistics.Columns
		if rising, falling, random := member[0].Correlation, member[1].Correlation, post[1].Correlation; rising != 1 || falling > -0.7 || math.Abs(random) > 0.06 {
			t.Errorf("%s: got %v for a rising column, %v for a falling one and %v for a random one", name, rising, falling, random)
		}
	}
}

func TestValuesCanBeLeftOut(t *testing.T) {
	folder, _ := forum(t, "sqlite:"+filepath.Join(t.TempDir(), "db"))
	_, file := analyzed(t, folder, forumFiles, discover.ForgetValues)
	for _, text := range []string{"c7", `"min"`, `"mcv"`, `"histogram"`, `"sample"`} {
		if strings.Contains(file, text) {
			t.Errorf("the file has %s", text)
		}
	}
	_, file = analyzed(t, folder, forumFiles, func(c *catalog.Catalog) {
		has(t, fmt.Sprint(discover.Sample(t.Context(), c, discover.AnalyzeOptions{}, 8<<10)), "8 KiB has no room")
	})
	want(t, "a sample in a small file", strings.Contains(file, `"sample"`), "false")
}

func TestLargeTablesAreSampledByTheirServer(t *testing.T) {
	dsn := pgtest.Start(t).Database(t)
	folder, conn := forum(t, dsn)
	pgtest.Exec(t, dsn, "INSERT INTO reply SELECT 12000 + n, n % 700, n % 10 FROM generate_series(1, 400000) n; ANALYZE")
	c, _ := analyzed(t, folder, "sites: {a: {dsn: '"+dsn+"'}}", func(c *catalog.Catalog) {
		want(t, "shortfalls", discover.Sample(t.Context(), c, discover.AnalyzeOptions{}, 1<<20), "[]")
	})
	if factor := miss(t, rewriter.Config{Catalog: c}, conn, "post p, reply r WHERE p.id = r.post_id AND p.id < 700 AND length < 5"); factor > 1.2 {
		t.Errorf("the estimate is out by %.2f times", factor)
	}
}

func TestExtendedStatistics(t *testing.T) {
	server := pgtest.Start(t)
	for _, kinds := range []string{"ndistinct", "dependencies", "mcv"} {
		dsn := server.Database(t)
		folder, conn := forum(t, dsn)
		pgtest.Exec(t, dsn, "CREATE STATISTICS places ("+kinds+") ON city, land FROM member; ANALYZE")
		c, _ := analyzed(t, folder, "sites: {a: {dsn: '"+dsn+"'}}", func(*catalog.Catalog) {})
		queries := forumQueries[:1:1]
		if kinds != "mcv" {
			queries = append(queries, "(SELECT DISTINCT city, land FROM member) places")
		}
		for _, from := range queries {
			if factor := miss(t, rewriter.Config{Catalog: c}, conn, from); factor > 1.05 {
				t.Errorf("%s, %s: the estimate is out by %.2f times", kinds, from, factor)
			}
		}
	}
}
