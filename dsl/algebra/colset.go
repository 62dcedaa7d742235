package algebra

import (
	"iter"
	"math/bits"
	"slices"
)

// ColSet is a set of column IDs. The first 128 need no allocation. Copies share memory, so only Add changes a set,
// and only one that is being built.
type ColSet struct {
	low  [2]uint64
	high []uint64
}

func (s ColSet) words() int { return len(s.low) + len(s.high) }

func (s ColSet) word(i int) uint64 {
	switch {
	case i < len(s.low):
		return s.low[i]
	case i < s.words():
		return s.high[i-len(s.low)]
	}
	return 0
}

// Add puts an ID into a set that shares no memory with another.
func (s *ColSet) Add(id int) {
	i, bit := id/64, uint64(1)<<(id%64)
	if i < len(s.low) {
		s.low[i] |= bit
		return
	}
	if missing := i + 1 - s.words(); missing > 0 {
		s.high = append(s.high, make([]uint64, missing)...)
	}
	s.high[i-len(s.low)] |= bit
}

// addAll is Add for every ID of t.
func (s *ColSet) addAll(t ColSet) {
	s.low[0] |= t.low[0]
	s.low[1] |= t.low[1]
	if missing := len(t.high) - len(s.high); missing > 0 {
		s.high = append(s.high, make([]uint64, missing)...)
	}
	for i, w := range t.high {
		s.high[i] |= w
	}
}

// Has reports whether the column is in the set.
func (s ColSet) Has(c *Column) bool { return s.word(c.ID/64)&(1<<(c.ID%64)) != 0 }

// IsEmpty reports whether the set has no column.
func (s ColSet) IsEmpty() bool { return !s.Intersects(s) }

// Len counts the columns.
func (s ColSet) Len() int {
	n := 0
	for i := range s.words() {
		n += bits.OnesCount64(s.word(i))
	}
	return n
}

// Intersects reports whether the sets share a column.
func (s ColSet) Intersects(t ColSet) bool {
	if s.low[0]&t.low[0]|s.low[1]&t.low[1] != 0 {
		return true
	}
	for i := range min(len(s.high), len(t.high)) {
		if s.high[i]&t.high[i] != 0 {
			return true
		}
	}
	return false
}

// SubsetOf reports whether t has every column of s.
func (s ColSet) SubsetOf(t ColSet) bool {
	if s.low[0]&^t.low[0]|s.low[1]&^t.low[1] != 0 {
		return false
	}
	for i, w := range s.high {
		if w != 0 && (i >= len(t.high) || w&^t.high[i] != 0) {
			return false
		}
	}
	return true
}

// Equal reports whether the sets have the same columns.
func (s ColSet) Equal(t ColSet) bool { return s.SubsetOf(t) && t.SubsetOf(s) }

// Union gives the columns of either set.
func (s ColSet) Union(t ColSet) ColSet {
	if len(s.high) < len(t.high) {
		s, t = t, s
	}
	s.low[0] |= t.low[0]
	s.low[1] |= t.low[1]
	if len(t.high) > 0 {
		s.high = slices.Clone(s.high)
		for i, w := range t.high {
			s.high[i] |= w
		}
	}
	return s
}

// Minus gives the columns of s that t lacks.
func (s ColSet) Minus(t ColSet) ColSet {
	s.low[0] &^= t.low[0]
	s.low[1] &^= t.low[1]
	if n := min(len(s.high), len(t.high)); n > 0 {
		s.high = slices.Clone(s.high)
		for i := range n {
			s.high[i] &^= t.high[i]
		}
	}
	return s
}

// Intersection gives the columns of both sets.
func (s ColSet) Intersection(t ColSet) ColSet { return s.Minus(s.Minus(t)) }

// IDs yields the IDs in rising order.
func (s ColSet) IDs() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range s.words() {
			for w := s.word(i); w != 0; w &= w - 1 {
				if !yield(i*64 + bits.TrailingZeros64(w)) {
					return
				}
			}
		}
	}
}
