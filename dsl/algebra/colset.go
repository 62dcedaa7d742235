package algebra

import (
	"iter"
	"math/bits"
	"slices"
)

// ColSet is a set of column IDs. The first 128 need no allocation. Copies share memory, so only Add changes a set,
// and only one that is being built.
type ColSet struct {
	// These are no array, since Go would not keep that in registers.
	first, second uint64
	// more has the words after those two, if there are any.
	more *[]uint64
}

const inlineWords = 2

func (s ColSet) rest() []uint64 {
	if s.more == nil {
		return nil
	}
	return *s.more
}

func (s ColSet) word(i int) uint64 {
	switch {
	case i == 0:
		return s.first
	case i == 1:
		return s.second
	case i-inlineWords < len(s.rest()):
		return (*s.more)[i-inlineWords]
	}
	return 0
}

// Add puts an ID into a set that shares no memory with another.
func (s *ColSet) Add(id int) {
	switch i, bit := id/64, uint64(1)<<(id&63); i {
	case 0:
		s.first |= bit
	case 1:
		s.second |= bit
	default:
		s.grown(i + 1 - inlineWords)[i-inlineWords] |= bit
	}
}

// grown gives the further words, of which there are now at least n.
func (s *ColSet) grown(n int) []uint64 {
	if rest := s.rest(); len(rest) < n {
		s.more = new(append(rest, make([]uint64, n-len(rest))...))
	}
	return s.rest()
}

// addAll is Add for every ID of t.
func (s *ColSet) addAll(t ColSet) {
	s.first |= t.first
	s.second |= t.second
	if t.more != nil {
		s.addRest(*t.more)
	}
}

func (s *ColSet) addRest(words []uint64) {
	rest := s.grown(len(words))
	for i, w := range words {
		rest[i] |= w
	}
}

// Has reports whether the column is in the set.
func (s ColSet) Has(c *Column) bool { return s.word(c.ID>>6)>>(c.ID&63)&1 != 0 }

// IsEmpty reports whether the set has no column.
func (s ColSet) IsEmpty() bool {
	return s.first|s.second == 0 && (s.more == nil || !meet(s.more, s.more))
}

// Len counts the columns.
func (s ColSet) Len() int {
	n := bits.OnesCount64(s.first) + bits.OnesCount64(s.second)
	for _, w := range s.rest() {
		n += bits.OnesCount64(w)
	}
	return n
}

// Intersects reports whether the sets share a column.
func (s ColSet) Intersects(t ColSet) bool {
	return s.first&t.first|s.second&t.second != 0 || s.more != nil && meet(s.more, t.more)
}

func meet(a, b *[]uint64) bool {
	for i := 0; b != nil && i < min(len(*a), len(*b)); i++ {
		if (*a)[i]&(*b)[i] != 0 {
			return true
		}
	}
	return false
}

// SubsetOf reports whether t has every column of s.
func (s ColSet) SubsetOf(t ColSet) bool {
	return s.first&^t.first|s.second&^t.second == 0 && (s.more == nil || within(s.more, t.more))
}

func within(a, b *[]uint64) bool {
	if a == nil {
		return true
	}
	for i, w := range *a {
		if w != 0 && (b == nil || i >= len(*b) || w&^(*b)[i] != 0) {
			return false
		}
	}
	return true
}

// Equal reports whether the sets have the same columns.
func (s ColSet) Equal(t ColSet) bool {
	return s.first == t.first && s.second == t.second && (s.more == t.more || within(s.more, t.more) && within(t.more, s.more))
}

// Union gives the columns of either set.
func (s ColSet) Union(t ColSet) ColSet {
	if t.more != nil {
		s.more = united(s.more, t.more)
	}
	return ColSet{s.first | t.first, s.second | t.second, s.more}
}

func united(a, b *[]uint64) *[]uint64 {
	if a == nil || within(a, b) {
		return b
	}
	s := ColSet{more: new(slices.Clone(*a))}
	s.addRest(*b)
	return s.more
}

// Minus gives the columns of s that t lacks.
func (s ColSet) Minus(t ColSet) ColSet {
	if s.more != nil {
		s.more = lacking(s.more, t.more)
	}
	return ColSet{s.first &^ t.first, s.second &^ t.second, s.more}
}

func lacking(a, b *[]uint64) *[]uint64 {
	if within(a, b) {
		return nil
	} else if !meet(a, b) {
		return a
	}
	rest := slices.Clone(*a)
	for i := range min(len(rest), len(*b)) {
		rest[i] &^= (*b)[i]
	}
	return &rest
}

// Intersection gives the columns of both sets.
func (s ColSet) Intersection(t ColSet) ColSet { return s.Minus(s.Minus(t)) }

// IDs yields the IDs in rising order.
func (s ColSet) IDs() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range inlineWords + len(s.rest()) {
			for w := s.word(i); w != 0; w &= w - 1 {
				if !yield(i*64 + bits.TrailingZeros64(w)) {
					return
				}
			}
		}
	}
}
