package prove

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/planwright/planwright/dsl/algebra"
)

// derivation is one way in which a relation gets rows: for any choice of its parts that meets a condition, it has one.
type derivation struct {
	parts     []part
	condition term
	row       term
}

// part is a row of a leaf, or the leader of a group of some relation's rows.
type part struct {
	variable
	of *relation
	// keys is set for a leader.
	keys term
}

// source tells apart the bags that parts are taken from.
func (p part) source() string { return string(p.of.name) + string(p.keys) }

func (d derivation) variables() (variables []variable) {
	for _, p := range d.parts {
		variables = append(variables, p.variable)
	}
	return variables
}

// patterns have the solver try the identities that it has met for each part.
func (d derivation) patterns(more ...term) []term {
	for _, p := range d.parts {
		more = append(more, call("tried", p.of.name, p.name))
	}
	return []term{spaced(more)}
}

func always(derivation) term { return yes }

// some says that a test holds of some row.
func some(derivations []derivation, test func(derivation) term) term {
	var ways []term
	for _, d := range derivations {
		ways = append(ways, exists(d.variables(), and(d.condition, test(d)), d.patterns()...))
	}
	return or(ways...)
}

func over(r *relation, row, others term) term { return call("over", r.columns, row, others) }

// during gives the enclosing row on the occasion that some derivations make.
func (c *ruleCase) during(env term, derivations ...derivation) term {
	weights := []term{"0"}
	for _, d := range derivations {
		for _, p := range d.parts {
			weights = append(weights, call("weight", c.tag(p.source()), p.name))
		}
	}
	if len(weights) == 1 {
		return env
	}
	return call("during", call("+", weights...), env)
}

func (c *ruleCase) tag(text string) term {
	if _, known := c.tags[text]; !known {
		c.tags[text] = len(c.tags)
	}
	return term(strconv.Itoa(c.tags[text]))
}

const nulls term = "(filled null)"

// derivations gives all the ways to a relation's rows, where the enclosing query is at some row. Each call has new variables.
func (c *ruleCase) derivations(r *relation, env term) (all []derivation) {
	switch {
	case r.isLeaf():
		id, bag := c.variable("id", "Id"), call("rows_of", r.name, env)
		return []derivation{{[]part{{variable: id, of: r}}, call("has", bag, id.name), call("at", bag, id.name)}}
	case r.op == algebra.Empty:
		return nil
	case r.op == algebra.UnionAll:
		for _, input := range r.inputs {
			all = append(all, c.derivations(input, env)...)
		}
		return all
	case r.op == algebra.Distinct:
		return []derivation{c.leaders(r.inputs[0], r.columns, env)}
	case r.op == algebra.Aggregate:
		return c.groups(r, env)
	case r.op.IsSetOperator():
		return c.compared(r, env)
	case len(r.inputs) == 2:
		return c.joined(r, env)
	}
	all = c.derivations(r.inputs[0], env)
	for i, d := range all {
		switch scope := over(r.inputs[0], d.row, c.during(env, d)); r.op {
		case algebra.Select:
			all[i].condition = and(d.condition, call("hold", r.subscripts[0], scope))
		case algebra.Project:
			all[i].row = call("computed", r.subscripts[0], scope)
		case algebra.Limit:
			all[i].condition = and(d.condition, c.open(r, "Bool", env, c.identity(all, i)))
		case algebra.Window:
			all[i].row = over(r.inputs[0], d.row, c.open(r, "Row", env, c.identity(all, i)))
		}
	}
	return all
}

// open gives what an operator makes of a row, where the encoding does not say.
func (c *ruleCase) open(r *relation, sort, env, id term) term {
	if r.choice == "" {
		r.choice = c.symbol(r.op.Name)
		c.solver.tell(call("declare-fun", r.choice, "(Rows Id)", sort))
	}
	return call(r.choice, call("rows_of", r.name, env), id)
}

// leaders derives a row for each group of a relation.
func (c *ruleCase) leaders(r *relation, keys, env term) derivation {
	r = c.named(r)
	id, bag := c.variable("leader", "Id"), call("rows_of", r.name, env)
	return derivation{[]part{{id, r, keys}}, and(call("has", bag, id.name), equal(call("leader", keys, bag, id.name), id.name)), call("at", bag, id.name)}
}

