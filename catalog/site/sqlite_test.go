package site_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

func TestColumnsThatOthersWrote(t *testing.T) {
	conn := open(t, filepath.Join(t.TempDir(), "site.db"))
	for i, test := range []struct {
		declared, stored, typ string
		// want is our form as SQLite quotes it, or part of an error. It is empty if the column is read bare.
		want string
	}{
		{"INT", "'5'", "integer", ""},
		{"VARCHAR(9)", "5", "text", ""},
		{"DOUBLE", "5", "double precision", ""},
		{"BLOB", "x'00'", "bytea", ""},
		{"TEXT /* planwright */", "'2024-03-01'", "date", ""},
		{"TEXT", "'05'", "integer", "5"},
		{"", "'five'", "integer", `"five" is not a valid integer`},
		{"", "5.0", "text", "'5.0'"},
		{"", "x'ff'", "text", "the BLOB x'ff'"},
		{"TEXT COLLATE NOCASE", "'Go'", "text", "'Go'"},
		{"TEXT COLLATE RTRIM", "'Go '", "text", "'Go '"},
		{"CHAR(4)", "'Go  '", "char(4)", "'Go'"},
		{"DECIMAL(10,2)", "7.00", "numeric(10,2)", "'7.00'"},
		{"DECIMAL", "7.5", "numeric", "'7.5'"},
		{"BOOLEAN", "'t'", "boolean", "1"},
		{"DATETIME", "'2024-03-01T09:00'", "timestamp", "'2024-03-01 09:00:00'"},
		{"DATETIME", "'2024-03-01 10:00:00.500+05:00'", "timestamptz", "'2024-03-01 05:00:00.5+00'"},
		{"DATETIME", "'2024-03-01T10:00:00Z'", "text", "'2024-03-01T10:00:00Z'"},
		{"DATE", "20240301", "date", "the number 20240301"},
		{"DATE", "'0044-03-15 BC'", "date", "BC"},
		{"TEXT", `'\x00ff'`, "bytea", "X'00FF'"},
	} {
		typ, err := sql.ParseType(test.typ)
		check(t, err)
		name := fmt.Sprint("t", i)
		check(t, conn.Exec(t.Context(), fmt.Sprintf("CREATE TABLE %s (C %s); INSERT INTO %[1]s VALUES (%[3]s)", name, test.declared, test.stored)))
		forms, err := conn.(site.Adapter).Forms(t.Context(), site.Table{Name: []string{name}, Columns: []site.Column{{Name: "c", Type: typ}}})
		check(t, err)
		got := ""
		if forms[0] == sqlgen.Foreign {
			err = conn.Query(t.Context(), fmt.Sprintf("SELECT quote(pg_read(c, '%s')) FROM %s", test.typ, name), []algebra.Type{algebra.Text},
				func(row []algebra.Datum) error {
					got = row[0].Text
					return nil
				})
		}
		if err == nil && got != test.want || err != nil && (len(test.want) < 2 || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%+v: got %s, %v", test, got, err)
		}
	}
}

func TestAWaitForALockEndsWithTheDeadline(t *testing.T) {
	file := filepath.Join(t.TempDir(), "site.db")
	writer, reader := open(t, file), open(t, file)
	check(t, writer.Exec(t.Context(), "CREATE TABLE t (id integer); BEGIN EXCLUSIVE"))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := site.Open(ctx, file, site.Read); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("opening: got %v", err)
	}
	ctx, cancel = context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := reader.Exec(ctx, "SELECT * FROM t"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("reading: got %v", err)
	}
}
