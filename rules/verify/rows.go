package verify

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

type row = []algebra.Datum

// filling is the rows of each table.
type filling map[*algebra.Table][]row

// repairs is how often the cells that a CHECK refuses are drawn again.
const repairs = 12

// filler makes rows that meet every constraint.
type filler struct {
	domains
	schema *schema
	random *rand.Rand
	// holds reports whether a condition that reads no column is true.
	holds func(*algebra.Scalar) bool
	// checked has the values that a column's CHECKs suggest.
	checked map[*algebra.Column]algebra.List
}

// usualFilling fills some tables, or with nil all, mostly with the usual values.
func (m *filler) usualFilling(needed tableSet) filling {
	odd := m.random.IntN(3) == 0 || len(m.numbers)+len(m.texts) > 0 && m.random.IntN(3) == 0
	return m.fill(needed, func(t algebra.Type) algebra.List { return m.of(t).palette(m.random, odd) })
}

// fillingOf fills some tables mostly with chosen values, where a type has some.
func (m *filler) fillingOf(needed tableSet, chosen func(algebra.Type) algebra.List) filling {
	return m.fill(needed, func(t algebra.Type) algebra.List {
		values := chosen(t)
		return (&domain{m.of(t).common, values}).palette(m.random, len(values) > 0)
	})
}

// fill gives fillings that differ in how many rows, NULLs and repeats they have.
func (m *filler) fill(needed tableSet, palette func(algebra.Type) algebra.List) filling {
	f, random, palettes, parents := filling{}, m.random, map[algebra.Type]algebra.List{}, needed.withParents()
	nullOneIn, values := []int{3, 5, 8}[random.IntN(3)], []int{2, 3, usual, usual}[random.IntN(4)]
	for _, t := range m.schema.tables {
		if needed != nil && !parents[t] {
			continue
		}
		for _, c := range t.Columns {
			if palettes[c.Type] == nil {
				palettes[c.Type] = palette(c.Type)
			}
		}
		keys, checks := uniqueKeys(t), conditions(t)
		for range []int{0, 1, 2, 3, 4, 5, 5, 6, 6, 6}[random.IntN(10)] {
			candidate := make(row, len(t.Columns))
			for i, c := range t.Columns {
				switch {
				case !t.NotNull.Has(c) && random.IntN(nullOneIn) == 0:
					candidate[i].Null = true
				case slices.ContainsFunc(keys, func(key []int) bool { return slices.Contains(key, i) }):
					candidate[i] = f.unused(t, i, palettes[c.Type], random)
				default:
					candidate[i] = palettes[c.Type][random.IntN(values)].Value
				}
			}
			f.link(t, candidate, random)
			if len(keys) == 0 && len(f[t]) > 0 && random.IntN(5) == 0 {
				candidate = slices.Clone(f[t][random.IntN(len(f[t]))])
			} else if i := slices.IndexFunc(algebra.Refs(t.Columns), hasSpellings); i >= 0 && len(keys) == 0 && len(f[t]) > 0 && random.IntN(2) == 0 {
				candidate = slices.Clone(f[t][random.IntN(len(f[t]))])
				candidate[i].Text = respelled(candidate[i].Text)
			}
			if m.repair(t, checks, candidate) && f.admits(t, keys, candidate) {
				f[t] = append(f[t], candidate)
			}
		}
	}
	return f
}

// unused picks a value for a column of a key. It tries twice for one that no row has, or few rows would pass several keys.
func (f filling) unused(t *algebra.Table, column int, values algebra.List, random *rand.Rand) algebra.Datum {
	value := values[random.IntN(len(values))].Value
	if slices.ContainsFunc(f[t], func(r row) bool { return r[column] == value }) {
		return values[random.IntN(len(values))].Value
	}
	return value
}

// link points a row's foreign keys at rows that are there, or at itself.
func (f filling) link(t *algebra.Table, child row, random *rand.Rand) {
	for _, key := range t.ForeignKeys {
		parents := f[key.Target]
		if key.Target == t {
			parents = append(slices.Clip(parents), child)
		}
		if hasNull(child, key.Columns) {
			continue
		} else if len(parents) == 0 {
			for _, i := range key.Columns {
				child[i].Null = !t.NotNull.Has(t.Columns[i])
			}
			continue
		}
		parent := parents[random.IntN(len(parents))]
		for i, position := range key.Columns {
			child[position] = parent[key.TargetColumns[i]]
		}
	}
}

