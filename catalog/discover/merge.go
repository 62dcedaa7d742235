package discover

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
	"github.com/planwright/planwright/dsl/sql"
)

// found is a table as one site defines it.
type found struct {
	site string
	sql.TableDefinition
}

// global is a table of the catalog, made of one found table or of several that have the same columns.
type global struct {
	schema, name string
	members      []found
	// These hold for all members together. Conditions read the columns of the first.
	facts   algebra.List
	keys    [][]int
	indexes []*algebra.Index
	pieces  []piece
}

// piece is a fragment to be.
type piece struct {
	sites    []string
	storedAs []string
	where    algebra.List
	// partitions are those of the stored table, if where rests on them.
	partitions []sql.Partition
	indexes    []*algebra.Index // beside the table's
}

func (g *global) table() *algebra.Table { return g.members[0].Table }

func nameParts(schema, name string) []string {
	if schema == "" {
		return []string{name}
	}
	return []string{schema, name}
}

// plainName leaves out the default schema.
func plainName(schema, name string) string {
	return strings.TrimPrefix(strings.Join(nameParts(schema, name), "."), "public.")
}

// merge decides what tables of one name at several sites are. They are copies only on the user's word, and
// fragments only if their constraints keep them apart. A guess either way could give wrong answers.
func (im *importer) merge(all []found) error {
	var names []string
	namesakes := map[string][]found{}
	for _, f := range all {
		name := plainName(f.Table.Schema, f.Table.Name)
		if namesakes[name] == nil {
			names = append(names, name)
		}
		namesakes[name] = append(namesakes[name], f)
	}
	for _, pattern := range im.Copies {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) && len(namesakes[name]) > 1 }) {
			return fmt.Errorf("--copies %s: no such table is at two sites", pattern)
		}
	}
	for _, name := range names {
		members := namesakes[name]
		var g *global
		switch {
		case len(members) == 1:
			g = newGlobal(members)
		case slices.ContainsFunc(im.Copies, func(pattern string) bool { return matches(pattern, name) }):
			if g = asCopies(members); g == nil {
				return fmt.Errorf("%s cannot be copies: its columns differ among %s", name, listSites(members))
			}
		default:
			g = im.asFragments(members)
		}
		if g != nil {
			im.tables = append(im.tables, g)
			continue
		}
		var renamed []string
		for _, m := range members {
			g := newGlobal([]found{m})
			g.schema, g.name = m.site, strings.ReplaceAll(name, ".", "_")
			im.tables, renamed = append(im.tables, g), append(renamed, g.schema+"."+g.name)
		}
		im.notef("%s is at several sites, and is imported as %s; if each has all its rows, use --copies %s",
			name, strings.Join(renamed, " and "), name)
	}
	return nil
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing, which is reported
	return matched || pattern == name
}

func listSites(members []found) string {
	sites := make([]string, len(members))
	for i, m := range members {
		sites[i] = m.site
	}
	return strings.Join(sites, ", ")
}

// newGlobal keeps what all members have in common, and gives each a piece. A partitioned table is one piece: its
// database finds the partitions, under the rights and policies of the whole, and those that are added later too.
func newGlobal(members []found) *global {
	first := members[0].Table
	g := &global{
		schema: first.Schema, name: first.Name, members: members,
		facts: first.Facts, keys: slices.Clone(first.Keys), indexes: slices.Clone(members[0].Indexes),
	}
	for _, m := range members[1:] {
		g.facts = g.facts.Filter(g.rebind(m.Table.Facts).Has)
		g.keys = slices.DeleteFunc(g.keys, func(key []int) bool {
			return !slices.ContainsFunc(m.Table.Keys, func(other []int) bool { return slices.Equal(key, other) })
		})
		g.indexes = slices.DeleteFunc(g.indexes, func(index *algebra.Index) bool { return !hasIndex(m.Indexes, index) })
	}
	for _, m := range members {
		own := g.rebind(m.Table.Facts).Filter(func(x *algebra.Scalar) bool { return !g.facts.Has(x) })
		g.pieces = append(g.pieces, piece{
			sites: []string{m.site}, storedAs: nameParts(m.Table.Schema, m.Table.Name), where: own,
			indexes: slices.DeleteFunc(slices.Clone(m.Indexes), func(index *algebra.Index) bool { return hasIndex(g.indexes, index) }),
		})
	}
	return g
}

