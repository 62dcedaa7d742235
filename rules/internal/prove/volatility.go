package prove

import (
	"fmt"
	"slices"
)

// The theory gives a volatile expression one value on each occasion, and likewise a relation that is not deterministic. That
// is right only if neither tree evaluates it twice on one.

const evaluatedOnce = "no volatile expression, such as random(), is evaluated more often than it was"

// evaluation is a place where a tree evaluates a subscript, or reads a relation that may differ from one time to the next.
type evaluation struct {
	list     term
	relation *relation
	// occasion names the sources whose rows it is evaluated for.
	occasion string
}

// extended gives the occasions that a relation's rows make of some others.
func (c *ruleCase) extended(occasions [][]string, r *relation) (all [][]string) {
	for _, d := range c.derivations(r, "") {
		for _, occasion := range occasions {
			next := slices.Clone(occasion)
			for _, p := range d.parts {
				next = append(next, p.source())
			}
			slices.Sort(next)
			all = append(all, next)
		}
	}
	return all
}

func (c *ruleCase) evaluations(r *relation, occasions [][]string) (all []evaluation) {
	if r.isLeaf() || r.choosesFreely() {
		all = append(all, evaluation{relation: r})
	}
	if r.isLeaf() {
		return all
	}
	own := occasions
	for i, input := range r.inputs {
		if i > 0 && r.op.IsDependent() {
			all = append(all, c.evaluations(input, own)...)
		} else {
			all = append(all, c.evaluations(input, occasions)...)
		}
		own = c.extended(own, input)
	}
	for _, list := range r.evaluated() {
		for _, occasion := range own {
			all = append(all, evaluation{list: list, occasion: fmt.Sprint(occasion)})
		}
	}
	return all
}

func (c *ruleCase) requireSingleEvaluations(before, after *relation) {
	original, replaced := c.evaluations(before, [][]string{nil}), c.evaluations(after, [][]string{nil})
	var expressions, relations []term
	for side, places := range [][]evaluation{original, replaced} {
		for i, place := range places {
			if place.relation != nil {
				if slices.Contains(places[:i], place) || !slices.Contains(original, place) {
					relations = append(relations, call("deterministic", place.relation.name))
				}
				continue
			}
			x := c.variable("x", "Scalar")
			earlier := slices.DeleteFunc(slices.Clone(places[:i]), func(other evaluation) bool { return other.occasion != place.occasion })
			once := not(c.comesFrom(x.name, earlier))
			if side == 1 { // a new expression might hold two copies of an old one
				once = and(once, c.comesFrom(x.name, original))
			}
			expressions = append(expressions, forall([]variable{x}, implies(and(call("in", x.name, place.list), call("volatile", x.name)), once)))
		}
	}
	c.require(and(expressions...), evaluatedOnce, c.distinctOrigins(original))
	c.require(and(relations...), "an input that may differ from one evaluation to the next is read only once")
}

// comesFrom says that some places have a volatile expression of the same origin as x.
func (c *ruleCase) comesFrom(x term, places []evaluation) term {
	var found []term
	for _, list := range listsOf(places) {
		y := c.variable("y", "Scalar")
		member := call("in", y.name, list)
		found = append(found, exists([]variable{y}, and(member, call("volatile", y.name), equal(call("origin", y.name), call("origin", x))), member))
	}
	return or(found...)
}

func listsOf(places []evaluation) (lists []term) {
	for _, place := range places {
		if place.relation == nil && !slices.Contains(lists, place.list) {
			lists = append(lists, place.list)
		}
	}
	return lists
}

// distinctOrigins says that each volatile expression of the original is its own origin, and stands in one list.
func (c *ruleCase) distinctOrigins(original []evaluation) term {
	var facts []term
	x, lists := c.variable("x", "Scalar"), listsOf(original)
	for i, list := range lists {
		member, own := call("in", x.name, list), []term{equal(call("origin", x.name), x.name)}
		for _, other := range lists[:i] {
			own = append(own, not(call("in", x.name, other)))
		}
		facts = append(facts, forall([]variable{x}, implies(and(member, call("volatile", x.name)), and(own...)), member))
	}
	return and(facts...)
}