// repair draws cells again until a row meets some conditions, and reports whether it does.
func (m *filler) repair(t *algebra.Table, checks algebra.List, candidate row) bool {
	for range repairs * len(checks) {
		failed := slices.IndexFunc(checks, func(check *algebra.Scalar) bool {
			return !m.holds(check.Substitute(func(c *algebra.Column) *algebra.Scalar { return algebra.NewConst(c.Type, candidate[c.ID]) }))
		})
		if failed < 0 {
			return true
		}
		for id := range checks[failed].Reads().IDs() {
			c := t.Columns[id]
			if m.checked[c] == nil {
				m.checked[c] = suggested(c.Type, checks.Filter(func(x *algebra.Scalar) bool { return x.Reads().Has(c) }))
			}
			values := m.of(c.Type).common
			if len(m.checked[c]) > 0 && m.random.IntN(3) > 0 {
				values = m.checked[c]
			}
			if candidate[id] = values[m.random.IntN(len(values))].Value; !t.NotNull.Has(c) && m.random.IntN(6) == 0 {
				candidate[id] = algebra.Datum{Null: true}
			}
		}
	}
	return len(checks) == 0
}

// conditions gives a table's CHECKs, and that each row has a fragment to lie in.
func conditions(t *algebra.Table) algebra.List {
	checks := slices.Clip(t.Facts)
	for _, slice := range t.Slices {
		var homes algebra.List
		for _, f := range slice.Fragments {
			homes = append(homes, algebra.NewScalar(algebra.And, f.Where...))
		}
		if !slices.ContainsFunc(slice.Fragments, func(f *algebra.Fragment) bool { return len(f.Where) == 0 }) && len(homes) > 0 {
			checks = append(checks, algebra.NewScalar(algebra.Or, homes...))
		}
	}
	return checks
}

// uniqueKeys gives a table's keys, and its unique indexes, whose columns may be NULL.
func uniqueKeys(t *algebra.Table) [][]int {
	keys := slices.Clip(t.Keys)
	for _, f := range t.Fragments {
		for _, index := range f.Indexes {
			if index.Unique {
				keys = append(keys, index.Columns)
			}
		}
	}
	return keys
}

// isConstrained reports whether a column's values are bound by more than its type.
func isConstrained(t *algebra.Table, column int) bool {
	return conditions(t).Reads().Has(t.Columns[column]) ||
		slices.ContainsFunc(uniqueKeys(t), func(key []int) bool { return slices.Contains(key, column) }) ||
		slices.ContainsFunc(t.ForeignKeys, func(key algebra.ForeignKey) bool {
			return slices.Contains(key.Columns, column) || key.Target == t && slices.Contains(key.TargetColumns, column)
		})
}

// respelled gives another text for a number.
func respelled(number string) string {
	switch {
	case !strings.Contains(number, "."):
		return number + ".0"
	case strings.HasSuffix(number, "00"):
		return strings.TrimSuffix(number, "0")
	}
	return number + "0"
}

// tallFilling gives n rows to one table that has no keys. They differ in their integers, which count from 1.
func tallFilling(t *algebra.Table, n int) filling {
	rows := make([]row, n)
	for i := range rows {
		for _, c := range t.Columns {
			value := algebra.Int(int64(i + 1))
			if c.Type.Kind != algebra.KindInt {
				value = constants(c.Type, spellingsOf(c.Type))[0]
			}
			rows[i] = append(rows[i], value.Value)
		}
	}
	return filling{t: rows}
}

func hasNull(r row, columns []int) bool {
	return slices.ContainsFunc(columns, func(i int) bool { return r[i].Null })
}

// agree reports whether some columns of a table's row equal those of another row.
func agree(t *algebra.Table, r row, columns []int, other row, otherColumns []int) bool {
	for i, position := range columns {
		a, b, c := r[position], other[otherColumns[i]], t.Columns[position]
		if a.Null || b.Null || a.Text != b.Text && (!c.Type.IsNumber() || algebra.CompareData(c.Type.Kind, a, b) != 0) {
			return false
		}
	}
	return true
}

func (f filling) admits(t *algebra.Table, keys [][]int, candidate row) bool {
	for _, key := range keys {
		if slices.ContainsFunc(f[t], func(r row) bool { return agree(t, r, key, candidate, key) }) {
			return false
		}
	}
	return !hasNull(candidate, slices.Collect(t.NotNull.IDs())) && f.hasParents(t, candidate)
}

func (f filling) hasParents(t *algebra.Table, child row) bool {
	for _, key := range t.ForeignKeys {
		isParent := func(r row) bool { return agree(t, child, key.Columns, r, key.TargetColumns) }
		if !hasNull(child, key.Columns) && !slices.ContainsFunc(f[key.Target], isParent) && (key.Target != t || !isParent(child)) {
			return false
		}
	}
	return true
}

// with gives the filling with one cell changed.
func (f filling) with(t *algebra.Table, i, column int, value algebra.Datum) filling {
	changed := maps.Clone(f)
	changed[t] = slices.Clone(f[t])
	changed[t][i] = slices.Clone(f[t][i])
	changed[t][i][column] = value
	return changed
}

// without gives the filling less one row, and less the rows that refer to it.
func (s *schema) without(f filling, from *algebra.Table, i int) filling {
	rest := filling{}
	for _, t := range s.tables {
		for j, r := range f[t] {
			if (t != from || j != i) && rest.hasParents(t, r) {
				rest[t] = append(rest[t], r)
			}
		}
	}
	return rest
}
