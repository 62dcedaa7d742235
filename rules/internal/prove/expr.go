package prove

import (
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/planwright/planwright/dsl/formula"
)

// parse reads an expression of a rule that has been loaded.
func parse(text string) ast.Node {
	if strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_") == "" && text != "true" && text != "false" {
		return &ast.IdentifierNode{Value: text} // it may be one of expr's own words
	}
	tree, err := parser.Parse(text)
	if err != nil {
		panic(gap("the expression %s", text))
	}
	return tree.Node
}

// unknown gives a value of which nothing is known.
func (c *ruleCase) unknown(hint string, sort formula.Sort, s scope) value {
	if _, known := smtSorts[sort]; !known || sort == formula.Relation {
		panic(gap("the %s that %s gives", string(sort), hint))
	}
	return value{sort: sort, term: c.function(hint, s.bound, smtSorts[sort].name)}
}

// condition evaluates a boolean. One that the encoding does not cover may be either true or false.
func (c *ruleCase) condition(node ast.Node, s scope) term {
	v := lazily(func() value { return c.evaluate(node, s) })
	if v.gap != nil {
		v = c.unknown("guard", formula.Bool, s)
	}
	return v.term
}

func (c *ruleCase) evaluate(node ast.Node, s scope) value {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return s.lookup(n.Value)
	case *ast.PointerNode:
		return s.lookup("#")
	case *ast.PredicateNode:
		return c.evaluate(n.Node, s)
	case *ast.BoolNode:
		return boolValue(truth(n.Value))
	case *ast.IntegerNode:
		return knownNumber(float64(n.Value))
	case *ast.FloatNode:
		return knownNumber(n.Value)
	case *ast.StringNode:
		return value{sort: formula.Text, term: c.text(n.Value)}
	case *ast.ArrayNode:
		return concatenated(c.evaluateAll(n.Nodes, s))
	case *ast.UnaryNode:
		return c.unary(n, s)
	case *ast.BinaryNode:
		return c.binary(n, s)
	case *ast.ConditionalNode:
		return c.conditional(n, s)
	case *ast.BuiltinNode:
		return c.call(n.Name, n.Arguments, s)
	case *ast.CallNode:
		return c.call(n.Callee.String(), n.Arguments, s)
	case *ast.MemberNode:
		return c.index(n, s)
	case *ast.SliceNode:
		return c.slice(n, s)
	}
	panic(gap("the expression %s", node.String()))
}

func (c *ruleCase) evaluateAll(nodes []ast.Node, s scope) (values []value) {
	for _, node := range nodes {
		values = append(values, c.evaluate(node, s))
	}
	return values
}

func (c *ruleCase) unary(n *ast.UnaryNode, s scope) value {
	if n.Operator == "!" || n.Operator == "not" {
		return boolValue(not(c.condition(n.Node, s)))
	} else if v := c.evaluate(n.Node, s); n.Operator == "-" && v.known != nil && !v.countsParts {
		return knownNumber(-*v.known)
	}
	return c.unknown("number", formula.Number, s)
}

func (c *ruleCase) binary(n *ast.BinaryNode, s scope) value {
	switch n.Operator {
	case "&&", "and":
		if left := c.condition(n.Left, s); left != no {
			return boolValue(and(left, c.condition(n.Right, s.where(left))))
		}
		return boolValue(no)
	case "||", "or":
		if left := c.condition(n.Left, s); left != yes {
			return boolValue(or(left, c.condition(n.Right, s.where(not(left)))))
		}
		return boolValue(yes)
	}
	left := c.evaluate(n.Left, s)
	if array, written := n.Right.(*ast.ArrayNode); written && n.Operator == "in" {
		var matches []term
		for _, item := range array.Nodes {
			matches = append(matches, c.compare("==", left, c.evaluate(item, s.where(not(or(matches...)))), s))
		}
		return boolValue(or(matches...))
	}
	switch right := c.evaluate(n.Right, s); n.Operator {
	case "in":
		return boolValue(call("has_equal", left.term, asList(right).term))
	case "!=":
		return boolValue(not(c.compare("==", left, right, s)))
	case "==", "<", "<=", ">", ">=":
		return boolValue(c.compare(n.Operator, left, right, s))
	case "matches", "startsWith", "endsWith", "contains":
		return c.unknown(n.Operator, formula.Bool, s)
	}
	// Floating point is not the solver's arithmetic.
	return c.unknown("number", formula.Number, s)
}

