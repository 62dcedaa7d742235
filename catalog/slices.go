package catalog

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// slice groups a table's columns by the fragments that hold them, and refuses a layout that cannot give the table
// back. The grouping is the same whether rows or columns were cut first.
func (l *loader) slice(t *algebra.Table) {
	if l.drafts[t].faulty {
		return
	}
	before := len(l.list)
	if slices.ContainsFunc(t.Fragments, func(f *algebra.Fragment) bool { return len(f.Columns) < len(t.Columns) }) {
		t.Slices = l.verticalSlices(t)
	} else {
		t.Slices = []algebra.Slice{{Columns: allColumns(t), Fragments: t.Fragments}}
	}
	l.drafts[t].unjoinable = len(l.list) > before
	if len(l.list) == before && !l.storage[t].partitioned {
		l.list = append(l.list, slices.DeleteFunc(l.overlaps(t, pairsAtLoad), isWarning)...)
	}
}

func (l *loader) verticalSlices(t *algebra.Table) []algebra.Slice {
	holders := make([][]*algebra.Fragment, len(t.Columns))
	for _, f := range t.Fragments {
		for _, position := range f.Columns {
			holders[position] = append(holders[position], f)
		}
	}
	for position, c := range t.Columns {
		if holders[position] == nil {
			l.fail(l.storage[t].declared, "no fragment of %s stores column %s", t.Name, c.Name)
		}
	}
	if len(t.Keys) == 0 {
		l.fail(l.storage[t].declared, "table %s is cut by columns, but has no key to put its rows together by", t.Name)
		return nil
	}
	key := t.Keys[0]
	for _, f := range t.Fragments {
		if !containsAll(f.Columns, key) {
			l.fail(l.declarations[f], "fragment %s lacks the key (%s), by which the rows of %s are put together", f.Name, listColumns(t, key), t.Name)
		} else if len(f.Columns) == len(key) {
			l.fail(l.declarations[f], "fragment %s stores nothing but the key", f.Name)
		}
	}
	var all []algebra.Slice
	for position, fragments := range holders {
		if slices.Contains(key, position) {
			continue
		}
		i := slices.IndexFunc(all, func(s algebra.Slice) bool { return slices.Equal(s.Fragments, fragments) })
		if i < 0 {
			i, all = len(all), append(all, algebra.Slice{Columns: slices.Clone(key), Fragments: fragments})
		}
		all[i].Columns = append(all[i].Columns, position)
	}
	for _, s := range all {
		slices.Sort(s.Columns)
	}
	return all
}
