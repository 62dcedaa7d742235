package logic

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// Overlaps gives, for each left list, the rising indexes of the right lists that are satisfiable together with it
// and with on. A pair is kept when unsure. The lists of indexes may share memory.
func Overlaps(left, right []algebra.List, on algebra.List) [][]int {
	const maxConfirmed = 1 << 15 // pairs; past that little would be pruned, and slowly
	partners, count := candidates(survey(left, on), survey(right, on), on)
	if count > maxConfirmed {
		return partners
	}
	var all algebra.List
	for i := range partners {
		partners[i] = slices.DeleteFunc(slices.Clone(partners[i]), func(j int) bool {
			all = append(append(append(all[:0], on...), left[i]...), right[j]...)
			return !Satisfiable(all)
		})
	}
	return partners
}

// Disjoint reports whether no two of the lists are satisfiable together. It is false when unsure.
func Disjoint(parts []algebra.List) bool {
	surveyed := survey(parts, nil)
	partners, _ := candidates(surveyed, surveyed, nil)
	var both algebra.List
	for i := range partners {
		for _, j := range partners[i] {
			if j <= i {
				continue
			}
			if both = append(append(both[:0], parts[i]...), parts[j]...); Satisfiable(both) {
				return false
			}
		}
	}
	return true
}

// side is some lists, seen through the terms that tell them apart.
type side struct {
	size  int
	live  []int // the lists that are not contradictions
	terms []*profile
}

// profile is the values that a term may take under each list that restricts it.
type profile struct {
	term   *algebra.Scalar
	sets   map[int]valueSet
	varied int // how often a list's set differs from the one before
	last   valueSet
}

func survey(lists []algebra.List, on algebra.List) side {
	const maxTerms = 8
	result := side{size: len(lists)}
	profiles := map[uint64]*profile{}
	for i, list := range lists {
		s := newSolver()
		if s.assumeAll(on) && s.assumeAll(list) && s.propagate() {
			result.live = append(result.live, i)
			for id := range s.terms {
				t, set := &s.terms[id], s.class(id).set
				if len(set.cuts) == 0 && set.open {
					continue
				}
				p := profiles[t.x.Hash()]
				if p == nil {
					p = &profile{term: t.x, sets: map[int]valueSet{}}
					profiles[t.x.Hash()], result.terms = p, append(result.terms, p)
				}
				if p.term.Equal(t.x) {
					p.add(i, set)
				}
			}
		}
		s.release()
	}
	slices.SortStableFunc(result.terms, func(a, b *profile) int { return cmp.Compare(b.varied, a.varied) })
	result.terms = result.terms[:min(len(result.terms), maxTerms)]
	return result
}

func (p *profile) add(list int, set valueSet) {
	l := lineOf(&p.term.Type)
	if set.open == p.last.open && slices.EqualFunc(set.cuts, p.last.cuts, func(a, b cut) bool { return l.compare(a, b) == 0 }) {
		set.cuts = p.last.cuts
	} else {
		set.cuts = slices.Clone(set.cuts)
		p.varied++
	}
	p.sets[list], p.last = set, set
}

// candidates gives the pairs that agree on whichever shared term leaves the fewest, and how many they are.
func candidates(left, right side, on algebra.List) (partners [][]int, count int) {
	count = len(left.live) * len(right.live)
	for _, a := range left.terms {
		for _, b := range right.terms {
			if count <= max(len(left.live), len(right.live)) || !equatedBy(on, a.term, b.term) {
				continue
			}
			if found, n := sweep([2]side{left, right}, [2]*profile{a, b}, count); n < count {
				partners, count = found, n
			}
		}
	}
	if partners == nil {
		partners = make([][]int, left.size)
		for _, i := range left.live {
			partners[i] = right.live
		}
	}
	return partners, count
}

func equatedBy(on algebra.List, a, b *algebra.Scalar) bool {
	if a.Equal(b) {
		return true
	}
	s := newSolver()
	defer s.release()
	i, j := s.intern(a), s.intern(b)
	return s.assumeAll(on) && s.propagate() && s.root(i) == s.root(j)
}

// stretch is a range that one list of one side allows.
type stretch struct {
	valueRange
	side, list int
}

// sweep pairs the lists whose sets meet, in one pass along the line. It gives up on reaching limit pairs.
func sweep(sides [2]side, profiles [2]*profile, limit int) (partners [][]int, count int) {
	var stretches []stretch
	var nullable [2][]int
	for side, p := range profiles {
		for _, list := range sides[side].live {
			set, ok := p.sets[list]
			if !ok {
				set = everything
			}
			for r := range set.ranges {
				stretches = append(stretches, stretch{r, side, list})
			}
			if set.null {
				nullable[side] = append(nullable[side], list)
			}
		}
	}
	l := lineOf(&profiles[0].term.Type)
	slices.SortFunc(stretches, func(a, b stretch) int {
		if a.from == nil || b.from == nil {
			return cmp.Compare(boolean(a.from != nil).Number, boolean(b.from != nil).Number)
		}
		return l.compare(*a.from, *b.from)
	})
	partners = make([][]int, sides[0].size)
	paired := make([]uint64, (sides[0].size*sides[1].size+63)/64)
	pair := func(i, j int) {
		if bit := i*sides[1].size + j; paired[bit/64]&(1<<(bit%64)) == 0 {
			paired[bit/64] |= 1 << (bit % 64)
			partners[i] = append(partners[i], j)
			count++
		}
	}
	for _, i := range nullable[0] {
		for _, j := range nullable[1] {
			pair(i, j)
		}
	}
	var open [2][]stretch
	for _, next := range stretches {
		if count >= limit {
			return nil, limit
		}
		others := &open[1-next.side]
		*others = slices.DeleteFunc(*others, func(o stretch) bool {
			return o.to != nil && next.from != nil && l.compare(*o.to, *next.from) <= 0
		})
		for _, other := range *others {
			if next.side == 0 {
				pair(next.list, other.list)
			} else {
				pair(other.list, next.list)
			}
		}
		open[next.side] = append(open[next.side], next)
	}
	for _, list := range partners {
		slices.Sort(list)
	}
	return partners, count
}
