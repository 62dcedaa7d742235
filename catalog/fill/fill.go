package fill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Options say how sites are filled.
type Options struct {
	// Replace drops the tables that are in the way. Without it they are an error.
	Replace bool
	// Note, if set, is told of each table that is passed over.
	Note func(string)
}

// ErrNothingToLoad says that no site has both a DSN and data to hold.
var ErrNothingToLoad = errors.New("there is nothing to load: no table with a `data` file is at a site with a `dsn`\n" +
	"give a site its database with --site NAME=DSN; an embedded site needs no loading")

// Stored is a copy of a fragment that a site now has.
type Stored struct {
	Site     string
	Fragment *algebra.Fragment
	Rows     int
}

// database is the work for one DSN, which several sites may share.
type database struct {
	site      string // the first of them
	dsn       string
	fragments []*algebra.Fragment
	conn      site.Conn
}

// Sites fills each site that has a DSN with its fragments of the tables that have a data file.
func Sites(ctx context.Context, c *catalog.Catalog, o Options) ([]Stored, error) {
	databases, stored, err := assign(c, o)
	if err != nil {
		return nil, err
	}
	wanted := map[*algebra.Fragment]bool{}
	for _, s := range stored {
		wanted[s.Fragment] = true
	}
	data := NewData(c, func(f *algebra.Fragment) bool { return wanted[f] })
	defer data.Close()
	rows := map[*algebra.Fragment]site.Rows{}
	for i, s := range stored {
		if rows[s.Fragment], stored[i].Rows, err = data.Rows(ctx, s.Fragment); err != nil {
			return nil, err
		}
	}
	// Closing a session rolls back what it has not committed.
	defer func() {
		for _, d := range databases {
			if d.conn != nil {
				_ = d.conn.Close()
			}
		}
	}()
	err = onEach(ctx, databases, func(ctx context.Context, d *database) error { return d.begin(ctx, o.Replace) })
	if err == nil {
		err = onEach(ctx, databases, func(ctx context.Context, d *database) error { return d.store(ctx, rows) })
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nno site was changed", err)
	}
	return stored, commit(ctx, databases)
}

// assign says what goes where.
func assign(c *catalog.Catalog, o Options) (databases []*database, stored []Stored, err error) {
	passedOver := map[*algebra.Table]bool{}
	for _, s := range c.Sites {
		if s.DSN == "" {
			continue
		}
		var fragments []*algebra.Fragment
		for _, t := range c.Tables {
			for _, f := range t.Fragments {
				switch {
				case !slices.Contains(f.Sites, s.Name):
				case c.DataFile(t) != "":
					fragments, stored = append(fragments, f), append(stored, Stored{Site: s.Name, Fragment: f})
				case !passedOver[t] && o.Note != nil:
					passedOver[t] = true
					o.Note(fmt.Sprintf("table %s has no `data` file, and is passed over", t.Name))
				}
			}
		}
		if fragments == nil {
			continue
		}
		dsn, err := s.ExpandDSN()
		if err != nil {
			return nil, nil, err
		}
		i := slices.IndexFunc(databases, func(d *database) bool { return d.dsn == dsn })
		if i < 0 {
			databases = append(databases, &database{site: s.Name, dsn: dsn, fragments: fragments})
			continue
		}
		d := databases[i]
		d.fragments = append(d.fragments, slices.DeleteFunc(fragments, func(f *algebra.Fragment) bool { return slices.Contains(d.fragments, f) })...)
	}
	if stored == nil {
		return nil, nil, ErrNothingToLoad
	}
	return databases, stored, nil
}

func onEach(ctx context.Context, databases []*database, work func(context.Context, *database) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, d := range databases {
		group.Go(func() error {
			if err := work(ctx, d); err != nil {
				return fmt.Errorf("site %s: %w", d.site, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// begin opens the transaction, and clears the way in it.
func (d *database) begin(ctx context.Context, replace bool) error {
	conn, err := site.Open(ctx, d.dsn, site.Write)
	if err != nil {
		return err
	}
	d.conn = conn
	if err := lock(ctx, conn); err != nil {
		return err
	}
	var present []string
	for _, f := range d.fragments {
		if found, err := exists(ctx, conn, f.StoredAs); err != nil {
			return err
		} else if found {
			present = append(present, conn.Dialect().TableName(f.StoredAs...))
		}
	}
	separator := ", " // in one statement, so that foreign keys among them do not object
	switch {
	case present == nil:
		return nil
	case !replace:
		return fmt.Errorf("it already has %s; --replace overwrites", strings.Join(present, ", "))
	case conn.Dialect() == sqlgen.SQLite:
		separator = "; DROP TABLE "
	}
	return conn.Exec(ctx, "DROP TABLE "+strings.Join(present, separator))
}

// lock begins a transaction that no other load shares the database with. Two of ours in one database would wait
// for each other for ever.
func lock(ctx context.Context, conn site.Conn) error {
	if conn.Dialect() == sqlgen.SQLite {
		return conn.Exec(ctx, "BEGIN IMMEDIATE")
	}
	if err := conn.Exec(ctx, "BEGIN"); err != nil {
		return err
	}
	locked, err := ask(ctx, conn, "SELECT pg_try_advisory_xact_lock(hashtext('planwright load'))")
	if err == nil && !locked {
		return errors.New("its database is being loaded already; sites that share a database need the very same dsn")
	}
	return err
}

func exists(ctx context.Context, conn site.Conn, name []string) (bool, error) {
	if conn.Dialect() == sqlgen.SQLite {
		return ask(ctx, conn, "SELECT count(*) > 0 FROM sqlite_schema WHERE type <> 'trigger' AND name = "+
			site.Literal(sqlgen.SQLite, strings.Join(name, "."))+" COLLATE NOCASE")
	}
	return ask(ctx, conn, "SELECT to_regclass("+site.Literal(sqlgen.PostgreSQL, sqlgen.PostgreSQL.TableName(name...))+") IS NOT NULL")
}

func ask(ctx context.Context, conn site.Conn, question string) (yes bool, err error) {
	err = conn.Query(ctx, question, []algebra.Type{algebra.Boolean}, func(row []algebra.Datum) error {
		yes = row[0].Number != 0
		return nil
	})
	return yes, err
}

func (d *database) store(ctx context.Context, rows map[*algebra.Fragment]site.Rows) error {
	for _, f := range d.fragments {
		if err := site.Store(ctx, d.conn, f, rows[f]); err != nil {
			return fmt.Errorf("storing %s: %w", f.Name, err)
		}
	}
	return nil
}

// commit is not interrupted once it has begun, so that the sites stay in step.
func commit(ctx context.Context, databases []*database) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var done []string
	for _, d := range databases {
		if err := d.conn.Exec(context.WithoutCancel(ctx), "COMMIT"); err != nil {
			return fmt.Errorf("site %s: committing: %w\nsites filled before it: [%s]; load again with --replace", d.site, err, strings.Join(done, ", "))
		}
		done = append(done, d.site)
	}
	return nil
}
