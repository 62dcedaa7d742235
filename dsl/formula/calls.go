package formula

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// builtinNames are those of expr's built-in functions that this language has.
var builtinNames = []string{"all", "any", "none", "count", "sum", "filter", "map", "len", "concat", "min", "max"}

// Builtins lists the functions that come from expr.
func Builtins() []string { return slices.Clone(builtinNames) }

func (c *compiler) call(node ast.Node, name string, args []ast.Node, scope *Scope) Expr {
	switch name {
	case "all", "any", "none", "count", "sum", "filter", "map":
		c.arity(node, name, args, 2)
		return c.iterate(name, args[0], args[1], scope)
	case "len":
		c.arity(node, name, args, 1)
		return c.length(args[0], scope)
	case "concat":
		return c.concat(args, scope)
	case "min", "max":
		return c.extreme(node, name, args, scope)
	}
	if helper, ok := scope.Library.Helper(name, c.file); ok {
		c.arity(node, name, args, len(helper.Decl.Params))
		return c.inline(node, helper, args, scope)
	}
	overloads := scope.Library.Functions[name]
	if overloads == nil {
		panic(c.errorf(node, "unknown function %q", name).Suggest(name, scope.Library.names()))
	}
	values, sorts := make([]Expr, len(args)), make([]Sort, len(args))
	for i, arg := range args {
		values[i] = c.compile(arg, scope)
		sorts[i] = values[i].Sort()
	}
	for _, loosely := range []bool{false, true} {
		for _, f := range overloads {
			if accepted := f.accept(values, loosely); accepted != nil {
				c.noteTexts(name, scope, args...)
				return f.call(accepted)
			}
		}
	}
	offered := make([]string, len(overloads))
	for i, f := range overloads {
		offered[i] = f.sorts()
	}
	panic(c.errorf(node, "there is no %s, only %s", describeCall(name, sorts), strings.Join(offered, " and ")))
}

func (c *compiler) noteTexts(function string, scope *Scope, nodes ...ast.Node) {
	if scope.Library.OnText == nil || scope.Library.standardFiles[c.file] {
		return
	}
	for _, node := range nodes {
		if text, isText := node.(*ast.StringNode); isText {
			scope.Library.OnText(function, text.Value, func(format string, args ...any) *diag.Error { return c.errorf(node, format, args...) })
		}
	}
}

// noteComparison is for a text that is compared with a call or a name.
func (c *compiler) noteComparison(call, other ast.Node, scope *Scope) {
	text, isText := other.(*ast.StringNode)
	if names, listens := scope.Names.(Comparisons); listens && isText && dotted(call) != "" {
		names.Compared(dotted(call), text.Value, func(format string, args ...any) *diag.Error { return c.errorf(other, format, args...) })
	}
	name := ""
	switch call := call.(type) {
	case *ast.BuiltinNode:
		name = call.Name
	case *ast.CallNode:
		name = call.Callee.String()
	}
	if _, isHelper := scope.Library.Helper(name, c.file); name != "" && !isHelper {
		c.noteTexts(name, scope, other)
	}
}

func (c *compiler) arity(node ast.Node, name string, args []ast.Node, want int) {
	if len(args) != want && want == 1 {
		panic(c.errorf(node, "%s takes 1 argument, not %d", name, len(args)))
	} else if len(args) != want {
		panic(c.errorf(node, "%s takes %d arguments, not %d", name, want, len(args)))
	}
}

// inline compiles a helper's body at the place of the call, so that its parameters take the sorts of the arguments.
func (c *compiler) inline(node ast.Node, helper Helper, args []ast.Node, scope *Scope) Expr {
	name := helper.Decl.Name.Text
	if slices.Contains(c.calling, name) {
		panic(c.errorf(node, "%s calls itself, which a fn may not", name))
	}
	inner := &Scope{Library: scope.Library, Frame: scope.Frame, Names: scope.Names}
	var steps []func(*Env)
	for i, arg := range args {
		value := c.compile(arg, scope)
		switch arg.(type) {
		case *ast.IdentifierNode, *ast.PointerNode:
		default:
			variable, set := scope.Frame.Store(value)
			value, steps = variable, append(steps, set)
		}
		inner.Define(helper.Decl.Params[i].Text, value)
	}
	body := compiler{file: helper.File, source: helper.Decl.Body, calling: append(slices.Clip(c.calling), name), nodes: c.nodes}
	return after(steps, body.compile(body.parseOnce(scope.Library), inner))
}

func (c *compiler) extreme(node ast.Node, name string, args []ast.Node, scope *Scope) Expr {
	if len(args) < 2 {
		panic(c.errorf(node, "%s takes two numbers or more", name))
	}
	result := need[float64](c, args[0], scope)
	for _, arg := range args[1:] {
		a, b := result, need[float64](c, arg, scope)
		if name == "min" {
			result = func(env *Env) float64 { return min(a(env), b(env)) }
		} else {
			result = func(env *Env) float64 { return max(a(env), b(env)) }
		}
	}
	return result
}

func (c *compiler) length(arg ast.Node, scope *Scope) Of[float64] {
	switch list := c.compile(arg, scope).(type) {
	case Of[algebra.List]:
		return func(env *Env) float64 { return float64(len(list(env))) }
	case Of[[]*algebra.Rel]:
		return func(env *Env) float64 { return float64(len(list(env))) }
	default:
		panic(c.notList(arg, list))
	}
}
