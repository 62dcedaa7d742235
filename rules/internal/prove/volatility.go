package prove

import (
	"fmt"
	"slices"
)

// The proof that rows are the same takes each expression and each leaf for a function of what it reads. That is right for
// one that is volatile too, provided that the replacement evaluates it at most once on each occasion on which the original
// does. An occasion is some rows of the leaves.

// evaluation is a place where a tree evaluates a subscript, or reads a relation that may differ from one time to the next.
type evaluation struct {
	list     term
	relation *relation
	// occasion names the sources whose rows it is evaluated for, and enclosing has the columns of dependent joins above it.
	occasion  string
	enclosing []term
}

type evaluations struct {
	*ruleCase
	// leaves has those that the replacement reads. The others do not tell occasions apart.
	leaves []*relation
}

func leavesOf(r *relation) (leaves []*relation) {
	if r.isLeaf() {
		return []*relation{r}
	}
	for _, input := range r.inputs {
		leaves = append(leaves, leavesOf(input)...)
	}
	return leaves
}

// extended gives the occasions that a relation's rows make of some others.
func (e evaluations) extended(occasions [][]string, r *relation) (all [][]string) {
	for _, d := range e.derivations(r, "") {
		var sources []string
		for _, p := range d.parts {
			if p.keys != "" {
				sources = append(sources, fmt.Sprint("group", e.extended([][]string{nil}, p.of)))
			} else if slices.Contains(e.leaves, p.of) {
				sources = append(sources, p.source())
			}
		}
		for _, occasion := range occasions {
			next := slices.Sorted(slices.Values(slices.Concat(occasion, sources)))
			if !slices.ContainsFunc(all, func(other []string) bool { return slices.Equal(other, next) }) {
				all = append(all, next)
			}
		}
	}
	return all
}

func (e evaluations) within(r *relation, occasions [][]string, enclosing []term) (all []evaluation) {
	if r.isLeaf() || r.choosesFreely() {
		all = append(all, evaluation{relation: r, occasion: fmt.Sprint(occasions), enclosing: enclosing})
	}
	if r.isLeaf() {
		return all
	}
	own := occasions
	for i, input := range r.inputs {
		if i > 0 && r.op.IsDependent() {
			all = append(all, e.within(input, own, append(slices.Clip(enclosing), r.inputs[0].columns))...)
		} else {
			all = append(all, e.within(input, occasions, enclosing)...)
		}
		own = e.extended(own, input)
	}
	for _, list := range r.evaluated() {
		for _, occasion := range own {
			all = append(all, evaluation{list: list, occasion: fmt.Sprint(occasion)})
		}
	}
	return all
}

func (c *ruleCase) requireSameEvaluations(before, after *relation) {
	e := evaluations{c, leavesOf(after)}
	original, replaced := e.within(before, [][]string{nil}, nil), e.within(after, [][]string{nil}, nil)
	var expressions, relations []term
	for i, place := range replaced {
		if place.relation != nil {
			relations = append(relations, readsAlike(place, original, replaced[:i]))
			continue
		}
		x := c.variable("x", "Scalar")
		isAmong := func(places []evaluation) term {
			var found []term
			for _, other := range places {
				if y := c.variable("y", "Scalar"); other.relation == nil && other.occasion == place.occasion {
					member := call("in", y.name, other.list)
					found = append(found, exists([]variable{y}, and(member, call("volatile", y.name), equal(call("origin", y.name), call("origin", x.name))), member))
				}
			}
			return or(found...)
		}
		evaluated := and(call("in", x.name, place.list), call("volatile", x.name))
		expressions = append(expressions, forall([]variable{x}, implies(evaluated, and(isAmong(original), not(isAmong(replaced[:i]))))))
	}
	c.require(and(expressions...), "a volatile expression, such as random(), is still evaluated once for each row that it was", c.distinctOrigins(original))
	c.require(and(relations...), "an input that may differ from one evaluation to the next is still evaluated as often as it was")
}

// distinctOrigins says that no volatile expression of the original stands for another: two calls of random() are two expressions.
func (c *ruleCase) distinctOrigins(original []evaluation) term {
	var lists, facts []term
	x := c.variable("x", "Scalar")
	for _, place := range original {
		if place.relation != nil || slices.Contains(lists, place.list) {
			continue
		}
		member, own := call("in", x.name, place.list), []term{equal(call("origin", x.name), x.name)}
		for _, other := range lists {
			own = append(own, not(call("in", x.name, other)))
		}
		lists, facts = append(lists, place.list), append(facts, forall([]variable{x}, implies(and(member, call("volatile", x.name)), and(own...)), member))
	}
	return and(facts...)
}

// readsAlike says that a relation is deterministic, or is read once, and for the same rows as before. One that reads
// nothing of those rows is evaluated just once wherever it stands.
func readsAlike(place evaluation, original, earlier []evaluation) term {
	isSame := func(other evaluation) bool { return other.relation == place.relation }
	steady, at := call("deterministic", place.relation.name), slices.IndexFunc(original, isSame)
	if at < 0 || slices.ContainsFunc(earlier, isSame) {
		return steady
	} else if original[at].occasion == place.occasion {
		return yes
	}
	var uncorrelated []term
	for _, columns := range slices.Concat(place.enclosing, original[at].enclosing) {
		uncorrelated = append(uncorrelated, call("apart", place.relation.outer, columns))
	}
	return or(steady, and(uncorrelated...))
}
