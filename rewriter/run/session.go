package run

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/internal/sites"
)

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
	loaded map[string]bool
	// engine changes when the locale is settled, while a step that does not depend on that may be running.
	engine atomic.Pointer[sites.Engine]
	// looksUp says that the site has been told to favour its indexes.
	looksUp bool
	// forms says how each column of a fragment holds its values.
	forms map[*algebra.Fragment][]sqlgen.Form
}

// connect gives a session its connection.
func (r *Runner) connect(ctx context.Context, s *session, patience time.Duration) error {
	dsn, err := s.site.ExpandDSN()
	if err != nil {
		return err
	}
	if dsn == "" {
		if s.embedded, err = r.embed(ctx, s.site.Name); err == nil {
			s.conn, s.turn = s.embedded.conn, s.embedded.turn
		}
	} else if conn, failure := r.open(ctx, s.site.Name, dsn, patience); failure != nil {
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

// begin opens the transaction that is never committed. Several statements share one snapshot.
func (s *session) begin(ctx context.Context) error {
	begin := "begin"
	if _, stated := s.conn.Dialect().Statement("begin_snapshot"); stated && s.several {
		begin = "begin_snapshot"
	}
	if err := s.queue(ctx, begin); err != nil || !s.site.Cannot.Has(catalog.Optimize) {
		return err
	}
	return s.queue(ctx, "fixed_join_order")
}

// queue sends one of the dialect's statements, if it has that one.
func (s *session) queue(ctx context.Context, name string, args ...string) error {
	if sql, stated := s.conn.Dialect().Statement(name, args...); stated {
		return site.Queue(ctx, s.conn, sql)
	}
	return nil
}

// advise tells the site whether the plan reads through an index, since its own costs may be far from the model's.
func (s *session) advise(ctx context.Context, step *Step) error {
	was := s.looksUp
	switch s.looksUp = step.looksUp(); {
	case s.looksUp == was:
		return nil
	case s.looksUp:
		return s.queue(ctx, "begin_lookups")
	}
	return s.queue(ctx, "end_lookups")
}

// visit lends a connection that belongs to no execution.
func (r *Runner) visit(ctx context.Context, s *catalog.Site, use func(site.Conn) error) error {
	dsn, err := s.ExpandDSN()
	if err != nil {
		return err
	}
	conn, failure := r.open(ctx, s.Name, dsn, r.Timeout/2)
	if failure != nil {
		return failure
	}
	defer r.release(s.Name, conn)
	return use(conn)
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
	types := step.types()
	if s.conn.Dialect().IsSource() {
		types = step.typesWithBlanks()
	}
	if !step.isVolatile() {
		return s.conn.Query(ctx, sql, types, emit)
	}
	if err := s.queue(ctx, "begin_read_only"); err != nil {
		return err
	}
	if err := s.conn.Query(ctx, sql, types, emit); err != nil {
		return err
	}
	return s.queue(ctx, "end_read_only")
}

func (s *session) options() sqlgen.Options {
	options := s.engine.Load().Options()
	options.Compact, options.FixedOrder = true, s.site.Cannot.Has(catalog.Optimize)
	if s.site.Dialect == nil { // a registered driver's dialect is known only now
		options.Dialect = s.conn.Dialect()
	}
	if s.embedded != nil {
		options.IndexName = site.IndexName
	}
	options.Form = func(f *algebra.Fragment, position int) sqlgen.Form {
		if s.forms[f] == nil {
			return sqlgen.Own
		}
		return s.forms[f][slices.Index(f.Columns, position)]
	}
	return options
}

// findForms asks which columns of a step's fragments are not in our own form.
func (s *session) findForms(ctx context.Context, step *Step) (err error) {
	adapter, adapts := s.conn.(site.Adapter)
	for _, f := range step.Fragments() {
		if _, known := s.forms[f]; adapts && s.embedded == nil && !known && err == nil {
			s.forms[f], err = adapter.Forms(ctx, site.TableOf(f))
		}
	}
	return err
}

// leave ends a session.
func (r *Runner) leave(s *session) {
	if s.conn != nil && s.embedded == nil {
		r.release(s.site.Name, s.conn)
	}
}
