package inplace

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rules"
)

// The limits on looking for one change.
const (
	mostPriced = 64
	// mostSteps is how many firings may add up to a clear gain.
	mostSteps = 4
)

// proposal is a tree that rules of the phase tune have made.
type proposal struct {
	root  *algebra.Rel
	fired []*rules.Rule
	// site identifies the firing, so that an enclosing block does not price it again.
	site          uint64
	substitutions []substitution
}

// tuner looks for one change to a draft.
type tuner struct {
	*Editor
	d      *draft
	priced map[uint64]bool
}

// tunedRevision gives the next change that promises a clear gain, or nil.
func (e *Editor) tunedRevision(d *draft) *revision {
	if len(e.tuners) == 0 {
		return nil
	}
	t := &tuner{e, d, map[uint64]bool{}}
	for _, p := range t.scalarProposals(d.Query.Root) {
		if next := t.scalars(p); next != nil {
			return next
		}
	}
	if !t.passesScreen() {
		return nil
	}
	root, done := d.Query.Root, 0
	for _, shape := range e.shapes() {
		root, _ = d.run(root, shape[done:]...)
		if done = len(shape); len(t.proposals(root)) == 0 || t.reliesOnOrder() {
			continue
		}
		for _, k := range d.Blocks {
			if next := t.block(k, shape); next != nil {
				return next
			}
		}
	}
	return nil
}

// passesScreen reports whether the draft is worth bringing into shape.
func (t *tuner) passesScreen() bool {
	for r := range t.d.Query.Root.All() {
		if slices.ContainsFunc(t.screen.For(r.Op), func(rule *rules.Rule) bool { return t.d.Machine.Fire(rule, r) != nil }) {
			return true
		}
	}
	return slices.ContainsFunc(t.tuners, func(rule *rules.Rule) bool { return !rule.Standard })
}

// scalarProposals has one for each rule and column that it fires on in an operator, since the two ends of a range are
// worth more than either.
func (t *tuner) scalarProposals(root *algebra.Rel) (proposals []proposal) {
	places := map[uint64]int{}
	var visit func(in *algebra.Rel, x *algebra.Scalar)
	visit = func(in *algebra.Rel, x *algebra.Scalar) {
		for _, rule := range t.tune.For(x.Op) {
			y := t.d.Machine.FireScalar(rule, in, x)
			if y == nil {
				continue
			}
			for _, step := range t.shapes()[0] {
				y = t.d.RunScalar(step, in, y)
			}
			site := algebra.Mix(algebra.MixText(in.Hash(), rule.Name), uint64(slices.Collect(x.Reads().Union(y.Reads()).IDs())[0]))
			if _, known := places[site]; !known {
				places[site], proposals = len(proposals), append(proposals, proposal{fired: []*rules.Rule{rule}, site: site})
			}
			p := &proposals[places[site]]
			p.substitutions = append(p.substitutions, substitution{x, y})
			return
		}
		for _, arg := range x.Args.Filter(func(arg *algebra.Scalar) bool { return len(arg.Args) > 0 && !arg.Reads().IsEmpty() }) {
			visit(in, arg)
		}
	}
	for r := range root.All() {
		for i, sub := range r.Op.Subscripts {
			for j := 0; j < len(r.Subs[i]) && sub.Role == algebra.Predicate; j++ {
				if !r.Subs[i][j].Reads().IsEmpty() {
					visit(r, r.Subs[i][j])
				}
			}
		}
	}
	return proposals
}

