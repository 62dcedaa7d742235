package run

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// retryAfter is how long a site that was down is taken to be so, lest each query of a batch wait for it.
const retryAfter = 30 * time.Second

// outage is a failure to connect.
type outage struct {
	err error
	at  time.Time
}

// turn lets one step at a time use a connection.
type turn chan struct{}

// session is one execution's use of one site.
type session struct {
	site *catalog.Site
	// first is the number of its first step, and several says that it may have more than one statement.
	first   int
	several bool
	conn    site.Conn
	turn    turn
	// embedded is set if the connection is not the session's own.
	embedded *embedded
	// loaded has the temporary tables and indexes that the site has.
	loaded   map[string]bool
	bytewise *bool
}

// connect gives a session its connection.
func (r *Runner) connect(ctx context.Context, s *session) error {
	dsn, err := s.site.ExpandDSN()
	if err != nil {
		return err
	}
	if dsn == "" {
		if s.embedded, err = r.embed(ctx, s.site.Name); err == nil {
			s.conn, s.turn = s.embedded.conn, s.embedded.turn
		}
	} else if conn, failure := r.open(ctx, s.site.Name, dsn); failure != nil {
		failure.Step = s.first
		return failure
	} else {
		s.conn, s.turn = conn, make(turn, 1)
		err = s.begin(ctx)
	}
	if err != nil {
		return &Error{Site: s.site.Name, Step: s.first, Err: err}
	}
	return nil
}

// open reaches a site's database, unless it was down a moment ago.
func (r *Runner) open(ctx context.Context, name, dsn string) (site.Conn, *Error) {
	r.mutex.Lock()
	known := r.outages[name]
	r.mutex.Unlock()
	if time.Since(known.at) < retryAfter {
		return nil, &Error{Site: name, Down: true, Err: known.err}
	}
	conn, err := site.Open(ctx, dsn, site.Read)
	switch {
	case err == nil:
		return conn, nil
	case ctx.Err() != nil:
		return nil, &Error{Site: name, Err: context.Cause(ctx)}
	case errors.Is(err, site.ErrBadDSN):
		return nil, &Error{Site: name, Err: err}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.outages[name] = outage{err, time.Now()}
	return nil, &Error{Site: name, Down: true, Err: err}
}

// begin opens the transaction that is never committed. Several statements share one snapshot.
func (s *session) begin(ctx context.Context) error {
	begin := "BEGIN"
	if s.conn.Dialect() == sqlgen.PostgreSQL {
		if s.several {
			begin += " ISOLATION LEVEL REPEATABLE READ"
		}
		if s.site.Cannot.Has(catalog.Optimize) {
			begin += ";SET LOCAL join_collapse_limit=1"
		}
	}
	return site.Queue(ctx, s.conn, begin)
}

// use has the site do one step's work, when its turn comes.
func (s *session) use(ctx context.Context, step *Step, work func() error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if s.embedded == nil {
		return work()
	}
	defer clear(s.loaded)
	return s.embedded.lend(ctx, step.Fragments(), work)
}

// query runs a step's statement. A rollback does not undo all that a function can do, as to a sequence, so one
// that may do anything runs read-only.
func (s *session) query(ctx context.Context, step *Step, sql string, emit site.Emit) error {
	if s.conn.Dialect() != sqlgen.PostgreSQL || !step.isVolatile() {
		return s.conn.Query(ctx, sql, step.types(), emit)
	}
	if err := site.Queue(ctx, s.conn, "SAVEPOINT s;SET TRANSACTION READ ONLY"); err != nil {
		return err
	}
	if err := s.conn.Query(ctx, sql, step.types(), emit); err != nil {
		return err
	}
	return site.Queue(ctx, s.conn, "ROLLBACK TO s")
}

func (s *session) options() sqlgen.Options {
	options := sqlgen.Options{Dialect: s.conn.Dialect(), Compact: true, FixedOrder: s.site.Cannot.Has(catalog.Optimize)}
	if s.embedded != nil {
		options.IndexName = site.IndexName
	}
	return options
}

func (s *session) mayCollate() bool { return s.conn.Dialect() == sqlgen.PostgreSQL }

// ordersByBytes reports whether the text that a step reads is known to order by bytes without being told.
func (s *session) ordersByBytes(ctx context.Context, step *Step) (bool, error) {
	collator, ok := s.conn.(site.Collator)
	if !ok || slices.ContainsFunc(step.Fragments(), func(f *algebra.Fragment) bool { return len(f.Table.Collations) > 0 }) {
		return false, nil
	}
	if s.bytewise == nil {
		bytewise, err := collator.OrdersByBytes(ctx)
		if err != nil {
			return false, err
		}
		s.bytewise = &bytewise
	}
	return *s.bytewise, nil
}

// close ends the session. If the site is not told, it rolls back when it finds the connection gone.
func (s *session) close() {
	if s.conn != nil && s.embedded == nil {
		_ = s.conn.Close()
	}
}
