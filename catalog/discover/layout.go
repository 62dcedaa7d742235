package discover

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// catalogFile spells the sites, and where each table is.
func (im *importer) catalogFile(hasStatistics bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "version: 1\nschema: %s\n", SchemaFile)
	if hasStatistics {
		fmt.Fprintf(&b, "statistics: %s\n", StatisticsFile)
	}
	if len(im.searchPath) > 0 && !slices.Equal(im.searchPath, []string{"public"}) {
		fmt.Fprintf(&b, "search_path: %s\n", wordList(im.searchPath, sqlgen.QuoteName))
	}
	b.WriteString("sites:\n")
	for _, s := range im.Sources {
		fmt.Fprintf(&b, "  %s: {dsn: %s%s}\n", word(s.Site), strconv.Quote(s.savedDSN()), settings(im.locales[s.Site]))
	}
	b.WriteString("tables:\n")
	taken := map[string]bool{}
	for _, g := range im.tables {
		taken[strings.ToLower(g.name)] = true
	}
	for _, g := range im.tables {
		name := word(sqlName(g.schema, g.name))
		if whole := g.pieces[0]; len(g.pieces) == 1 && len(whole.where) == 0 {
			fmt.Fprintf(&b, "  %s: {%s}\n", name, whole.place(sqlName(g.schema, g.name)))
			continue
		}
		fmt.Fprintf(&b, "  %s:\n    partitioned: true\n    fragments:\n", name)
		for _, p := range g.pieces {
			name := p.freeName(taken)
			fmt.Fprintf(&b, "      %s: {where: %s, %s%s}\n", word(name), strconv.Quote(condition(p.where)), p.place(name), p.ownIndexes(g.table()))
		}
	}
	return b.String()
}

func settings(locale algebra.Locale) (text string) {
	locale = locale.Spelt()
	for _, setting := range [][2]string{{"collation", locale.Collation}, {"ctype", locale.CType}, {"time_zone", locale.TimeZone}} {
		if setting[1] != algebra.UnknownSetting {
			text += ", " + setting[0] + ": " + strconv.Quote(setting[1])
		}
	}
	return text
}

func wordList[T any](items []T, spell func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(spell(item))
	}
	return "[" + strings.Join(words, ", ") + "]"
}

// freeName takes the piece's own name, or else one with its site and then a number.
func (p piece) freeName(taken map[string]bool) string {
	name := identifier(p.storedAs[len(p.storedAs)-1])
	if taken[name] {
		name += "_" + identifier(p.sites[0])
	}
	for stem, n := name, 2; taken[name]; n++ {
		name = stem + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

func (p piece) place(name string) string {
	text := "at: " + word(p.sites[0])
	if len(p.sites) > 1 {
		text = "at: " + wordList(p.sites, strings.Clone)
	}
	if stored := sqlgen.PostgreSQL.TableName(p.storedAs...); stored != name {
		text += ", table: " + word(stored)
	}
	if p.partitions != nil {
		text += ", partitions: " + wordList(p.partitions, func(p sql.Partition) string { return sqlName(p.Schema, p.Name) })
	}
	return text
}

func (p piece) ownIndexes(t *algebra.Table) (text string) {
	var secondary []string
	for _, index := range p.indexes {
		columns := make([]string, len(index.Columns))
		for i, position := range index.Columns {
			name := t.Columns[position].Name
			if index.Descending != nil && index.Descending[i] {
				name += " desc"
			}
			columns[i] = word(name)
		}
		if list := "[" + strings.Join(columns, ", ") + "]"; index.Kind == algebra.Clustered && text == "" {
			text = ", clustered: " + list
		} else {
			secondary = append(secondary, list)
		}
	}
	if secondary != nil {
		text += ", indexes: [" + strings.Join(secondary, ", ") + "]"
	}
	return text
}

// word spells text for YAML, in quotes unless it is plainly a name.
func word(text string) string {
	if undotted := strings.ReplaceAll(text, ".", "_"); identifier(undotted) == undotted && text[0] != '.' && text != "null" {
		return text
	}
	return strconv.Quote(text)
}

// identifier makes a name of lower-case letters, digits and underscores.
func identifier(text string) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(text))
	if name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}
