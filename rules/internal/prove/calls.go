package prove

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

func (c *ruleCase) call(name string, args []ast.Node, s scope) value {
	switch name {
	case "all", "any", "none", "filter", "map":
		return c.iterate(name, c.evaluate(args[0], s), "#", s, func(s scope) value {
			if name == "map" {
				return c.evaluate(args[1], s)
			}
			return boolValue(c.condition(args[1], s))
		})
	case "count", "sum", "min", "max":
		return c.unknown(name, formula.Number, s)
	case "concat":
		return concatenated(c.evaluateAll(args, s))
	case "len":
		list := c.evaluate(args[0], s)
		if list.sort != formula.Relations {
			return value{sort: formula.Number, term: call("to_real", call("length", list.term))}
		}
		count := knownNumber(float64(len(list.relations)))
		count.countsParts = true
		return count
	}
	if helper, found := c.set.Library().Helper(name, s.file); found {
		inner := scope{file: helper.File, names: map[string]value{}, bound: s.bound, reached: s.reached}
		for i, param := range helper.Decl.Params {
			inner.names[param.Text] = lazily(func() value { return c.evaluate(args[i], s) })
		}
		return c.evaluate(parse(helper.Decl.Body.Text), inner)
	}
	function, values := c.overload(name, c.evaluateAll(args, s))
	if operator, written := lastText(args); name == "is" && written {
		if r := values[0].relation; r != nil && r.isMatched {
			return boolValue(truth(r.op.Name == operator))
		}
		if name, values = "is."+operator, values[:1]; operator == algebra.IsNull.Name {
			c.limits[noRowValues] = true
		}
	}
	if v, structural := c.overRelations(name, values, s); structural {
		return v
	} else if op := algebra.Lookup(strings.TrimPrefix(name, "sql.")); op != nil && op.Scalar && strings.HasPrefix(name, "sql.") {
		return c.construct(op, values)
	}
	if name == "sql.int" && values[0].known != nil && !values[0].countsParts {
		return c.literal(algebra.Int(int64(*values[0].known)))
	}
	return c.meaning(name, values, function.Result, s)
}

func lastText(args []ast.Node) (text string, written bool) {
	if len(args) > 0 {
		if node, isText := args[len(args)-1].(*ast.StringNode); isText {
			return node.Value, true
		}
	}
	return "", false
}

// overload finds the function that the rule calls, and gives the arguments as it takes them.
func (c *ruleCase) overload(name string, args []value) (formula.Function, []value) {
	for _, loosely := range []bool{false, true} {
		for _, f := range c.set.Library().Functions[name] {
			if !slices.EqualFunc(args, f.Params, func(arg value, sort formula.Sort) bool {
				return arg.sort == sort || loosely && arg.sort == formula.Scalar && sort == formula.List
			}) {
				continue
			}
			for i, sort := range f.Params {
				if sort == formula.List {
					args[i] = asList(args[i])
				}
			}
			return f, args
		}
	}
	panic(gap("the function %s", name))
}

// meaning applies what the theory states of a function.
func (c *ruleCase) meaning(name string, args []value, result formula.Sort, s scope) value {
	symbol := term(name) + "."
	for _, arg := range args {
		symbol += smtSorts[arg.sort].letter
	}
	if stated()[symbol] == unstated || slices.ContainsFunc(args, func(arg value) bool { return arg.sort == formula.Relations }) {
		if result != formula.Bool && result != formula.Number {
			c.silent[name] = true
		}
		return derived(result, c.unknown(name, result, s).term, args...)
	}
	terms := make([]term, len(args))
	for i, arg := range args {
		if terms[i] = arg.term; arg.sort == formula.Relation && stated()[symbol] == byAxioms {
			terms[i] = c.withRows(arg.relation)
		} else if arg.sort == formula.Relation {
			terms[i] = arg.relation.name
		}
	}
	if given := symbol + ".given"; stated()[given] != unstated && len(s.bound) == 0 {
		c.assume(implies(s.reached, call(given, terms...)))
	}
	if name == "without" || name == "common" { // they only compare with their second list
		args = args[:1]
	}
	return derived(result, call(symbol, terms...), args...)
}

