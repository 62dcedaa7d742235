package formula

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

func (c *compiler) notList(node ast.Node, e Expr) *diag.Error {
	return c.errorf(node, "this is a %s, where a list is needed", e.Sort())
}

func (c *compiler) blame(node ast.Node) Blame {
	return func(format string, args ...any) *diag.Error { return c.errorf(node, format, args...) }
}

// Each makes a variable for the items of a list. Its loop sets the variable to each item in turn and runs a body,
// until the body gives true, which the loop then gives too. Both results are nil if e is no list.
func (f *Frame) Each(e Expr, blame Blame) (item Expr, loop func(*Env, Of[bool]) bool) {
	i := f.Slot()
	switch list := e.(type) {
	case Of[algebra.List]:
		return ScalarAt(i), func(env *Env, body Of[bool]) bool {
			return goThrough(env, list(env), &env.Slots[i].Scalar, body, blame)
		}
	case Of[[]*algebra.Rel]:
		return RelAt(i), func(env *Env, body Of[bool]) bool {
			return goThrough(env, list(env), &env.Slots[i].Rel, body, blame)
		}
	}
	return nil, nil
}

func goThrough[E any](env *Env, list []E, variable *E, body Of[bool], blame Blame) (stopped bool) {
	env.enterLoop()
	for _, *variable = range list {
		env.turn(blame)
		if stopped = body(env); stopped {
			break
		}
	}
	env.loops--
	return stopped
}

func (c *compiler) iterate(name string, listNode, bodyNode ast.Node, scope *Scope) Expr {
	list := c.compile(listNode, scope)
	blame := c.blame(listNode)
	item, loop := scope.Frame.Each(list, blame)
	if item == nil {
		panic(c.notList(listNode, list))
	}
	inner := scope.Inner()
	inner.Define("#", item)
	switch name {
	case "sum":
		return total(scope.Frame, loop, need[float64](c, bodyNode, inner))
	case "map":
		mapped := scope.Frame.Collect(loop, nil, c.compile(bodyNode, inner), blame)
		if mapped == nil {
			panic(c.errorf(bodyNode, "map needs a scalar, a list or a relation here"))
		}
		return mapped
	}
	test := need[bool](c, bodyNode, inner)
	switch name {
	case "count":
		return total(scope.Frame, loop, Constant(1.0).orElse(test, Constant(0.0)).(Of[float64]))
	case "filter":
		return scope.Frame.Collect(loop, test, item, blame)
	case "all":
		test = negate(test)
	case "any":
		return Of[bool](func(env *Env) bool { return loop(env, test) })
	}
	return Of[bool](func(env *Env) bool { return !loop(env, test) })
}

func total(f *Frame, loop func(*Env, Of[bool]) bool, term Of[float64]) Of[float64] {
	sum := f.Slot()
	add := func(env *Env) bool {
		env.Slots[sum].Number += term(env)
		return false
	}
	return func(env *Env) float64 {
		env.Slots[sum].Number = 0
		loop(env, add)
		return env.Slots[sum].Number
	}
}

// Collect gives the list of the values that e has in those turns of a loop where keep, if it is not nil, holds.
// Lists among the values are joined into one. It gives nil if there is no list of e's sort.
func (f *Frame) Collect(loop func(*Env, Of[bool]) bool, keep Of[bool], e Expr, blame Blame) Expr {
	const usualLength = 4
	i := f.Slot()
	var add func(*Env)
	switch e := e.(type) {
	case Of[*algebra.Scalar]:
		add = func(env *Env) {
			if env.Slots[i].List == nil {
				env.Slots[i].List = env.NewList(usualLength)
			}
			env.Slots[i].List = append(env.Slots[i].List, e(env))
		}
	case Of[algebra.List]:
		add = func(env *Env) { env.Slots[i].List = Extend(env, blame, env.Slots[i].List, e(env)) }
	case Of[*algebra.Rel]:
		add = func(env *Env) { env.Slots[i].Rels = append(env.Slots[i].Rels, e(env)) }
	case Of[[]*algebra.Rel]:
		add = func(env *Env) { env.Slots[i].Rels = Extend(env, blame, env.Slots[i].Rels, e(env)) }
	default:
		return nil
	}
	turn := func(env *Env) bool {
		if keep == nil || keep(env) {
			add(env)
		}
		return false
	}
	if e.Sort() == Scalar || e.Sort() == List {
		return Of[algebra.List](func(env *Env) algebra.List {
			env.Slots[i].List = nil
			loop(env, turn)
			return slices.Clip(env.Slots[i].List)
		})
	}
	return Of[[]*algebra.Rel](func(env *Env) []*algebra.Rel {
		env.Slots[i].Rels = nil
		loop(env, turn)
		return slices.Clip(env.Slots[i].Rels)
	})
}

