package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

func (b *binder) call(n *ast.FuncCall, s *scope) *algebra.Scalar {
	name, at := builtinName(n.Funcname), n.Location
	f, known := algebra.LookupFunction(name)
	switch {
	case n.AggWithinGroup && !f.WithinGroup:
		b.refuse(at, "%s with WITHIN GROUP", name)
	case f.WithinGroup && (!n.AggWithinGroup || len(n.AggOrder) != 1):
		b.fail(at, "%s needs WITHIN GROUP with one ORDER BY expression", name)
	case n.FuncVariadic:
		b.refuse(at, "VARIADIC")
	case f.Class == algebra.SetFunction:
		b.refuse(at, "the set-returning function %s", name)
	case n.Funcformat == ast.CoercionForm_COERCE_SQL_SYNTAX && !known && name != "position":
		b.refuse(at, "%s", strings.ToUpper(name))
	case spellType(name, nil) != name:
		b.refuse(at, "a function whose name needs quotes")
	case f.Class == algebra.WindowFunction && n.Over == nil:
		b.fail(at, "window function %s requires an OVER clause", name)
	case n.AggStar && known && name != "count":
		b.fail(at, "%s(*) does not exist", name)
	case name == "count" && len(n.Args) == 0 && !n.AggStar:
		b.fail(at, "count needs an argument, or *")
	}
	decorated := n.Over != nil || n.AggStar || n.AggDistinct || n.AggFilter != nil || n.AggOrder != nil
	switch {
	case decorated && known && f.Class == algebra.ScalarFunction:
		b.fail(at, "%s is neither an aggregate nor a window function", name)
	case n.Over != nil:
		return b.windowCall(name, n, s)
	case decorated || f.Class == algebra.AggregateFunction:
		return b.aggregateCall(name, n, s)
	}
	if name == "make_interval" {
		return algebra.NewCall(name, b.arguments(name, b.namedArguments(n, s, "years", "months", "weeks", "days", "hours", "mins", "secs"), at)...)
	}
	args := b.exprs(n.Args, s)
	if t, isType := plainType(name); isType && len(args) == 1 && castable(args[0].Type, t) {
		return algebra.NewCast(b.adopt(args[0], t), t)
	}
	switch {
	case name == "position":
		name = "strpos"
	case name == "extract" && len(args) > 0 && hasValue(args[0]):
		args[0] = algebra.String(strings.ToLower(args[0].Value.Text))
	}
	return algebra.NewCall(name, b.arguments(name, args, at)...)
}

// namedArguments puts the arguments of a function in the order of its parameters, each of which is 0 by default.
func (b *binder) namedArguments(n *ast.FuncCall, s *scope, parameters ...string) (args algebra.List) {
	for i, node := range n.Args {
		if named := node.GetNamedArgExpr(); named != nil {
			if i, node = slices.Index(parameters, named.Name), named.Arg; i < 0 {
				b.raise(b.errorAt(named.Location, "there is no parameter %q", named.Name).Suggest(named.Name, parameters))
			}
		}
		if args = append(args, make(algebra.List, max(i+1-len(args), 0))...); args[i] != nil {
			b.fail(locate(node), "the parameter is given twice")
		}
		args[i] = b.expr(node, s)
	}
	for i := range args {
		args[i] = cmp.Or(args[i], algebra.Int(0))
	}
	return args
}

// arguments checks a function's arguments against its signatures, and types those that are untyped.
func (b *binder) arguments(name string, args algebra.List, at int32) algebra.List {
	f, known := algebra.LookupFunction(name)
	if !known {
		f.Signatures = []string{"a*"}
	}
	best, bestTexts := "", -1
	for _, signature := range f.Signatures {
		// As in PostgreSQL, a string prefers the overload that takes it as text.
		if letters, texts, ok := matchSignature(signature, args); ok && texts > bestTexts {
			best, bestTexts = letters, texts
		}
	}
	if bestTexts < 0 {
		types := make([]string, len(args))
		for i, x := range args {
			types[i] = x.Type.String()
		}
		b.fail(at, "function %s(%s) does not exist", name, strings.Join(types, ", "))
	}
	var shared algebra.List
	for i, x := range args {
		if best[i] == '=' {
			shared = append(shared, x)
		}
	}
	sharedType := b.commonType(shared, name, func(int) int32 { return at })
	for i, x := range args {
		switch {
		case best[i] == '=':
			args[i] = b.convert(x, sharedType)
		case known || x.Op != algebra.Const: // only the site knows what type an unknown function gives a string
			t, _ := parameterType(best[i], x.Type)
			args[i] = b.adopt(x, t)
		}
	}
	return args
}

