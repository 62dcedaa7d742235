//go:build !wasm

package site

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

type mysqlDriver struct{}

// mysqlConn is a session with MySQL or MariaDB.
type mysqlConn struct {
	session   sqlSession
	connector driver.Connector
	queued    []string
	// server and id name the session, so that another can end it.
	server, id string
	closed     bool
}

const (
	// askServer tells apart the servers behind one address, each of which numbers its own sessions.
	askServer = "SELECT CONCAT(@@hostname, ':', @@port), CONNECTION_ID()"
	// beforeQuery parts the results of queued statements from a query's. It reads a table, since MariaDB keeps its
	// warnings past a statement that reads none.
	beforeQuery, beforeColumn = "SELECT 1 AS before_query FROM (SELECT 1) t WHERE 0", "before_query"
	// mostSkipped is how many rows are passed over, after a value that cannot be read, to keep the session.
	mostSkipped = 1000
	// insertChunk is the bytes of rows after which an INSERT is sent.
	insertChunk = 256 << 10
)

// harmlessWarnings are about deprecated syntax and about the planner's limits. Any other may mean a changed value.
var harmlessWarnings = []string{"1287", "1681", "1739", "3170", "3719"}

func (mysqlDriver) Open(ctx context.Context, dsn string, _ Mode) (Conn, error) {
	config, err := parseMySQLDSN(dsn)
	if err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, ErrBadDSN
	}
	ctx, cancel := context.WithTimeoutCause(ctx, config.Timeout, errors.New("the server does not answer"))
	defer cancel()
	settings, _ := sqlgen.MySQL.Statement("session")
	c, err := connectMySQL(ctx, connector, settings)
	if err != nil {
		return nil, connectError(err, config.Passwd)
	}
	return c, nil
}

