package catalog

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// positions reads a list of a table's columns. It gives nil if one is wrong.
func (l *loader) positions(t *algebra.Table, owner *node, key string) (positions []int) {
	for _, name := range each(owner.get(key)) {
		positions = append(positions, l.column(t, name))
	}
	if positions == nil {
		l.fail(owner, "%s is missing", key)
	} else if slices.Contains(positions, -1) {
		return nil
	}
	return positions
}

// readRow reads a value for each of some columns.
func (l *loader) readRow(t *algebra.Table, columns []int, row *node) ([]algebra.Datum, bool) {
	if row.kind != listNode || len(row.items) != len(columns) {
		l.fail(row, "expected a list of %d values, one for each of the columns", len(columns))
		return nil, false
	}
	values, ok := make([]algebra.Datum, len(columns)), true
	for i := 0; ok && i < len(values); i++ {
		if values[i].Null = row.items[i].kind == nullNode; !values[i].Null {
			values[i], ok = l.readValue(t.Columns[columns[i]], row.items[i])
		}
	}
	return values, ok
}

// unreadSamples has the entries of a statistics file whose samples no query has needed yet.
type unreadSamples struct {
	mutex sync.Mutex
	// entries has all of them, and rows those whose rows are unread.
	entries, rows map[*algebra.Table]*node
	// references has the entries of those that have not been followed to their targets' samples.
	references map[*algebra.Reference]*node
	// reader notes the mistakes, and keeps them for later queries.
	reader *loader
}