func (c *compiler) array(n *ast.ArrayNode, scope *Scope) Expr { return c.concat(n.Nodes, scope) }

// concat joins lists and single items, all of scalars or all of relations.
func (c *compiler) concat(nodes []ast.Node, scope *Scope) Expr {
	var lists []Of[algebra.List]
	var rels []Of[[]*algebra.Rel]
	for _, node := range nodes {
		switch e := c.compile(node, scope).(type) {
		case Of[[]*algebra.Rel]:
			rels = append(rels, e)
		case Of[*algebra.Rel]:
			rels = append(rels, func(env *Env) []*algebra.Rel { return []*algebra.Rel{e(env)} })
		default:
			if lists = append(lists, AsList(e)); lists[len(lists)-1] == nil {
				panic(c.errorf(node, "a list holds scalars or relations, and this is a %s", e.Sort()))
			}
		}
		if lists != nil && rels != nil {
			panic(c.errorf(node, "a list cannot hold both scalars and relations"))
		}
	}
	var blame Blame
	if len(nodes) > 0 {
		blame = c.blame(nodes[0])
	}
	if rels != nil {
		return Of[[]*algebra.Rel](func(env *Env) (all []*algebra.Rel) {
			for _, part := range rels {
				all = Extend(env, blame, all, part(env))
			}
			return all
		})
	}
	return Of[algebra.List](func(env *Env) (all algebra.List) {
		for _, part := range lists {
			if items := part(env); len(all) == 0 {
				all = items
			} else if len(items) > 0 {
				all = Extend(env, blame, Extend(env, blame, env.NewList(len(all)+len(items)), all), items)
			}
		}
		return all
	})
}

func (c *compiler) index(n *ast.MemberNode, scope *Scope) Expr {
	at := need[float64](c, n.Property, scope)
	missing := func(i, length int) *diag.Error { return c.errorf(n, "a list of %d has no item %d", length, i) }
	switch list := c.compile(n.Node, scope).(type) {
	case Of[algebra.List]:
		return Of[*algebra.Scalar](func(env *Env) *algebra.Scalar { return item(list(env), int(at(env)), missing) })
	case Of[[]*algebra.Rel]:
		return Of[*algebra.Rel](func(env *Env) *algebra.Rel { return item(list(env), int(at(env)), missing) })
	default:
		panic(c.notList(n.Node, list))
	}
}

func item[E *algebra.Scalar | *algebra.Rel](list []E, i int, missing func(i, length int) *diag.Error) E {
	if i < -len(list) || i >= len(list) {
		panic(missing(i, len(list)))
	}
	return list[(i+len(list))%len(list)]
}

func (c *compiler) slice(n *ast.SliceNode, scope *Scope) Expr {
	bound := func(node ast.Node, end int) func(*Env, int) int {
		if node == nil {
			return func(_ *Env, length int) int { return end * length }
		}
		at := need[float64](c, node, scope)
		return func(env *Env, length int) int {
			i := int(at(env))
			if i < 0 {
				i += length
			}
			return min(max(i, 0), length)
		}
	}
	from, to := bound(n.From, 0), bound(n.To, 1)
	switch list := c.compile(n.Node, scope).(type) {
	case Of[algebra.List]:
		return Of[algebra.List](func(env *Env) algebra.List { return cut(env, list(env), from, to) })
	case Of[[]*algebra.Rel]:
		return Of[[]*algebra.Rel](func(env *Env) []*algebra.Rel { return cut(env, list(env), from, to) })
	default:
		panic(c.notList(n.Node, list))
	}
}

func cut[E *algebra.Scalar | *algebra.Rel](env *Env, list []E, from, to func(*Env, int) int) []E {
	end := to(env, len(list))
	return list[min(from(env, len(list)), end):end:end]
}
