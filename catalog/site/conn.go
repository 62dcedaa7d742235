package site

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Conn is a session with a database. It does one thing at a time, and stops doing it when the context ends.
type Conn interface {
	Dialect() sqlgen.Dialect
	// Exec runs statements that return no rows.
	Exec(ctx context.Context, sql string) error
	// Query runs a SELECT, and gives emit each row with its columns read as the types. Columns beyond those are
	// dropped. It stops at emit's first error.
	Query(ctx context.Context, sql string, types []algebra.Type, emit Emit) error
	// Copy adds rows, which have a value for each column, to a table.
	Copy(ctx context.Context, into Table, rows Rows) error
	// Close ends the session, and with it any transaction and temporary table.
	Close() error
}

// Emit takes a row. The slice is used again for the next.
type Emit func(row []algebra.Datum) error

// Rows gives emit one row after another, and stops at its first error.
type Rows func(emit Emit) error

// Queuer is a [Conn] that can save a round trip, by sending a statement along with the next request.
type Queuer interface {
	Queue(sql string)
}

// Pipeliner is a [Queuer] that can send a table's rows along with the next query too. If that fails, close the session.
type Pipeliner interface {
	QueueCopy(into Table, rows Rows)
}

// Inliner is a [Conn] whose statements can carry a few rows in their text, which spares making a table of them.
type Inliner interface {
	// Inline gives a subquery, in parentheses, that has the table's columns and the rows. It is false if it cannot.
	Inline(t Table, rows Rows) (sql string, ok bool)
}

// Reusable is a [Conn] that can serve one transaction after another. After an error from either method, close it.
type Reusable interface {
	// Release begins to roll back the transaction, and Resume comes before any further use.
	Release() error
	Resume(ctx context.Context) error
}

// Collator is a [Conn] that knows whether its database orders text by bytes. A PostgreSQL session that cannot say
// is told to at each comparison.
type Collator interface {
	OrdersByBytes(ctx context.Context) (bool, error)
}

// Explainer is a [Conn] whose database has a planner that can be asked.
type Explainer interface {
	// EstimateRows gives the rows that it expects of each SELECT, and runs none. After an error, close the session.
	EstimateRows(ctx context.Context, selects []string) ([]float64, error)
}

// Zoned is a [Conn] whose session has a time zone, which is UTC unless it is set.
type Zoned interface {
	// TimeZone gives the zone in which the server starts this role's sessions.
	TimeZone() string
	// SetTimeZone holds from the next request on, which fails if the server does not know the zone.
	SetTimeZone(name string)
}

// Adapter is a [Conn] whose database may hold values in other forms than those that our SQL expects.
type Adapter interface {
	// Forms says how each column of a stored table holds its values.
	Forms(ctx context.Context, t Table) ([]sqlgen.Form, error)
}

// Mode says what a session is for.
type Mode uint8

// The modes.
const (
	// Read is for queries and temporary tables. An SQLite file must exist, and is not written.
	Read Mode = iota
	// Write is for changing the database. An SQLite file is made if there is none.
	Write
)

// IsServer reports whether a DSN names a database that is reached over a link, as against a file or an embedded one.
func IsServer(dsn string) bool { return driverFor(dsn) != Driver(sqliteDriver{}) }

// Driver opens sessions with one kind of database. It keeps passwords out of its errors.
type Driver interface {
	Open(ctx context.Context, dsn string, mode Mode) (Conn, error)
}

var registry = struct {
	sync.RWMutex
	drivers map[string]Driver
}{drivers: map[string]Driver{
	"postgres": postgresDriver{}, "postgresql": postgresDriver{}, "sqlite": sqliteDriver{}, "mysql": mysqlDriver{}, "mariadb": mysqlDriver{},
}}

// Register makes a driver the one for DSNs that begin with a scheme and a colon.
func Register(scheme string, d Driver) {
	registry.Lock()
	defer registry.Unlock()
	registry.drivers[strings.ToLower(scheme)] = d
}

// ErrBadDSN marks a DSN that cannot be read, as against a database that cannot be reached.
var ErrBadDSN = errors.New("the dsn cannot be read")

// Open starts a session with the database that a DSN names.
func Open(ctx context.Context, dsn string, mode Mode) (Conn, error) {
	d := driverFor(dsn)
	if d == nil {
		return nil, fmt.Errorf("%w: expected postgres://USER@HOST/DATABASE, mysql://USER@HOST/DATABASE or sqlite:FILE", ErrBadDSN)
	}
	return d.Open(ctx, dsn, mode)
}

// DialectOf gives the dialect of a DSN's database without reaching it. That of a registered driver is taken to be
// PostgreSQL's.
func DialectOf(dsn string) sqlgen.Dialect {
	switch driverFor(dsn).(type) {
	case sqliteDriver:
		return sqlgen.SQLite
	case mysqlDriver:
		return sqlgen.MySQL
	}
	return sqlgen.PostgreSQL
}

func driverFor(dsn string) Driver {
	registry.RLock()
	defer registry.RUnlock()
	scheme, _, hasScheme := strings.Cut(dsn, ":")
	switch d := registry.drivers[strings.ToLower(scheme)]; {
	case hasScheme && d != nil:
		return d
	case strings.Contains(dsn, "://"):
		return nil
	case strings.Contains(dsn, "="):
		return postgresDriver{}
	case dsn == "" || slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, strings.ToLower(filepath.Ext(dsn))):
		return sqliteDriver{}
	}
	return nil
}

// Queue runs a statement no later than the session's next request, which may be the one to report its error.
func Queue(ctx context.Context, c Conn, sql string) error {
	if q, ok := c.(Queuer); ok {
		q.Queue(sql)
		return nil
	}
	return c.Exec(ctx, sql)
}

// patience is how long a server has to cancel a statement or to say goodbye.
const patience = time.Second

// Transact runs work in a transaction, which is committed if work succeeds and rolled back if not.
func Transact(ctx context.Context, c Conn, work func() error) error {
	if err := Queue(ctx, c, "BEGIN"); err != nil {
		return err
	}
	err := work()
	if err == nil {
		err = c.Exec(ctx, "COMMIT")
	}
	if err != nil {
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		// If this fails, the session or the transaction is gone already.
		_ = c.Exec(cleanup, "ROLLBACK")
	}
	return err
}