// overRelations applies the functions that take or give a list of relations, which the theory has no sort for.
func (c *ruleCase) overRelations(name string, args []value, s scope) (v value, applies bool) {
	switch {
	case name == "inputs" && args[0].relation.isMatched:
		return relationsValue(args[0].relation.inputs), true
	case name == "matching":
		return c.iterate("filter", args[0], "#", s, func(s scope) value {
			return c.meaning(name, []value{s.lookup("#"), args[1], args[2]}, formula.Bool, s)
		}), true
	case name == "disjoint_on":
		all := []term{c.unknown(name, formula.Bool, s).term}
		for i, a := range args[0].relations {
			for _, b := range args[0].relations[:i] {
				all = append(all, c.meaning(name, []value{relationValue(a), relationValue(b), args[1]}, formula.Bool, s).term)
			}
		}
		return boolValue(and(all...)), true
	}
	return v, false
}

// iterate is all, any, none, filter or map. The body finds each item under a name.
func (c *ruleCase) iterate(function string, list value, name string, s scope, body func(scope) value) value {
	if list.sort == formula.Relations {
		return c.iterateRelations(function, list.relations, name, s, body)
	}
	item := c.variable("item", "Scalar")
	each, member, result := []variable{item}, call("in", item.name, list.term), body(s.each(name, item, list))
	// This is always true. A solver would not look at a list that stands only within a quantifier.
	mentioned := call("listed", list.term)
	switch function {
	case "all":
		return boolValue(and(mentioned, forall(each, implies(member, result.term), member)))
	case "any":
		return boolValue(not(and(mentioned, not(exists(each, and(member, result.term), member)))))
	case "none":
		return boolValue(and(mentioned, not(exists(each, and(member, result.term), member))))
	}
	made := c.unknown(function, formula.List, s).term
	if function == "filter" {
		kept := call("in", item.name, made)
		c.assume(forall(s.bound, and(mentioned, call("part_of", made, list.term), forall(each, equal(kept, and(member, result.term)), kept, member)), made))
		return derived(formula.List, made, list)
	} else if result.sort != formula.Scalar {
		panic(gap("a map that gives a %s for each item", string(result.sort)))
	}
	c.mapsLists = true
	image := c.variable("image", "Scalar")
	found := call("in", image.name, made)
	c.assume(forall(s.bound, and(
		mentioned,
		forall(each, implies(member, call("in", result.term, made)), member),
		forall([]variable{image}, implies(found, exists(each, and(member, equal(image.name, result.term)))), found),
	), made))
	// What the body reads beside its item is copied for each.
	shared := slices.DeleteFunc(slices.Clone(result.sources), func(hole term) bool { return slices.Contains(list.sources, hole) })
	return value{sort: formula.List, term: made, sources: slices.Concat(result.sources, shared)}
}

func (c *ruleCase) iterateRelations(function string, parts []*relation, name string, s scope, body func(scope) value) value {
	var results []value
	var tests []term
	for _, part := range parts {
		result := body(s.with(name, relationValue(part)))
		switch function { // these stop early
		case "all":
			s = s.where(result.term)
		case "any", "none":
			s = s.where(not(result.term))
		}
		if tests = append(tests, result.term); function == "map" {
			results = append(results, result)
		} else if function == "filter" && c.decide(result.term, s) {
			results = append(results, relationValue(part))
		}
	}
	switch {
	case function == "all":
		return boolValue(and(tests...))
	case function == "any":
		return boolValue(or(tests...))
	case function == "none":
		return boolValue(not(or(tests...)))
	case len(results) > 0:
		return concatenated(results)
	case function == "filter":
		return relationsValue(nil)
	}
	panic(gap("a map of no relations"))
}
