package catalog

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// StatisticsFile gives the rows and the measurable figures of all tables and fragments, as the text of a statistics
// file with a line for each column. What is [algebra.Unstated] is left out.
func (c *Catalog) StatisticsFile() string {
	var entries []string
	add := func(name string, t *algebra.Table, stored []int, s *algebra.Statistics) {
		if s.Rows == algebra.Unstated && s.Sample == nil {
			return
		}
		var columns []string
		for _, position := range stored {
			if figures := spellFigures(t.Columns[position].Type, s.Columns[position]); figures != "" {
				columns = append(columns, "\n    "+jsonString(t.Columns[position].Name)+": {"+figures+"}")
			}
		}
		entry := "\n  " + jsonString(name) + ": {"
		if s.Rows != algebra.Unstated {
			entry += `"rows": ` + strconv.FormatFloat(s.Rows, 'f', -1, 64) + ", "
		}
		if entry += `"columns": {` + strings.Join(columns, ",") + "\n  }"; len(s.Groups) > 0 {
			entry += spellGroups(t, s.Groups)
		}
		if s.Sample != nil && s == t.Statistics {
			entry += spellSample(t, s.Sample)
		}
		entries = append(entries, entry+"}")
	}
	for _, t := range c.Tables {
		add(nameInFile(t), t, allColumns(t), t.Statistics)
		for _, f := range t.Fragments {
			// In the file, a name that a table has too would mean the table.
			if f.Statistics != t.Statistics && c.tableNamed(f.Name) == nil {
				add(f.Name, t, f.Columns, f.Statistics)
			}
		}
	}
	return "{" + strings.Join(entries, ",") + "\n}\n"
}

func nameInFile(t *algebra.Table) string {
	return sqlgen.PostgreSQL.TableName(nameAtSite(t.Schema, t.Name)...)
}

func spellFigures(t algebra.Type, s algebra.ColumnStatistics) string {
	var figures []string
	add := func(name, text string) { figures = append(figures, `"`+name+`": `+text) }
	number := func(name string, figure float64) {
		if figure != algebra.Unstated {
			add(name, spellFigure(figure))
		}
	}
	number("distinct", s.Distinct)
	number("nulls", s.Nulls)
	number("width", s.Width)
	if s.Correlation != 0 {
		add("correlation", spellFigure(s.Correlation))
	}
	if s.Min != nil && s.Max != nil {
		add("min", spellValue(t, *s.Min))
		add("max", spellValue(t, *s.Max))
	}
	// An empty list is kept: it stops a fragment from taking its table's.
	if s.Common != nil {
		add("mcv", spellList(s.Common, func(c algebra.CommonValue) string {
			return "[" + spellValue(t, c.Value) + ", " + spellFigure(c.Fraction) + "]"
		}))
	}
	if s.Histogram != nil {
		add("histogram", spellList(s.Histogram, func(bound algebra.Datum) string { return spellValue(t, bound) }))
	}
	return strings.Join(figures, ", ")
}

func spellList[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func spellFigure(figure float64) string {
	if figure == float64(int64(figure)) {
		return strconv.FormatInt(int64(figure), 10)
	}
	return strconv.FormatFloat(figure, 'g', 6, 64)
}

func spellValue(t algebra.Type, value algebra.Datum) string {
	if (t.IsNumber() || t.Kind == algebra.KindBool) && json.Valid([]byte(value.Text)) { // NaN and Infinity are not
		return value.Text
	}
	return jsonString(value.Text)
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // a string always has a spelling
	return string(quoted)
}
