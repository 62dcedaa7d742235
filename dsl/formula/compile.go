package formula

import (
	"errors"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// Limits on one expression, with the helpers that it calls written out.
const (
	maxLength = 20_000
	maxNodes  = 20_000
)

// compiler works on one expression. It reports a mistake by a panic with a *diag.Error, which Compile recovers.
type compiler struct {
	file    *dsl.File
	source  dsl.Expr
	calling []string // the helpers being written out
	nodes   *int
}

// Compile checks an expression of a file and gives its closure. The error is a *[diag.Error].
//
// The closure panics with a *[diag.Error] if it takes an item that a list does not have.
func Compile(in *dsl.File, source dsl.Expr, scope *Scope) (e Expr, err error) {
	defer Recover(&err)
	c := compiler{file: in, source: source, nodes: new(int)}
	return c.compile(c.parseOnce(scope.Library), scope), nil
}

// CompileAs is [Compile] for an expression that must be of one sort.
func CompileAs[T Value](in *dsl.File, source dsl.Expr, scope *Scope) (Of[T], error) {
	e, err := Compile(in, source, scope)
	if err != nil {
		return nil, err
	}
	typed, ok := e.(Of[T])
	if !ok {
		return nil, in.Errorf(source.Pos, "this is a %s, where a %s is needed", e.Sort(), sortOf[T]())
	}
	return typed, nil
}

// checkSyntax parses an expression whose names cannot be known yet.
func checkSyntax(in *dsl.File, source dsl.Expr) (err error) {
	defer Recover(&err)
	(&compiler{file: in, source: source}).parse()
	return nil
}

// Recover turns a panic with a *[diag.Error] into that error. It must be deferred.
func Recover(err *error) {
	switch fault := recover().(type) {
	case nil:
	case *diag.Error:
		*err = fault
	default:
		panic(fault)
	}
}

// parseOnce shares the tree among all uses of a text: a helper's calls, a formula's operators, and guards that recur.
func (c *compiler) parseOnce(library *Library) ast.Node {
	tree, known := library.parsed.Load(c.source.Text)
	if !known {
		tree, _ = library.parsed.LoadOrStore(c.source.Text, c.parse())
	}
	return tree.(ast.Node)
}

func (c *compiler) parse() ast.Node {
	text := c.source.Text
	if len(text) > maxLength {
		panic(c.file.Errorf(c.source.Pos, "the expression is longer than the limit of %d bytes", maxLength))
	}
	if strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_") == "" && text != "true" && text != "false" {
		return &ast.IdentifierNode{Value: text}
	}
	tree, err := parser.Parse(text)
	var placed *file.Error
	if errors.As(err, &placed) {
		panic(c.errorAt(placed.From, "%s", plainly(placed.Message)))
	} else if err != nil {
		panic(c.errorAt(0, "%v", err))
	}
	return tree.Node
}

// plainly rewords expr's commonest complaints.
func plainly(message string) string {
	switch message {
	case "compilation failed: expression exceeds maximum allowed nodes":
		return "the expression has more than the limit of 10000 parts"
	case "unexpected token EOF":
		return "the expression ends too early"
	case `unexpected token Operator("=")`:
		return `unexpected "="; equality is written ==`
	}
	return message
}

// errorAt takes expr's position, which counts runes.
func (c *compiler) errorAt(position int, format string, args ...any) *diag.Error {
	runes := []rune(c.source.Text)
	offset := len(string(runes[:min(max(position, 0), len(runes))]))
	return c.file.Source.Errorf(c.source.Pos.Offset+offset, format, args...)
}

func (c *compiler) errorf(node ast.Node, format string, args ...any) *diag.Error {
	return c.errorAt(node.Location().From, format, args...)
}

func need[T Value](c *compiler, node ast.Node, scope *Scope) Of[T] {
	e := c.compile(node, scope)
	typed, ok := e.(Of[T])
	if !ok {
		panic(c.errorf(node, "this is a %s, where a %s is needed", e.Sort(), sortOf[T]()))
	}
	return typed
}

