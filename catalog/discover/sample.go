package discover

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
)

const (
	// A table's sample has up to mostDrawn rows. With room for fewer than fewestDrawn of each, none is kept.
	mostDrawn, fewestDrawn = 5000, 100
	// mostValues bounds those that are drawn from all tables together.
	mostValues = 1_000_000
	// widestSampled is the most bytes that a sampled column has on average.
	widestSampled = 40
	// longestChain is how many references are followed from a drawn row.
	longestChain = 5
)

// Sample adds to the statistics from [Analyze] a sample of each table, as large as a statistics file of some bytes has
// room for. Its errors are about tables that are left without one.
func Sample(ctx context.Context, c *catalog.Catalog, o AnalyzeOptions, fileBytes int) (shortfalls []error) {
	s := &sampler{analyzer: newAnalyzer(c, o), ctx: ctx}
	defer s.close()
	values := 0
	for _, t := range c.Tables {
		if table := s.newSampled(t); table != nil {
			s.tables, values = append(s.tables, table), values+len(table.columns)
		}
	}
	if s.tables == nil {
		return nil
	}
	most := min(mostDrawn, mostValues/values, max(fileBytes-len(c.StatisticsFile()), 0)/(2*values)+fewestDrawn)
	s.each("drawing rows of", func(t *sampled) error { return s.draw(t, most) })
	s.findReferences()
	for range longestChain - 1 {
		s.each("following references to", func(t *sampled) error { return s.fetch(t, s.referredTo(t)) })
	}
	s.each("counting references from", s.countReferences)

	tooLarge := func(drawn int) bool { s.keep(drawn); return len(c.StatisticsFile()) > fileBytes }
	drawn := most
	if tooLarge(most) {
		const step = 20
		drawn = (sort.Search(most/step, func(i int) bool { return tooLarge(i * step) }) - 1) * step
	}
	if drawn < fewestDrawn {
		drawn, s.shortfalls = 0, append(s.shortfalls, fmt.Errorf("a file of %d KiB has no room for samples", fileBytes>>10))
	}
	s.keep(drawn)
	return s.shortfalls
}

type sampler struct {
	*analyzer
	ctx        context.Context
	tables     []*sampled
	shortfalls []error
}

// sampled is the rows that have been read of a table.
type sampled struct {
	*algebra.Table
	source  rowSource
	columns []int
	drawn   [][]algebra.Datum
	// byKey has, for each key of one column, the row for each value that has been asked for, or nil if there is none.
	byKey      map[int]map[string][]algebra.Datum
	references []*reference
	failed     bool
}

// reference is a column that holds the values of a key.
type reference struct {
	column  int
	target  *sampled
	key     int
	fanOuts map[string]float64
}

func (s *sampler) newSampled(t *algebra.Table) *sampled {
	table := &sampled{Table: t, source: s.sourceOf(s.ctx, t), byKey: map[int]map[string][]algebra.Datum{}}
	for i, c := range t.Columns {
		isKey := slices.ContainsFunc(t.Keys, func(key []int) bool { return slices.Equal(key, []int{i}) })
		if isKey && isKeyType(c.Type) {
			table.byKey[i] = map[string][]algebra.Datum{}
		}
		if table.byKey[i] != nil || widthOf(t, i) <= widestSampled && isTestable(c.Type) {
			table.columns = append(table.columns, i)
		}
	}
	if table.source == nil || table.columns == nil || rowsOf(t) <= 0 {
		return nil
	}
	return table
}

// isTestable reports whether the estimator can try conditions on a type's values.
func isTestable(t algebra.Type) bool {
	return t.Kind != algebra.KindOther || isKeyType(t) || t == algebra.Timestamptz || t.Labels() != nil
}

func rowsOf(t *algebra.Table) (rows float64) {
	for _, f := range t.Slices[0].Fragments {
		rows += max(f.Statistics.Rows, 0)
	}
	return max(rows, t.Statistics.Rows)
}

func widthOf(t *algebra.Table, column int) float64 {
	width := t.Statistics.Columns[column].Width
	for _, f := range t.Fragments {
		width = max(width, f.Statistics.Columns[column].Width)
	}
	return width
}

func (t *sampled) value(row []algebra.Datum, column int) algebra.Datum {
	return row[slices.Index(t.columns, column)]
}

// each does one step for every table. One that fails has no sample.
func (s *sampler) each(what string, step func(*sampled) error) {
	for i, t := range s.tables {
		s.report(what, t.Table, i, len(s.tables))
		if err := cmp.Or(context.Cause(s.ctx), step(t)); err != nil {
			t.failed, s.shortfalls = true, append(s.shortfalls, fmt.Errorf("table %s has no sample: %w", t.Name, err))
		}
	}
	s.tables = slices.DeleteFunc(s.tables, func(t *sampled) bool { return t.failed })
	for _, t := range s.tables {
		t.references = slices.DeleteFunc(t.references, func(r *reference) bool { return r.target.failed })
	}
}

