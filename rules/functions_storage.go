package rules

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// storageFunctions say how and where tables are stored, and how large relations are.
func storageFunctions() []formula.Function {
	return []formula.Function{
		formula.Func1("fragments(t)", "Scans that together hold each row of table t once, with as many of its columns as any one slice has.", fragments),
		formula.Func1("row_key(t)", "The columns that tie the slices of table t together; none if it is not cut by columns.",
			func(_ env, t rel) list { return rowKey(t) }),
		formula.Func2("restricted(t, columns)", "Table t with only these of its columns.", func(_ env, t rel, columns list) rel {
			if t.Op != algebra.Global {
				return t
			}
			return t.Restrict(t.Columns().Within(columns.Reads()))
		}),
		formula.Func2("rekeyed(t, columns)", "Table t with these of its columns, and new columns for its row key.", rekeyed),
		formula.Func1("indexes(r)", "The indexes of the fragment that r selects from, or of the first fragment of the table that r is; else none.", func(_ env, r rel) list {
			if scan := r.Stored(); scan != nil {
				return scan.Indexes()
			}
			if r = r.Representative(); r.Is(algebra.Global) && len(r.Source.Table.Fragments) > 0 {
				return algebra.NewScan(r.Source, r.Source.Table.Fragments[0]).Indexes()
			}
			return nil
		}),
		formula.Func2("index_kind(r, index)", `"secondary", "clustered", "ordered" (a sorted file) or "link".`, func(_ env, r rel, index scalar) string {
			if scan := r.Stored(); scan != nil && scan.Fragment.Index(index.Name) != nil {
				return indexKinds[scan.Fragment.Index(index.Name).Kind]
			}
			return ""
		}),
		formula.Func3("seeks(index, p, r)", "The index of r can look up some conjunct of p.", seeks),
		formula.Func2("together(l, r)", "Some one site stores all that l and r read.", func(e env, l, r rel) bool { return e.Host.Together(l, r) }),
		formula.Func2("same_sites(a, b)", "The sites that store all that a reads are those that store all that b reads.",
			func(e env, a, b rel) bool { return e.Host.Home(a) == e.Host.Home(b) }),
		formula.Func2("runs_everywhere(r, x)", "The database of every site can test x on r. Outside a search, x calls no function.", func(e env, r rel, x scalar) bool {
			if e.RunsEverywhere == nil {
				return !x.Contains(algebra.Call)
			}
			return e.RunsEverywhere(r, x)
		}),
		formula.Func1("site_of(r)", `The first site that stores the first fragment that r reads, or "".`, func(_ env, r rel) string {
			if f := r.FirstLeaf().Fragment; f != nil && len(f.Sites) > 0 {
				return f.Sites[0]
			}
			return ""
		}),
		formula.Func1("positions(parts)", "The literals 0, 1 and so on, one for each of some relations.", func(_ env, parts rels) (numbers list) {
			for i := range parts {
				numbers = append(numbers, algebra.Int(int64(i)))
			}
			return numbers
		}),
		formula.Func1("by_site(parts)", "The parts, with those that are stored at the same sites made one union.", bySite),
		formula.Func1("scattered_rows(r)", "The rows of the largest table under r that is cut into fragments, or of the tables under a union; else 0.",
			func(_ env, r rel) float64 { return scatteredRows(r, false) }),
		formula.Func1("branches(r)", "How many relations like r it takes to cover the fragments that the query reads: 1, unless r is over a part of a union.", branches),
		formula.Func0("products_allowed()", "The search was asked to consider products.", func(e env) bool { return e.Products }),
		formula.Func1("rows(r)", "The estimated rows of r.", func(e env, r rel) float64 { return e.Host.Rows(r) }),
		formula.Func2("width(r, xs)", "The estimated bytes of the columns of r that xs read.",
			func(e env, r rel, xs list) float64 { return e.Host.Width(r, r.Columns().Within(xs.Reads())) }),
		formula.Func2("distinct_values(r, xs)", "The estimated different values of the columns of r that xs read.",
			func(e env, r rel, xs list) float64 { return e.Host.Distinct(r, r.Columns().Within(xs.Reads())) }),
	}
}

