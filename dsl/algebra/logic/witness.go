package logic

import (
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/planwright/planwright/dsl/algebra"
)

// Witness looks for values of the columns that make all the conjuncts TRUE, as confirmed by [Eval]. It takes NULL
// last. It may find none though some exist.
func Witness(conjuncts algebra.List) (map[*algebra.Column]algebra.Datum, bool) {
	const maxTries = 5000
	w := witnessSearch{solver: newSolver(), conjuncts: conjuncts, row: map[*algebra.Column]algebra.Datum{}, tries: maxTries}
	defer w.release()
	if !w.assumeAll(conjuncts) || !w.decide() {
		return nil, false
	}
	var columns []*algebra.Column
	conjuncts.Substitute(func(c *algebra.Column) *algebra.Scalar {
		if _, seen := w.row[c]; !seen {
			w.row[c], columns = null, append(columns, c)
		}
		return nil
	})
	w.work = max(w.work, 0) + 50*baseWork
	if !w.assign(columns) {
		return nil, false
	}
	return w.row, true
}

type witnessSearch struct {
	*solver
	conjuncts algebra.List
	row       map[*algebra.Column]algebra.Datum
	tries     int
}

// assign gives values to the columns that have none yet.
func (w *witnessSearch) assign(columns []*algebra.Column) bool {
	open := algebra.Refs(columns).Reads()
	for _, x := range w.conjuncts {
		if w.work -= x.Size() / 8; x.Reads().Intersects(open) {
			continue
		}
		if value, ok := Eval(x, func(c *algebra.Column) algebra.Datum { return w.row[c] }); !ok || !isTrue(value) {
			return false
		}
	}
	if len(columns) == 0 {
		return true
	}
	c := columns[0]
	id := w.intern(c.Ref())
	for _, value := range samples(c.Type, w.class(id).set) {
		if w.tries--; w.tries < 0 || w.work < 0 {
			return false
		}
		only := notNull.complement()
		if !value.Null {
			below, above, ok := around(&c.Type, &c.Type, &value)
			if !ok {
				continue
			}
			only = w.between(below, above)
		}
		start := w.checkpoint()
		if w.row[c] = value; w.narrow(id, only) && w.propagate() && w.assign(columns[1:]) {
			return true
		}
		w.undo(start)
	}
	return false
}

// samples gives values that are likely to be in a set, the plainest first.
func samples(t algebra.Type, set valueSet) []algebra.Datum {
	const enough = 64
	var values []algebra.Datum
	add := func(value algebra.Datum, ok bool) {
		if ok && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	l := lineOf(&t)
	for r := range set.ranges {
		if len(values) >= enough {
			break
		}
		if !l.isDiscrete() {
			for _, text := range denseSamples(t.Kind, r) {
				add(parse(t, text))
			}
			continue
		}
		at, step := cut{}, int64(1)
		if r.from != nil {
			at = *r.from
		} else if r.to != nil {
			at.n, step = r.to.n-1, -1
		}
		for i := 0; i < enough/2 && (r.to == nil || at.n < r.to.n); i++ {
			add(l.valueAt(at, t))
			at.n += step
		}
	}
	add(null, set.null)
	return values
}

// denseSamples spells the ends of a range, and values near them.
func denseSamples(kind algebra.Kind, r valueRange) []string {
	var ends []algebra.Datum
	var texts []string
	for _, end := range []*cut{r.from, r.to} {
		if end != nil {
			ends, texts = append(ends, *end.value), append(texts, end.value.Text)
		}
	}
	switch kind {
	case algebra.KindText, algebra.KindChar:
		for _, end := range ends {
			runes := []rune(end.Text)
			texts = append(texts, end.Text+"a", end.Text+"0", end.Text+"!", end.Text+" ")
			if last := len(runes) - 1; last >= 0 {
				stem := string(runes[:last])
				texts = append(texts, stem+string(runes[last]+1), stem+string(max(runes[last]-1, ' ')))
			}
		}
		return append(texts, "a", "b", "z", "A", "0", "")
	case algebra.KindTimestamp:
		for _, end := range ends {
			at, _ := end.Time()
			for _, step := range []time.Duration{24 * time.Hour, time.Second, time.Microsecond} {
				later, _ := algebra.MomentDatum(kind, at.Add(step))
				earlier, _ := algebra.MomentDatum(kind, at.Add(-step))
				texts = append(texts, later.Text, earlier.Text)
			}
		}
		return append(texts, "2000-01-01")
	case algebra.KindOther: // the least and the greatest values that are plain to read
		return append(texts, "0001-01-01 00:00+00", "9999-01-01 00:00+00", "00:00", "24:00", strings.Repeat("0", 32), strings.Repeat("f", 32))
	case algebra.KindInterval:
		for _, end := range ends {
			span, _ := algebra.ParseSpan(end.Text)
			for _, step := range []int64{1e6, -1e6, 1, -1} {
				texts = append(texts, addSpans(span, algebra.Span{Microseconds: 1}, step).Datum().Text)
			}
		}
		return append(texts, "0")
	}
	var numbers []decimal.Decimal
	for _, end := range ends {
		if d, err := decimal.NewFromString(end.Text); err == nil {
			one := decimal.NewFromInt(1)
			numbers, texts = append(numbers, d), append(texts, d.Add(one).String(), d.Sub(one).String())
		}
	}
	if len(numbers) == 2 {
		texts = append(texts, numbers[0].Add(numbers[1]).Mul(decimal.New(5, -1)).String())
	}
	return append(texts, "0", "1")
}