// draw fills a reservoir, the same each time.
func (s *sampler) draw(t *sampled, size int) error {
	random, seen := rand.New(rand.NewPCG(1, algebra.MixText(0, t.Name))), 0
	err := t.source.some(t.columns, size, func(row []algebra.Datum) {
		if seen++; len(t.drawn) < size {
			t.drawn = append(t.drawn, slices.Clone(row))
		} else if i := random.IntN(seen); i < size {
			copy(t.drawn[i], row)
		}
	})
	random.Shuffle(len(t.drawn), func(i, j int) { t.drawn[i], t.drawn[j] = t.drawn[j], t.drawn[i] })
	for key, rows := range t.byKey {
		for _, row := range t.drawn {
			rows[t.value(row, key).Text] = row
		}
	}
	return err
}

// fetch reads the rows that have some values of each key.
func (s *sampler) fetch(t *sampled, wanted map[int][]string) error {
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		rows := t.byKey[key]
		values := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(wanted[key]))), func(value string) bool { _, asked := rows[value]; return asked })
		for _, value := range values {
			rows[value] = nil
		}
		if len(values) == 0 {
			continue
		}
		if err := t.source.having(t.columns, key, values, func(row []algebra.Datum) { rows[t.value(row, key).Text] = slices.Clone(row) }); err != nil {
			return err
		}
	}
	return nil
}

// referredTo gives the values of a table's keys that the rows read so far refer to.
func (s *sampler) referredTo(target *sampled) map[int][]string {
	wanted := map[int][]string{}
	for _, t := range s.tables {
		for _, r := range t.references {
			if r.target == target {
				wanted[r.key] = append(wanted[r.key], t.valuesOf(t.drawn, r.column)...)
				for _, rows := range t.byKey {
					wanted[r.key] = append(wanted[r.key], t.valuesOf(slices.Collect(maps.Values(rows)), r.column)...)
				}
			}
		}
	}
	return wanted
}

func (t *sampled) valuesOf(rows [][]algebra.Datum, column int) (values []string) {
	for _, row := range rows {
		if row != nil && !t.value(row, column).Null {
			values = append(values, t.value(row, column).Text)
		}
	}
	return values
}

func (s *sampler) countReferences(t *sampled) (err error) {
	for _, r := range t.references {
		keys := r.target.valuesOf(r.target.drawn, r.key)
		for _, rows := range r.target.byKey {
			keys = append(keys, r.target.valuesOf(slices.Collect(maps.Values(rows)), r.key)...)
		}
		if r.fanOuts, err = t.source.count(r.column, slices.Compact(slices.Sorted(slices.Values(keys)))); err != nil {
			return err
		}
	}
	return nil
}

// keep gives each table a sample of its first drawn rows, and of those that the samples refer to.
func (s *sampler) keep(drawn int) {
	type keyValue struct {
		table *sampled
		key   int
		value string
	}
	kept := map[keyValue]bool{}
	add := func(t *sampled, row []algebra.Datum) {
		t.Statistics.Sample.Rows = append(t.Statistics.Sample.Rows, row)
		for key := range t.byKey {
			kept[keyValue{t, key, t.value(row, key).Text}] = true
		}
	}
	for _, t := range s.tables {
		t.Statistics.Sample = &algebra.Sample{Columns: t.columns, Drawn: min(drawn, len(t.drawn))}
		for _, row := range t.drawn[:t.Statistics.Sample.Drawn] {
			add(t, row)
		}
	}
	for before := -1; before != len(kept); {
		before = len(kept)
		for _, t := range s.tables {
			for _, r := range t.references {
				for _, value := range t.valuesOf(t.Statistics.Sample.Rows, r.column) {
					if partner := r.target.byKey[r.key][value]; partner != nil && !kept[keyValue{r.target, r.key, value}] {
						add(r.target, partner)
					}
				}
			}
		}
	}
	for _, t := range s.tables {
		for _, r := range t.references {
			counted := &algebra.Reference{Column: r.column, Target: r.target.Table, Key: r.key}
			for _, row := range r.target.Statistics.Sample.Rows {
				counted.FanOuts = append(counted.FanOuts, r.fanOuts[r.target.value(row, r.key).Text])
			}
			t.Statistics.Sample.References = append(t.Statistics.Sample.References, counted)
		}
	}
	for _, t := range s.tables {
		if t.Statistics.Sample.Drawn == 0 {
			t.Statistics.Sample = nil
		}
	}
}

// ForgetValues leaves of all statistics only counts and widths, and no value of any row.
func ForgetValues(c *catalog.Catalog) {
	forget := func(s *algebra.Statistics) {
		for i := range s.Columns {
			s.Columns[i].Min, s.Columns[i].Max, s.Columns[i].Common, s.Columns[i].Histogram = nil, nil, nil, nil
		}
		for i := range s.Groups {
			s.Groups[i].Common = nil
		}
		s.Sample = nil
	}
	for _, t := range c.Tables {
		forget(t.Statistics)
		for _, f := range t.Fragments {
			forget(f.Statistics)
		}
	}
}
