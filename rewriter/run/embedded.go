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
	for _, f := range fragments {
		if !e.filled[f] {
			if err := e.fill(ctx, f); err != nil {
				return err
			}
			e.filled[f] = true
		}
	}
	// This fails only if an error or an interruption has ended the transaction already.
	defer func() { _ = e.conn.Exec(context.WithoutCancel(ctx), "ROLLBACK") }()
	if err := e.conn.Exec(ctx, "BEGIN"); err != nil {
		return err
	}
	return work()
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
