package verify

import (
	_ "embed"
	"math/rand/v2"
	"slices"
	"strconv"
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

// domain is how many different values a column has. With so few, rows often agree, and lie on a condition's bounds.
const domain = 4

var decimalType = algebra.Type{Kind: algebra.KindNumeric, Size: 3, Scale: 1}

// constant gives the i-th value of a type's domain.
func constant(t algebra.Type, i int) *algebra.Scalar {
	switch t.Kind {
	case algebra.KindBool:
		return algebra.Bool(i%2 == 0)
	case algebra.KindText:
		return algebra.String([domain]string{"a", "b", "ab", ""}[i])
	case algebra.KindNumeric:
		n := [domain]float64{0, 1, 1.5, 2}[i]
		return algebra.NewConst(decimalType, algebra.Datum{Text: strconv.FormatFloat(n, 'f', 1, 64), Number: n})
	}
	return algebra.Int(int64(i))
}

type row = []algebra.Datum

// filling is the rows of each table.
type filling map[*algebra.Table][]row

// randomFilling gives rows that meet every constraint. Fillings differ in how many rows, NULLs and repeats they have.
func randomFilling(random *rand.Rand) filling {
	f := filling{}
	nullOneIn, values := []int{3, 5, 8}[random.IntN(3)], []int{2, 3, domain, domain}[random.IntN(4)]
	for _, t := range tables() {
		for range []int{0, 1, 2, 3, 4, 5, 5, 6, 6, 6}[random.IntN(10)] {
			candidate := make(row, len(t.Columns))
			for i, c := range t.Columns {
				switch {
				case !t.NotNull.Has(c) && random.IntN(nullOneIn) == 0:
					candidate[i].Null = true
				case len(t.Keys) > 0 && slices.Contains(t.Keys[0], i):
					candidate[i] = constant(c.Type, random.IntN(domain)).Value
				default:
					candidate[i] = constant(c.Type, random.IntN(values)).Value
				}
			}
			for _, key := range t.ForeignKeys {
				if parents := f[key.Target]; len(parents) > 0 && !candidate[key.Columns[0]].Null {
					candidate[key.Columns[0]] = parents[random.IntN(len(parents))][key.TargetColumns[0]]
				}
			}
			if len(t.Keys) == 0 && len(f[t]) > 0 && random.IntN(5) == 0 {
				candidate = f[t][random.IntN(len(f[t]))]
			}
			if f.admits(t, candidate) {
				f[t] = append(f[t], candidate)
			}
		}
	}
	return f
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
