package verify

import (
	_ "embed"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
	"github.com/planwright/planwright/dsl/diag"
)

var (
	//go:embed schema.sql
	schemaText string
	//go:embed schema.yaml
	layoutText string
)

// tables lists the tables that trees read, each after those that it refers to.
var tables = sync.OnceValue(func() []*algebra.Table {
	c, err := catalog.ParseLayout(diag.Source{Name: "schema.yaml", Text: layoutText}, diag.Source{Name: "schema.sql", Text: schemaText})
	if err != nil {
		panic(err)
	}
	return c.Tables
})

// isSpecial reports whether a table is there for a type that most trees do without.
func isSpecial(t *algebra.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c *algebra.Column) bool { return isRare(c.Type) || c.Type == algebra.Numeric })
}

// ordinaryTables lists those that are not special. The plainest, which has no constraints, is first.
var ordinaryTables = sync.OnceValue(func() []*algebra.Table {
	list := slices.DeleteFunc(slices.Clone(tables()), isSpecial)
	slices.SortStableFunc(list, func(a, b *algebra.Table) int { return a.NotNull.Len() - b.NotNull.Len() })
	return list
})

type row = []algebra.Datum

// filling is the rows of each table.
type filling map[*algebra.Table][]row

// randomFilling gives rows that meet every constraint. Fillings differ in how many rows, NULLs and repeats they have.
func (ds domains) randomFilling(random *rand.Rand) filling {
	f := filling{}
	nullOneIn, values := []int{3, 5, 8}[random.IntN(3)], []int{2, 3, usual, usual}[random.IntN(4)]
	odd, palettes := random.IntN(3) == 0 || len(ds.numbers)+len(ds.texts) > 0 && random.IntN(3) == 0, map[algebra.Type]algebra.List{}
	for _, t := range tables() {
		for _, c := range t.Columns {
			if palettes[c.Type] == nil {
				palettes[c.Type] = ds.of(c.Type).palette(random, odd)
			}
		}
		for range []int{0, 1, 2, 3, 4, 5, 5, 6, 6, 6}[random.IntN(10)] {
			candidate := make(row, len(t.Columns))
			for i, c := range t.Columns {
				switch {
				case !t.NotNull.Has(c) && random.IntN(nullOneIn) == 0:
					candidate[i].Null = true
				case len(t.Keys) > 0 && slices.Contains(t.Keys[0], i):
					candidate[i] = palettes[c.Type][random.IntN(usual)].Value
				default:
					candidate[i] = palettes[c.Type][random.IntN(values)].Value
				}
			}
			for _, key := range t.ForeignKeys {
				if parents := f[key.Target]; len(parents) > 0 && !candidate[key.Columns[0]].Null {
					candidate[key.Columns[0]] = parents[random.IntN(len(parents))][key.TargetColumns[0]]
				}
			}
			if len(t.Keys) == 0 && len(f[t]) > 0 && random.IntN(5) == 0 {
				candidate = f[t][random.IntN(len(f[t]))]
			} else if i := slices.IndexFunc(algebra.Refs(t.Columns), hasSpellings); i >= 0 && len(f[t]) > 0 && random.IntN(2) == 0 {
				candidate = slices.Clone(f[t][random.IntN(len(f[t]))])
				candidate[i].Text = respelled(candidate[i].Text)
			}
			if f.admits(t, candidate) {
				f[t] = append(f[t], candidate)
			}
		}
	}
	return f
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
				value = constants(c.Type, spellings[c.Type.Kind][:1])[0]
			}
			rows[i] = append(rows[i], value.Value)
		}
	}
	return filling{t: rows}
}

func (f filling) admits(t *algebra.Table, candidate row) bool {
	for _, key := range t.Keys {
		if slices.ContainsFunc(f[t], func(r row) bool { return r[key[0]] == candidate[key[0]] }) {
			return false
		}
	}
	checks := t.Facts.Substitute(func(c *algebra.Column) *algebra.Scalar { return algebra.NewConst(c.Type, candidate[c.ID]) })
	return logic.Fold(algebra.NewScalar(algebra.And, checks...)).IsTrue() && f.hasParents(t, candidate)
}

func (f filling) hasParents(t *algebra.Table, child row) bool {
	for _, key := range t.ForeignKeys {
		value := child[key.Columns[0]]
		if !value.Null && !slices.ContainsFunc(f[key.Target], func(r row) bool { return r[key.TargetColumns[0]] == value }) {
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
func (f filling) without(from *algebra.Table, i int) filling {
	rest := filling{}
	for _, t := range tables() {
		for j, r := range f[t] {
			if (t != from || j != i) && rest.hasParents(t, r) {
				rest[t] = append(rest[t], r)
			}
		}
	}
	return rest
}
