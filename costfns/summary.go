package costfns

import "github.com/planwright/planwright/dsl/algebra"

// summary describes a column that sums up some keys: their least, their greatest, or the bits that they set.
type summary struct {
	of *profile

	// An extreme has the comparison that all keys pass with it, and the bound that it is taken to lie at.
	passes *algebra.Op
	bound  *algebra.Datum

	// Bits have how many keys set them, and in how many words.
	keys, words float64
}

// widen takes in the bounds and the summary of one more part of a union.
func (p *profile) widen(part *profile) {
	least, most := part.bounds()
	p.least, p.most = p.outermost(p.least, least, true), p.outermost(p.most, most, false)
	if p.summary == nil || part.summary == nil || p.summary.passes != part.summary.passes {
		p.summary = nil
		return
	}
	both := *p.summary
	both.bound, both.keys = p.outermost(both.bound, part.summary.bound, both.passes == algebra.Ge), both.keys+part.summary.keys
	if of, other := *both.of, part.summary.of; both.passes == nil && of.inTable > 0 { // fragments may have the same keys
		of.distinct, of.lacking = max(min(of.distinct+other.distinct, of.inTable), of.distinct), max(of.lacking+other.lacking-1, 0)
		both.of, both.keys = &of, min(both.keys, of.distinct)
	}
	p.summary = &both
}

// extremeOf describes a min or a max. Those of groups lie anywhere between the bounds.
func extremeOf(call *algebra.Scalar, among *profile, grouped bool) *summary {
	least, most := among.bounds()
	s := &summary{of: among, passes: algebra.Ge, bound: least}
	if call.HasProperty("gives_greatest") {
		s.passes, s.bound = algebra.Le, most
	}
	switch {
	case grouped:
		return nil
	case among.summary != nil && among.summary.passes == s.passes:
		return among.summary
	}
	return s
}

// withBoundPlaced reads x >= min(y) as x >= the lower bound of y, and x <= max(y) likewise, which errs towards more rows.
// It gives nil for such a comparison if the bounds of either column are unknown, or x has been matched with y already.
func (e *Estimator) withBoundPlaced(x *algebra.Scalar, inputs []*algebra.Rel) *algebra.Scalar {
	if x.Op != algebra.Ge && x.Op != algebra.Le || x.Args[0].Op != algebra.Ref || x.Args[1].Op != algebra.Ref {
		return x
	}
	for i, op := range []*algebra.Op{x.Op, x.Op.Mirrored()} {
		key, extreme := x.Args[i], x.Args[1-i]
		p := e.operand(extreme, inputs)
		if p == nil || p.summary == nil || p.summary.passes != op {
			continue
		}
		bound := p.summary.bound
		if key.Type.Kind != extreme.Type.Kind {
			bound = valueAt(algebra.NewCast(extreme, key.Type), bound)
			extreme = key
		}
		if col := e.operand(key, inputs); col == nil || !col.isPlaced() || col.reducer == p.summary.of.column || bound == nil {
			return nil
		}
		return algebra.NewScalar(op, key, algebra.NewConst(extreme.Type, *bound))
	}
	return x
}

// wordsOf describes the bit_or of x, or gives nil unless x is bits that a key has set.
func (e *Estimator) wordsOf(x *algebra.Scalar, input *algebra.Rel, words float64) *summary {
	p := e.operand(x, []*algebra.Rel{input})
	if p == nil || p.summary == nil || p.summary.passes != nil {
		return nil
	}
	return &summary{of: p.summary.of, keys: p.summary.keys, words: words}
}

// asBitTest reads x as the test of a Bloom filter: (word | the bits of a key) = word.
func (e *Estimator) asBitTest(x *algebra.Scalar, inputs []*algebra.Rel) (c condition, ok bool) {
	if x.Op != algebra.Eq || x.Args[0].Op != algebra.Call || !x.Args[0].HasProperty("unites_bits") || x.Args[0].Args[0] != x.Args[1] {
		return c, false
	}
	key, word := e.operand(x.Args[0].Args[1], inputs), e.operand(x.Args[1], inputs)
	if key == nil || word == nil || word.summary == nil || word.summary.words == 0 {
		return c, false
	}
	s, present := word.summary, 1.0
	if key.reducer != s.of.column { // else the keys that it lacks are gone already
		present = min(s.keys*e.matchShare(match{key, s.of}), 1)
	}
	return condition{x: x, col: key, other: s.of, a: present, b: s.keys / s.words}, true
}

// shifts counts the shifts to the left within x, each of which names a bit.
func shifts(x *algebra.Scalar) (n float64) {
	if x.Op == algebra.Call && x.HasProperty("shifts_left") {
		return 1
	}
	for _, arg := range x.Args {
		if len(arg.Args) > 0 {
			n += shifts(arg)
		}
	}
	return n
}

// bitsNamed counts the bits that an operator sets or tests for each row.
func bitsNamed(node *algebra.Rel) (n float64) {
	for _, x := range node.Subs[0] {
		n += shifts(x)
	}
	return n
}

// modulusOf gives n if x is the remainder of an integer by a constant n, and else 0.
func modulusOf(x *algebra.Scalar) float64 {
	if x.Op == algebra.Cast {
		x = x.Args[0]
	}
	if x.Op != algebra.Mod || x.Type.Kind != algebra.KindInt || x.Args[1].Op != algebra.Const {
		return 0
	}
	return max(x.Args[1].Value.Number, 0)
}
