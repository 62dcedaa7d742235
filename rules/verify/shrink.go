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
const shrinkRuns = 3000

// shrink makes the tree plainer, and then takes rows away, for as long as the rule stays wrong.
func (v *verifier) shrink(ctx context.Context, r refutation) refutation {
	// A plainer tree may need other rows to go wrong.
	spares := make([]filling, 8)
	for i := range spares {
		spares[i] = randomFilling(v.random)
	}
	runs := 0
	v.simplify(r.firing, func(f *firing) bool {
		if f.fault != nil || runs > shrinkRuns {
			return false
		}
		t, err := prepare(f, v.db.conn.Dialect())
		return err == nil && slices.ContainsFunc(append([]filling{r.rows}, spares...), func(rows filling) bool {
			runs++
			return v.refutes(ctx, t, rows, &r)
		})
	})
	for fewer := true; fewer; {
		fewer = false
		for _, t := range slices.Backward(tables()) {
			for i := len(r.rows[t]) - 1; i >= 0; i-- {
				fewer = v.refutes(ctx, r.trial, r.rows.without(t, i), &r) || fewer
			}
		}
	}
	return r
}

// refutes reports whether a trial comes out wrong on some rows, and if so records that.
func (v *verifier) refutes(ctx context.Context, t *trial, rows filling, into *refutation) bool {
	if v.db.fill(ctx, rows) != nil {
		return false
	}
	o, err := t.run(ctx, v.db)
	if err != nil || o.difference == "" {
		return false
	}
	*into = refutation{t, rows, o}
	return true
}

// simplify gives the smallest firing that it can reach through firings that are still wrong.
func (s subject) simplify(f *firing, isWrong func(*firing) bool) *firing {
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
	for node := range f.enclosed(f.before).All() {
		n += 4
		if node.Source != nil {
			n += len(node.Source.Columns) + len(node.Source.Table.Fragments)
		}
		for _, x := range slices.Concat(node.Subs[:]...) {
			n += x.Size()
			if x.Op == algebra.SortKey && x.Flags != 0 {
				n++
			}
		}
	}
	return n
}
