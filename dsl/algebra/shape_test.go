package algebra

import "testing"

func TestShapesFollowWhatACorrelatedColumnHolds(t *testing.T) {
	var columns Columns
	a, b, x := columns.New("", "a", Integer), columns.New("", "b", Integer), columns.New("", "x", Integer)
	pair := New(Values, Subs{{a.Ref(), b.Ref()}, {NewScalar(Tuple, Int(1), Int(2))}})
	matches := New(Select, Subs{{NewScalar(Eq, x.Ref(), Int(1))}}, New(Values, Subs{nil, {NewScalar(Tuple)}}))
	shape := func(held *Column) uint64 {
		left := New(Project, Subs{{Define(x, held.Ref())}}, pair)
		return NewShapes().Of(New(Project, Subs{}, New(ApplySemi, Subs{}, left, matches)))
	}
	if first, again, other := shape(a), shape(a), shape(b); first != again || first == other {
		t.Errorf("got the shapes %x and %x for one tree, and %x for another", first, again, other)
	}
}
