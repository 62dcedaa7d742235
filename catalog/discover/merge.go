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
	indexes  []*algebra.Index // beside the table's
}

func (g *global) table() *algebra.Table { return g.members[0].Table }

// nameParts leaves out the default schema.
func nameParts(schema, name string) []string {
	if schema == "" || schema == "public" {
		return []string{name}
	}
	return []string{schema, name}
}

func plainName(schema, name string) string { return strings.Join(nameParts(schema, name), ".") }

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
				return fmt.Errorf("%s cannot be copies: its columns or partitions differ among %s", name, listSites(members))
			}
		default:
			g = asFragments(members)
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

// newGlobal keeps what all members have in common, and gives each partition or whole member a piece.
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
		partitions := m.Partitions
		if len(partitions) == 0 {
			partitions = []sql.Partition{{Schema: m.Table.Schema, Name: m.Table.Name}}
		}
		for _, p := range partitions {
			g.pieces = append(g.pieces, piece{
				sites: []string{m.site}, storedAs: nameParts(p.Schema, p.Name), where: slices.Concat(own, g.rebind(p.Where)),
				indexes: slices.DeleteFunc(slices.Concat(m.Indexes, p.Indexes), func(index *algebra.Index) bool { return hasIndex(g.indexes, index) }),
			})
		}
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

func hasIndex(indexes []*algebra.Index, index *algebra.Index) bool {
	return slices.ContainsFunc(indexes, func(other *algebra.Index) bool {
		return other.Kind == index.Kind && other.Unique == index.Unique &&
			slices.Equal(other.Columns, index.Columns) && slices.Equal(other.Descending, index.Descending)
	})
}

func haveSameColumns(members []found) bool {
	return !slices.ContainsFunc(members, func(m found) bool {
		return !slices.EqualFunc(m.Table.Columns, members[0].Table.Columns, func(a, b *algebra.Column) bool {
			return a.Name == b.Name && a.Type == b.Type && m.Table.Collations[a.ID] == members[0].Table.Collations[b.ID]
		})
	})
}

// asCopies gives nil if the members are not laid out alike.
func asCopies(members []found) *global {
	if !haveSameColumns(members) {
		return nil
	}
	g := newGlobal(members)
	samePartition := func(a, b sql.Partition) bool {
		where := g.rebind(a.Where)
		return plainName(a.Schema, a.Name) == plainName(b.Schema, b.Name) &&
			len(where) == len(b.Where) && len(b.Where.Filter(where.Has)) == len(where)
	}
	partitions := members[0].Partitions
	g.pieces = g.pieces[:max(len(partitions), 1)]
	for i := range g.pieces {
		g.pieces[i].where, g.pieces[i].indexes = nil, nil
		if len(partitions) > 0 {
			g.pieces[i].where = partitions[i].Where
		}
	}
	for _, m := range members[1:] {
		if !slices.EqualFunc(m.Partitions, partitions, samePartition) {
			return nil
		}
		for i := range g.pieces {
			g.pieces[i].sites = append(g.pieces[i].sites, m.site)
		}
	}
	return g
}

// asFragments gives nil unless no row could be at two of the sites.
func asFragments(members []found) *global {
	if !haveSameColumns(members) {
		return nil
	}
	g := newGlobal(members)
	var cutBy []int
	for i, p := range g.pieces {
		for _, other := range g.pieces[:i] {
			if other.sites[0] != p.sites[0] && logic.Satisfiable(slices.Concat(p.where, other.where)) {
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
