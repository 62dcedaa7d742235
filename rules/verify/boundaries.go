package verify

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
)

// suggested gives the values of a type that lie on or beside the constants of some expressions. That is where a range
// that is off by one shows, and where a CHECK begins to hold.
func suggested(t algebra.Type, xs algebra.List) algebra.List {
	var texts []string
	var visit func(x, parent *algebra.Scalar)
	visit = func(x, parent *algebra.Scalar) {
		value := x
		if x.Reads().IsEmpty() && x.Op != algebra.Const {
			value = logic.FoldAll(algebra.Locale{}, x)
		}
		if value.Op == algebra.Const && !value.Value.Null {
			texts = append(texts, beside(t, value.Value.Text)...)
			if parent != nil && strings.HasPrefix(parent.Name, "~") {
				texts = append(texts, matching(value.Value.Text)...)
			}
		}
		for _, arg := range x.Args {
			visit(arg, x)
		}
	}
	for _, x := range xs {
		visit(x, nil)
	}
	slices.Sort(texts)
	return append(algebra.List{}, constants(t, slices.Compact(texts))...)
}

// beside spells a value and its neighbours in a type.
func beside(t algebra.Type, text string) (texts []string) {
	switch n, err := strconv.ParseFloat(text, 64); {
	case t.IsNumber() && err == nil && math.Abs(n) < 1e15:
		for _, step := range []float64{0, 1, -1, 0.5, -0.5} {
			texts = append(texts, strconv.FormatFloat(n+step, 'f', -1, 64))
		}
	case t.IsText() && err == nil && n >= 0 && n <= maxLength:
		return []string{text, strings.Repeat("a", int(n)), strings.Repeat("b", int(n)+1)} // it may be a length
	case t.IsText():
		plain := strings.NewReplacer("%", "", "_", "a").Replace(text)
		return []string{text, plain, strings.ToUpper(plain), strings.ToLower(plain), plain + "a", "a" + plain, plain + " "}
	case t.Kind == algebra.KindDate || t.Kind == algebra.KindTimestamp || t == algebra.Timestamptz:
		for _, layout := range []string{time.DateTime, time.DateOnly, "2006-01", "2006"} {
			moment, err := time.Parse(layout, text[:min(len(text), len(layout))])
			if err != nil || moment.Year() < 2 {
				continue
			}
			moments, spelling := []time.Time{moment, moment.AddDate(0, 0, 1), moment.AddDate(0, 0, -1)}, time.DateOnly
			if t.Kind != algebra.KindDate {
				moments, spelling = append(moments, moment.Add(-time.Second/2), moment.Add(12*time.Hour)), time.DateTime+".9"
			}
			if len(layout) < len(time.DateOnly) { // a month or a year has an end too
				next := moment.AddDate(0, 1, 0)
				if layout == "2006" {
					next = moment.AddDate(1, 0, 0)
				}
				moments = append(moments, next, next.AddDate(0, 0, -1))
			}
			for _, near := range moments {
				texts = append(texts, near.Format(spelling))
			}
			break
		}
	default:
		return []string{text}
	}
	return texts
}

// extremes gives the ends of a type's range, where arithmetic overflows.
func extremes(t algebra.Type) algebra.List {
	switch {
	case t.Kind == algebra.KindInt:
		most := int64(math.MaxInt64) >> (64 - 8*max(t.Size, 2))
		return constants(t, []string{strconv.FormatInt(most, 10), strconv.FormatInt(-most-1, 10), strconv.FormatInt(most/2+1, 10), "-1"})
	case t == algebra.Double:
		return constants(t, []string{"1e308", "-1e308"})
	case t.Kind == algebra.KindFloat:
		return constants(t, []string{"3e38", "-3e38"})
	}
	return nil
}

// expressions lists the items of all subscripts of some trees.
func expressions(trees ...*algebra.Rel) (xs algebra.List) {
	for _, tree := range trees {
		for node := range tree.All() {
			for _, sub := range node.Subs {
				xs = append(xs, sub...)
			}
		}
	}
	return xs
}
