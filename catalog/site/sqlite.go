//go:build !wasm

package site

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/planwright/planwright/catalog/site/sqlitefn"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

type sqliteDriver struct{}

// sqlSession is what we use of a connection of a database/sql driver.
type sqlSession interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
}

// sqliteConn holds the driver's connection itself: a pool would throw away one that was interrupted, and with it a
// private database.
type sqliteConn struct {
	session sqlSession
	// shared says that others may lock the database, and wait is how long we now wait for them.
	shared bool
	wait   time.Duration
	// overdue, if set, is closed when a statement ends that we have stopped waiting for.
	overdue chan struct{}
}

// lockWait is the longest wait for another's lock.
const lockWait = 10 * time.Second

func (sqliteDriver) Open(ctx context.Context, dsn string, mode Mode) (Conn, error) {
	uri, err := sqliteURI(dsn, mode)
	if err != nil {
		return nil, err
	}
	limitHeap()
	if err := sqlitefn.Register(); err != nil {
		return nil, err
	}
	// Only the driver that is registered by name has the functions.
	db, err := sql.Open("sqlite", "")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	opened, err := db.Driver().Open(uri)
	if err != nil {
		return nil, sqliteError(ctx, err)
	}
	session, ok := opened.(sqlSession)
	if !ok {
		return nil, errors.Join(errors.New("the SQLite driver cannot be interrupted"), opened.Close())
	}
	c := &sqliteConn{session: session, shared: dsn != ""}
	// Past the cache, in KiB, tables go to files that have no name. Reading the schema shows that this is a database.
	const settings = `PRAGMA cache_size=-32000; PRAGMA analysis_limit=1000; SELECT count(*) FROM sqlite_schema`
	if err := c.Exec(ctx, settings); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func sqliteURI(dsn string, mode Mode) (string, error) {
	if dsn == "" {
		return "", nil
	}
	if scheme, rest, _ := strings.Cut(dsn, ":"); strings.EqualFold(scheme, "sqlite") {
		dsn = strings.TrimPrefix(rest, "//")
	}
	if dsn == "" {
		return "", fmt.Errorf("%w: expected sqlite:FILE", ErrBadDSN)
	}
	access := "rwc"
	if mode == Read {
		if _, err := os.Stat(dsn); err != nil {
			return "", err
		}
		access = "ro"
	}
	return "file:" + (&url.URL{Path: filepath.ToSlash(filepath.Clean(dsn))}).EscapedPath() + "?mode=" + access, nil
}

func (c *sqliteConn) Dialect() sqlgen.Dialect { return sqlgen.SQLite }

// limitWait ends any wait for a lock at the context's deadline, since SQLite cannot be interrupted while it waits.
func (c *sqliteConn) limitWait(ctx context.Context) error {
	wait := lockWait
	if deadline, ok := ctx.Deadline(); ok {
		// A little longer, so that the error is the deadline's.
		wait = min(wait, max(time.Until(deadline), 0)+20*time.Millisecond)
	}
	if !c.shared || wait == c.wait {
		return nil
	}
	c.wait = wait
	_, err := c.session.ExecContext(context.WithoutCancel(ctx), fmt.Sprint("PRAGMA busy_timeout=", wait.Milliseconds()), nil)
	return sqliteError(ctx, err)
}

func (c *sqliteConn) Exec(ctx context.Context, sql string) error {
	_, err := c.await(ctx, func() (driver.Rows, error) {
		_, err := c.session.ExecContext(ctx, sql, nil)
		return nil, err
	})
	return err
}

func (c *sqliteConn) Query(ctx context.Context, sql string, types []algebra.Type, emit Emit) error {
	// The driver can interrupt a query only until its first row, so all the work is done before that.
	if ctx.Done() != nil {
		sql = `WITH "all rows" AS MATERIALIZED (` + sql + "\n" + `) SELECT * FROM "all rows"`
	}
	rows, err := c.await(ctx, func() (driver.Rows, error) { return c.session.QueryContext(ctx, sql, nil) })
	if err != nil {
		return err
	}
	defer rows.Close()
	values, row := make([]driver.Value, len(rows.Columns())), make([]algebra.Datum, len(types))
	if len(values) < len(types) {
		return fmt.Errorf("a row has %d columns, and %d were expected", len(values), len(types))
	}
	for ctx.Err() == nil {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return sqliteError(ctx, err)
		}
		for i, t := range types {
			if row[i], err = sqlitefn.Datum(t, values[i]); err != nil {
				return err
			}
		}
		if err := emit(row); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (c *sqliteConn) Copy(ctx context.Context, into Table, rows Rows) error {
	// A savepoint makes one transaction of all the rows, whether or not one is open.
	if err := c.Exec(ctx, "SAVEPOINT copy"); err != nil {
		return err
	}
	err, end := c.insert(ctx, into, rows), "RELEASE copy"
	if err != nil {
		end = "ROLLBACK TO copy; " + end
	}
	if ended := c.Exec(context.WithoutCancel(ctx), end); err == nil {
		return ended
	}
	return err
}

func (c *sqliteConn) insert(ctx context.Context, into Table, rows Rows) error {
	names, args := make([]string, len(into.Columns)), make([]driver.NamedValue, len(into.Columns))
	for i, column := range into.Columns {
		names[i], args[i].Ordinal = sqlgen.SQLite.QuoteName(column.Name), i+1
	}
	prepared, err := c.session.Prepare(fmt.Sprintf("INSERT INTO %s(%s) VALUES(?%s)",
		sqlgen.SQLite.TableName(into.Name...), strings.Join(names, ","), strings.Repeat(",?", len(names)-1)))
	if err != nil {
		return sqliteError(ctx, err)
	}
	defer prepared.Close()
	statement, ok := prepared.(driver.StmtExecContext)
	if !ok {
		return errors.New("the SQLite driver cannot run a prepared statement")
	}
	// A context that can end would cost a goroutine for each row.
	steady := context.WithoutCancel(ctx)
	return rows(func(row []algebra.Datum) (err error) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for i, column := range into.Columns {
			if args[i].Value, err = sqlitefn.Value(column.Type, row[i]); err != nil {
				return err
			}
		}
		_, err = statement.ExecContext(steady, args)
		return sqliteError(ctx, err)
	})
}

func (c *sqliteConn) Close() error {
	if c.overdue == nil {
		return c.session.Close()
	}
	go func() {
		<-c.overdue
		_ = c.session.Close() // nobody is left to tell
	}()
	return nil
}

// sqliteError words an error for a person, without the driver's codes.
func sqliteError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if isOutOfMemory(err) {
		return errHeapLimit
	}
	return errors.New(regexp.MustCompile(`^(SQL logic error|constraint failed): | \(\d+\)$`).ReplaceAllString(err.Error(), ""))
}