// rebind moves a member's conditions onto the first member's columns.
func (g *global) rebind(conditions algebra.List) algebra.List {
	moved := make(algebra.List, len(conditions))
	for i, x := range conditions {
		moved[i] = x.Substitute(func(c *algebra.Column) *algebra.Scalar { return g.table().Columns[c.ID].Ref() })
	}
	return moved
}

// specialIndexes gives those that any member has, since they only hold a rewrite back.
func (g *global) specialIndexes() (indexes []algebra.SpecialIndex) {
	for _, m := range g.members {
		for _, index := range m.Table.SpecialIndexes {
			if index.Keys, index.Where = g.rebind(index.Keys), g.rebind(index.Where); !slices.ContainsFunc(indexes, index.Equal) {
				indexes = append(indexes, index)
			}
		}
	}
	return indexes
}

func hasIndex(indexes []*algebra.Index, index *algebra.Index) bool {
	return slices.ContainsFunc(indexes, func(other *algebra.Index) bool {
		return other.Kind == index.Kind && other.Unique == index.Unique &&
			slices.Equal(other.Columns, index.Columns) && slices.Equal(other.Descending, index.Descending)
	})
}

func haveSameColumns(members []found) bool {
	return !slices.ContainsFunc(members, func(m found) bool {
		return !slices.EqualFunc(m.Table.Columns, members[0].Table.Columns, func(a, b *algebra.Column) bool {
			return a.Name == b.Name && columnType(a) == columnType(b)
		})
	})
}

// asCopies gives nil if the members have other columns.
func asCopies(members []found) *global {
	if !haveSameColumns(members) {
		return nil
	}
	g := newGlobal(members)
	g.pieces = g.pieces[:1]
	g.pieces[0].where, g.pieces[0].indexes = nil, nil
	for _, m := range members[1:] {
		g.pieces[0].sites = append(g.pieces[0].sites, m.site)
	}
	return g
}

// asFragments gives nil unless no row could be at two of the sites.
func (im *importer) asFragments(members []found) *global {
	if !haveSameColumns(members) {
		return nil
	}
	g := newGlobal(members)
	var cutBy []int
	for i, m := range members {
		p, locale := &g.pieces[i], im.locales[m.site]
		var held algebra.List
		for _, partition := range m.Partitions {
			held = append(held, algebra.NewScalar(algebra.And, g.rebind(partition.Where)...))
		}
		if p.partitions = m.Partitions; held != nil {
			p.where = slices.Concat(p.where, algebra.Conjuncts(algebra.NewScalar(algebra.Or, held...)))
		}
		for j, other := range g.pieces[:i] {
			if logic.Satisfiable(slices.Concat(logic.Under(locale, p.where), logic.Under(im.locales[members[j].site], other.where))) {
				return nil
			}
		}
		cutBy = slices.AppendSeq(cutBy, p.where.Reads().IDs())
	}
	// What is unique at each site is unique in all only if its value settles the site.
	mayRepeat := func(key []int) bool {
		return slices.ContainsFunc(cutBy, func(position int) bool { return !slices.Contains(key, position) })
	}
	g.keys = slices.DeleteFunc(g.keys, mayRepeat)
	for i, index := range g.indexes {
		if index.Unique && mayRepeat(index.Columns) {
			plain := *index
			plain.Unique, g.indexes[i] = false, &plain
		}
	}
	return g
}

// foreignKeys gives those that every member has, and whose target is still a key.
func (g *global) foreignKeys(globalOf map[*algebra.Table]*global) []algebra.ForeignKey {
	return slices.DeleteFunc(slices.Clone(g.table().ForeignKeys), func(key algebra.ForeignKey) bool {
		target := globalOf[key.Target]
		isAlike := func(other algebra.ForeignKey) bool {
			return globalOf[other.Target] == target && slices.Equal(other.Columns, key.Columns) && slices.Equal(other.TargetColumns, key.TargetColumns)
		}
		isReferred := func(index *algebra.Index) bool {
			return index.Unique && slices.Equal(slices.Sorted(slices.Values(index.Columns)), slices.Sorted(slices.Values(key.TargetColumns)))
		}
		return target == nil || !slices.ContainsFunc(target.indexes, isReferred) ||
			slices.ContainsFunc(g.members, func(m found) bool { return !slices.ContainsFunc(m.Table.ForeignKeys, isAlike) })
	})
}