func connectMySQL(ctx context.Context, connector driver.Connector, queued ...string) (*mysqlConn, error) {
	opened, err := connector.Connect(ctx)
	if err != nil {
		return nil, mysqlError(ctx, err)
	}
	session, ok := opened.(sqlSession)
	if !ok {
		return nil, errors.Join(errors.New("the MySQL driver cannot be interrupted"), opened.Close())
	}
	c := &mysqlConn{session: session, connector: connector, queued: queued}
	err = c.Query(ctx, askServer, []algebra.Type{algebra.Text, algebra.Bigint}, func(row []algebra.Datum) error {
		c.server, c.id = row[0].Text, row[1].Text
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *mysqlConn) Dialect() sqlgen.Dialect { return sqlgen.MySQL }

func (c *mysqlConn) Queue(sql string) { c.queued = append(c.queued, sql) }

// request puts the queued statements before some more.
func (c *mysqlConn) request(statements ...string) string {
	text := strings.Join(append(c.queued, statements...), "\n;")
	c.queued = nil
	return text
}

func (c *mysqlConn) Exec(ctx context.Context, sql string) error {
	if strings.TrimSpace(sql) == "" {
		sql = "DO 0"
	}
	_, err := c.session.ExecContext(ctx, c.request(sql), nil)
	if err != nil && ctx.Err() != nil {
		c.abort()
	}
	return mysqlError(ctx, err)
}

// Query fails on a warning: where PostgreSQL has an error, MySQL often goes on with NULL or with part of a value.
func (c *mysqlConn) Query(ctx context.Context, sql string, types []algebra.Type, emit Emit) error {
	rows, err := c.start(ctx, sql)
	if err != nil {
		if ctx.Err() != nil {
			c.abort()
		}
		return mysqlError(ctx, err)
	}
	defer rows.Close()
	if ended, err := readMySQLRows(rows, types, emit); err != nil {
		// Closing the rows would read all the rest.
		if !ended {
			c.abort()
		}
		return mysqlError(ctx, err)
	}
	if err := rows.NextResultSet(); err != nil {
		return mysqlError(ctx, err)
	}
	_, err = readMySQLRows(rows, slices.Repeat([]algebra.Type{algebra.Text}, 3), func(warning []algebra.Datum) error {
		const divisionByZero = "1365"
		switch level, code, message := warning[0].Text, warning[1].Text, warning[2].Text; {
		case level == "Note" || slices.Contains(harmlessWarnings, code):
			return nil
		case code == divisionByZero:
			return errors.New("division by zero")
		default:
			return errors.New(message)
		}
	})
	return mysqlError(ctx, err)
}

// start sends a query, and gives its rows and then its warnings.
func (c *mysqlConn) start(ctx context.Context, sql string) (driver.RowsNextResultSet, error) {
	first, err := c.session.QueryContext(ctx, c.request(beforeQuery, sql, "SHOW WARNINGS"), nil)
	if err != nil {
		return nil, err
	}
	rows, ok := first.(driver.RowsNextResultSet)
	if !ok {
		return nil, errors.Join(errors.New("the MySQL driver cannot read several results"), first.Close())
	}
	for reached := false; !reached; {
		reached = slices.Equal(rows.Columns(), []string{beforeColumn})
		if err := rows.NextResultSet(); err != nil {
			_ = rows.Close()
			return nil, err
		}
	}
	return rows, nil
}

// readMySQLRows also reports whether the server has sent all that it will.
func readMySQLRows(rows driver.Rows, types []algebra.Type, emit Emit) (ended bool, _ error) {
	values, row := make([]driver.Value, len(rows.Columns())), make([]algebra.Datum, len(types))
	if len(values) < len(types) {
		return false, fmt.Errorf("a row has %d columns, and %d were expected", len(values), len(types))
	}
	var unreadable error
	for skipped := 0; skipped < mostSkipped; {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return true, unreadable
		} else if err != nil {
			_, refused := errors.AsType[*mysql.MySQLError](err)
			return refused, err
		}
		for i := 0; i < len(types) && unreadable == nil; i++ {
			row[i], unreadable = mysqlDatum(types[i], values[i])
		}
		if unreadable != nil {
			skipped++
		} else if err := emit(row); err != nil {
			return false, err
		}
	}
	return false, unreadable
}

// Copy sends INSERT statements, since servers seldom allow LOAD DATA LOCAL.
func (c *mysqlConn) Copy(ctx context.Context, into Table, rows Rows) error {
	names := make([]string, len(into.Columns))
	for i, column := range into.Columns {
		names[i] = sqlgen.MySQL.QuoteName(column.Name)
	}
	insert := fmt.Appendf(nil, "INSERT INTO %s(%s)VALUES", sqlgen.MySQL.TableName(into.Name...), strings.Join(names, ","))
	head := len(insert)
	send := func() error {
		err := c.Exec(ctx, string(insert[:len(insert)-len(",")]))
		insert = insert[:head]
		return err
	}
	err := rows(func(row []algebra.Datum) error {
		separator := byte('(')
		for i, column := range into.Columns {
			literal, err := mysqlLiteral(column.Type, row[i])
			if err != nil {
				return err
			}
			insert, separator = append(append(insert, separator), literal...), ','
		}
		if insert = append(insert, "),"...); len(insert) > insertChunk {
			return send()
		}
		return nil
	})
	if err != nil || len(insert) == head {
		return err
	}
	return send()
}

// abort ends the session through another, since a server goes on with a statement whose client has gone.
func (c *mysqlConn) abort() {
	if c.closed {
		return
	}
	_ = c.Close()
	if c.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if other, err := connectMySQL(ctx, c.connector); err == nil {
		if other.server == c.server {
			// This fails if the session has ended by itself.
			_, _ = other.session.ExecContext(ctx, "KILL "+c.id, nil)
		}
		_ = other.Close()
	}
}

func (c *mysqlConn) Close() error {
	c.closed = true
	return c.session.Close()
}

// mysqlError words an error for a person, without the server's codes.
func mysqlError(ctx context.Context, err error) error {
	refusal, refused := errors.AsType[*mysql.MySQLError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case refused:
		return errors.New(refusal.Message)
	case errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, net.ErrClosed):
		return errors.New("the connection was lost")
	}
	return err
}
