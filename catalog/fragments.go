package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

// readFragments gives a table its fragments: those listed, else its partitions, else the whole table.
func (l *loader) readFragments(t *algebra.Table) {
	d, store := l.drafts[t], l.storage[t]
	d.indexes = l.readIndexes(t, allColumns(t), d.entry, d.indexes)
	names, entries := l.entries(d.entry.get("fragments"))
	storedAs := d.entry.get("table")
	if storedAs != nil && len(names) > 0 {
		l.fail(storedAs, "a table with `fragments` has no name of its own at a site").Hint = "give `table` for each fragment"
	}

	unlisted := make(map[string]sql.Partition, len(d.partitions))
	for _, p := range d.partitions {
		unlisted[strings.ToLower(p.Name)] = p
	}
	isPartition := func(name *node) bool { return unlisted[strings.ToLower(name.text)].Name != "" }
	store.partitioned = len(d.partitions) > 0 && storedAs == nil && (len(names) == 0 || slices.ContainsFunc(names, isPartition))

	for i, name := range names {
		entry := entries[i]
		l.allow(entry, "at", "where", "columns", "follows", "join", "table", "rows", "statistics",
			"indexes", "clustered", "ordered", "links", "partitions")
		switch {
		case !store.partitioned:
			l.addFragment(t, l.readFragment(t, name, entry), name, entry)
		case !isPartition(name):
			l.unknown(name, "partition", func() (all []string) {
				for _, p := range d.partitions {
					all = append(all, p.Name)
				}
				return all
			})
		default:
			if cut := cmp.Or(entry.get("where"), entry.get("columns"), entry.get("follows")); cut != nil {
				l.fail(cut, "the schema says what partition %s holds", name.text)
			}
			l.addFragment(t, l.partition(unlisted[strings.ToLower(name.text)]), name, entry)
			delete(unlisted, strings.ToLower(name.text))
		}
	}
	switch {
	case store.partitioned:
		for _, p := range d.partitions {
			if _, ok := unlisted[strings.ToLower(p.Name)]; ok || len(names) == 0 {
				l.addFragment(t, l.partition(p), &node{source: &p.Source}, nil)
			}
		}
	case len(names) == 0:
		whole := &algebra.Fragment{Name: l.shortName(t.Schema, t.Name), StoredAs: nameAtSite(t.Schema, t.Name), Statistics: t.Statistics}
		if l.isText(storedAs) {
			whole.StoredAs = l.readStoredName(storedAs)
		}
		l.addFragment(t, whole, store.declared, nil)
	}
	store.partitioned = l.flag(d.entry.get("partitioned")) || store.partitioned
}

// nameAtSite leaves it to the site's search path to find a table whose schema nobody has stated.
func nameAtSite(schema, name string) []string {
	if schema == "" {
		return []string{name}
	}
	return []string{schema, name}
}

func (l *loader) readStoredName(n *node) []string {
	parts := sqlName(n.text)
	if len(parts) > 2 || slices.Contains(parts, "") {
		l.fail(n, "expected a name, or a schema and a name, not %q", n.text)
	}
	return parts
}

func (l *loader) partition(p sql.Partition) *algebra.Fragment {
	f := &algebra.Fragment{Name: p.Name, StoredAs: nameAtSite(p.Schema, p.Name), Where: p.Where, Indexes: p.Indexes}
	if l.fragments[f.Name] != nil || l.relations[f.Name] != nil {
		f.Name = strings.Join(f.StoredAs, ".")
	}
	return f
}

func (l *loader) readFragment(t *algebra.Table, name, entry *node) *algebra.Fragment {
	before := len(l.list)
	f := &algebra.Fragment{Name: name.text, StoredAs: l.readStoredName(name), Columns: l.columns(t, entry.get("columns"))}
	slices.Sort(f.Columns)
	if other := l.tableNamed(name.text); other != nil && other != t {
		l.fail(name, "fragment %s has the name of another table", name.text)
	}
	if where := entry.get("where"); l.isText(where) {
		f.Where = l.readCondition(where, t.Columns)
		if c := t.OrdersCollated(f.Where); c != nil {
			l.fail(where, "column %s has the collation %s, but ranges of text are by bytes", c.Name, t.Collations[c.ID]).Hint =
				`cut by = or IN, or declare the column COLLATE "C"`
		}
		if entry.get("follows") != nil {
			l.fail(where, "a fragment has `where` or `follows`, not both")
		}
	}
	if len(l.list) > before || entry.kind == scalarNode || entry.kind == listNode {
		l.drafts[t].faulty = true
	}
	return f
}

func (l *loader) readCondition(n *node, columns []*algebra.Column) algebra.List {
	conjuncts, err := l.declared.BindCondition(diag.Source{Text: n.text}, columns)
	switch {
	case err != nil:
		l.failInside(n, err)
	case conjuncts.IsVolatile():
		l.fail(n, "the condition calls a function that is volatile or unknown, so it cannot say where a row is")
	case slices.ContainsFunc(conjuncts, func(x *algebra.Scalar) bool { return x.Contains(algebra.Param) }):
		l.fail(n, "a fragment's condition cannot have a parameter")
	default:
		return conjuncts
	}
	return nil
}

// addFragment finishes a fragment with what every kind has. Entry is nil for one that the file does not list.
func (l *loader) addFragment(t *algebra.Table, f *algebra.Fragment, declared, entry *node) {
	d := l.drafts[t]
	f.Table, f.Facts = t, slices.Clip(f.Where)
	if f.Columns == nil {
		f.Columns = allColumns(t)
	}
	if f.Statistics == nil {
		f.Statistics = algebra.NoStatistics(len(t.Columns))
	}
	if storedAs := entry.get("table"); l.isText(storedAs) {
		f.StoredAs = l.readStoredName(storedAs)
	}
	for _, partition := range each(entry.get("partitions")) {
		f.Partitions = append(f.Partitions, l.readStoredName(partition))
	}
	inherited := d.indexes
	for _, own := range f.Indexes {
		inherited = withIndex(inherited, own)
	}
	f.Indexes = l.readIndexes(t, f.Columns, entry, inherited)

	switch at := cmp.Or(entry.get("at"), d.entry.get("at")); {
	case at != nil:
		f.Sites = l.siteNames(at)
	case len(l.Sites) == 1:
		f.Sites = []string{l.Sites[0].Name}
	case l.Result != "":
		f.Sites = []string{l.Result}
	default:
		l.fail(declared, "%s is at no site", f.Name).Hint = "give it `at` under `tables`, or name a `result` site"
	}

	if other := l.fragments[f.Name]; other != nil && other.Name == f.Name {
		l.fail(declared, "table %s has a fragment called %s too", other.Table.Name, f.Name)
	}
	l.fragments[f.Name], l.declarations[f] = f, declared
	if lower := strings.ToLower(f.Name); l.fragments[lower] == nil {
		l.fragments[lower] = f
	}
	for _, site := range f.Sites {
		place := [2]string{site, strings.TrimPrefix(strings.Join(f.StoredAs, "."), defaultSchema+".")}
		if other := l.stored[place]; other != nil && other.Table == t && other != f && other.Name != f.Name {
			l.fail(declared, "%s and %s are both stored as %s at %s", other.Name, f.Name, place[1], site)
		}
		l.stored[place] = f
	}
	t.Fragments, d.fragments = append(t.Fragments, f), append(d.fragments, entry)
}
