package run

import (
	"context"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/fill"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// embedded is a site with no DSN: a private database, which all executions share a step at a time.
type embedded struct {
	data   *fill.Data
	conn   site.Conn
	turn   turn
	filled map[*algebra.Fragment]bool
	// lent says that the last work has yet to be undone.
	lent bool
}

// embed gives an embedded site, which is empty at first.
func (r *Runner) embed(ctx context.Context, name string) (*embedded, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.embedded[name] == nil {
		conn, err := site.Open(ctx, "", site.Write)
		if err != nil {
			return nil, err
		}
		r.embedded[name] = &embedded{data: r.data, conn: conn, turn: make(turn, 1), filled: map[*algebra.Fragment]bool{}}
	}
	return r.embedded[name], nil
}

// lend runs work with some fragments in place, and then undoes whatever it has done. The caller has the turn.
func (e *embedded) lend(ctx context.Context, fragments []*algebra.Fragment, work func() error) error {
	if e.undo(ctx); e.lent {
		return context.Cause(ctx)
	}
	for _, f := range fragments {
		if !e.filled[f] {
			if err := e.fill(ctx, f); err != nil {
				return err
			}
			e.filled[f] = true
		}
	}
	e.lent = true
	defer e.undo(ctx)
	if err := e.conn.Exec(ctx, "BEGIN"); err != nil {
		return err
	}
	return work()
}

// undo rolls back the last work. Once ctx has ended that is left to the next, since a statement may still be running.
func (e *embedded) undo(ctx context.Context) {
	if e.lent && ctx.Err() == nil {
		// With time left, this fails only if an error or an interruption has ended the transaction already.
		e.lent = e.conn.Exec(ctx, "ROLLBACK") != nil && ctx.Err() != nil
	}
}

func (e *embedded) fill(ctx context.Context, f *algebra.Fragment) error {
	rows, _, err := e.data.Rows(ctx, f)
	if err != nil {
		return err
	}
	return site.Transact(ctx, e.conn, func() error { return site.Store(ctx, e.conn, f, rows) })
}

// embeddedData gives the source of the fragments that have a copy at an embedded site.
func embeddedData(c *catalog.Catalog) *fill.Data {
	return fill.NewData(c, func(f *algebra.Fragment) bool {
		return slices.ContainsFunc(f.Sites, func(name string) bool { return c.Site(name).DSN == "" })
	})
}
