package catalog

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

const (
	sampleRows      = 5000
	sketchSize      = 16384
	leastMemory     = 256 // of either, however many fragments there are
	maxCommonValues = 100
	maxBuckets      = 100
	// Fewer rows than this lie on a page or two, in whatever order.
	leastCorrelated = 100
)

// survey measures a stream of rows in bounded memory, with the same result each time. Rows, NULLs, widths and
// extremes are exact. Distinct values come from a sketch and the distribution from a sample, both exact until full.
type survey struct {
	table      *algebra.Table
	columns    []columnSurvey
	rows       int
	sample     [][]algebra.Datum
	places     []float64 // of the sample's rows among all
	sampleSize int
	random     *rand.Rand
}

type columnSurvey struct {
	axis
	present, bytes int
	min, max       algebra.Datum
	distinct       sketch
}

// newSurvey starts one of some surveys that share the memory for a table.
func newSurvey(t *algebra.Table, columns []int, sharers int) *survey {
	s := &survey{table: t, sampleSize: max(sampleRows/sharers, leastMemory), random: rand.New(rand.NewPCG(1, 2))}
	for _, position := range columns {
		distinct := sketch{size: max(sketchSize/sharers, leastMemory), hashes: map[uint64]struct{}{}}
		s.columns = append(s.columns, columnSurvey{axis: axis{t.Columns[position]}, distinct: distinct})
	}
	return s
}

// mark is a value's hash, and whether a fragment's survey has had the value before.
type mark struct {
	hash     uint64
	repeated bool
}

func (s *survey) add(values []algebra.Datum, marks []mark, isWhole bool) {
	s.rows++
	if len(s.sample) < s.sampleSize {
		s.sample, s.places = append(s.sample, slices.Clone(values)), append(s.places, float64(s.rows))
	} else if i := s.random.IntN(s.rows); i < s.sampleSize {
		copy(s.sample[i], values)
		s.places[i] = float64(s.rows)
	}
	for i := range s.columns {
		c := &s.columns[i]
		value := &values[c.ID]
		if value.Null {
			continue
		}
		c.present++
		c.bytes += len(value.Text)
		// A value that this sketch holds has been compared already, and what a fragment has had, its table has.
		if m := &marks[c.ID]; isWhole && m.repeated || !c.distinct.add(m.hash) {
			m.repeated = true
			continue
		}
		if c.present == 1 || c.compare(value, &c.min) < 0 {
			c.min = *value
		}
		if c.present == 1 || c.compare(value, &c.max) > 0 {
			c.max = *value
		}
	}
}

// report fills in the figures that are not stated.
func (s *survey) report(into *algebra.Statistics) {
	fill(&into.Rows, float64(s.rows))
	for i := range s.columns {
		c := &s.columns[i]
		found := algebra.ColumnStatistics{
			Distinct: min(c.distinct.count(), float64(c.present)),
			Nulls:    float64(s.rows-c.present) / float64(max(s.rows, 1)),
			Width:    c.width(),
			Domain:   algebra.Unstated,
			// Empty, not absent, so that a fragment does not take its table's.
			Common: []algebra.CommonValue{}, Histogram: []algebra.Datum{},
		}
		if isKey(s.table, c.ID) {
			found.Distinct = float64(c.present)
		}
		if c.present > 0 {
			counts := s.sampled(c.axis, min(int(found.Distinct), len(s.sample)))
			found.Common = s.commonValues(counts, found.Distinct)
			if hasBounds(c.Type) {
				low, high := c.min, c.max
				found.Min, found.Max, found.Histogram = &low, &high, histogram(counts, low, high)
				found.Correlation = correlation(counts)
			}
		}
		fillColumn(&into.Columns[c.ID], found)
	}
}

// width gives the average bytes of a value: as PostgreSQL stores it if its type has one size, else of its text.
func (c *columnSurvey) width() float64 {
	switch c.Type.Kind {
	case algebra.KindBool:
		return 1
	case algebra.KindDate:
		return 4
	case algebra.KindTimestamp:
		return 8
	case algebra.KindInterval:
		return 16
	case algebra.KindInt, algebra.KindFloat:
		return float64(c.Type.Size)
	}
	if c.present == 0 {
		return algebra.Unstated
	}
	return float64(c.bytes) / float64(c.present)
}

