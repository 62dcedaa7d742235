package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// sqlName reads a name as SQL does: parts divided by dots, in lower case unless in double quotes.
func sqlName(text string) []string {
	var parts []string
	var part strings.Builder
	quoted := false
	text = strings.TrimSpace(text)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && strings.HasPrefix(text[i:], `""`):
			part.WriteByte(c)
			i++
		case c == '"':
			quoted = !quoted
		case c == '.' && !quoted:
			parts = append(parts, part.String())
			part.Reset()
		case 'A' <= c && c <= 'Z' && !quoted:
			part.WriteByte(c - 'A' + 'a')
		default:
			part.WriteByte(c)
		}
	}
	return append(parts, part.String())
}

// qualified splits a name into its schema, or "", and the rest.
func qualified(parts []string) (schema, name string) {
	if len(parts) == 1 {
		return "", parts[0]
	}
	return parts[0], strings.Join(parts[1:], ".")
}

// tableNamed finds a table by its name as written, or else as SQL would read it.
func (c *Catalog) tableNamed(text string) *algebra.Table {
	return cmp.Or(c.relation(qualified(strings.Split(text, "."))).table, c.relation(qualified(sqlName(text))).table)
}

// columnNamed finds a column by its name as written, or else in any letter case. It gives -1 for none.
func columnNamed(t *algebra.Table, text string) int {
	if i := slices.IndexFunc(t.Columns, func(c *algebra.Column) bool { return c.Name == text }); i >= 0 {
		return i
	}
	text = strings.Join(sqlName(text), ".")
	return slices.IndexFunc(t.Columns, func(c *algebra.Column) bool { return strings.EqualFold(c.Name, text) })
}

func allColumns(t *algebra.Table) []int {
	positions := make([]int, len(t.Columns))
	for i := range positions {
		positions[i] = i
	}
	return positions
}

func columnNames(t *algebra.Table, positions []int) []string {
	names := make([]string, len(positions))
	for i, position := range positions {
		names[i] = t.Columns[position].Name
	}
	return names
}

func listColumns(t *algebra.Table, positions []int) string {
	return strings.Join(columnNames(t, positions), ", ")
}

func containsAll(set, members []int) bool {
	return !slices.ContainsFunc(members, func(member int) bool { return !slices.Contains(set, member) })
}

func (c *Catalog) fragmentNames() []string { return slices.Sorted(maps.Keys(c.fragments)) }

// column finds the column that a node names, or gives -1 after noting the mistake.
func (f *findings) column(t *algebra.Table, n *node) int {
	if n.text == "" && !f.isText(n) {
		return -1
	}
	position := columnNamed(t, n.text)
	if position < 0 {
		f.unknown(n, "column", func() []string { return columnNames(t, allColumns(t)) })
	}
	return position
}

// columns finds those that a list names. It gives nil if there is no list or it has a mistake.
func (f *findings) columns(t *algebra.Table, n *node) []int {
	var positions []int
	for _, name := range each(n) {
		position := f.column(t, name)
		if position >= 0 && slices.Contains(positions, position) {
			f.fail(name, "column %s is listed twice", name.text)
			position = -1
		}
		positions = append(positions, position)
	}
	if n != nil && positions == nil {
		f.fail(n, "expected at least one column")
	}
	if slices.Contains(positions, -1) {
		return nil
	}
	return positions
}
