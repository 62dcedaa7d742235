package inplace

import (
	"math"
	"slices"
	"strings"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter/internal/target"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

func param(model *costfns.Model, name string) float64 {
	return model.Params[slices.IndexFunc(model.Params, func(p costfns.Param) bool { return p.Name == name })].Value
}

// selective is the judge that takes a condition to pass almost no row.
const selective = 1

// tolerance is the least gain that is no loss: estimates of one plan differ a little with its spelling.
const tolerance = 0.9

// isClear reports whether a text promises enough, and loses under no judge.
func (t *tuner) isClear(text string) bool {
	judges := t.Judges()
	for i := range judges {
		if gain := t.gain(text, i); gain < tolerance || i == 0 && gain < t.neededGain() {
			return false
		}
	}
	return true
}

// neededGain is more for a statement that does little work, and infinite if it has too little to save.
func (t *tuner) neededGain() float64 {
	judge, work := t.Judges()[0], t.work(trial{t.d.Source.Text, 0, true})
	return max(param(judge, "least_gain"), work/max(work-param(judge, "least_saving"), 0))
}

// gain gives how many times less work a text is than the draft, under one judge; or 0 if it cannot be priced.
func (t *tuner) gain(text string, judge int) float64 {
	gain := t.work(trial{t.d.Source.Text, judge, true}) / t.work(trial{text, judge, false})
	if math.IsNaN(gain) || math.IsInf(gain, 0) {
		return 0
	}
	return gain
}

// trial is a text under one judge. It is not known whether a special index serves, so the draft is priced in the hope
// that it does, and a change without it.
type trial struct {
	text    string
	judge   int
	hopeful bool
}

func (e *Editor) work(of trial) float64 {
	if work, known := e.measured[of]; known {
		return work
	}
	model, work := e.Judges()[of.judge], math.NaN()
	if d, err := e.asPlanned(of.text, model); err == nil {
		planner := &target.Planner{
			Model: model, Estimator: d.Machine.Env().Host.(*costfns.Estimator), Machine: d.Machine, Methods: e.methods,
			PageRows: param(model, "page_rows"), Hopeful: of.hopeful,
			Normalize: func(r *algebra.Rel) *algebra.Rel { r, _ = d.run(r, e.planner...); return r },
		}
		work = planner.Work(d.Query.Root)
	}
	if e.measured == nil {
		e.measured = map[trial]float64{}
	}
	e.measured[of] = work
	return work
}

// asPlanned reads a text as the database does, with views and WITH queries written out.
func (e *Editor) asPlanned(text string, model *costfns.Model) (*draft, error) {
	source := e.Original.Source
	source.Text = text
	return e.bind(source, e.Catalog, sql.KeepFences, model)
}

// note records a proposal for whoever asks why its rule did not apply.
func (t *tuner) note(rule *rules.Rule, text string, obstacle error) {
	if t.Trace == nil {
		return
	}
	p := trace.Proposal{Rule: rule, SQL: strings.TrimSpace(text), Obstacle: obstacle}
	if obstacle == nil {
		p.Gain, p.Needed, p.Worst = t.gain(text, 0), t.neededGain(), math.Inf(1)
		for judge := range t.Judges() {
			p.Worst = min(p.Worst, t.gain(text, judge))
		}
	}
	t.Trace.Proposals = append(t.Trace.Proposals, p)
}
