package formula

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

func (c *compiler) unary(n *ast.UnaryNode, scope *Scope) Expr {
	switch n.Operator {
	case "!", "not":
		return negate(need[bool](c, n.Node, scope))
	case "-":
		x := need[float64](c, n.Node, scope)
		return Of[float64](func(env *Env) float64 { return -x(env) })
	}
	return need[float64](c, n.Node, scope)
}

func negate(x Of[bool]) Of[bool] { return func(env *Env) bool { return !x(env) } }

func (c *compiler) binary(n *ast.BinaryNode, scope *Scope) Expr {
	switch n.Operator {
	case "&&", "and":
		a, b := need[bool](c, n.Left, scope), need[bool](c, n.Right, scope)
		return Of[bool](func(env *Env) bool { return a(env) && b(env) })
	case "||", "or":
		a, b := need[bool](c, n.Left, scope), need[bool](c, n.Right, scope)
		return Of[bool](func(env *Env) bool { return a(env) || b(env) })
	case "==":
		return c.equality(n, scope)
	case "!=":
		return negate(c.equality(n, scope))
	case "in":
		return c.membership(n, scope)
	case "+", "-", "*", "/", "%", "**", "^":
		return arithmetic(n.Operator, need[float64](c, n.Left, scope), need[float64](c, n.Right, scope))
	case "<", "<=", ">", ">=":
		return comparison(n.Operator, need[float64](c, n.Left, scope), need[float64](c, n.Right, scope))
	case "startsWith", "endsWith", "contains":
		a, b := need[string](c, n.Left, scope), need[string](c, n.Right, scope)
		test := map[string]func(string, string) bool{"startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix, "contains": strings.Contains}[n.Operator]
		return Of[bool](func(env *Env) bool { return test(a(env), b(env)) })
	case "matches":
		return c.matches(n, scope)
	}
	panic(c.errorf(n, "the operator %s is not part of this language", n.Operator))
}

func (c *compiler) matches(n *ast.BinaryNode, scope *Scope) Of[bool] {
	text := need[string](c, n.Left, scope)
	literal, isLiteral := n.Right.(*ast.StringNode)
	if !isLiteral {
		panic(c.errorf(n.Right, "the regular expression must be written out, in quotes"))
	}
	pattern, err := regexp.Compile(literal.Value)
	if err != nil {
		panic(c.errorf(n.Right, "%v", err))
	}
	return func(env *Env) bool { return pattern.MatchString(text(env)) }
}

func (c *compiler) equality(n *ast.BinaryNode, scope *Scope) Of[bool] {
	a, b := c.compile(n.Left, scope), c.compile(n.Right, scope)
	if a.Sort() != b.Sort() || a.Sort() == Staged {
		panic(c.errorf(n, "a %s cannot be compared with a %s", a.Sort(), b.Sort()))
	}
	if a.Sort() == sortOf[string]() {
		c.noteComparison(n.Left, n.Right, scope)
		c.noteComparison(n.Right, n.Left, scope)
	}
	return a.equals(b)
}

func (c *compiler) membership(n *ast.BinaryNode, scope *Scope) Of[bool] {
	array, written := n.Right.(*ast.ArrayNode)
	if !written {
		x, list := need[*algebra.Scalar](c, n.Left, scope), need[algebra.List](c, n.Right, scope)
		return func(env *Env) bool { return list(env).Has(x(env)) }
	}
	tests := make([]Of[bool], len(array.Nodes))
	for i, item := range array.Nodes {
		test := &ast.BinaryNode{Left: n.Left, Right: item}
		test.SetLocation(item.Location())
		tests[i] = c.equality(test, scope)
	}
	return func(env *Env) bool { return slices.ContainsFunc(tests, func(test Of[bool]) bool { return test(env) }) }
}

func arithmetic(operator string, a, b Of[float64]) Of[float64] {
	switch operator {
	case "+":
		return func(env *Env) float64 { return a(env) + b(env) }
	case "-":
		return func(env *Env) float64 { return a(env) - b(env) }
	case "*":
		return func(env *Env) float64 { return a(env) * b(env) }
	case "/":
		return func(env *Env) float64 { return a(env) / b(env) }
	case "%":
		return lift(a, b, math.Mod)
	}
	return lift(a, b, math.Pow)
}

func comparison(operator string, a, b Of[float64]) Of[bool] {
	switch operator {
	case "<":
		return func(env *Env) bool { return a(env) < b(env) }
	case "<=":
		return func(env *Env) bool { return a(env) <= b(env) }
	case ">":
		return func(env *Env) bool { return a(env) > b(env) }
	}
	return func(env *Env) bool { return a(env) >= b(env) }
}

// Mathematics lists the numeric functions that every expression may call, beside min and max.
func Mathematics() []Function {
	of := func(signature, doc string, f func(float64) float64) Function {
		return Func1(signature, doc, func(_ *Env, x float64) float64 { return f(x) })
	}
	return []Function{
		of("abs(x)", "The size of x, without its sign.", math.Abs),
		of("ceil(x)", "x rounded up.", math.Ceil),
		of("floor(x)", "x rounded down.", math.Floor),
		of("round(x)", "x rounded to the nearest whole number.", math.Round),
		of("sqrt(x)", "The square root.", math.Sqrt),
		of("exp(x)", "e to the power x.", math.Exp),
		of("ln(x)", "The natural logarithm.", math.Log),
		of("log2(x)", "The logarithm to base 2.", func(x float64) float64 { return math.Log(x) / math.Ln2 }),
	}
}
