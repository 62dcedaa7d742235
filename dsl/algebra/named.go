package algebra

import "slices"

// Named describes a WITH query, as it was first read.
type Named struct {
	// Query has its rows. It serves to learn keys and estimates; a [With] has the tree that is run.
	Query *Query
	// Recurs says that this is the name by which a recursive query reads its own latest rows. Query then has its first.
	Recurs bool
	// Hint is MATERIALIZED, NOT MATERIALIZED or "".
	Hint string
}

// Named gives the query that a [WithScan] reads, or that a [With] names.
func (r *Rel) Named() *Named { return r.Name().Names }

// Name gives the column that stands for the query of a [WithScan], a [With] or a recursive union.
func (r *Rel) Name() *Column {
	if r.Op != WithScan {
		return r.Subs[0][0].Column
	}
	return r.Subs[1][0].Column
}

// fromNamed gives the columns of a [WithScan] that hold some of its query's. Nothing is known of a recursive one's.
func (r *Rel) fromNamed(columns ColSet) (own ColSet) {
	for i, out := range r.Named().Query.Output {
		if columns.Has(out.Column) && !r.Named().Recurs {
			own.Add(r.Subs[0][i].Column.ID)
		}
	}
	return own
}

func (r *Rel) namedKeys() (keys []ColSet) {
	named := r.Named()
	for _, key := range named.Query.Root.Keys() {
		if own := r.fromNamed(key); own.Len() == key.Len() && !named.Recurs {
			keys = append(keys, own)
		}
	}
	return slices.Clip(keys)
}

// Rereads reports whether the query of a [With] may be read more than once: in several places, for each row of a
// dependent join, or in each round of a recursion.
func (r *Rel) Rereads() bool { return readings(r.Inputs[0], r.Name()) > 1 }

func readings(r *Rel, name *Column) (n int) {
	if r = r.Representative(); !r.Outer().Has(name) {
		return 0
	} else if r.Op == WithScan {
		return 1
	}
	for i, input := range r.Inputs {
		own := readings(input, name)
		if i == 1 && own == 1 && (r.Op.IsRecursive() || r.Op == With && r.Rereads() || input.Outer().Intersects(r.Inputs[0].ColumnSet())) {
			own++
		}
		n += own
	}
	return n
}

// SelfUse says how the right input of a recursive union reads the latest rows. Databases differ in what they allow.
type SelfUse uint8

// The uses, from the most widely allowed.
const (
	// SelfJoined is at most once, under filters, projections and joins. It may as well take one row at a time.
	SelfJoined SelfUse = iota
	// SelfDerived is once, in a table that is derived from them.
	SelfDerived
	// SelfAggregated is once, under an aggregate or a set operator that compares rows.
	SelfAggregated
	// SelfNested is several times, in a subquery, or on the padded side of an outer join.
	SelfNested
)

// SelfUse is for a recursive union.
func (r *Rel) SelfUse() SelfUse { return selfUse(r.Inputs[1], r.Name()) }

func selfUse(r *Rel, name *Column) (use SelfUse) {
	r = r.Representative()
	reads := func(input *Rel) bool { return input.Outer().Has(name) }
	at := slices.IndexFunc(r.Inputs, reads)
	if at < 0 {
		return SelfJoined
	} else if slices.ContainsFunc(r.Inputs[at+1:], reads) {
		return SelfNested
	}
	switch op := r.Op.Logical(); {
	case op == Select, op == Project, op == Join, op == Apply:
	case op == FullJoin, at == 1 && (op.IsJoin() || op.IsDependent()):
		return SelfNested
	case op.IsJoin(), op.IsDependent():
	case op == Aggregate, op == GroupingSets, op == Divide, op.IsSetOperator() && op != UnionAll:
		use = SelfAggregated
	default:
		use = SelfDerived
	}
	return max(use, selfUse(r.Inputs[at], name))
}
