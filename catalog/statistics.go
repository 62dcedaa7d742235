package catalog

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

var (
	figureKeys = []string{"distinct", "nulls", "width", "domain", "min", "max", "mcv", "histogram", "correlation", "custom"}
	// columnKeys are those of a column under `tables`, where it is also declared.
	columnKeys = slices.Concat([]string{"type", "not_null", "references"}, figureKeys)
)

func (l *loader) readInlineStatistics(t *algebra.Table) {
	d := l.drafts[t]
	l.number(d.entry.get("rows"), notNegative, &t.Statistics.Rows)
	names, entries := l.entries(d.entry.get("columns"))
	for i, name := range names {
		if position := columnNamed(t, name.text); position >= 0 && entries[i].kind != scalarNode {
			l.allow(entries[i], columnKeys...)
			l.readFigures(t.Columns[position], entries[i], &t.Statistics.Columns[position])
		}
	}
	for i, f := range t.Fragments {
		l.readStatistics(t, d.fragments[i].get("rows"), d.fragments[i].get("statistics"), f.Statistics)
	}
}

func forgetStatistics(t *algebra.Table) {
	*t.Statistics = *algebra.NoStatistics(len(t.Columns))
	for _, f := range t.Fragments {
		*f.Statistics = *algebra.NoStatistics(len(t.Columns))
	}
}

// readStatisticsFile comes after the inline figures, and so overrides them.
func (l *loader) readStatisticsFile(path *node) {
	src, ok := l.readFile(path)
	if !ok {
		return
	}
	names, entries := l.entries(l.readJSON(src))
	for i, name := range names {
		entry := entries[i]
		l.allow(entry, "rows", "columns", "groups", "sample")
		if t := l.tableNamed(name.text); t != nil {
			l.readStatistics(t, entry.get("rows"), entry.get("columns"), t.Statistics)
			if l.readGroups(t, entry.get("groups"), t.Statistics); entry.get("sample") != nil {
				l.noteSample(t, entry.get("sample"))
			}
		} else if f := l.Fragment(name.text); f != nil {
			l.readStatistics(f.Table, entry.get("rows"), entry.get("columns"), f.Statistics)
			l.readGroups(f.Table, entry.get("groups"), f.Statistics)
		} else if !l.schemaIsPartial {
			l.unknown(name, "table or fragment", func() []string { return append(l.Names(), l.fragmentNames()...) })
		}
	}
}

func (l *loader) readStatistics(t *algebra.Table, rows, columns *node, into *algebra.Statistics) {
	l.number(rows, notNegative, &into.Rows)
	names, entries := l.entries(columns)
	for i, name := range names {
		l.allow(entries[i], figureKeys...)
		if position := l.column(t, name); position >= 0 {
			l.readFigures(t.Columns[position], entries[i], &into.Columns[position])
		}
	}
}

func (l *loader) readFigures(c *algebra.Column, entry *node, into *algebra.ColumnStatistics) {
	l.number(entry.get("distinct"), notNegative, &into.Distinct)
	l.number(entry.get("nulls"), fraction, &into.Nulls)
	l.number(entry.get("width"), notNegative, &into.Width)
	l.number(entry.get("domain"), notNegative, &into.Domain)
	l.number(entry.get("correlation"), signedFraction, &into.Correlation)
	l.custom(entry.get("custom"), &into.Custom)
	// Figures copied from a database order text by its collation, so text is put in order and not refused.
	order := func(a, b algebra.Datum) int { return algebra.CompareData(c.Type.Kind, a, b) }
	isOrderOurs := hasOrder(c.Type) && !c.Type.IsText()

	if value, ok := l.readValue(c, entry.get("min")); ok {
		into.Min = &value
	}
	if value, ok := l.readValue(c, entry.get("max")); ok {
		into.Max = &value
		if into.Min != nil && order(*into.Min, value) > 0 {
			if isOrderOurs {
				l.fail(entry.get("max"), "max is below min")
			}
			into.Min, into.Max = into.Max, into.Min
		}
	}
	if histogram := entry.get("histogram"); histogram != nil {
		into.Histogram = make([]algebra.Datum, 0, len(histogram.items))
		for _, bound := range each(histogram) {
			if value, ok := l.readValue(c, bound); ok {
				into.Histogram = append(into.Histogram, value)
			}
		}
		if len(each(histogram)) == 1 || isOrderOurs && !slices.IsSortedFunc(into.Histogram, order) {
			l.fail(histogram, "a histogram is two or more bounds in rising order")
		}
		slices.SortFunc(into.Histogram, order)
	}
	if pairs := entry.get("mcv"); pairs != nil {
		into.Common = l.readCommonValues(c, pairs)
	}
}

func (l *loader) readCommonValues(c *algebra.Column, pairs *node) []algebra.CommonValue {
	const roundedWhole = 1.01
	all := make([]algebra.CommonValue, 0, len(pairs.items))
	total := 0.0
	for _, pair := range each(pairs) {
		if pair.kind != listNode || len(pair.items) != 2 {
			l.fail(pair, "expected a value and its fraction of the rows, as in mcv: [[Manager, 0.02]]")
			return nil
		}
		var common algebra.CommonValue
		common.Value, _ = l.readValue(c, pair.items[0])
		l.number(pair.items[1], fraction, &common.Fraction)
		all, total = append(all, common), total+common.Fraction
	}
	if total > roundedWhole {
		l.fail(pairs, "the fractions add up to %.3g, which is more than 1", total)
	}
	return all
}

func (l *loader) readValue(c *algebra.Column, n *node) (algebra.Datum, bool) {
	if n == nil || n.kind != scalarNode && !l.isText(n) {
		return algebra.Datum{}, false
	}
	text := n.text
	if c.Type.Kind == algebra.KindInt {
		text = withoutZeroFraction(text)
	} else if c.Type == algebra.Timestamptz {
		if instant, err := algebra.Respell(c.Type, text); err == nil {
			text = instant
		}
	}
	value, err := algebra.ParseDatum(c.Type, text)
	if err != nil {
		l.fail(n, "column %s: %v", c.Name, err)
	}
	return value, err == nil
}
