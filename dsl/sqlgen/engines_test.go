package sqlgen_test

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// engine is a session with a database that has a dialect but no driver. It gives each value as text, and NULL as nil.
type engine struct {
	dialect sqlgen.Dialect
	ask     func(ctx context.Context, sql string) ([][]*string, error)
	bytes   func(text string) ([]byte, error)
}

// openDuckDB runs the program that PLANWRIGHT_DUCKDB names, with a database in memory.
func openDuckDB(t *testing.T) site.Conn {
	program := os.Getenv("PLANWRIGHT_DUCKDB")
	if program == "" {
		t.Skip("PLANWRIGHT_DUCKDB does not name DuckDB's program")
	}
	const null, end = "∅", "\x1c"
	cmd := exec.CommandContext(t.Context(), program, "-batch", "-list", "-noheader", "-separator", "¦", "-newline", "¶", "-nullvalue", null)
	cmd.Env = append(os.Environ(), "TZ=UTC")
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has ended it
	answers := bufio.NewReader(out)
	ask := func(_ context.Context, sql string) (rows [][]*string, err error) {
		go fmt.Fprintf(in, "%s;\n.print %s\n", sql, end)
		text, err := answers.ReadString(end[0])
		records := strings.Split(strings.TrimPrefix(strings.TrimSuffix(text, end), "\n"), "¶")
		if message := strings.TrimSpace(records[len(records)-1]); err != nil || message != "" {
			return nil, errors.Join(err, errors.New(strings.Split(message, "\n")[0]))
		}
		for _, record := range records[:len(records)-1] {
			var row []*string
			for cell := range strings.SplitSeq(record, "¦") {
				if row = append(row, &cell); cell == null {
					row[len(row)-1] = nil
				}
			}
			rows = append(rows, row)
		}
		return rows, nil
	}
	_, err = ask(t.Context(), "SET threads = 1; SET memory_limit = '1GB'; SET autoinstall_known_extensions = false")
	must(t, err)
	return &engine{sqlgen.DuckDB, ask, func(text string) ([]byte, error) {
		unquoted, err := strconv.Unquote(`"` + text + `"`)
		return []byte(unquoted), err
	}}
}

// openTrino makes a schema in the catalog "memory" of the server whose URL is in PLANWRIGHT_TRINO.
func openTrino(t *testing.T) site.Conn {
	server := os.Getenv("PLANWRIGHT_TRINO")
	if server == "" {
		t.Skip("PLANWRIGHT_TRINO does not have a Trino server's URL")
	}
	schema := fmt.Sprint("planwright", os.Getpid())
	header := http.Header{
		"X-Trino-User": {"test"}, "X-Trino-Catalog": {"memory"}, "X-Trino-Schema": {schema}, "X-Trino-Time-Zone": {"UTC"},
		"X-Trino-Client-Capabilities": {"PARAMETRIC_DATETIME"},
	}
	ask := func(ctx context.Context, sql string) (rows [][]*string, err error) {
		method, url, body := http.MethodPost, server+"/v1/statement", io.Reader(strings.NewReader(sql))
		for ; url != ""; method, body = http.MethodGet, nil {
			var page struct {
				NextURI string
				Data    [][]json.RawMessage
				Error   *struct{ Message string }
			}
			request, err := http.NewRequestWithContext(ctx, method, url, body)
			must(t, err)
			request.Header = header
			response, err := http.DefaultClient.Do(request)
			must(t, err)
			must(t, errors.Join(json.NewDecoder(response.Body).Decode(&page), response.Body.Close()))
			if url = page.NextURI; page.Error != nil {
				return nil, errors.New(page.Error.Message)
			}
			for _, values := range page.Data {
				row := make([]*string, len(values))
				for i, value := range values {
					if json.Unmarshal(value, &row[i]) != nil { // a number or a boolean
						row[i] = new(string(value))
					}
				}
				rows = append(rows, row)
			}
		}
		return rows, nil
	}
	_, err := ask(t.Context(), "CREATE SCHEMA "+schema)
	must(t, err)
	t.Cleanup(func() {
		_, err := ask(context.Background(), "DROP SCHEMA "+schema+" CASCADE")
		must(t, err)
	})
	return &engine{sqlgen.Trino, ask, base64.StdEncoding.DecodeString}
}

