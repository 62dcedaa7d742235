package algebra

import "testing"

func TestEqualSetsNeedNotBeStoredAlike(t *testing.T) {
	of := func(ids ...int) (s ColSet) {
		for _, id := range ids {
			s.Add(id)
		}
		return s
	}
	for i, c := range []struct {
		a, b  ColSet
		equal bool
	}{
		{of(1, 70), of(70, 1), true},
		{of(1, 300), of(300, 1), true},
		{of(1, 300).Minus(of(300)), of(1), true},
		{of(1, 130, 300).Minus(of(300)), of(1, 130), true},
		{of(1, 70), of(1), false},
		{of(1, 300), of(1), false},
		{of(1, 300), of(1, 301), false},
	} {
		if c.a.Equal(c.b) != c.equal || c.b.Equal(c.a) != c.equal {
			t.Errorf("case %d: want equal to be %v both ways", i, c.equal)
		}
	}
}
