package verify

import (
	"cmp"

	"github.com/planwright/planwright/dsl/algebra"
)

// traits lists what a rule's rightness may turn on, near the top of a firing's tree: which operator stands where,
// which list is empty, which input a condition reads, which type an operand has.
type traits []uint64

func traitsOf(f *firing, depth int) (ts traits) {
	if f.scalars[0] != nil {
		ts.scalar(f.scalars[0], 0, depth)
	}
	if !f.rule.IsScalar() {
		ts.rel(f.before, 0, depth)
	}
	return ts
}

func (ts *traits) add(at uint64, values ...int) {
	for _, value := range values {
		at = algebra.Mix(at, uint64(value))
	}
	*ts = append(*ts, at)
}

func (ts *traits) rel(r *algebra.Rel, at uint64, depth int) {
	if r.Source != nil {
		ts.add(algebra.MixText(at, r.Source.Table.Name))
	}
	if ts.add(at, 0, r.Op.ID()); depth == 0 {
		if _, shows := chosenSpellings(r, r.Outer()); shows {
			ts.add(at, 7)
		}
		return
	}
	var notNull algebra.ColSet
	for _, input := range r.Inputs {
		notNull = notNull.Union(input.NotNull())
	}
	for i, sub := range r.Subs[:len(r.Op.Subscripts)] {
		ts.add(at, 1, i, min(len(sub), 3))
		for _, x := range sub {
			ts.add(algebra.MixText(at, x.Body().Name), 2, i, x.Body().Op.ID(), int(x.Body().Flags))
			ts.add(at, 3, i, origins(x, r))
			ts.add(at, 6, i, min(x.Reads().Minus(notNull).Len(), 1))
			if showsSpelling(x, x.Reads()) {
				ts.add(at, 4, i, origins(x, r))
			}
		}
	}
	if sharesColumns(r) {
		ts.add(at, 5)
	}
	for i, input := range r.Inputs {
		ts.rel(input, algebra.Mix(at, uint64(min(i, 2)+1)), depth-1)
	}
}

// sharesColumns reports whether one use of a table stands on both sides of a join.
func sharesColumns(r *algebra.Rel) bool {
	return len(r.Inputs) == 2 && !r.Op.IsSetOperator() && storedColumns(r.Inputs[0]).Intersects(storedColumns(r.Inputs[1]))
}

// storedColumns gives the columns that a tree's leaves put out.
func storedColumns(tree *algebra.Rel) (columns algebra.ColSet) {
	for node := range tree.All() {
		if node.Source != nil {
			columns = columns.Union(node.ColumnSet())
		}
	}
	return columns
}

// origins has a bit for each of a node's first inputs that x reads, and one for an enclosing query.
func origins(x *algebra.Scalar, r *algebra.Rel) (bits int) {
	rest := x.Reads()
	for i, input := range r.Inputs {
		if rest.Intersects(input.ColumnSet()) {
			bits, rest = bits|2<<i, rest.Minus(input.ColumnSet())
		}
	}
	return bits | min(rest.Len(), 1)
}

func (ts *traits) scalar(x *algebra.Scalar, at uint64, depth int) {
	ts.add(algebra.MixText(at, x.Type.Name), 0, int(x.Type.Kind), int(x.Type.Size), min(x.Reads().Len(), 1))
	ts.add(algebra.MixText(at, x.Name), 1, x.Op.ID(), int(x.Flags))
	if x.Op == algebra.Const && !x.Value.Null {
		ts.add(at, 2, cmp.Compare(x.Value.Number, 0))
		ts.add(algebra.MixText(at, x.Value.Text), 3)
	}
	for i := 0; i < len(x.Args) && depth > 0; i++ {
		ts.scalar(x.Args[i], algebra.Mix(at, uint64(min(i, 4)+1)), depth-1)
	}
}

// tally counts the trials that have had each trait.
type tally map[uint64]int

// rarity is greater for traits that fewer trials have had. It is a mean, so that a large tree gains nothing by its size.
func (t tally) rarity(ts traits) (sum float64) {
	for _, trait := range ts {
		sum += 1 / float64(1+t[trait])
	}
	return sum / float64(len(ts))
}