func (e *engine) Dialect() sqlgen.Dialect { return e.dialect }
func (e *engine) Close() error            { return nil }

func (e *engine) Exec(ctx context.Context, sql string) error {
	_, err := e.ask(ctx, sql)
	return err
}

func (e *engine) Query(ctx context.Context, sql string, types []algebra.Type, emit site.Emit) error {
	rows, err := e.ask(ctx, sql)
	for _, cells := range rows {
		row := make([]algebra.Datum, len(types))
		for i, t := range types {
			if row[i], err = e.datum(t, cells[i]); err != nil {
				return err
			}
		}
		if err := emit(row); err != nil {
			return err
		}
	}
	return err
}

func (e *engine) datum(t algebra.Type, text *string) (algebra.Datum, error) {
	switch {
	case text == nil:
		return algebra.Datum{Null: true}, nil
	case t.Kind == algebra.KindText:
		return algebra.Datum{Text: *text}, nil
	case (t == algebra.Date || t == algebra.Timestamp || t == algebra.Timestamptz) && strings.HasPrefix(*text, "-0"):
		return algebra.Datum{}, errors.New("a year before 0 is out of range")
	case t == algebra.Bytea:
		bytes, err := e.bytes(*text)
		return algebra.Datum{Text: fmt.Sprintf(`\x%x`, bytes)}, err
	case t == algebra.Timestamptz:
		return algebra.ParseDatum(t, strings.Replace(*text, " UTC", "+00", 1))
	}
	return algebra.ParseDatum(t, *text)
}

// Copy writes a few rows as constants. Many go as one string, since a planner is slow to read them otherwise.
func (e *engine) Copy(ctx context.Context, into site.Table, rows site.Rows) error {
	var all [][]algebra.Datum
	err := rows(func(row []algebra.Datum) error {
		all = append(all, slices.Clone(row))
		return nil
	})
	spell, size := e.asConstants, 20
	if len(all) > 500 {
		spell, size = e.asString, 2000
	}
	for chunk := range slices.Chunk(all, size) {
		query, failure := spell(into, chunk)
		if err = errors.Join(err, failure); err == nil {
			err = e.Exec(ctx, "INSERT INTO "+e.dialect.TableName(into.Name...)+" "+query)
		}
	}
	return err
}

func (e *engine) asConstants(into site.Table, rows [][]algebra.Datum) (string, error) {
	var columns algebra.Columns
	var refs, tuples algebra.List
	var outputs []algebra.Output
	for _, c := range into.Columns {
		column := columns.New("", c.Name, c.Type)
		refs, outputs = append(refs, column.Ref()), append(outputs, algebra.Output{Column: column})
	}
	for _, row := range rows {
		values := make(algebra.List, len(row))
		for i, value := range row {
			values[i] = algebra.NewConst(refs[i].Type, value)
		}
		tuples = append(tuples, algebra.NewScalar(algebra.Tuple, values...))
	}
	return sqlgen.Options{Dialect: e.dialect, Compact: true}.Print(algebra.New(algebra.Values, algebra.Subs{refs, tuples}), outputs)
}

func (e *engine) asString(into site.Table, rows [][]algebra.Datum) (string, error) {
	var casts, records []string
	for i, c := range into.Columns {
		casts = append(casts, fmt.Sprintf("CAST(nullif(f[%d], '∅') AS %s)", i+1, e.dialect.TypeName(c.Type)))
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, value := range row {
			if cells[i] = value.Text; value.Null {
				cells[i] = "∅"
			}
		}
		records = append(records, strings.Join(cells, "¦"))
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT split(record, '¦') AS f FROM UNNEST(split(%s, '¶')) AS r (record)) AS s",
		strings.Join(casts, ", "), e.dialect.Literal(strings.Join(records, "¶"))), nil
}
