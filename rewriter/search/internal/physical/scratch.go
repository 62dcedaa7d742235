package physical

import (
	"slices"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
)

// Keep copies a tree out of the rules' scratch memory. What it has of a lasting node, which may be nil, is not copied.
func Keep(m *memo.Memo, r, lasting *algebra.Rel) *algebra.Rel {
	if r.Class != nil || r.Source != nil || r == lasting {
		return r
	}
	var subs algebra.Subs
	for i := range r.Op.Subscripts {
		if lasting != nil && slices.Equal(r.Subs[i], lasting.Subs[i]) {
			subs[i] = lasting.Subs[i]
		} else {
			subs[i] = m.Clone(r.Subs[i])
		}
	}
	inputs := make([]*algebra.Rel, 0, 2)
	for _, input := range r.Inputs {
		inputs = append(inputs, Keep(m, input, nil))
	}
	return m.With(r, subs, inputs...)
}

// Host is the estimator as rules see it. It knows a tree by its address, so it is never shown one in scratch memory.
type Host struct {
	*costfns.Estimator
	Memo *memo.Memo
}

// Rows implements [formula.Host].
func (h Host) Rows(r *algebra.Rel) float64 { return h.Estimator.Rows(Keep(h.Memo, r, nil)) }

// Width implements [formula.Host].
func (h Host) Width(r *algebra.Rel, columns algebra.List) float64 {
	return h.Estimator.Width(Keep(h.Memo, r, nil), columns)
}

// Distinct implements [formula.Host].
func (h Host) Distinct(r *algebra.Rel, columns algebra.List) float64 {
	return h.Estimator.Distinct(Keep(h.Memo, r, nil), columns)
}