// groups derives an aggregate's rows: one for each group, or with no keys, one in any case.
func (c *ruleCase) groups(r *relation, env term) []derivation {
	input, keys := r.inputs[0], call("defined", r.subscripts[0])
	hasKeys, d := call(">", call("length", r.subscripts[0]), "0"), c.leaders(input, keys, env)
	bag := call("rows_of", d.parts[0].of.name, env)
	aggregated := func(group term) term { return call("aggregated", r.subscripts[1], input.columns, group, env) }
	d.condition, d.row = and(hasKeys, d.condition), call("over", keys, d.row, aggregated(call("group", keys, bag, d.parts[0].name)))
	return []derivation{d, {condition: not(hasKeys), row: aggregated(bag)}}
}

// compared derives the rows of an intersection or a difference. Which duplicates stay under ALL is left open.
func (c *ruleCase) compared(r *relation, env term) []derivation {
	all := []derivation{c.leaders(r.inputs[0], r.columns, env)}
	if r.op == algebra.IntersectAll || r.op == algebra.ExceptAll {
		all = c.derivations(r.inputs[0], env)
	}
	for i, d := range all {
		stays := some(c.derivations(r.inputs[1], env), func(other derivation) term { return call("alike", r.columns, d.row, other.row) })
		switch r.op {
		case algebra.Except:
			stays = not(stays)
		case algebra.IntersectAll:
			stays = and(stays, c.open(r, "Bool", env, c.identity(all, i)))
		case algebra.ExceptAll:
			stays = or(not(stays), c.open(r, "Bool", env, c.identity(all, i)))
		}
		all[i].condition = and(d.condition, stays)
	}
	return all
}

// rightEnv gives the enclosing row of an operator's right input.
func (c *ruleCase) rightEnv(r *relation, left derivation, env term) term {
	if r.op.IsDependent() {
		return over(r.inputs[0], left.row, c.during(env, left))
	}
	return env
}

// pair gives the row that an operator's subscripts see.
func (c *ruleCase) pair(r *relation, left, right derivation, env term) term {
	return over(r.inputs[0], left.row, over(r.inputs[1], right.row, c.during(env, left, right)))
}

func (c *ruleCase) matches(r *relation, left, right derivation, env term) term {
	return call("hold", r.subscripts[len(r.subscripts)-1], c.pair(r, left, right, env))
}

func (c *ruleCase) joined(r *relation, env term) (all []derivation) {
	left, right := r.inputs[0], r.inputs[1]
	for _, l := range c.derivations(left, env) {
		partners := func() []derivation { return c.derivations(right, c.rightEnv(r, l, env)) }
		matches := func(p derivation) term { return c.matches(r, l, p, env) }
		if extendsRows(r.op) {
			for _, p := range partners() {
				all = append(all, derivation{slices.Concat(l.parts, p.parts), and(l.condition, p.condition, matches(p)), over(left, l.row, p.row)})
			}
		}
		switch r.op {
		case algebra.Join, algebra.Apply:
		case algebra.SemiJoin, algebra.ApplySemi:
			all = append(all, derivation{l.parts, and(l.condition, some(partners(), matches)), l.row})
		case algebra.AntiJoin, algebra.ApplyAnti:
			all = append(all, derivation{l.parts, and(l.condition, not(some(partners(), matches))), l.row})
		case algebra.LeftJoin, algebra.FullJoin, algebra.ApplyLeft:
			all = append(all, derivation{l.parts, and(l.condition, not(some(partners(), matches))), over(left, l.row, nulls)})
		default:
			all = append(all, derivation{l.parts, l.condition, over(left, l.row, call(c.subquery(r), l.row, c.during(env, l)))})
		}
	}
	if r.op == algebra.FullJoin {
		for _, p := range c.derivations(right, env) {
			matched := some(c.derivations(left, env), func(l derivation) term { return c.matches(r, l, p, env) })
			all = append(all, derivation{p.parts, and(p.condition, not(matched)), over(left, nulls, p.row)})
		}
	}
	return all
}

