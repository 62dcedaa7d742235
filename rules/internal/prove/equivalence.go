package prove

import (
	"slices"
)

// compareRelations proves that a relation may stand for another.
func (c *ruleCase) compareRelations(before, after *relation) {
	if before == after {
		return
	}
	c.requireShape(call("within", before.columns, after.columns), "the replacement has all the columns of the original")
	// The search drops other columns.
	rewriting := slices.Concat(c.set.Pipeline.Rewrite...)
	if slices.ContainsFunc(c.rule.Phases, func(phase string) bool {
		return slices.Contains(rewriting, phase) || !slices.Contains(c.set.Pipeline.Explore, phase) && phase != c.set.Pipeline.Implement
	}) {
		c.requireShape(call("within", after.columns, before.columns), "the replacement has no other columns than the original")
	}
	c.requireShape(call("within", after.outer, before.outer), "the replacement reads only columns that are within its reach")
	if c.mapsLists {
		c.assume("listed_columns")
	}
	env := c.constant("env", "Row")
	c.assume(and(call("enclosing", env), not(some(c.failures(before, env), always))))
	c.requireSameRows(before, after, env)
	c.require(not(some(c.failures(after, env), always)), "no scalar subquery has several rows where the original has none that does")
	source, exposed, _ := before.order()
	if kept, stillExposed, _ := after.order(); kept == source {
		c.requireShape(implies(exposed, stillExposed), "the order of the rows is kept")
	} else {
		c.require(implies(exposed, not(some(c.derivations(after, env), always))), "the order of the rows is kept")
	}
	c.requireSingleEvaluations(before, after)
}

// requireShape is for a goal about columns and lists, and not about rows.
func (c *ruleCase) requireShape(goal term, claim string) {
	c.require(goal, claim, "read_by_members", implies(truth(c.mapsLists), "listed_columns"))
}

// correspondence pairs the rows of two relations: those that have the same values and are made of the same rows of the
// sources that both have. It is an equivalence, so if each row has just one partner, the two are the same bag.
type correspondence struct {
	shared  map[string]bool
	columns term
	// sameValues is agree; or alike, if the two sides may choose among spellings each by itself.
	sameValues term
}

func newCorrespondence(columns term, before, after []derivation) correspondence {
	sides := map[string]int{}
	for side, derivations := range [][]derivation{before, after} {
		for _, d := range derivations {
			for _, p := range d.parts {
				sides[p.source()] |= 1 << side
			}
		}
	}
	k := correspondence{shared: map[string]bool{}, columns: columns, sameValues: "agree"}
	for _, d := range slices.Concat(before, after) {
		for _, p := range d.parts {
			if k.shared[p.source()] = sides[p.source()] == 3; p.keys != "" && !k.shared[p.source()] {
				k.sameValues = "alike"
			}
		}
	}
	return k
}

// key gives a derivation's first part from each shared source.
func (k correspondence) key(d derivation) map[string]part {
	parts := map[string]part{}
	for _, p := range slices.Backward(d.parts) {
		if k.shared[p.source()] {
			parts[p.source()] = p
		}
	}
	return parts
}

// alignment gives, for each part of b's key, the part of a's that it must be. It is false if their keys have other sources.
func (k correspondence) alignment(a, b derivation) (pairs [][2]term, others []part, comparable bool) {
	mine, theirs := k.key(a), k.key(b)
	for _, p := range b.parts {
		if partner, found := mine[p.source()]; theirs[p.source()] != p {
			others = append(others, p)
		} else if found {
			pairs = append(pairs, [2]term{p.name, partner.name})
		}
	}
	return pairs, others, len(pairs) == len(mine) && len(pairs) == len(theirs)
}

// holds says that the rows of two derivations correspond.
func (k correspondence) holds(a, b derivation) term {
	pairs, _, comparable := k.alignment(a, b)
	all := []term{truth(comparable), call(k.sameValues, k.columns, a.row, b.row)}
	for _, pair := range pairs {
		all = append(all, equal(pair[0], pair[1]))
	}
	return and(all...)
}

// hasPartner says that a row corresponds to one of some derivations'.
func (k correspondence) hasPartner(a derivation, candidates []derivation) term {
	var ways []term
	for _, b := range candidates {
		pairs, others, comparable := k.alignment(a, b)
		if !comparable {
			continue
		}
		way := some([]derivation{{others, b.condition, b.row}}, func(b derivation) term { return call(k.sameValues, k.columns, a.row, b.row) })
		for _, pair := range pairs {
			way = call("let", "("+call(pair[0], pair[1])+")", way)
		}
		ways = append(ways, way)
	}
	return or(ways...)
}

func (c *ruleCase) requireSameRows(before, after *relation, env term) {
	sides := [2][]derivation{c.derivations(before, env), c.derivations(after, env)}
	k := newCorrespondence(before.columns, sides[0], sides[1])
	for i, claim := range []string{"the replacement has each row of the original", "the original has each row of the replacement"} {
		for _, d := range sides[i] {
			c.require(forall(d.variables(), implies(d.condition, k.hasPartner(d, sides[1-i]))), claim)
		}
	}
	for i, r := range []*relation{before, after} {
		again := c.derivations(r, env)
		for _, twins := range twoOf(sides[i], again, k.holds) {
			c.require(forall(twins.variables(), not(twins.condition)), "each row comes as often in the replacement as in the original")
		}
	}
}
