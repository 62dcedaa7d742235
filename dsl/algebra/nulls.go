package algebra

import (
	"slices"

	"github.com/planwright/planwright/dsl/internal/signature"
)

// NotNull gives the columns of r that are never NULL.
func (r *Rel) NotNull() ColSet {
	p := r.constraints()
	if r.derived.need(hasNotNull) {
		p.notNull = r.deriveNotNull().Intersection(r.ColumnSet())
	}
	return p.notNull
}

func (r *Rel) deriveNotNull() ColSet {
	var set ColSet
	switch r.Op.Logical() {
	case Global, Scan:
		for id := range r.Source.Table.NotNull.IDs() {
			set.Add(r.Source.Columns[id].ID)
		}
		return set.Union(r.Facts().RejectedNulls())
	case Group:
		return r.Representative().NotNull()
	case Values:
		for i, c := range r.Subs[0] {
			if !slices.ContainsFunc(r.Subs[1], func(row *Scalar) bool { return !row.Args[i].NeverNull(ColSet{}) }) {
				set.Add(c.Column.ID)
			}
		}
		return set
	case Empty, FullJoin, Insert, Update, Delete, Merge:
		return set
	case FunctionScan:
		return r.Subs[2].Defined()
	case WithScan:
		return r.fromNamed(r.Named().Query.Root.NotNull())
	case Select, SemiJoin, ApplySemi:
		return r.Inputs[0].NotNull().Union(r.Subs[0].RejectedNulls())
	case Join, Apply:
		return r.Inputs[0].NotNull().Union(r.Inputs[1].NotNull()).Union(r.Subs[0].RejectedNulls())
	case Project:
		return neverNullItems(r.Subs[0], r.Inputs[0].NotNull())
	case ApplyExists:
		return r.Inputs[0].NotNull().Union(r.Subs[0].Defined())
	case Aggregate, GroupingSets:
		return r.notNullOfGroups()
	case UnionAll, RecursiveUnion, RecursiveUnionAll:
		set = r.Inputs[0].NotNull()
		for _, input := range r.Inputs[1:] {
			set = set.Intersection(input.NotNull())
		}
		return set
	}
	return r.Inputs[0].NotNull()
}

// Padded gives the columns that an outer join somewhere in the tree fills with NULL.
func (r *Rel) Padded() ColSet {
	p := r.constraints()
	if r.derived.need(hasPadded) {
		node := r.Representative()
		for i, input := range node.Inputs {
			if node.Is(FullJoin) || i == 1 && (node.Is(LeftJoin) || node.Is(ApplyLeft)) {
				p.padded = p.padded.Union(input.ColumnSet())
			} else {
				p.padded = p.padded.Union(input.Padded())
			}
		}
	}
	return p.padded
}

func neverNullItems(items List, notNull ColSet) ColSet {
	return items.Filter(func(item *Scalar) bool { return item.Body().NeverNull(notNull) }).Defined()
}

func (r *Rel) notNullOfGroups() ColSet {
	input, groupsHaveRows := r.Inputs[0].NotNull(), r.Is(Aggregate) && len(r.Subs[0]) > 0
	set := r.Subs[1].Filter(func(item *Scalar) bool {
		agg := item.Body()
		if agg.Op == Filtered {
			return agg.Args[0].facts().Has(signature.NeverNull)
		}
		return agg.facts().Has(signature.NeverNull) || agg.facts().Has(signature.NullIfEmpty) && groupsHaveRows && agg.Args[0].NeverNull(input)
	}).Defined()
	if r.Is(GroupingSets) {
		return set
	}
	return set.Union(input)
}

// NeverNull reports whether the expression has a value whenever some columns have.
func (s *Scalar) NeverNull(notNull ColSet) bool {
	has := func(x *Scalar) bool { return x.NeverNull(notNull) }
	switch s.Op {
	case Ref:
		return notNull.Has(s.Column)
	case Const:
		return !s.Value.Null
	case IsNull, IsTrue, NotDistinct:
		return true
	case Coalesce:
		return slices.ContainsFunc(s.Args, has)
	case Case:
		for i := 1; i < len(s.Args); i += 2 {
			if !has(s.Args[i]) {
				return false
			}
		}
		return has(s.Args[len(s.Args)-1])
	}
	// A function may give NULL for any arguments, and so may a cast between types that are carried by name.
	total := s.Op != Call && (s.Op != Cast || s.Args[0].Type.Kind != KindOther || s.Type.IsText())
	return (s.IsStrict() && total || s.Op == And || s.Op == Or || s.Op == In) &&
		!slices.ContainsFunc(s.Args, func(x *Scalar) bool { return !has(x) })
}

// IsStrict reports whether the node is NULL whenever an argument is.
func (s *Scalar) IsStrict() bool {
	switch s.Op {
	case Not, Like, ILike, Add, Sub, Mul, Div, Mod, Neg, Cast, As:
		return true
	case Concat:
		return s.Args[0].Type.IsText() && s.Args[1].Type.IsText()
	case Call:
		return s.call != nil && s.call.Strict && !s.call.Variadic // the array of its arguments is never NULL
	}
	return s.Op.IsComparison()
}

// NullWhen reports whether the expression is NULL whenever all of some columns are.
func (s *Scalar) NullWhen(null ColSet) bool {
	is := func(x *Scalar) bool { return x.NullWhen(null) }
	switch s.Op {
	case Ref:
		return null.Has(s.Column)
	case Const:
		return s.Value.Null
	case In:
		return is(s.Args[0])
	case And, Or, Coalesce:
		return !slices.ContainsFunc(s.Args, func(x *Scalar) bool { return !is(x) })
	}
	return s.IsStrict() && slices.ContainsFunc(s.Args, is)
}

// RejectsNulls reports whether the condition cannot be true when all of some columns are NULL.
func (s *Scalar) RejectsNulls(null ColSet) bool { return s.cannotBe(true, null) }

func (s *Scalar) cannotBe(truth bool, null ColSet) bool {
	switch s.Op {
	case Not:
		return s.Args[0].cannotBe(!truth, null)
	case IsNull:
		return !truth && s.Args[0].NullWhen(null)
	case IsTrue:
		return truth && s.Args[0].cannotBe(true, null)
	case And, Or:
		oneSuffices := (s.Op == And) == truth
		for _, arg := range s.Args {
			if arg.cannotBe(truth, null) == oneSuffices {
				return oneSuffices
			}
		}
		return !oneSuffices
	}
	return s.NullWhen(null)
}

// RejectedNulls gives the columns that cannot be NULL where all the conjuncts are true.
func (l List) RejectedNulls() ColSet {
	var rejected ColSet
	for _, conjunct := range l {
		for id := range conjunct.reads.IDs() {
			var one ColSet
			one.Add(id)
			if conjunct.RejectsNulls(one) {
				rejected.Add(id)
			}
		}
	}
	return rejected
}
