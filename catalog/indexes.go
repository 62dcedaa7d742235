package catalog

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// readIndexes adds the access paths of a table's or a fragment's entry to those that it inherits.
func (l *loader) readIndexes(t *algebra.Table, stored []int, entry *node, inherited []*algebra.Index) []*algebra.Index {
	indexes := slices.DeleteFunc(slices.Clone(inherited), func(index *algebra.Index) bool {
		return !containsAll(stored, index.Columns)
	})
	add := func(n *node, kind algebra.IndexKind, suffix string) {
		index := l.readIndex(t, n)
		switch {
		case index == nil:
		case !containsAll(stored, index.Columns):
			l.fail(n, "the fragment does not store all of (%s)", listColumns(t, index.Columns))
		case kind == algebra.Link && !isForeignKey(t, index.Columns):
			l.fail(n, "a link follows a foreign key, and %s (%s) is none", t.Name, listColumns(t, index.Columns)).Hint =
				"declare it with `references`"
		default:
			index.Kind, index.Name = kind, indexName(t, index.Columns, suffix)
			indexes = withIndex(indexes, index)
		}
	}
	for _, n := range each(entry.get("indexes")) {
		add(n, algebra.Secondary, "idx")
	}
	for _, n := range each(entry.get("links")) {
		add(n, algebra.Link, "link")
	}
	switch clustered, ordered := entry.get("clustered"), entry.get("ordered"); {
	case clustered != nil && ordered != nil:
		l.fail(ordered, "rows are stored in one order: give `clustered` or `ordered`, not both")
	case clustered != nil:
		add(clustered, algebra.Clustered, "idx")
	case ordered != nil:
		add(ordered, algebra.OrderedFile, "order")
	}
	return indexes
}

// readIndex reads a column or a list of them, each perhaps followed by asc or desc.
func (l *loader) readIndex(t *algebra.Table, n *node) *algebra.Index {
	names := &node{kind: listNode, source: n.source, offset: n.offset}
	var descending []bool
	for _, item := range each(n) {
		space := strings.LastIndexByte(item.text, ' ')
		direction := strings.ToLower(item.text[space+1:])
		directed := space > 0 && (direction == "asc" || direction == "desc")
		if directed {
			item = item.withText(item.text[:space])
		}
		names.items, descending = append(names.items, item), append(descending, directed && direction == "desc")
	}
	index := &algebra.Index{Columns: l.columns(t, names)}
	if index.Columns == nil {
		return nil
	}
	if slices.Contains(descending, true) {
		index.Descending = descending
	}
	return index
}

func indexName(t *algebra.Table, columns []int, suffix string) string {
	return t.Name + "_" + strings.Join(columnNames(t, columns), "_") + "_" + suffix
}

func isForeignKey(t *algebra.Table, columns []int) bool {
	return slices.ContainsFunc(t.ForeignKeys, func(key algebra.ForeignKey) bool {
		return len(key.Columns) == len(columns) && containsAll(key.Columns, columns)
	})
}

// withIndex gives a new list that has an index too. Two trees on the same columns become one, and a new order of
// the rows displaces the old.
func withIndex(indexes []*algebra.Index, added *algebra.Index) []*algebra.Index {
	isTree := func(kind algebra.IndexKind) bool { return kind == algebra.Secondary || kind == algebra.Clustered }
	reorders := added.Kind == algebra.Clustered || added.Kind == algebra.OrderedFile
	var result []*algebra.Index
	merged := false
	for _, old := range indexes {
		index := *old
		if reorders && index.Kind == algebra.OrderedFile {
			continue
		}
		if reorders && index.Kind == algebra.Clustered {
			index.Kind = algebra.Secondary
		}
		if !merged && (index.Kind == added.Kind || isTree(index.Kind) && isTree(added.Kind)) &&
			slices.Equal(index.Columns, added.Columns) && slices.Equal(index.Descending, added.Descending) {
			index.Kind, index.Unique, merged = max(index.Kind, added.Kind), index.Unique || added.Unique, true
		}
		result = append(result, &index)
	}
	if merged {
		return result
	}
	index := *added
	for slices.ContainsFunc(result, func(other *algebra.Index) bool { return other.Name == index.Name }) {
		index.Name += "1"
	}
	return append(result, &index)
}
