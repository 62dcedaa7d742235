package subplan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
)

// Aliases names the subplans of a localized query that are inner joins of whole tables.
type Aliases struct{ blocks []*block }

// block is the tables that inner joins put together, and the conditions between them.
type block struct {
	tables    []table
	conjuncts algebra.List
}

// table is all that a query reads for one alias, under the conditions on it alone.
type table struct {
	*algebra.Source
	rows *algebra.Rel
}

// NewAliases takes the tree that a search starts from.
func NewAliases(root *algebra.Rel) *Aliases {
	a := &Aliases{}
	a.begin(root)
	return a
}

func (a *Aliases) begin(r *algebra.Rel) {
	b := &block{}
	a.blocks = append(a.blocks, b)
	a.add(b, r)
}

func (a *Aliases) add(b *block, r *algebra.Rel) {
	if source := onlySource(r); source != nil {
		b.tables = append(b.tables, table{source, r})
		return
	}
	inside := 0
	switch {
	case r.Op == algebra.Join, r.Op == algebra.Select:
		b.conjuncts, inside = append(b.conjuncts, r.Subs[0]...), len(r.Inputs)
	case r.Op == algebra.LeftJoin, r.Op == algebra.SemiJoin, r.Op == algebra.AntiJoin, onlyDropsColumns(r):
		inside = 1
	}
	for i, input := range r.Inputs {
		if i < inside {
			a.add(b, input)
		} else {
			a.begin(input)
		}
	}
}

func onlyDropsColumns(r *algebra.Rel) bool {
	return r.Op == algebra.Project && r.Subs[0].Defined().SubsetOf(r.Inputs[0].ColumnSet())
}

// onlySource gives the use of a table that a tree puts together from its fragments and filters, or nil if it does more.
func onlySource(r *algebra.Rel) (source *algebra.Source) {
	for node := range r.All() {
		switch node.Op {
		case algebra.Select, algebra.Project, algebra.UnionAll, algebra.Join:
		case algebra.Scan:
			if source != nil && source != node.Source {
				return nil
			}
			source = node.Source
		default:
			return nil
		}
	}
	return source
}

// Key gives the key of the join of some tables, and says whether conditions connect them. A table goes by its alias, or if
// no alias fits, by its own name.
func (a *Aliases) Key(names []string) (key costfns.Key, connected bool, err error) {
	var found *block
	var tables []table
	for _, b := range a.blocks {
		switch joined, err := a.within(b, names); {
		case err != nil:
			return 0, false, err
		case joined != nil && found != nil:
			return 0, false, ambiguous(strings.Join(names, ", "))
		case joined != nil:
			found, tables = b, joined
		}
	}
	if found == nil {
		return 0, false, fmt.Errorf("no inner join of the query has just %s", strings.Join(names, ", "))
	}
	tree := tables[0].rows
	for _, t := range tables[1:] {
		tree = algebra.New(algebra.Join, algebra.Subs{}, tree, t.rows)
	}
	on := found.conjuncts.Filter(func(c *algebra.Scalar) bool { return c.Reads().SubsetOf(tree.ColumnSet()) })
	if key = costfns.KeyOf(algebra.New(algebra.Select, algebra.Subs{on}, tree)); key == 0 {
		return 0, false, fmt.Errorf("%s can have no count, as a condition has a parameter, an outer column or a volatile function", strings.Join(names, ", "))
	}
	return key, connects(on, tables), nil
}

func ambiguous(name string) error {
	return fmt.Errorf("%s is ambiguous, as the query reads it twice: give each use its own alias, or name the subplan by its key", name)
}

// within gives the tables of a block that have some names, or nil if it lacks one.
func (a *Aliases) within(b *block, names []string) (tables []table, err error) {
	for _, name := range names {
		fits, err := a.matcher(name)
		if err != nil {
			return nil, err
		}
		switch i := slices.IndexFunc(b.tables, fits); {
		case i < 0:
			return nil, nil
		case slices.ContainsFunc(b.tables[i+1:], fits):
			return nil, ambiguous(name)
		case slices.Contains(tables, b.tables[i]):
			return nil, fmt.Errorf("%s is listed twice", name)
		default:
			tables = append(tables, b.tables[i])
		}
	}
	return tables, nil
}

// matcher gives the strictest way to read a name by which some table has it.
func (a *Aliases) matcher(name string) (func(table) bool, error) {
	var all []table
	for _, b := range a.blocks {
		all = append(all, b.tables...)
	}
	for _, fits := range []func(table) bool{
		func(t table) bool { return t.Alias == name },
		func(t table) bool { return strings.EqualFold(t.Alias, name) },
		func(t table) bool { return strings.EqualFold(t.Table.Name, name) },
	} {
		if slices.ContainsFunc(all, fits) {
			return fits, nil
		}
	}
	var aliases []string
	for _, t := range all {
		aliases = append(aliases, t.Alias)
	}
	slices.Sort(aliases)
	return nil, fmt.Errorf("once rewritten, the query reads no %q, but [%s]", name, strings.Join(slices.Compact(aliases), ", "))
}

func connects(on algebra.List, tables []table) bool {
	reached := tables[0].rows.ColumnSet()
	rest := slices.Clone(tables[1:])
	for range tables {
		rest = slices.DeleteFunc(rest, func(t table) bool {
			columns := t.rows.ColumnSet()
			near := slices.ContainsFunc(on, func(c *algebra.Scalar) bool { return c.Reads().Intersects(reached) && c.Reads().Intersects(columns) })
			if near {
				reached = reached.Union(columns)
			}
			return near
		})
	}
	return len(rest) == 0
}

// Of gives the aliases that name a subplan, sorted, or nil if none do.
func (a *Aliases) Of(r *algebra.Rel, key costfns.Key) (names []string) {
	for source := range r.Scans() {
		names = append(names, source.Alias)
	}
	slices.Sort(names)
	if named, _, err := a.Key(names); err != nil || named != key {
		return nil
	}
	return names
}
