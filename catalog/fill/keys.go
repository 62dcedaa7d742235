package fill

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// keyCheck holds data to its keys and foreign keys. Plans rely on both, and no site can check them, since each sees
// only its own fragments.
type keyCheck struct {
	catalog    *catalog.Catalog
	seeds      [2]maphash.Seed
	keys       map[*algebra.Table][]valueSet
	references map[*algebra.Table][]reference
}

// valueSet has the first line of each value of some columns. It keeps values as hashes too long to collide.
type valueSet struct {
	columns []int
	lines   map[[2]uint64]int
}

type reference struct {
	valueSet
	to  *algebra.Table
	key []int
}

func newKeyCheck(c *catalog.Catalog) *keyCheck {
	return &keyCheck{
		catalog: c, seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()},
		keys: map[*algebra.Table][]valueSet{}, references: map[*algebra.Table][]reference{},
	}
}

// start gives the check for each row of a table.
func (k *keyCheck) start(t *algebra.Table) func(catalog.Row) error {
	var keys []valueSet
	var references []reference
	for _, key := range t.Keys {
		keys = append(keys, valueSet{slices.Sorted(slices.Values(key)), map[[2]uint64]int{}})
	}
	for _, foreign := range t.ForeignKeys {
		r := reference{valueSet{lines: map[[2]uint64]int{}}, foreign.Target, slices.Sorted(slices.Values(foreign.TargetColumns))}
		for _, position := range r.key {
			r.columns = append(r.columns, foreign.Columns[slices.Index(foreign.TargetColumns, position)])
		}
		references = append(references, r)
	}
	k.keys[t], k.references[t] = keys, references
	return func(row catalog.Row) error {
		for _, key := range keys {
			if earlier := k.add(key, t, row); earlier > 0 {
				return k.errorf(t, row.Line, "the key (%s) of %s repeats that of line %d", listColumns(t, key.columns), t.Name, earlier)
			}
		}
		for _, r := range references {
			k.add(r.valueSet, t, row)
		}
		return nil
	}
}

// add gives the line that had the value before, or 0.
func (k *keyCheck) add(set valueSet, t *algebra.Table, row catalog.Row) int {
	text, ok := row.Key(t, set.columns)
	if !ok {
		return 0
	}
	hash := [2]uint64{maphash.String(k.seeds[0], text), maphash.String(k.seeds[1], text)}
	earlier := set.lines[hash]
	if earlier == 0 {
		set.lines[hash] = row.Line
	}
	return earlier
}

// finish checks those of a table's foreign keys whose targets were read too.
func (k *keyCheck) finish(t *algebra.Table) error {
	for _, r := range k.references[t] {
		i := slices.IndexFunc(k.keys[r.to], func(key valueSet) bool { return slices.Equal(key.columns, r.key) })
		if i < 0 {
			continue
		}
		maps.DeleteFunc(r.lines, func(hash [2]uint64, _ int) bool { return k.keys[r.to][i].lines[hash] > 0 })
		if len(r.lines) > 0 {
			line := slices.Min(slices.Collect(maps.Values(r.lines)))
			return k.errorf(t, line, "the foreign key (%s) refers to no row of %s", listColumns(t, r.columns), r.to.Name)
		}
	}
	delete(k.references, t)
	return nil
}

func (k *keyCheck) errorf(t *algebra.Table, line int, format string, args ...any) error {
	return &diag.Error{File: k.catalog.DataFile(t), Line: line, Column: 1, Message: fmt.Sprintf(format, args...)}
}

func listColumns(t *algebra.Table, positions []int) string {
	names := make([]string, len(positions))
	for i, position := range positions {
		names[i] = t.Columns[position].Name
	}
	return strings.Join(names, ", ")
}
