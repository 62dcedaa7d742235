package fill

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// cleanUpTime is how long a database has to drop the tables of a load that failed.
const cleanUpTime = 10 * time.Second

// database is the work for one DSN, which several sites may share.
//
// Where CREATE and DROP cannot be rolled back, the dialect states rename_tables. There the tables are filled under
// other names, and one statement puts them all in place.
type database struct {
	site      string // the first of them
	dsn       string
	fragments []*algebra.Fragment
	conn      site.Conn
	// replaced has the fragments whose tables exist.
	replaced []*algebra.Fragment
	// prefix starts the other names, and is empty if none are needed. drafts has those that may exist.
	prefix string
	drafts []*algebra.Fragment
}

// run runs a statement of the dialect, if it has it.
func (d *database) run(ctx context.Context, name string, args ...string) error {
	if sql, stated := d.conn.Dialect().Statement(name, args...); stated {
		return d.conn.Exec(ctx, sql)
	}
	return nil
}

// ask gives the last value of one of the dialect's queries, or "".
func (d *database) ask(ctx context.Context, name string, args ...string) (answer string, err error) {
	if sql, stated := d.conn.Dialect().Statement(name, args...); stated {
		err = d.conn.Query(ctx, sql, []algebra.Type{algebra.Text}, func(row []algebra.Datum) error {
			answer = row[0].Text
			return nil
		})
	}
	return answer, err
}

// askAbout asks about a fragment's table.
func (d *database) askAbout(ctx context.Context, name string, f *algebra.Fragment) (string, error) {
	dialect, parts := d.conn.Dialect(), site.TableOf(f).Name
	schema, table := "NULL", parts[len(parts)-1]
	if dialect.TableName(parts...) != dialect.TableName(table) {
		schema = dialect.Literal(parts[0])
	}
	return d.ask(ctx, name, dialect.Literal(d.nameOf(f)), schema, dialect.Literal(table))
}

func (d *database) nameOf(f *algebra.Fragment) string {
	return d.conn.Dialect().TableName(site.TableOf(f).Name...)
}

// aside gives a fragment under another name in the same schema.
func (d *database) aside(f *algebra.Fragment, role string) *algebra.Fragment {
	moved := *f
	moved.StoredAs = slices.Clone(site.TableOf(f).Name)
	moved.StoredAs[len(moved.StoredAs)-1] = fmt.Sprintf("%s_%s_%d", d.prefix, role, slices.Index(d.fragments, f))
	return &moved
}

// begin opens the transaction, and clears the way in it.
func (d *database) begin(ctx context.Context, replace bool) error {
	conn, err := site.Open(ctx, d.dsn, site.Write)
	if err != nil {
		return err
	}
	d.conn = conn
	if err := d.run(ctx, "begin_load"); err != nil {
		return err
	}
	// Two loads of ours in one database would wait for each other for ever.
	if busy, err := d.ask(ctx, "is_loading"); err != nil {
		return err
	} else if busy != "" {
		return errors.New("its database is being loaded already; sites that share a database need the very same dsn")
	}
	var names []string
	for _, f := range d.fragments {
		if found, err := d.askAbout(ctx, "find_table", f); err != nil {
			return err
		} else if found != "" {
			d.replaced, names = append(d.replaced, f), append(names, d.nameOf(f))
		}
	}
	if names != nil && !replace {
		return fmt.Errorf("it already has %s; --replace overwrites", strings.Join(names, ", "))
	}
	if _, renames := conn.Dialect().Statement("rename_tables"); !renames {
		return d.drop(ctx, names)
	}
	d.prefix = "planwright_" + strings.ToLower(rand.Text()[:8])
	for _, f := range d.replaced {
		if obstacle, err := d.askAbout(ctx, "find_dependent", f); err != nil {
			return err
		} else if obstacle != "" {
			return fmt.Errorf("cannot drop %s because of %s", d.nameOf(f), obstacle)
		}
	}
	return nil
}

func (d *database) drop(ctx context.Context, names []string) error {
	if _, together := d.conn.Dialect().Statement("drop_tables"); together && names != nil {
		return d.run(ctx, "drop_tables", strings.Join(names, ", "))
	}
	for _, name := range names {
		if err := d.run(ctx, "drop_table", name); err != nil {
			return err
		}
	}
	return nil
}

func (d *database) store(ctx context.Context, c *catalog.Catalog, rows map[*algebra.Fragment]site.Rows) error {
	for _, f := range d.fragments {
		if err := d.declare(ctx, c.Prerequisites(f), site.TableOf(f)); err != nil {
			return fmt.Errorf("preparing for %s: %w", f.Name, err)
		}
		target := f
		if d.prefix != "" {
			target = d.aside(f, "new")
			d.drafts = append(d.drafts, target)
		}
		if err := site.Store(ctx, d.conn, target, rows[f]); err != nil {
			return fmt.Errorf("storing %s: %w", f.Name, err)
		}
	}
	return nil
}

func (d *database) commit(ctx context.Context) error {
	if d.prefix == "" {
		return d.conn.Exec(ctx, "COMMIT")
	}
	var moves []string
	var old []*algebra.Fragment
	for i, f := range d.fragments {
		if slices.Contains(d.replaced, f) {
			old = append(old, d.aside(f, "old"))
			moves = append(moves, d.nameOf(f)+" TO "+d.nameOf(old[len(old)-1]))
		}
		moves = append(moves, d.nameOf(d.drafts[i])+" TO "+d.nameOf(f))
	}
	if err := d.run(ctx, "rename_tables", strings.Join(moves, ", ")); err != nil {
		return err
	}
	d.drafts = old
	return nil
}

// dropDrafts passes over those that were never made: a user who may not create them may not drop them either.
func (d *database) dropDrafts(ctx context.Context) error {
	var names []string
	for _, f := range d.drafts {
		if found, err := d.askAbout(ctx, "find_table", f); err != nil {
			return err
		} else if found != "" {
			names = append(names, d.nameOf(f))
		}
	}
	return d.drop(ctx, names)
}

// close rolls back what is not committed, and drops the tables that are not in their places.
func (d *database) close(ctx context.Context) error {
	if d.conn == nil {
		return nil
	}
	_ = d.conn.Close()
	if d.drafts == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	// The load's own session may have broken off.
	conn, err := site.Open(ctx, d.dsn, site.Write)
	if err == nil {
		defer conn.Close()
		d.conn = conn
		err = d.dropDrafts(ctx)
	}
	if err != nil {
		return fmt.Errorf("site %s: drop the tables whose names start with %s, as we could not: %w", d.site, d.prefix, err)
	}
	return nil
}