// matchSignature gives a letter for each argument, and how many strings are taken as text.
func matchSignature(signature string, args algebra.List) (letters string, texts int, ok bool) {
	letters = signature
	if fixed := len(signature) - 2; strings.HasSuffix(signature, "*") && len(args) >= fixed {
		letters = signature[:fixed] + strings.Repeat(signature[fixed:fixed+1], len(args)-fixed)
	}
	if len(letters) != len(args) {
		return "", 0, false
	}
	for i, x := range args {
		if _, fits := parameterType(letters[i], x.Type); !fits && !opaque(x.Type) {
			return "", 0, false
		}
		if untyped(x) && x.Op == algebra.Const && letters[i] == 't' {
			texts++
		}
	}
	return letters, texts, true
}

// parameterType gives the type that a signature's letter lends to an untyped argument, and whether it accepts t.
func parameterType(letter byte, t algebra.Type) (lent algebra.Type, accepts bool) {
	switch letter {
	case 't':
		return algebra.Text, t.IsText()
	case 'i':
		return algebra.Integer, t.Kind == algebra.KindInt
	case 'n':
		return algebra.Double, t.IsNumber()
	case 'd':
		return algebra.Numeric, t.Kind == algebra.KindInt || t.Kind == algebra.KindNumeric
	case 'b':
		return algebra.Boolean, t.Kind == algebra.KindBool
	case 'm':
		return algebra.Timestamp, isMoment(t)
	case 'v':
		return algebra.Interval, t.Kind == algebra.KindInterval
	}
	return algebra.Type{}, true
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
	args := b.arguments(name, append(b.exprs(n.Args, s), b.sortKey(n.AggOrder[0], s)), n.Location)
	if len(args) > 1 && (!args[0].Reads().IsEmpty() || args[0].IsVolatile() || !args[0].Type.IsNumber()) {
		b.refuse(n.Location, "%s of anything but one constant fraction", name)
	}
	return algebra.NewAgg(name, 0, args...)
}

func (b *binder) plainAggregate(name string, n *ast.FuncCall, s *scope) *algebra.Scalar {
	args := b.arguments(name, b.exprs(n.Args, s), n.Location)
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
	return algebra.NewAgg(name, flags, args...)
}

// aggregateCall adds an aggregate to the innermost query whose columns it reads, and gives its column.
func (b *binder) aggregateCall(name string, n *ast.FuncCall, s *scope) *algebra.Scalar {
	var hits []int
	for level := s; level != nil; level = level.parent {
		hits = append(hits, level.hits)
	}
	var subqueries []subquery
	outside := s.clause
	s.clause = clause{name: "the arguments of an aggregate"}
	if outside.subqueries != nil {
		s.clause.subqueries = &subqueries
	}
	agg := b.aggregateNode(name, n, s)
	s.clause = outside

	owner := s
	for level, i := s, 0; level != nil && b.columns != nil; level, i = level.parent, i+1 {
		if level.hits != hits[i] {
			owner = level
			break
		}
	}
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
	ref := g.aggregate(b, name, agg)
	if owner != s {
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
	switch {
	case !s.clause.aggregates:
		b.fail(n.Location, "GROUPING is not allowed in %s", s.clauseName())
	case len(n.Args) > mostArguments:
		b.fail(n.Location, "GROUPING takes at most %d arguments", mostArguments)
	}
	args := b.exprs(n.Args, s)
	if s.block == nil {
		return algebra.NewAgg("grouping", 0, args...)
	}
	g := &s.block.grouping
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
	return g.aggregate(b, "grouping", algebra.NewAgg("grouping", 0, args...))
}
