//go:build !wasm

package site

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

const (
	// connectTimeout holds where a DSN has no connect_timeout.
	connectTimeout = 10 * time.Second
	// copyChunk is the most bytes of rows in one message.
	copyChunk = 32 << 10
)

type postgresDriver struct{}

// postgres speaks the simple protocol and COPY's text format, which together take the fewest bytes and round trips.
type postgres struct {
	conn   *pgconn.PgConn
	queued []string
	// copies has the rows for each queued COPY.
	copies []Rows
	// released says that a rollback is on its way, and abandoned that a statement was given up, and cancelled if it could be.
	released, abandoned bool
	// styles has the statements that make this server spell values as we read them.
	styles        []string
	ownZone, zone string
	// asked is nil until the locale is.
	asked *localeRequest
}

func (postgresDriver) Open(ctx context.Context, dsn string, _ Mode) (Conn, error) {
	config, err := parsePostgresDSN(dsn)
	if err != nil {
		return nil, err
	}
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: patience}
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, connectError(err, config.Password)
	}
	p := &postgres{conn: conn}
	p.noteSettings()
	return p, nil
}

// connectError gives the first cause on one line. A password may be the name of its user or database too.
func connectError(err error, password string) error {
	if failed := (*pgconn.ConnectError)(nil); errors.As(err, &failed) {
		err = failed.Unwrap()
	}
	// The server's own word says more than the attempt with TLS that came first.
	if refused := (*pgconn.PgError)(nil); errors.As(err, &refused) {
		err = errors.New(refused.Message)
	}
	message, _, _ := strings.Cut(err.Error(), "\n")
	if password != "" {
		message = strings.ReplaceAll(message, password, "***")
	}
	return errors.New(message)
}

func (p *postgres) Dialect() sqlgen.Dialect { return sqlgen.PostgreSQL }

// Host gives the address of the server's machine, or "" for a socket on this one.
func (p *postgres) Host() string {
	host, _, _ := net.SplitHostPort(p.conn.Conn().RemoteAddr().String())
	return host
}

func (p *postgres) Queue(sql string) { p.queued = append(p.queued, sql) }

func (p *postgres) Exec(ctx context.Context, sql string) error {
	if err := p.awaitLocale(ctx); err != nil {
		return err
	}
	alone := p.queued == nil && p.isIdle() && !strings.Contains(strings.TrimRight(sql, "; \n"), ";")
	request := p.request(sql)
	err := p.conn.Exec(ctx, request).Close()
	// A statement such as CREATE DATABASE cannot share a transaction with the settings.
	const activeTransaction = "25001"
	if refusal := (*pgconn.PgError)(nil); alone && request != sql && errors.As(err, &refusal) && refusal.Code == activeTransaction {
		err = p.conn.Exec(ctx, sql).Close()
	}
	return p.explain(ctx, err)
}

// lineWriter takes the messages of COPY TO, each of which is one row.
type lineWriter func(line string) error

func (w lineWriter) Write(message []byte) (int, error) { return len(message), w(string(message)) }

func (p *postgres) Query(ctx context.Context, sql string, types []algebra.Type, emit Emit) error {
	if p.isIdle() {
		if err := p.awaitLocale(ctx); err != nil {
			return err
		}
	}
	row := make([]algebra.Datum, len(types))
	p.queueOutputSettings(types)
	var own error
	out, request := lineWriter(func(line string) error {
		if own = ParseRow(line, types, row); own == nil {
			own = emit(row)
		}
		return own
	}), p.request("COPY("+sql+")TO STDOUT")
	if p.copies != nil || p.isAsking() {
		err := p.fly(ctx, request, out)
		return cmp.Or(own, err)
	}
	_, err := p.conn.CopyTo(ctx, out, request)
	return cmp.Or(own, p.explain(ctx, err))
}

func copyStatement(into Table) string {
	target := sqlgen.PostgreSQL.TableName(into.Name...)
	if !into.Temporary {
		names := make([]string, len(into.Columns))
		for i, c := range into.Columns {
			names[i] = sqlgen.QuoteName(c.Name)
		}
		target += "(" + strings.Join(names, ",") + ")"
	}
	return "COPY " + target + " FROM STDIN"
}

func (p *postgres) Copy(ctx context.Context, into Table, rows Rows) error {
	if err := p.awaitLocale(ctx); err != nil {
		return err
	}
	p.queueInputSettings(into)
	reader, writer := io.Pipe()
	produced := make(chan error, 1)
	go func() {
		err := writeRows(writer, rows)
		writer.CloseWithError(err)
		produced <- err
	}()
	_, err := p.conn.CopyFrom(ctx, reader, p.request(copyStatement(into)))
	reader.Close()
	if own := <-produced; own != nil && (err == nil || !errors.Is(own, io.ErrClosedPipe)) {
		return own
	}
	return p.explain(ctx, err)
}

func writeRows(w io.Writer, rows Rows) error {
	out := bufio.NewWriterSize(w, copyChunk)
	err := rows(func(row []algebra.Datum) error {
		_, err := out.Write(AppendRow(out.AvailableBuffer(), row))
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func (p *postgres) OrdersByBytes(ctx context.Context) (bool, error) {
	// Only some versions have the provider, which decides before the locale does.
	const ask = `SELECT datcollate,to_json(d)->>'datlocprovider' FROM pg_database d WHERE datname=current_database()`
	bytewise := false
	err := p.Query(ctx, ask, []algebra.Type{algebra.Text, algebra.Text}, func(row []algebra.Datum) error {
		bytewise = slices.Contains([]string{"C", "POSIX"}, row[0].Text) && row[1].Text != "i" && p.conn.ParameterStatus("server_encoding") == "UTF8"
		return nil
	})
	return bytewise, err
}

// explain words an error for a person.
func (p *postgres) explain(ctx context.Context, err error) error {
	var refusal *pgconn.PgError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		p.abandoned = true
		return context.Cause(ctx)
	case !errors.As(err, &refusal):
	case refusal.Detail != "":
		err = errors.New(refusal.Message + ": " + refusal.Detail)
	default:
		err = errors.New(refusal.Message)
	}
	if p.conn.IsClosed() {
		return fmt.Errorf("the connection was lost: %w", err)
	}
	return err
}

func (p *postgres) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	p.stopAsking()
	err := p.conn.Close(ctx)
	if p.abandoned {
		_ = p.conn.Conn().Close() // the library would wait long for a silent server
		return nil
	}
	// A session that broke off is cancelled and closed in the background, which must end before the process does.
	select {
	case <-p.conn.CleanupDone():
	case <-ctx.Done():
	}
	return err
}
