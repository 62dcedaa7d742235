package verify

import (
	"context"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// refutation is a trial, and rows on which it comes out wrong.
type refutation struct {
	*trial
	rows filling
	outcome
}

// shrinkRuns bounds the trials that shrinking may run.
const shrinkRuns = 4000

// shrinkTries is how many random changes are tried on a tree that no single step makes plainer.
const shrinkTries = 600

// shrink makes the tree plainer, and then takes rows away, for as long as the rule stays wrong.
func (v *verifier) shrink(ctx context.Context, r refutation) refutation {
	if v.rough {
		return r
	}
	// A plainer tree may need other rows to go wrong.
	spares, needed := make([]filling, 16), r.reads
	if !v.schema.isOwn {
		needed = nil
	}
	for i := range spares {
		spares[i] = v.filler.usualFilling(needed)
	}
	runs, tried := 0, map[[2]string]bool{}
	v.simplify(r.firing, func(f *firing) bool {
		if f.fault != nil || f.typeFault() != nil || runs > shrinkRuns {
			return false
		}
		t, err := prepare(f, v.db.conn.Dialect())
		if err != nil || tried[t.sql] {
			return false
		}
		tried[t.sql] = true
		return slices.ContainsFunc(append([]filling{r.rows}, spares...), func(rows filling) bool {
			runs++
			return v.refutes(ctx, t, rows, &r)
		})
	})
	for fewer := true; fewer; {
		fewer = false
		for _, t := range slices.Backward(v.schema.tables) {
			for i := len(r.rows[t]) - 1; i >= 0; i-- {
				if v.refutes(ctx, r.trial, v.schema.without(r.rows, t, i), &r) {
					fewer = true
				} else if len(r.rows[t]) > maxShown {
					break // only the number of so many rows matters
				}
			}
		}
	}
	v.calm(ctx, &r)
	return r
}

// calm gives the plainest value to each cell that does not matter, and that no constraint bears on.
func (v *verifier) calm(ctx context.Context, r *refutation) {
	for _, t := range v.schema.tables {
		for i := range r.rows[t] {
			for j, c := range t.Columns {
				if r.reads[t] && len(r.rows[t]) <= maxShown && !isConstrained(t, j) {
					v.refutes(ctx, r.trial, r.rows.with(t, i, j, v.of(c.Type).common[0].Value), r)
				}
			}
		}
	}
}

// refutes reports whether a trial comes out wrong on some rows, and if so records that.
func (v *verifier) refutes(ctx context.Context, t *trial, rows filling, into *refutation) bool {
	if v.db.fill(ctx, rows, t) != nil {
		return false
	}
	o, err := t.run(ctx, v.db)
	if err != nil || o.difference == "" || o.failure != nil && into.failure == nil {
		return false
	}
	*into = refutation{t, rows, o}
	return true
}

// simplify gives the smallest firing that it can reach through firings that are still wrong.
func (h *hunt) simplify(f *firing, isWrong func(*firing) bool) *firing {
	f = h.stepDown(f, isWrong)
	for range shrinkTries {
		if next := h.fire(f.gene.mutated(h.random)); next != nil && next.fired() && size(next) < size(f) && isWrong(next) {
			f = h.stepDown(next, isWrong)
		}
	}
	return f
}

// stepDown makes one choice at a time plainer.
func (s *subject) stepDown(f *firing, isWrong func(*firing) bool) *firing {
	for smaller := true; smaller; {
		smaller = false
		for i := 0; ; i++ {
			genes, ok := f.gene.plainer(i)
			if !ok {
				break
			}
			for _, g := range genes {
				if next := s.fire(g); next != nil && next.fired() && size(next) < size(f) && isWrong(next) {
					f, smaller = next, true
					break
				}
			}
		}
	}
	return f
}

// size is how much of a firing there is to read.
func size(f *firing) (n int) {
	if len(f.before.Columns()) == 0 {
		n += 20 // rows without columns are hard to see
	}
	for node := range f.enclosed(f.before).All() {
		n += 4
		if node.Source != nil {
			if n += len(node.Source.Columns) + len(node.Source.Table.Fragments); isSpecial(node.Source.Table) {
				n += 2
			}
		} else if len(node.Inputs) == 0 {
			n += 4 // in SQL it is a subquery
		}
		for _, x := range slices.Concat(node.Subs[:]...) {
			n += weight(x)
		}
	}
	return n
}

// weight is an expression's size, in which what is unusual counts for more.
func weight(x *algebra.Scalar) int {
	n := 1
	if x.Flags != 0 || x.Op == algebra.Param || x.Op == algebra.Over && x.Name != "" || x.Op == algebra.Const && x.Type.Kind > algebra.KindInt {
		n++
	}
	if x.IsNullConst() {
		n += 3 // a NULL in a row is what queries meet
	}
	for _, arg := range x.Args {
		n += weight(arg)
	}
	return n
}