type valueCount struct {
	value *algebra.Datum
	count int
	// places and squares add up the places of the rows that have it, and their squares.
	places, squares float64
}

// sampled counts a column's values in the sample, in rising order.
func (s *survey) sampled(a axis, expected int) []valueCount {
	counts := make([]valueCount, 0, expected)
	places := make(map[string]int, expected)
	for at, row := range s.sample {
		value := &row[a.ID]
		if value.Null {
			continue
		}
		text := spelling(a.Type, *value)
		i, ok := places[text]
		if !ok {
			i, counts = len(counts), append(counts, valueCount{value: value})
			places[text] = i
		}
		c, place := &counts[i], s.places[at]
		c.count, c.places, c.squares = c.count+1, c.places+place, c.squares+place*place
	}
	slices.SortFunc(counts, func(x, y valueCount) int { return a.compare(x.value, y.value) })
	return counts
}

func total(counts []valueCount) (n int) {
	for _, c := range counts {
		n += c.count
	}
	return n
}

// correlation gives Pearson's, of the values' ranks with their rows' places, or 0 where chance could explain it.
func correlation(counts []valueCount) float64 {
	n := float64(total(counts))
	if n < leastCorrelated || len(counts) < 2 {
		return 0
	}
	var passed, places, squares, rankSquares, products float64
	for _, c := range counts {
		rank := passed + float64(c.count)/2 - n/2 // the ranks' mean is 0
		passed, places, squares = passed+float64(c.count), places+c.places, squares+c.squares
		rankSquares, products = rankSquares+rank*rank*float64(c.count), products+rank*c.places
	}
	if r := products / math.Sqrt(rankSquares*(squares-places*places/n)); math.Abs(r) > 4/math.Sqrt(n) {
		return math.Round(100*r) / 100
	}
	return 0
}

// commonValues keeps every value where there are few and all were seen, and else those that stand out from the
// average by more than the sample's noise.
func (s *survey) commonValues(counts []valueCount, distinct float64) []algebra.CommonValue {
	threshold := 0.0
	if distinct > maxCommonValues || distinct > float64(len(counts)) {
		threshold = float64(total(counts)) / distinct
		if len(s.sample) < s.rows {
			threshold += 4*math.Sqrt(threshold) + 3
		}
	}
	common := []algebra.CommonValue{}
	for _, c := range counts {
		if float64(c.count) > threshold {
			common = append(common, algebra.CommonValue{Value: *c.value, Fraction: float64(c.count) / float64(len(s.sample))})
		}
	}
	slices.SortStableFunc(common, func(a, b algebra.CommonValue) int { return cmp.Compare(b.Fraction, a.Fraction) })
	return slices.Clone(common[:min(len(common), maxCommonValues)])
}

func histogram(counts []valueCount, low, high algebra.Datum) []algebra.Datum {
	if len(counts) < 2 {
		return []algebra.Datum{}
	}
	last := total(counts) - 1
	buckets := min(last, maxBuckets)
	bounds := []algebra.Datum{low}
	passed := 0
	for _, c := range counts {
		passed += c.count
		for len(bounds) < buckets && len(bounds)*last/buckets < passed {
			bounds = append(bounds, *c.value)
		}
	}
	return append(bounds, high)
}

// sketch counts distinct values by adaptive sampling: it keeps the hashes that end in `level` zero bits, and raises
// the level when it is full.
type sketch struct {
	hashes      map[uint64]struct{}
	size, level int
}

// add reports whether the value may be new.
func (s *sketch) add(hash uint64) bool {
	if bits.TrailingZeros64(hash) < s.level {
		return true
	}
	if _, held := s.hashes[hash]; held {
		return false
	}
	s.hashes[hash] = struct{}{}
	for len(s.hashes) > s.size {
		s.level++
		maps.DeleteFunc(s.hashes, func(h uint64, _ struct{}) bool { return bits.TrailingZeros64(h) < s.level })
	}
	return true
}

func (s *sketch) count() float64 { return math.Ldexp(float64(len(s.hashes)), s.level) }