// readSamples reads those of some tables, listed once for each use, and the rows through which they can be joined.
func (c *Catalog) readSamples(tables []*algebra.Table) diag.List {
	u := c.samples
	if u == nil {
		return nil
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.readRows(tables...)
	keys := map[*algebra.Table]int{} // how many columns hold each table's keys
	var sampled []*algebra.Table
	for _, t := range tables {
		if u.entries[t] == nil || t.Statistics.Sample == nil {
			continue
		}
		sampled, keys[t] = append(sampled, t), keys[t]+1
		for _, r := range t.Statistics.Sample.References {
			keys[r.Target]++
		}
	}
	for _, t := range sampled {
		for _, r := range t.Statistics.Sample.References {
			if keys[r.Target] > 1 {
				u.follow(t.Statistics.Sample, r)
			}
		}
	}
	return slices.Clip(u.reader.list)
}

// readRows reads side by side those of some tables that are unread.
func (u *unreadSamples) readRows(tables ...*algebra.Table) {
	readers := make([]*loader, len(tables))
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range tables {
		if entry := u.rows[t]; entry != nil {
			delete(u.rows, t)
			readers[i] = &loader{Catalog: u.reader.Catalog}
			reading.Go(func() error { readers[i].readSample(t, entry); return nil })
		}
	}
	_ = reading.Wait() // the readers have the mistakes
	for i, t := range tables {
		if readers[i] == nil {
			continue
		}
		all := append(u.reader.list, readers[i].list...)
		if u.reader.list = all[:min(len(all), maxFindings)]; t.Statistics.Sample != nil {
			u.readReferences(t, u.entries[t].get("references"))
		}
	}
}

func (l *loader) noteSample(t *algebra.Table, entry *node) {
	if l.allow(entry, "columns", "drawn", "rows", "references"); l.samples == nil {
		l.samples = &unreadSamples{
			entries: map[*algebra.Table]*node{}, rows: map[*algebra.Table]*node{}, references: map[*algebra.Reference]*node{}, reader: &loader{Catalog: l.Catalog},
		}
	}
	l.samples.entries[t], l.samples.rows[t] = entry, entry
}

func (l *loader) readSample(t *algebra.Table, entry *node) {
	s := &algebra.Sample{Columns: l.positions(t, entry, "columns")}
	if s.Columns == nil {
		return
	}
	for row := range eachUnread(entry.get("rows")) {
		values, ok := l.readRow(t, s.Columns, row)
		if !ok {
			return
		}
		s.Rows = append(s.Rows, values)
	}
	drawn := float64(len(s.Rows))
	if l.number(entry.get("drawn"), notNegative, &drawn); drawn > float64(len(s.Rows)) {
		l.fail(entry.get("drawn"), "the sample has only %d rows", len(s.Rows))
	} else if s.Drawn = int(drawn); s.Drawn > 0 {
		t.Statistics.Sample = s
	}
}

func (u *unreadSamples) readReferences(t *algebra.Table, entries *node) {
	l, from := u.reader, t.Statistics.Sample
	for _, entry := range each(entries) {
		l.allow(entry, "column", "table", "key", "fan_outs")
		if entry.get("column") == nil || entry.get("table") == nil || entry.get("key") == nil {
			l.fail(entry, "a reference has a column, a table and its key")
			continue
		}
		target := l.tableNamed(entry.get("table").text)
		if u.entries[target] == nil { // its entry has been taken out
			continue
		}
		r := &algebra.Reference{Column: l.column(t, entry.get("column")), Target: target, Key: l.column(target, entry.get("key"))}
		if r.Column >= 0 && r.Key >= 0 {
			from.References, u.references[r] = append(from.References, r), entry
		}
	}
}

// follow reads a reference's fan-outs, and finds its partners.
func (u *unreadSamples) follow(from *algebra.Sample, r *algebra.Reference) {
	l, entry := u.reader, u.references[r]
	if delete(u.references, r); entry == nil {
		return
	} else if u.readRows(r.Target); r.Target.Statistics.Sample == nil {
		return
	}
	for count := range eachUnread(entry.get("fan_outs")) {
		r.FanOuts = append(r.FanOuts, 0)
		l.number(count, notNegative, &r.FanOuts[len(r.FanOuts)-1])
	}
	switch to := r.Target.Statistics.Sample; {
	case !slices.Contains(from.Columns, r.Column) || !slices.Contains(to.Columns, r.Key):
		l.fail(entry, "the samples must have both the column and the key")
	case len(r.FanOuts) != len(to.Rows):
		l.fail(entry, "there are %d fan-outs for the %d rows of the sample of %s", len(r.FanOuts), len(to.Rows), r.Target.Name)
	default:
		findPartners(from, r)
	}
}

func findPartners(from *algebra.Sample, r *algebra.Reference) {
	to := r.Target.Statistics.Sample
	column, key, rows := slices.Index(from.Columns, r.Column), slices.Index(to.Columns, r.Key), make(map[string]int32, len(to.Rows))
	for i, row := range to.Rows {
		rows[row[key].Text] = int32(i) + 1
	}
	r.Partners = make([]int32, len(from.Rows))
	for i, row := range from.Rows {
		if r.Partners[i] = rows[row[column].Text] - 1; row[column].Null {
			r.Partners[i] = -1
		}
	}
}

func (l *loader) readGroups(t *algebra.Table, entries *node, into *algebra.Statistics) {
	for _, entry := range each(entries) {
		l.allow(entry, "columns", "distinct", "mcv")
		g := algebra.ColumnGroup{Columns: l.positions(t, entry, "columns"), Distinct: algebra.Unstated}
		if g.Columns == nil {
			continue
		}
		l.number(entry.get("distinct"), notNegative, &g.Distinct)
		for _, pair := range each(entry.get("mcv")) {
			if pair.kind != listNode || len(pair.items) != 2 {
				l.fail(pair, `expected values and their fraction of the rows, as in [["Oslo", "Norway"], 0.02]`)
				break
			}
			var common algebra.CommonCombination
			l.number(pair.items[1], fraction, &common.Fraction)
			common.Values, _ = l.readRow(t, g.Columns, pair.items[0])
			g.Common = append(g.Common, common)
		}
		into.Groups = append(into.Groups, g)
	}
}

func spellColumns(t *algebra.Table, positions []int) string {
	return spellList(positions, func(position int) string { return jsonString(t.Columns[position].Name) })
}

// spellRow leaves out spaces, since rows are most of a file.
func spellRow(t *algebra.Table, columns []int, row []algebra.Datum) string {
	values := make([]string, len(row))
	for i, value := range row {
		if values[i] = "null"; !value.Null {
			values[i] = spellValue(t.Columns[columns[i]].Type, value)
		}
	}
	return "[" + strings.Join(values, ",") + "]"
}

func spellSample(t *algebra.Table, s *algebra.Sample) string {
	var references, rows []string
	for _, r := range s.References {
		references = append(references, "\n    "+`{"column": `+jsonString(t.Columns[r.Column].Name)+`, "table": `+jsonString(nameInFile(r.Target))+
			`, "key": `+jsonString(r.Target.Columns[r.Key].Name)+`, "fan_outs": `+strings.ReplaceAll(spellList(r.FanOuts, spellFigure), " ", "")+"}")
	}
	for _, row := range s.Rows {
		rows = append(rows, "\n"+spellRow(t, s.Columns, row))
	}
	return `, "sample": {"columns": ` + spellColumns(t, s.Columns) + `, "drawn": ` + strconv.Itoa(s.Drawn) +
		`, "references": [` + strings.Join(references, ",") + `], "rows": [` + strings.Join(rows, ",") + "\n  ]}"
}

func spellGroups(t *algebra.Table, groups []algebra.ColumnGroup) string {
	return `, "groups": ` + spellList(groups, func(g algebra.ColumnGroup) string {
		text := "\n    " + `{"columns": ` + spellColumns(t, g.Columns)
		if g.Distinct != algebra.Unstated {
			text += `, "distinct": ` + spellFigure(g.Distinct)
		}
		if g.Common != nil {
			text += `, "mcv": ` + spellList(g.Common, func(c algebra.CommonCombination) string {
				return "[" + spellRow(t, g.Columns, c.Values) + ", " + spellFigure(c.Fraction) + "]"
			})
		}
		return text + "}"
	})
}
