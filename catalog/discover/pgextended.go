package discover

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// extendedStats is a row of pg_stats_ext: what CREATE STATISTICS has gathered.
type extendedStats struct {
	Columns []string
	// Names has the names of all the table's columns by their numbers, in which Distinct and Dependencies are written,
	// as in "1, 2" and "1 => 2".
	Names                  map[string]string
	Distinct, Dependencies map[string]float64
	Common                 [][]*string
	Fractions              []float64
}

// readExtendedStats comes after the figures of single columns.
func readExtendedStats(ctx context.Context, conn site.Conn, name []string, t *algebra.Table, into *algebra.Statistics) error {
	rows, err := texts(ctx, conn, 1, `SELECT json_build_object('Columns', attnames, 'Distinct', n_distinct::text::json,
			'Dependencies', dependencies::text::json, 'Common', most_common_vals, 'Fractions', most_common_freqs,
			'Names', (SELECT json_object_agg(attnum, attname) FROM pg_attribute WHERE attrelid = c.oid))
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_stats_ext ON schemaname = nspname AND tablename = relname
		WHERE c.oid = `+regclass(name)+` ORDER BY statistics_name`)
	for _, row := range rows {
		var stats extendedStats
		if json.Unmarshal([]byte(row[0]), &stats) == nil { // a later server may write them in another way
			stats.addTo(t, into)
		}
	}
	return err
}

func (s extendedStats) addTo(t *algebra.Table, into *algebra.Statistics) {
	for _, numbers := range slices.Sorted(maps.Keys(s.Distinct)) {
		if g := groupOf(t, into, s.named(numbers)); g != nil {
			g.Distinct = s.Distinct[numbers]
		}
	}
	// In the share of the rows where one column settles another, the two have as many values as the first.
	for _, dependency := range slices.Sorted(maps.Keys(s.Dependencies)) {
		names, degree := s.named(dependency), s.Dependencies[dependency]
		if g := groupOf(t, into, names); g != nil && len(names) == 2 && len(s.Distinct) == 0 {
			first, second := into.Columns[columnIndex(t, names[0])].Distinct, into.Columns[columnIndex(t, names[1])].Distinct
			if distinct := min(first/(degree+(1-degree)/second), into.Rows); min(first, second) > 0 && (g.Distinct < 0 || distinct < g.Distinct) {
				g.Distinct = distinct
			}
		}
	}
	if g := groupOf(t, into, s.Columns); g != nil && g.Common == nil && len(s.Common) == len(s.Fractions) {
		for i, texts := range s.Common {
			if values, ok := s.parse(t, g.Columns, texts); ok {
				g.Common = append(g.Common, algebra.CommonCombination{Values: values, Fraction: s.Fractions[i]})
			}
		}
	}
	into.Groups = slices.DeleteFunc(into.Groups, func(g algebra.ColumnGroup) bool { return g.Distinct < 0 && g.Common == nil })
}

func (s extendedStats) named(numbers string) (names []string) {
	for number := range strings.FieldsFuncSeq(numbers, func(r rune) bool { return strings.ContainsRune(", =>", r) }) {
		names = append(names, s.Names[number])
	}
	return names
}

func (s extendedStats) parse(t *algebra.Table, columns []int, texts []*string) (values []algebra.Datum, ok bool) {
	if len(texts) != len(columns) { // some are of expressions
		return nil, false
	}
	for _, position := range columns {
		value, err := algebra.Datum{Null: true}, error(nil)
		if text := texts[slices.Index(s.Columns, t.Columns[position].Name)]; text != nil {
			value, err = algebra.ParseDatum(t.Columns[position].Type, *text)
		}
		if values = append(values, value); err != nil {
			return nil, false
		}
	}
	return values, true
}

func columnIndex(t *algebra.Table, name string) int {
	return slices.IndexFunc(t.Columns, func(c *algebra.Column) bool { return c.Name == name })
}

// groupOf finds or adds the group of some columns. It gives nil unless they are several of the table's.
func groupOf(t *algebra.Table, in *algebra.Statistics, names []string) *algebra.ColumnGroup {
	var columns []int
	for _, name := range names {
		columns = append(columns, columnIndex(t, name))
	}
	if slices.Sort(columns); len(columns) < 2 || columns[0] < 0 {
		return nil
	}
	i := slices.IndexFunc(in.Groups, func(g algebra.ColumnGroup) bool { return slices.Equal(g.Columns, columns) })
	if i < 0 {
		i, in.Groups = len(in.Groups), append(in.Groups, algebra.ColumnGroup{Columns: columns, Distinct: algebra.Unstated})
	}
	return &in.Groups[i]
}
