package discover_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/discover"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
)

type imported struct {
	*catalog.Catalog
	files map[string]string
	notes string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// importing loads what an import of some sources writes.
func importing(t *testing.T, copies []string, sources ...string) (result imported) {
	t.Helper()
	o := discover.ImportOptions{Copies: copies, Note: func(note string) { result.notes += note + "\n" }}
	for _, text := range sources {
		source, err := discover.ParseSource(text)
		must(t, err)
		o.Sources = append(o.Sources, source)
	}
	var err error
	result.files, err = discover.Import(t.Context(), o)
	must(t, err)
	dir := t.TempDir()
	for name, text := range result.files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	t.Log(result.files[discover.CatalogFile], result.files[discover.SchemaFile], result.notes)
	result.Catalog, err = catalog.Load(filepath.Join(dir, discover.CatalogFile))
	must(t, err)
	if len(result.Warnings) > 0 {
		t.Error(result.Warnings)
	}
	return result
}

func want(t *testing.T, what string, got any, wanted string) {
	t.Helper()
	if text := fmt.Sprint(got); text != wanted {
		t.Errorf("%s: got %s, want %s", what, text, wanted)
	}
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q", part)
		}
	}
}

func layout(table *algebra.Table) (parts []string) {
	for _, f := range table.Fragments {
		parts = append(parts, strings.Join(f.StoredAs, ".")+"@"+strings.Join(f.Sites, "+"))
	}
	slices.Sort(parts)
	return parts
}

func checkShop(t *testing.T, c imported) {
	t.Helper()
	sale, staff := c.Table("", "sale"), c.Table("hr", "Staff List")
	want(t, "partitions", layout(sale), "[public.sale@shop]")
	want(t, "keys", sale.Keys, "[[0 1 2]]")
	want(t, "domain", sale.Columns[3].Type, "numeric(8,2)")
	want(t, "foreign key", staff.ForeignKeys[0].Target.Name, "country")
	want(t, "foreign keys to partitions", len(c.Table("", "refund").ForeignKeys), "1")
	want(t, "keys of a table with heirs", c.Table("", "log").Keys, "[]")
	want(t, "views", []bool{c.View("", "big_sale") != nil, c.View("", "counting") != nil, c.View("", "sampled") != nil}, "[true true false]")
	want(t, "findings", c.Check(), "")
	has(t, c.files[discover.SchemaFile], `("order" DESC, id)`, "USING staff_order", `CHECK ("order" > 0)`)
	has(t, c.files[discover.SchemaFile], `USING btree ((lower(CAST("Full Name" AS text))));`, "sale USING brin (id) WHERE id > 7;")
	want(t, "special indexes", []int{len(staff.SpecialIndexes), len(sale.SpecialIndexes)}, "[1 1]")
	has(t, c.notes, "view sampled is left out", "hashed is read as one fragment")
	if strings.Contains(fmt.Sprint(c.files, c.notes), "hunter2") {
		t.Error("a secret came along")
	}
}

