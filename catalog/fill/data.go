package fill

import (
	"cmp"
	"context"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// Data is a catalog's data files, checked and cut into fragments. Each file is read once, when it is first needed.
// It is safe to share between goroutines.
type Data struct {
	catalog *catalog.Catalog
	wanted  func(*algebra.Fragment) bool
	// turn guards what follows.
	turn  chan struct{}
	spool spool
	keys  *keyCheck
	// parts has the rows of the tables that were read to the end.
	parts map[*algebra.Table]map[*algebra.Fragment]*part
	// sound has the tables whose foreign keys hold, as do those of all that they lead to.
	sound map[*algebra.Table]bool
}

// NewData reads nothing yet. Only the rows of the wanted fragments will be kept.
func NewData(c *catalog.Catalog, wanted func(*algebra.Fragment) bool) *Data {
	return &Data{
		catalog: c, wanted: wanted, turn: make(chan struct{}, 1), keys: newKeyCheck(c),
		parts: map[*algebra.Table]map[*algebra.Fragment]*part{}, sound: map[*algebra.Table]bool{},
	}
}

// Close frees the rows.
func (d *Data) Close() { d.spool.close() }

// Rows gives a wanted fragment's rows and their number. Beside what [catalog.Catalog.ReadRows] refuses, it refuses a
// repeated key and a foreign key that refers to no row, in the fragment's table or in any that its foreign keys lead
// to: a plan may leave those tables out because it trusts the keys.
func (d *Data) Rows(ctx context.Context, f *algebra.Fragment) (site.Rows, int, error) {
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return nil, 0, context.Cause(ctx)
	}
	if err := d.check(ctx, f.Table); err != nil {
		return nil, 0, err
	}
	p := d.parts[f.Table][f]
	return p.reader(d.spool.file, site.TableOf(f).Types()), p.rows, nil
}

func (d *Data) check(ctx context.Context, first *algebra.Table) error {
	if d.sound[first] {
		return nil
	}
	tables, listed := []*algebra.Table{first}, map[*algebra.Table]bool{first: true}
	for i := 0; i < len(tables); i++ {
		if err := d.cut(ctx, tables[i]); err != nil {
			return err
		}
		for _, key := range tables[i].ForeignKeys {
			if to := key.Target; !listed[to] && !d.sound[to] && d.catalog.DataFile(to) != "" {
				tables, listed[to] = append(tables, to), true
			}
		}
	}
	for _, t := range tables {
		if err := d.keys.finish(t); err != nil {
			return err
		}
	}
	for _, t := range tables {
		d.sound[t] = true
	}
	return nil
}

// cut reads a table's file, unless that has been done. After a failure it starts afresh.
func (d *Data) cut(ctx context.Context, t *algebra.Table) error {
	if d.parts[t] != nil {
		return nil
	}
	parts := map[*algebra.Fragment]*part{}
	for _, f := range t.Fragments {
		if d.wanted(f) {
			parts[f] = &part{}
		}
	}
	check := d.keys.start(t)
	err := d.catalog.ReadRows(t, func(row catalog.Row) error {
		for _, f := range row.Fragments {
			if p := parts[f]; p != nil {
				if err := d.spool.add(p, f.Columns, row.Values); err != nil {
					return err
				}
			}
		}
		return cmp.Or(check(row), context.Cause(ctx))
	})
	if err == nil {
		d.parts[t] = parts
	}
	return err
}
