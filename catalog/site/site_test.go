package site_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSQLite(t *testing.T) { checkDriver(t, filepath.Join(t.TempDir(), "site.db")) }

func TestPostgreSQL(t *testing.T) { checkDriver(t, pgtest.Start(t).Database(t)) }

// checkDriver shows that values come back as they went in, and that a failed transaction leaves none.
func checkDriver(t *testing.T, dsn string) {
	ctx := t.Context()
	conn, err := site.Open(ctx, dsn, site.Write)
	check(t, err)
	defer conn.Close()
	table := site.Table{Name: []string{`odd "name"`}}
	var types []algebra.Type
	var row []algebra.Datum
	for text, typ := range map[string]algebra.Type{
		"a\tb\\N\r\né": algebra.Text, "": algebra.Text, "-9223372036854775808": algebra.Bigint, "true": algebra.Boolean,
		"12345678901234567890.01": algebra.Numeric, "0.1": algebra.Double, "2024-02-29": algebra.Date,
		"2024-02-29 01:02:03.5": algebra.Timestamp, "1 year 2 days": algebra.Interval, "ab": {Kind: algebra.KindChar, Size: 5},
		`\x00ff`: algebra.Bytea, `\x`: algebra.Bytea,
	} {
		value, err := algebra.ParseDatum(typ, text)
		check(t, err)
		table.Columns = append(table.Columns, site.Column{Name: fmt.Sprint("C ", len(row)), Type: typ})
		types, row = append(types, typ), append(row, value)
	}
	want := [][]algebra.Datum{row, slices.Repeat([]algebra.Datum{{Null: true}}, len(row))}
	check(t, conn.Exec(ctx, table.Definition(conn.Dialect())))
	broken := errors.New("the source broke")
	for _, end := range []error{broken, nil} {
		err := site.Transact(ctx, conn, func() error {
			return conn.Copy(ctx, table, func(emit site.Emit) error { return errors.Join(emit(want[0]), emit(want[1]), end) })
		})
		if !errors.Is(err, end) {
			t.Fatalf("got %v, want %v", err, end)
		}
	}
	var got [][]algebra.Datum
	check(t, conn.Query(ctx, "SELECT * FROM "+conn.Dialect().TableName(table.Name...), types, func(row []algebra.Datum) error {
		got = append(got, slices.Clone(row))
		return nil
	}))
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestErrorsHidePasswords(t *testing.T) {
	port := pgtest.FreePort(t)
	for _, dsn := range []string{
		"postgres://ann:hunter2@127.0.0.1:PORT/shop",
		"postgres://ann:hunter2@127.0.0.1:PORT/shop?sslmode=perhaps",
		"postgres://ann:hunter2%zz@127.0.0.1:PORT/shop",
		"postgres://127.0.0.1:PORT/hunter2@127.0.0.1/shop",
		"postgres://127.0.0.1:PORT/shop?password=hunter2",
		"host=127.0.0.1 port=PORT password=hunter2",
		"host=127.0.0.1 port=PORT password='hunter2",
		"mysql://ann:hunter2@127.0.0.1:PORT/shop",
		"mariadb://ann:hunter2/x@127.0.0.1:PORT/shop",
		"mysql://ann:hunter2%zz@127.0.0.1:PORT/shop",
		"hunter2",
	} {
		_, err := site.Open(t.Context(), strings.ReplaceAll(dsn, "PORT", fmt.Sprint(port)), site.Read)
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", dsn, err)
		}
	}
}
