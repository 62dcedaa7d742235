package sql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
)

func (b *binder) call(n *ast.FuncCall, s *scope) *algebra.Scalar {
	x := b.callInPlace(n, s)
	switch {
	case !x.ReturnsSet() || s.clause.setsInPlace:
		return x
	case s.clause.sets == nil:
		b.fail(n.Location, "set-returning functions are not allowed in %s", s.clauseName())
	case s.block == nil:
	case s.clause.sets == &s.block.grouping.calls && x.IsVolatile():
		b.refuse(n.Location, "a volatile set-returning function in GROUP BY")
	default:
		if c := s.block.grouping.calls.find(x); c != nil {
			return c.Ref()
		}
	}
	return s.clause.sets.column(b, x).Ref()
}

func (b *binder) callInPlace(n *ast.FuncCall, s *scope) *algebra.Scalar {
	name, at := builtinName(n.Funcname), n.Location
	if name == algebra.WholeRow.Name && b.columns == nil {
		return b.namedFields(n, s)
	}
	class, known := b.classOf(name, n)
	decorated := n.Over != nil || n.AggStar || n.AggDistinct || n.AggFilter != nil || n.AggOrder != nil
	switch {
	case n.AggWithinGroup && (class != signature.WithinGroup || len(n.AggOrder) != 1):
		b.refuse(at, "%s with this WITHIN GROUP", name)
	case class == signature.WithinGroup && !n.AggWithinGroup:
		b.fail(at, "%s needs WITHIN GROUP with one ORDER BY expression", name)
	case n.FuncVariadic && (decorated || class != signature.Scalar):
		b.refuse(at, "VARIADIC in an aggregate")
	case strings.Contains(lastName(n.Funcname), "."):
		b.refuse(at, "a function with a dot in its name")
	case class == signature.Window && n.Over == nil:
		b.fail(at, "window function %s requires an OVER clause", name)
	case class == signature.Aggregate && len(n.Args) == 0 && !n.AggStar:
		b.fail(at, "%s needs an argument, or *", name)
	case decorated && known && class == signature.Scalar:
		b.fail(at, "%s is neither an aggregate nor a window function", name)
	case n.Over != nil:
		return b.windowCall(name, n, s)
	case decorated || class == signature.Aggregate:
		return b.aggregateCall(name, n, s)
	}
	if n.FuncVariadic {
		return b.variadic(name, n, s)
	}
	args := b.exprs(b.positional(name, n), s)
	if len(args) == 1 && b.isCast(name, args[0]) {
		return b.castTo(args[0], &ast.TypeName{Names: n.Funcname}, at)
	}
	switch {
	case name == "position" && !slices.ContainsFunc(args, func(x *algebra.Scalar) bool { return x.Type.Kind == algebra.KindOther }):
		name = "strpos"
	case name == "extract" && len(args) > 0 && hasValue(args[0]):
		args[0] = algebra.String(strings.ToLower(args[0].Value.Text))
	}
	return b.apply(name, at, args...)
}

// isCast reports whether a call has the name of a type, and converts to it, as date(x) does.
func (b *binder) isCast(name string, x *algebra.Scalar) bool {
	table, from := b.declared.signatures(), entriesOf(algebra.List{x})[0]
	to := table.Type("", name)
	if to == nil || to.Form == signature.Composite {
		return false
	}
	call, err := table.Resolve(name, false, []*signature.Type{from})
	if from == nil {
		return x.Op == algebra.Const || to.Category == signature.StringCategory
	} else if _, isPlain := plainType(name); err == nil && call.Args[0] == from {
		return isPlain && isBuiltin(call) && table.Cast(from, to) != signature.Never
	}
	return table.Cast(from, to) != signature.Never &&
		(err == nil || from == to || from.Category == signature.StringCategory || to.Category == signature.StringCategory)
}

// aggregateNode binds an aggregate or a window function with its arguments, their order and its FILTER.
func (b *binder) aggregateNode(name string, n *ast.FuncCall, s *scope) *algebra.Scalar {
	var agg *algebra.Scalar
	switch {
	case n.AggWithinGroup:
		agg = b.withinGroup(name, n, s)
	case name == "count" && n.AggDistinct && len(n.Args) == 1 && n.Args[0].GetRowExpr() != nil:
		fields, _ := b.row(n.Args[0], s).Map(settle)
		agg = algebra.NewAgg(name, algebra.DistinctArgs, algebra.NewCall("row", fields...))
	default:
		agg = b.plainAggregate(name, n, s)
	}
	if n.AggFilter != nil {
		return algebra.NewScalar(algebra.Filtered, agg, b.condition(n.AggFilter, s))
	}
	return agg
}