func (c *ruleCase) compare(operator string, a, b value, s scope) term {
	isPastBound := func(count, other value) bool {
		return count.countsParts && !other.countsParts && other.known != nil && *other.known >= mostParts
	}
	switch {
	case a.sort == formula.Relation || a.sort == formula.Relations || isPastBound(a, b) || isPastBound(b, a):
		return c.unknown("comparison", formula.Bool, s).term
	case a.sort == formula.List: // lists with the same members may still differ
		return and(or(equal(a.term, b.term), call("some_volatile", a.term)), c.unknown("order", formula.Bool, s).term)
	case a.sort == formula.Scalar:
		return call("has_equal", a.term, asList(b).term)
	case a.known != nil && b.known != nil:
		x, y := *a.known, *b.known
		return truth(map[string]bool{"==": x == y, "<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y}[operator])
	}
	return call(term(strings.Replace(operator, "==", "=", 1)), a.term, b.term)
}

func (c *ruleCase) conditional(n *ast.ConditionalNode, s scope) value {
	test := c.condition(n.Cond, s)
	switch test {
	case yes:
		return c.evaluate(n.Exp1, s)
	case no:
		return c.evaluate(n.Exp2, s)
	}
	a, b := c.evaluate(n.Exp1, s.where(test)), c.evaluate(n.Exp2, s.where(not(test)))
	if a.sort != b.sort {
		a, b = concatenated([]value{a}), concatenated([]value{b})
	}
	if a.sort == formula.Relation || a.sort == formula.Relations {
		if c.decide(test, s) {
			return a
		}
		return b
	}
	// A choice cannot stand in a pattern, so it gets a name.
	chosen := derived(a.sort, c.unknown("choice", a.sort, s).term, a, b)
	c.assume(forall(s.bound, call("ite", test, equal(chosen.term, a.term), equal(chosen.term, b.term)), chosen.term))
	return chosen
}

func (c *ruleCase) position(node ast.Node, s scope) int {
	at := c.evaluate(node, s)
	if at.known == nil || *at.known < 0 || at.countsParts {
		panic(gap("a place in a list that is counted from its end, or computed"))
	}
	return int(min(*at.known, 1<<30))
}

func (c *ruleCase) index(n *ast.MemberNode, s scope) value {
	list := c.evaluate(n.Node, s)
	at, claim := c.position(n.Property, s), n.String()+" is there"
	if list.sort == formula.Relations && at < len(list.relations) {
		return relationValue(list.relations[at])
	} else if list.sort == formula.Relations {
		c.require(forall(s.bound, not(s.reached)), claim)
		panic(gap("%s", n.String()))
	}
	place := term(strconv.Itoa(at))
	c.require(forall(s.bound, implies(s.reached, call("<", place, call("length", list.term)))), claim)
	return derived(formula.Scalar, call("nth", list.term, place), list)
}

func (c *ruleCase) slice(n *ast.SliceNode, s scope) value {
	list, from := c.evaluate(n.Node, s), 0
	if n.From != nil {
		from = c.position(n.From, s)
	}
	if list.sort == formula.Relations {
		to := len(list.relations)
		if n.To != nil {
			to = c.position(n.To, s)
		}
		if n.To != nil && to >= mostParts || from >= mostParts {
			panic(gap("%s, which depends on more than %s parts", n.String(), strconv.Itoa(mostParts)))
		}
		to = min(to, len(list.relations))
		return relationsValue(list.relations[min(from, to):to])
	} else if from == 1 && n.To == nil {
		return derived(formula.List, call("rest", list.term), list)
	}
	part := derived(formula.List, c.unknown("slice", formula.List, s).term, list)
	c.assume(forall(s.bound, call("part_of", part.term, list.term), part.term))
	return part
}