func (c *compiler) compile(node ast.Node, scope *Scope) Expr {
	if *c.nodes++; *c.nodes > maxNodes {
		panic(c.errorf(node, "with its helpers written out, the expression has more than the limit of %d parts", maxNodes))
	}
	switch n := node.(type) {
	case *ast.IntegerNode:
		return Constant(float64(n.Value))
	case *ast.FloatNode:
		return Constant(n.Value)
	case *ast.BoolNode:
		return Constant(n.Value)
	case *ast.StringNode:
		return Constant(n.Value)
	case *ast.IdentifierNode:
		return c.name(n, n.Value, scope)
	case *ast.PointerNode:
		return c.name(n, "#"+n.Name, scope)
	case *ast.PredicateNode:
		return c.compile(n.Node, scope)
	case *ast.MemberNode:
		return c.member(n, scope)
	case *ast.SliceNode:
		return c.slice(n, scope)
	case *ast.UnaryNode:
		return c.unary(n, scope)
	case *ast.BinaryNode:
		return c.binary(n, scope)
	case *ast.ConditionalNode:
		condition, then, otherwise := need[bool](c, n.Cond, scope), c.compile(n.Exp1, scope), c.compile(n.Exp2, scope)
		if then.Sort() != otherwise.Sort() {
			panic(c.errorf(n.Exp2, "this is a %s, but the other branch is a %s", otherwise.Sort(), then.Sort()))
		}
		return then.orElse(condition, otherwise)
	case *ast.ArrayNode:
		return c.array(n, scope)
	case *ast.VariableDeclaratorNode:
		variable, set := scope.Frame.Store(c.compile(n.Value, scope))
		inner := scope.Inner()
		inner.Define(n.Name, variable)
		return after([]func(*Env){set}, c.compile(n.Expr, inner))
	case *ast.BuiltinNode:
		return c.call(n, n.Name, n.Arguments, scope)
	case *ast.CallNode:
		return c.call(n.Callee, dotted(n.Callee), n.Arguments, scope)
	}
	panic(c.errorf(node, "%s is not part of this language", node))
}

// after runs some steps and then an expression.
func after(steps []func(*Env), e Expr) Expr {
	if len(steps) == 0 {
		return e
	}
	return e.orElse(func(env *Env) bool {
		for _, step := range steps {
			step(env)
		}
		return true
	}, e)
}

// dotted spells a chain of names such as left.rows, and gives "" for anything else.
func dotted(node ast.Node) string {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value
	case *ast.MemberNode:
		if field, ok := n.Property.(*ast.StringNode); ok && dotted(n.Node) != "" {
			return dotted(n.Node) + "." + field.Value
		}
	}
	return ""
}

func (c *compiler) name(node ast.Node, name string, scope *Scope) Expr {
	if v := scope.Lookup(name); v != nil {
		v.Uses++
		return v.Value
	}
	if scope.Names != nil {
		e, err := scope.Names.Resolve(name)
		var placed *diag.Error
		switch {
		case errors.As(err, &placed):
			panic(placed)
		case err != nil:
			panic(c.errorf(node, "%v", err))
		case e != nil:
			return e
		}
	}
	panic(c.errorf(node, "unknown name %q", name).Suggest(name, scope.Visible()))
}

func (c *compiler) member(n *ast.MemberNode, scope *Scope) Expr {
	field, isField := n.Property.(*ast.StringNode)
	if !isField {
		return c.index(n, scope)
	}
	first := n.Node
	for link, ok := first.(*ast.MemberNode); ok; link, ok = first.(*ast.MemberNode) {
		first = link.Node
	}
	if owner, ok := first.(*ast.IdentifierNode); ok && dotted(n) != "" && scope.Lookup(owner.Value) == nil {
		return c.name(owner, dotted(n), scope)
	}
	owner := c.compile(n.Node, scope)
	stages, ok := owner.(Of[*Stages])
	if !ok {
		panic(c.errorf(n, "a %s has no fields", owner.Sort()))
	}
	switch field.Value {
	case "partial":
		return Of[algebra.List](func(env *Env) algebra.List { return stages(env).Partial })
	case "merge":
		return Of[algebra.List](func(env *Env) algebra.List { return stages(env).Merge })
	case "final":
		return Of[algebra.List](func(env *Env) algebra.List { return stages(env).Final })
	}
	panic(c.errorf(n, "stages have the fields partial, merge and final, and no %q", field.Value))
}