func (t *tuner) scalars(p proposal) *revision {
	substituted := func(root *algebra.Rel) *algebra.Rel {
		return mapScalars(root, func(_ *algebra.Rel, x *algebra.Scalar) *algebra.Scalar {
			return edit{substitutions: p.substitutions}.apply(x)
		})
	}
	if t.priced[p.site] = true; len(t.priced) > mostPriced {
		return nil
	}
	next, err := t.spliceScalars(t.d, p.substitutions, substituted(t.d.Query.Root))
	for i := 0; err != nil && i < len(t.d.Blocks); i++ {
		if k := t.d.Blocks[i]; substituted(k.Root) != k.Root {
			next, err = t.spliceBlock(k, substituted(k.Root), false)
		}
	}
	if err != nil {
		t.note(p.fired[0], "", err)
		return nil
	}
	// Two spellings of a condition pass the same rows, whatever their estimates say, so there is no risk to weigh. Where
	// both pass almost none, only the way to the rows is left to differ.
	if t.note(p.fired[0], next.Source.Text, nil); min(t.gain(next.Source.Text, 0), t.gain(next.Source.Text, selective)) < t.neededGain() {
		return nil
	}
	return revise(t.d, next, p.fired, t.gain(next.Source.Text, 0))
}

// proposals has one for each firing on a relation within a tree. What a lock reads stays as it is, since the rows that are
// locked and checked again depend on its plan.
func (t *tuner) proposals(r *algebra.Rel) (proposals []proposal) {
	if r.Op == algebra.Lock {
		return nil
	}
	for _, rule := range t.tune.For(r.Op) {
		for _, next := range t.d.Machine.FireAll(rule, r, nil) {
			if t.d.Machine.Validate(rule, r, next); !r.HasEffects() {
				proposals = append(proposals, proposal{root: next, fired: []*rules.Rule{rule}, site: algebra.Mix(r.Hash(), next.Hash())})
			}
		}
	}
	for i, input := range r.Inputs {
		for _, p := range t.proposals(input) {
			p.root = r.With(r.Subs, slices.Replace(slices.Clone(r.Inputs), i, i+1, p.root)...)
			proposals = append(proposals, p)
		}
	}
	return proposals
}

// block follows the best proposal for a block, and then the best for that, until the gain is clear.
func (t *tuner) block(k *sql.Block, shape []rules.Index) *revision {
	root, _ := t.d.run(k.Root, shape...)
	var fired []*rules.Rule
	for range mostSteps {
		var best proposal
		var bestText string
		for _, p := range t.proposals(root) {
			if t.priced[p.site] || len(t.priced) >= mostPriced {
				continue
			}
			p.root, _ = t.d.run(p.root, shape...)
			tidied, _ := t.d.run(p.root, t.tidy)
			text, err := reprinted(k, tidied)
			if t.note(p.fired[0], text, err); err != nil || t.gain(text, 0) == 0 {
				continue
			}
			if t.priced[p.site] = true; bestText == "" || t.gain(text, 0) > t.gain(bestText, 0) {
				best, bestText = p, text
			}
		}
		if bestText == "" {
			break
		}
		if root, fired = best.root, append(fired, best.fired...); !t.isClear(bestText) {
			continue
		}
		tidied, _ := t.d.run(root, t.tidy)
		if next, err := t.spliceBlock(k, tidied, true); err != nil {
			t.note(best.fired[0], bestText, err)
		} else if t.isClear(next.Source.Text) {
			return revise(t.d, next, fired, t.gain(next.Source.Text, 0))
		}
		break
	}
	return nil
}

// reliesOnOrder reports whether a subquery, a view or a WITH query is sorted with no LIMIT. What reads it then counts on
// a plan that keeps the order.
func (t *tuner) reliesOnOrder() bool {
	d, err := t.asPlanned(t.d.Source.Text, t.Model)
	if err != nil {
		return true
	}
	var isFree func(r *algebra.Rel, used bool) bool
	isFree = func(r *algebra.Rel, used bool) bool {
		passes := r.Op == algebra.Lock || r.Op == algebra.With || r.Op == algebra.Project && r.Order() == nil
		for i, input := range r.Inputs {
			if isFree(input, r.Op == algebra.Limit || used && passes && i == 0) {
				return true
			}
		}
		return r.Op == algebra.Sort && !used
	}
	return isFree(d.Query.Root, true)
}