var indexKinds = []string{"secondary", "clustered", "ordered", "link"}

func fragments(_ env, t rel) rels {
	if t.Op != algebra.Global {
		return rels{t}
	}
	var best algebra.Slice
	most := -1
	for _, slice := range t.Source.Table.Slices {
		if n := len(t.Source.Refs(slice.Columns).Within(t.ColumnSet())); n > most {
			best, most = slice, n
		}
	}
	scans := make(rels, len(best.Fragments))
	for i, fragment := range best.Fragments {
		scans[i] = algebra.NewScan(t.Source, fragment)
	}
	return scans
}

func rowKey(t rel) list {
	if t.Op != algebra.Global || len(t.Source.Table.Slices) < 2 {
		return nil
	}
	return t.Source.Refs(t.Source.Table.Keys[0])
}

func rekeyed(e env, t rel, columns list) rel {
	key := rowKey(t)
	if key == nil {
		return t
	}
	// The columns that stay behind are renewed too, or a fragment that holds them would expose them a second time.
	kept := columns.Reads().Minus(key.Reads())
	twin := &algebra.Source{Table: t.Source.Table, Alias: t.Source.Alias + "_2", Columns: slices.Clone(t.Source.Columns)}
	for i, c := range twin.Columns {
		if !kept.Has(c) {
			twin.Columns[i] = e.Columns.Derived(algebra.Mix(c.Ref().Hash(), columns.Hash()), twin.Alias, c.Name, c.Type)
			twin.Columns[i].Source = cmp.Or(twin.Columns[i].Source, twin)
		}
	}
	whole := algebra.NewGlobal(twin)
	return whole.Restrict(slices.Concat(rowKey(whole), t.Columns().Within(kept)))
}

func seeks(_ env, index scalar, p list, r rel) bool {
	if index.Op != algebra.IndexRef {
		return false
	}
	for _, conjunct := range p {
		if bounds, _ := conjunct.Seeks(index.Args[0].Args[0].Column, r.ColumnSet()); bounds {
			return true
		}
	}
	return false
}

func bySite(e env, parts rels) rels {
	var room [512]bool
	taken := room[:]
	if !slices.ContainsFunc(parts, func(part rel) (shared bool) {
		home := e.Host.Home(part) + 1
		taken = append(taken, make([]bool, max(home+1-len(taken), 0))...)
		shared, taken[home] = taken[home], home != 1
		return shared
	}) {
		return parts
	}
	var groups []rels
	positions := map[int]int{}
	for _, part := range parts {
		home := e.Host.Home(part)
		if at, seen := positions[home]; seen && home != 0 {
			groups[at] = append(groups[at], part)
		} else {
			positions[home], groups = len(groups), append(groups, rels{part})
		}
	}
	unions := make(rels, len(groups))
	for i, group := range groups {
		unions[i] = algebra.New(algebra.UnionAll, algebra.Subs{}, group...)
	}
	return unions
}

func scatteredRows(r rel, underUnion bool) (rows float64) {
	switch r = r.Representative(); {
	case r.Fragment != nil:
		if table := r.Source.Table; underUnion || len(table.Fragments) > len(table.Slices) {
			return max(table.Statistics.Rows, 1)
		}
	case r.Op == algebra.Aggregate || r.Op == algebra.Distinct:
		if !underUnion {
			return 0
		}
	}
	for _, input := range r.Inputs {
		rows = max(rows, scatteredRows(input, underUnion || r.Op == algebra.UnionAll))
	}
	return rows
}

func branches(e env, r rel) float64 {
	most := 1.0
	for source, scans := range r.Scans() {
		most = max(most, float64(e.Scans[source])/float64(scans))
	}
	return most
}
