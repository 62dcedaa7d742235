package discover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// AnalyzeOptions say where figures come from.
type AnalyzeOptions struct {
	// Live asks the sites even about a table that has a data file.
	Live bool
	// Scan reads the rows at a site even where its server has statistics.
	Scan bool
	// Progress, if set, is told of each step as it begins.
	Progress Progress
}

// Progress hears that something is about to be done to a table, as it has been to some of all.
type Progress interface {
	Begin(what string, t *algebra.Table, done, all int)
}

// Analyze fills in the statistics of a catalog from [catalog.LoadLayout]: from a table's data file, or else from
// the sites that have a DSN. It leaves alone a table that has neither, and gives an error for each that failed.
func Analyze(ctx context.Context, c *catalog.Catalog, o AnalyzeOptions) (failures []error) {
	a := newAnalyzer(c, o)
	defer a.close()
	for i, t := range c.Tables {
		if a.report("measuring", t, i, len(c.Tables)); ctx.Err() != nil {
			return append(failures, context.Cause(ctx))
		}
		var err error
		if a.readsFile(t) {
			err = c.Gather(t)
		} else if err = a.atSites(ctx, t); err != nil {
			err = fmt.Errorf("table %s is not measured: %w", t.Name, err)
		}
		if err != nil {
			failures = append(failures, err)
		}
	}
	return failures
}

// Unmeasured lists the tables of which [Analyze] found nothing.
func Unmeasured(c *catalog.Catalog) []*algebra.Table {
	return slices.DeleteFunc(slices.Clone(c.Tables), func(t *algebra.Table) bool {
		return t.Statistics.Rows != algebra.Unstated ||
			slices.ContainsFunc(t.Fragments, func(f *algebra.Fragment) bool { return f.Statistics.Rows != algebra.Unstated })
	})
}

type analyzer struct {
	AnalyzeOptions
	catalog  *catalog.Catalog
	sessions map[string]session // by site
}

func newAnalyzer(c *catalog.Catalog, o AnalyzeOptions) *analyzer {
	return &analyzer{AnalyzeOptions: o, catalog: c, sessions: map[string]session{}}
}

func (a *analyzer) report(what string, t *algebra.Table, done, all int) {
	if a.Progress != nil {
		a.Progress.Begin(what, t, done, all)
	}
}

func (a *analyzer) readsFile(t *algebra.Table) bool {
	return a.catalog.DataFile(t) != "" && (!a.Live || slices.ContainsFunc(t.Fragments, func(f *algebra.Fragment) bool { return !a.isLive(f) }))
}

// session is a connection, or why there is none.
type session struct {
	site string
	conn site.Conn
	err  error
}

func (a *analyzer) close() {
	for _, s := range a.sessions {
		if s.conn != nil {
			_ = s.conn.Close()
		}
	}
}

// abandon closes a session whose query failed, as that may have left it unfit for the next table.
func (a *analyzer) abandon(s session, err error) error {
	delete(a.sessions, s.site)
	return errors.Join(fmt.Errorf("site %s: %w", s.site, err), s.conn.Close())
}

func (a *analyzer) isLive(f *algebra.Fragment) bool {
	return slices.ContainsFunc(f.Sites, func(name string) bool { return a.catalog.Site(name).DSN != "" })
}

// reach gives the first copy of a live fragment whose site answers.
func (a *analyzer) reach(ctx context.Context, f *algebra.Fragment) (s session) {
	for _, name := range f.Sites {
		if a.catalog.Site(name).DSN == "" {
			continue
		}
		if s = a.sessions[name]; s.site == "" {
			s.site = name
			s.conn, s.err = open(ctx, a.catalog.Site(name))
			a.sessions[name] = s
		}
		if s.err == nil {
			break
		}
	}
	return s
}

func (a *analyzer) atSites(ctx context.Context, t *algebra.Table) error {
	var unknown []*algebra.Fragment
	for _, f := range t.Fragments {
		if !a.isLive(f) {
			continue
		}
		s := a.reach(ctx, f)
		if s.err != nil {
			return s.err
		}
		if !a.Scan && hasPGStats(s.conn) {
			if err := readPGStats(ctx, s.conn, f); err != nil {
				return a.abandon(s, err)
			}
		}
		if f.Statistics.Rows == algebra.Unstated {
			unknown = append(unknown, f)
		}
	}
	if len(unknown) == len(t.Fragments) && len(t.Slices) == 1 {
		return catalog.Measure(t, a.scan(ctx, unknown...))
	}
	for _, f := range unknown {
		if err := catalog.MeasureFragment(f, a.scan(ctx, f)); err != nil {
			return err
		}
	}
	return a.askParent(ctx, t)
}

// askParent takes a partitioned table's own figures where one server has all its fragments. Distinct values cannot
// be worked out from those of the parts.
func (a *analyzer) askParent(ctx context.Context, t *algebra.Table) error {
	first, rows := t.Fragments[0], 0.0
	for _, f := range t.Fragments {
		if !slices.Equal(f.Sites, first.Sites) || f.Statistics.Rows == algebra.Unstated {
			return nil
		}
		rows += f.Statistics.Rows
	}
	s := a.reach(ctx, first)
	if first.Statistics == t.Statistics || len(t.Slices) > 1 || a.Scan || !hasPGStats(s.conn) {
		return nil
	}
	return readColumnStats(ctx, s.conn, nameParts(t.Schema, t.Name), 'p', t, rows, t.Statistics)
}

// scan reads some fragments of a table, each from its site.
func (a *analyzer) scan(ctx context.Context, fragments ...*algebra.Fragment) func(func(catalog.Row) error) error {
	return func(visit func(catalog.Row) error) error {
		for _, f := range fragments {
			s, stored := a.reach(ctx, f), site.TableOf(f)
			query, err := selectColumns(ctx, s.conn, f, f.Columns)
			if err != nil {
				return a.abandon(s, err)
			}
			row := catalog.Row{Values: make([]algebra.Datum, len(f.Table.Columns)), Fragments: []*algebra.Fragment{f}}
			err = s.conn.Query(ctx, query, stored.Types(), func(values []algebra.Datum) error {
				for i, position := range f.Columns {
					row.Values[position] = values[i]
				}
				return visit(row)
			})
			if err != nil {
				return a.abandon(s, err)
			}
		}
		return nil
	}
}

// selectColumns gives the query that reads some columns of a fragment as a plan would, and names them c0, c1 and so on.
func selectColumns(ctx context.Context, conn site.Conn, f *algebra.Fragment, columns []int) (string, error) {
	options := sqlgen.Options{Dialect: conn.Dialect()}
	if adapter, ok := conn.(site.Adapter); ok {
		forms, err := adapter.Forms(ctx, site.TableOf(f))
		if err != nil {
			return "", err
		}
		options.Form = func(_ *algebra.Fragment, position int) sqlgen.Form { return forms[slices.Index(f.Columns, position)] }
	}
	outputs := make([]algebra.Output, len(columns))
	for i, position := range columns {
		outputs[i] = algebra.Output{Name: "c" + strconv.Itoa(i), Column: f.Table.Columns[position]}
	}
	return options.Print(algebra.NewScan(&algebra.Source{Table: f.Table, Columns: f.Table.Columns}, f), outputs)
}