func TestPostgreSQL(t *testing.T) {
	server := pgtest.Start(t)
	shop := server.Database(t)
	script, err := os.ReadFile("testdata/shop.sql")
	must(t, err)
	pgtest.Exec(t, shop, string(script))

	t.Run("live", func(t *testing.T) {
		c := importing(t, nil, "shop="+strings.Replace(shop, "postgres@", "postgres:hunter2@", 1))
		checkShop(t, c)
		want(t, "dsn", c.Site("shop").DSN, "${SHOP_DSN}")
		sale := c.Table("", "sale").Statistics
		want(t, "rows", sale.Rows, "4000")
		want(t, "distinct values given as a fraction", sale.Columns[0].Distinct, "4000")
		want(t, "distinct values of the whole", sale.Columns[3].Distinct, "500")
		skew := sale.Columns[4]
		want(t, "common value", skew.Common[0], "{{false 0 0} 0.9}")
		want(t, "the histogram has the common value", []string{skew.Histogram[85].Text, skew.Max.Text}, "[0 4000]")
		want(t, "rows with heirs'", c.Table("", "log").Statistics.Rows, "3")
		want(t, "awkward text", c.Table("hr", "Staff List").Statistics.Columns[1].Min.Text, `a, "b" \ 0`)
	})
	t.Run("dump", func(t *testing.T) {
		for _, option := range []string{"--schema-only", "--create", "--inserts", "--clean"} {
			dump := filepath.Join(t.TempDir(), "shop.sql")
			must(t, exec.Command(filepath.Join(server.Bin, "pg_dump"), option, "-f", dump, shop).Run())
			checkShop(t, importing(t, nil, dump))
		}
	})
	t.Run("several sites", func(t *testing.T) {
		var sources []string
		for _, name := range []string{"east", "west"} {
			dsn := server.Database(t)
			pgtest.Exec(t, dsn, fmt.Sprintf(`
				CREATE TABLE country (code text PRIMARY KEY); CREATE TABLE log (n int);
				CREATE TABLE client (id int PRIMARY KEY, zone text NOT NULL CHECK (zone = '%s'), country text REFERENCES country);
				CREATE TABLE visit (client int REFERENCES client);
				CREATE VIEW logged AS SELECT n FROM log;
				INSERT INTO client VALUES (1, '%[1]s')`, name))
			sources = append(sources, name+"="+dsn)
		}
		c := importing(t, []string{"coun*"}, sources...)
		client := c.Table("", "client")
		want(t, "copies", layout(c.Table("", "country")), "[public.country@east+west]")
		want(t, "fragments", layout(client), "[public.client@east public.client@west]")
		want(t, "a key that each site has for itself", client.Keys, "[]")
		want(t, "foreign keys", []int{len(client.ForeignKeys), len(c.Table("east", "visit").ForeignKeys)}, "[1 0]")
		want(t, "rows that no server has counted", client.Statistics.Rows, "2")
		want(t, "namesakes", layout(c.Table("west", "log")), "[public.log@west]")
		has(t, c.notes, "use --copies log", "view logged is left out")
	})
	t.Run("another order of text", func(t *testing.T) {
		dsn := server.Database(t, "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'")
		pgtest.Exec(t, dsn, `CREATE TABLE word (w text CHECK (w < 'z')) PARTITION BY RANGE (w);
			CREATE TABLE early PARTITION OF word FOR VALUES FROM ('a') TO ('m')`)
		c := importing(t, nil, "s="+dsn)
		want(t, "fragments", layout(c.Table("", "word")), "[public.word@s]")
		want(t, "locale", c.Site("s").Locale.Spelt(), "{icu:en icu:en UTC}")
	})
}

func TestSQLite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.db")
	pgtest.Exec(t, path, `
		CREATE TABLE Artist (Id INTEGER PRIMARY KEY AUTOINCREMENT, Name NVARCHAR(9) COLLATE NOCASE, born DATE, died DATE, fee DECIMAL(5,2), odd);
		CREATE TABLE album (code TEXT PRIMARY KEY, artist INT REFERENCES Artist, other INT REFERENCES Artist (Id), live BOOLEAN,
			price TEXT COLLATE decimal, length TEXT COLLATE interval, cover BLOB);
		CREATE TABLE gig (at DATETIME NOT NULL PRIMARY KEY, paid TIMESTAMP, fee DECIMAL(3,1), sold BOOL);
		INSERT INTO gig VALUES ('2024-03-01T09:00', '2024-03-01 10:00:00-08:00', 1.25, 'true'), ('2024-03-01 09:00:00', NULL, 1, 0);
		CREATE INDEX by_artist ON album (artist DESC);
		CREATE VIEW named AS SELECT Name FROM Artist;
		CREATE VIEW bracketed AS SELECT [Name] FROM Artist;
		INSERT INTO Artist VALUES (1, 'Ann', '1990-01-02', '2/3/2020', 1.5, 'x'), (2, 'Bo', NULL, NULL, 2, 3);
		INSERT INTO album VALUES (NULL, 1, 9, 1, '1.50', '1 day', x'ff00')`)
	c := importing(t, nil, path)
	artist, album, gig := c.Table("", "artist"), c.Table("", "album"), c.Table("", "gig")
	var types []algebra.Type
	for _, column := range slices.Concat(artist.Columns, album.Columns, gig.Columns) {
		types = append(types, column.Type)
	}
	want(t, "types", types, "[bigint text date text numeric(5,2) text text bigint bigint boolean numeric interval bytea "+
		"timestamp timestamptz numeric boolean]")
	want(t, "keys", [][][]int{artist.Keys, gig.Keys}, "[[[0]] []]")
	want(t, "a primary key that lets NULL in", album.NotNull.Has(album.Columns[0]), "false")
	want(t, "foreign keys", len(album.ForeignKeys), "0")
	want(t, "rows", []float64{artist.Statistics.Rows, album.Statistics.Rows}, "[2 1]")
	want(t, "names", c.Names(), "[album artist gig named]")
	has(t, c.files[discover.SchemaFile], "by_artist ON album (artist DESC)")
	has(t, c.notes, "artist.name is compared by its bytes", "view bracketed is left out", "foreign keys of album are left out")
}
