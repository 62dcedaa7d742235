package algebra

import (
	"slices"
	"testing"
)

// A filtered list may share the original's memory, so appending to it must leave the original alone.
func TestFilterKeepsItsArgument(t *testing.T) {
	whole := List{Int(0), Int(1), Int(2), Int(3), Int(4)}
	for subset := range 1 << len(whole) {
		drop := func(x *Scalar) bool { return subset>>slices.Index(whole, x)&1 == 0 }
		given, extra := slices.Clone(whole), Int(9)
		got := append(given.Filter(func(x *Scalar) bool { return !drop(x) }), extra)
		if want := append(slices.DeleteFunc(slices.Clone(whole), drop), extra); !slices.Equal(got, want) || !slices.Equal(given, whole) {
			t.Errorf("subset %05b: got %v, want %v, and the original is now %v", subset, got, want, given)
		}
	}
}
