package rules

import (
	"math/bits"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// Index holds rules by the operator at their root and those just below it, so that rules which cannot match cost next
// to nothing. Copies of one are equal.
type Index struct{ *buckets }

type buckets struct {
	byOp       []bucket
	hasScalars bool
}

// indexedInputs is how many of a root's inputs an index looks at.
const indexedInputs = 2

// bucket has the rules for one root operator. Its masks have a bit for each rule.
type bucket struct {
	rules []*Rule
	// open has for each input the rules that take anything there, and wants those that take each operator, by its ID.
	open, wants [indexedInputs][]uint64
}

// Index gives the enabled rules of some phases.
func (s *Set) Index(phases ...string) Index {
	return NewIndex(slices.DeleteFunc(slices.Clone(s.Rules), func(r *Rule) bool {
		return r.Disabled || !slices.ContainsFunc(r.Phases, func(phase string) bool { return slices.Contains(phases, phase) })
	}))
}

// NewIndex indexes some rules, whatever their phases.
func NewIndex(rules []*Rule) Index {
	operators := algebra.Operators()
	index := Index{&buckets{byOp: make([]bucket, len(operators))}}
	for _, rule := range rules {
		index.hasScalars = index.hasScalars || rule.IsScalar()
		for _, op := range rule.Roots {
			index.byOp[op.ID()].rules = append(index.byOp[op.ID()].rules, rule)
		}
	}
	for i := range index.byOp {
		if len(index.byOp[i].rules) > 0 {
			index.byOp[i].fillMasks(operators)
		}
	}
	return index
}

func (b *bucket) fillMasks(operators []*algebra.Op) {
	words := (len(b.rules) + 63) / 64
	for input := range indexedInputs {
		b.open[input] = make([]uint64, words)
		for i, rule := range b.rules {
			if input >= len(rule.needs) || rule.needs[input] == (opSet{}) {
				b.open[input][i/64] |= 1 << (i % 64)
				continue
			}
			for id, op := range operators {
				// A group that drops columns is seen as a projection too.
				if rule.needs[input].has(op) || op == algebra.Group && rule.needs[input].has(algebra.Project) {
					if b.wants[input] == nil {
						b.wants[input] = make([]uint64, words*len(operators))
					}
					b.wants[input][id*words+i/64] |= 1 << (i % 64)
				}
			}
		}
	}
}

// For gives the rules whose pattern begins with an operator, in order.
func (x Index) For(op *algebra.Op) []*Rule { return x.byOp[op.ID()].rules }

// HasScalars reports whether some of the rules rewrite expressions.
func (x Index) HasScalars() bool { return x.hasScalars }

func (b *bucket) wanting(input int, op *algebra.Op, word int) uint64 {
	if b.wants[input] == nil {
		return 0
	}
	return b.wants[input][op.ID()*len(b.open[input])+word]
}

func (b *bucket) appendRules(into []*Rule, word int, mask uint64) []*Rule {
	for ; mask != 0 && word*64+bits.TrailingZeros64(mask) < len(b.rules); mask &= mask - 1 {
		into = append(into, b.rules[word*64+bits.TrailingZeros64(mask)])
	}
	return into
}

// Candidates gives the rules of an index that may match at r, in order; while the machine is watched, all those for its
// operator. The list is good until the next call.
func (m *Machine) Candidates(x Index, r *algebra.Rel) []*Rule {
	b := &x.byOp[r.Op.ID()]
	if m.watch != nil {
		return b.rules
	}
	m.candidates = m.candidates[:0]
	for word := range b.open[0] {
		mask := ^uint64(0)
		for i, input := range r.Inputs[:min(indexedInputs, len(r.Inputs))] {
			fits := b.open[i][word] | b.wanting(i, input.Op, word)
			if input.Class != nil {
				for _, member := range input.Class.Members {
					fits |= b.wanting(i, member.Op, word)
				}
			}
			mask &= fits
		}
		m.candidates = b.appendRules(m.candidates, word, mask)
	}
	return m.candidates
}

// ScalarCandidates is [Machine.Candidates] for an expression.
func (m *Machine) ScalarCandidates(x Index, at *algebra.Scalar) []*Rule {
	b := &x.byOp[at.Op.ID()]
	if m.watch != nil {
		return b.rules
	}
	m.candidates = m.candidates[:0]
	for word := range b.open[0] {
		mask := ^uint64(0)
		if len(at.Args) > 0 {
			mask = b.open[0][word] | b.wanting(0, at.Args[0].Op, word)
		}
		m.candidates = b.appendRules(m.candidates, word, mask)
	}
	return m.candidates
}