func (b *binder) withinGroup(name string, n *ast.FuncCall, s *scope) *algebra.Scalar {
	args := append(b.exprs(n.Args, s), b.sortKey(n.AggOrder[0], s))
	call := b.resolve(name, true, args, n.Location)
	direct := args[:len(n.Args)]
	if call == nil || call.Variadic || !direct.Reads().IsEmpty() || direct.IsVolatile() {
		b.refuse(n.Location, "%s WITHIN GROUP with these arguments", name)
	}
	return algebra.NewResolved(algebra.Agg, name, 0, call, args)
}

func (b *binder) plainAggregate(name string, n *ast.FuncCall, s *scope) *algebra.Scalar {
	args := b.exprs(n.Args, s)
	call := b.resolve(name, false, args, n.Location)
	var flags algebra.Flags
	if n.AggDistinct {
		flags = algebra.DistinctArgs
	}
	for _, node := range n.AggOrder {
		key := b.sortKey(node, s)
		if n.AggDistinct && !args.Has(key.Args[0]) {
			b.fail(locate(node), "in an aggregate with DISTINCT, ORDER BY expressions must be among the arguments")
		}
		args = append(args, key)
	}
	return algebra.NewResolved(algebra.Agg, name, flags, call, args)
}

// aggregateCall adds an aggregate to the innermost query whose columns it reads, and gives its column.
func (b *binder) aggregateCall(name string, n *ast.FuncCall, s *scope) *algebra.Scalar {
	innermostRead := b.watchNames(s)
	var subqueries []subquery
	outside := s.clause
	s.clause = clause{name: "the arguments of an aggregate"}
	if outside.subqueries != nil {
		s.clause.subqueries = &subqueries
	}
	agg := b.aggregateNode(name, n, s)
	s.clause = outside

	owner := innermostRead()
	switch {
	case !owner.clause.aggregates:
		b.fail(n.Location, "aggregate functions are not allowed in %s", owner.clauseName())
	case owner.block == nil:
		return agg
	case owner != s && len(subqueries) > 0:
		b.refuse(n.Location, "a subquery inside an aggregate of an outer query")
	}
	g := &owner.block.grouping
	if agg.Reads().Intersects(g.aggregateColumns) {
		b.fail(n.Location, "aggregate functions are not allowed in the arguments of an aggregate")
	}
	g.subqueries = append(g.subqueries, subqueries...)
	return b.lend(g.aggregate(b, name, agg), owner, s)
}

// watchNames gives a function that tells the innermost scope in which a name has been found since, or else s.
func (b *binder) watchNames(s *scope) func() *scope {
	var hits []int
	for level := s; level != nil; level = level.parent {
		hits = append(hits, level.hits)
	}
	return func() *scope {
		for level, i := s, 0; level != nil && b.columns != nil; level, i = level.parent, i+1 {
			if level.hits != hits[i] {
				return level
			}
		}
		return s
	}
}

// lend notes that an aggregate's column is its owner's, where it is written in a subquery.
func (b *binder) lend(ref *algebra.Scalar, owner, writer *scope) *algebra.Scalar {
	if owner != writer {
		if b.lent == nil {
			b.lent = map[*algebra.Column]*block{}
		}
		b.lent[ref.Column] = owner.block
	}
	return ref
}

func (s *scope) clauseName() string {
	if s.clause.name == "" {
		return "FROM"
	}
	return s.clause.name
}

func (b *binder) groupingCall(n *ast.GroupingFunc, s *scope) *algebra.Scalar {
	const mostArguments = 31
	innermostRead := b.watchNames(s)
	args, owner := b.exprs(n.Args, s), innermostRead()
	switch {
	case !owner.clause.aggregates:
		b.fail(n.Location, "GROUPING is not allowed in %s", owner.clauseName())
	case len(n.Args) > mostArguments:
		b.fail(n.Location, "GROUPING takes at most %d arguments", mostArguments)
	case owner.block == nil:
		return algebra.NewAgg("grouping", 0, args...)
	}
	g := &owner.block.grouping
	for i, x := range args {
		key, found := g.keyFor.find(settle(x))
		if !found {
			b.fail(locate(n.Args[i]), "the arguments of GROUPING must be in the GROUP BY of the same query")
		}
		args[i] = key.Ref()
	}
	if len(g.sets) == 1 {
		return algebra.Int(0)
	}
	return b.lend(g.aggregate(b, "grouping", algebra.NewAgg("grouping", 0, args...)), owner, s)
}
