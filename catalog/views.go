package catalog

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// A view in a database runs with its owner's rights, so its query, written in its place, may show a role other rows or
// be denied. Such a view is read by its name, as a table.

// storedView is a view of a schema file, as a table.
type storedView struct {
	table *algebra.Table // nil if its query cannot be read
	// mustStay says that a site has it, and that it may have rights of its own.
	mustStay bool
}

// KeepingViews gives the catalog as a schema in which each view of a schema file is a table, for SQL that is to run
// on the database that has those views.
func (c *Catalog) KeepingViews() sql.Schema { return keepingViews{c} }

type keepingViews struct{ *Catalog }

func (k keepingViews) Table(schema, name string) *algebra.Table {
	r := k.queried(schema, name)
	if r.stored != nil {
		return r.stored().table
	}
	return r.table
}

// expandingViews is the catalog with no view for a table.
type expandingViews struct{ *Catalog }

func (e expandingViews) Table(schema, name string) *algebra.Table {
	return e.queried(schema, name).table
}

func (c *Catalog) storeView(view *sql.View) storedView {
	q, err := sql.Bind(diag.Source{Text: "SELECT * FROM " + sqlgen.PostgreSQL.TableName(schemaOrDefault(view.Schema), view.Name)}, expandingViews{c})
	if err != nil {
		return storedView{}
	}
	t := tableFor(q, view)
	t.IsView = true
	whole := c.storeWhole(t, c.shortName(view.Schema, view.Name))
	guarded, loaded, reads := view.Guarded, false, false
	for r := range q.Root.All() {
		if r.Source == nil {
			continue
		}
		store := cmp.Or(c.storage[r.Source.Table], &storage{})
		guarded, loaded, reads = guarded || store.rowSecurity, loaded || store.data != "", true
		for _, f := range r.Source.Table.Fragments {
			whole.Sites = slices.DeleteFunc(whole.Sites, func(site string) bool { return !slices.Contains(f.Sites, site) })
		}
	}
	// A database that we fill from data files has no views. One view within another may be the guarded one.
	return storedView{t, reads && !loaded && len(whole.Sites) > 0 && (guarded || c.readsGuardedView(view))}
}

// storeWhole gives a table one fragment, which every site has under the table's own name.
func (c *Catalog) storeWhole(t *algebra.Table, name string) *algebra.Fragment {
	whole := &algebra.Fragment{Name: name, Table: t, Columns: allColumns(t), StoredAs: nameAtSite(t.Schema, t.Name), Statistics: t.Statistics}
	t.Fragments = []*algebra.Fragment{whole}
	t.Slices = []algebra.Slice{{Columns: whole.Columns, Fragments: t.Fragments}}
	for _, site := range c.Sites {
		whole.Sites = append(whole.Sites, site.Name)
	}
	return whole
}

// readsGuardedView reports whether a view's own query names a view that is guarded.
func (c *Catalog) readsGuardedView(view *sql.View) bool {
	watch := watchingViews{expandingViews{c}, new(false)}
	_, err := sql.Bind(view.Source, watch)
	return err == nil && *watch.guarded
}

type watchingViews struct {
	expandingViews
	guarded *bool
}

func (w watchingViews) View(schema, name string) *sql.View {
	view := w.expandingViews.View(schema, name)
	*w.guarded = *w.guarded || view != nil && view.Guarded
	return view
}

// tableFor gives a table with the columns of a query, and the keys that it is known to have.
func tableFor(q *algebra.Query, view *sql.View) *algebra.Table {
	t := &algebra.Table{Schema: view.Schema, Name: view.Name, Statistics: algebra.NoStatistics(len(q.Output))}
	var maker algebra.Columns
	positions := map[int]int{}
	for i, out := range q.Output {
		t.Columns, positions[out.Column.ID] = append(t.Columns, maker.New(view.Name, out.Name, out.Column.Type)), i
		if q.Root.NotNull().Has(out.Column) {
			t.NotNull.Add(i)
		}
	}
	for _, key := range q.Root.Keys() {
		var columns []int
		for id := range key.Intersection(q.Root.NotNull()).IDs() {
			if position, shown := positions[id]; shown {
				columns = append(columns, position)
			}
		}
		if columns != nil && len(columns) == key.Len() && !q.Root.Nondeterministic() {
			t.Keys = append(t.Keys, columns)
		}
	}
	return t
}
