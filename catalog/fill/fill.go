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

// Sites fills each site that has a DSN with its fragments of the tables that have a data file.
func Sites(ctx context.Context, c *catalog.Catalog, o Options) (_ []Stored, err error) {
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
	defer func() {
		for _, d := range databases {
			err = errors.Join(err, d.close(ctx))
		}
	}()
	err = onEach(ctx, databases, func(ctx context.Context, d *database) error { return d.begin(ctx, o.Replace) })
	if err == nil {
		err = onEach(ctx, databases, func(ctx context.Context, d *database) error { return d.store(ctx, c, rows) })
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

// commit is not interrupted once it has begun, so that the sites stay in step.
func commit(ctx context.Context, databases []*database) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var done []string
	for _, d := range databases {
		if err := d.commit(context.WithoutCancel(ctx)); err != nil {
			return fmt.Errorf("site %s: committing: %w\nsites filled before it: [%s]; load again with --replace", d.site, err, strings.Join(done, ", "))
		}
		done = append(done, d.site)
	}
	return nil
}