// subquery gives the function from a left row, and the enclosing one, to a row that has the column which a subquery adds.
func (c *ruleCase) subquery(r *relation) term {
	if r.choice != "" {
		return r.choice
	}
	r.choice = c.symbol("subquery")
	c.solver.tell(call("declare-fun", r.choice, "(Row Row)", "Row"))
	row, env := c.variable("left", "Row"), c.variable("env", "Row")
	added, left := call(r.choice, row.name, env.name), derivation{row: row.name}
	anyRight := func(test func(derivation) term) term {
		return some(c.derivations(r.inputs[1], c.rightEnv(r, left, env.name)), test)
	}
	var meaning term
	if r.op == algebra.ApplyScalar {
		meaning = call("ite", anyRight(always), anyRight(func(right derivation) term {
			return equal(added, call("computed", r.subscripts[0], c.pair(r, left, right, env.name)))
		}), equal(added, nulls))
	} else {
		meaning = equal(added, "(filled no)")
		if r.op == algebra.ApplyAny {
			meaning = call("ite", anyRight(func(right derivation) term {
				return not(equal(call("value", call("And", r.subscripts[1]), c.pair(r, left, right, env.name)), "no"))
			}), equal(added, nulls), meaning)
		}
		meaning = call("ite", anyRight(func(right derivation) term { return c.matches(r, left, right, env.name) }), equal(added, "(filled yes)"), meaning)
	}
	c.assume(forall([]variable{row, env}, meaning, added))
	return r.choice
}

// failures derives the occasions on which a scalar subquery has several rows. Their own rows mean nothing.
func (c *ruleCase) failures(r *relation, env term) (all []derivation) {
	if r.isLeaf() {
		return nil
	} else if !r.op.IsDependent() {
		for _, input := range r.inputs {
			all = append(all, c.failures(input, env)...)
		}
		return all
	}
	all = c.failures(r.inputs[0], env)
	for _, l := range c.derivations(r.inputs[0], env) {
		inner := c.rightEnv(r, l, env)
		below := c.failures(r.inputs[1], inner)
		if r.op == algebra.ApplyScalar {
			below = append(below, twoOf(c.derivations(r.inputs[1], inner), c.derivations(r.inputs[1], inner), func(_, _ derivation) term { return yes })...)
		}
		for _, f := range below {
			all = append(all, derivation{parts: slices.Concat(l.parts, f.parts), condition: and(l.condition, f.condition)})
		}
	}
	return all
}

// twoOf derives the pairs of different rows that pass a test, from two copies of a relation's derivations.
func twoOf(these, those []derivation, test func(a, b derivation) term) (pairs []derivation) {
	for i, a := range these {
		for j, b := range those[:i+1] {
			differ := yes
			if i == j {
				differ = no
				for k, p := range a.parts {
					differ = or(differ, not(equal(p.name, b.parts[k].name)))
				}
			}
			pairs = append(pairs, derivation{parts: slices.Concat(a.parts, b.parts), condition: and(a.condition, b.condition, differ, test(a, b))})
		}
	}
	return pairs
}

// identity gives a name to the rows of one of a relation's derivations. Rows that two relations make of the same parts get the same.
func (c *ruleCase) identity(all []derivation, i int) term {
	sorted := func(d derivation) []part {
		return slices.SortedStableFunc(slices.Values(d.parts), func(a, b part) int { return cmp.Compare(a.source(), b.source()) })
	}
	sources := func(d derivation) (text string) {
		for _, p := range sorted(d) {
			text += p.source() + " "
		}
		return text
	}
	tag := sources(all[i])
	for _, earlier := range all[:i] {
		if sources(earlier) == sources(all[i]) {
			tag += "'"
		}
	}
	id := term("unit")
	for _, p := range sorted(all[i]) {
		id = call("pair", p.name, id)
	}
	return call("tagged", c.tag(tag), id)
}

// named gives a relation with r's rows, whose identities are those of their derivations.
func (c *ruleCase) named(r *relation) *relation {
	if r.isLeaf() {
		r = c.node(algebra.Select, []term{"empty"}, []*relation{r}, false)
	}
	c.withRows(r)
	return r
}

// withRows tells the theory a relation's rows, and gives its name.
func (c *ruleCase) withRows(r *relation) term {
	if r.hasRows {
		return r.name
	}
	r.hasRows = true
	env, id := c.variable("env", "Row"), c.variable("id", "Id")
	bag, all := call("rows_of", r.name, env.name), c.derivations(r, env.name)
	var ways []term
	for i, d := range all {
		c.assume(forall(append(d.variables(), env), implies(d.condition, call("has", bag, c.identity(all, i))), d.patterns(call("enclosing", env.name))...))
		ways = append(ways, exists(d.variables(), and(equal(id.name, c.identity(all, i)), d.condition, call("agree", r.columns, call("at", bag, id.name), d.row))))
	}
	c.assume(forall([]variable{env, id}, implies(call("has", bag, id.name), or(ways...)), call("has", bag, id.name)))
	return r.name
}
