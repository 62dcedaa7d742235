package sqlgen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// clauses are what a call of an aggregate or a window function has besides its arguments.
type clauses struct {
	distinct     bool
	keys         algebra.List
	filter, over *algebra.Scalar
}

// applyTo gives another aggregate the same clauses.
func (c *clauses) applyTo(x *algebra.Scalar) *algebra.Scalar {
	flags := x.Flags
	if c.distinct {
		flags |= algebra.DistinctArgs
	}
	if x = x.WithFlags(flags, slices.Concat(x.Args, c.keys)); c.filter != nil {
		x = algebra.NewScalar(algebra.Filtered, x, c.filter)
	}
	if c.over != nil {
		x = algebra.NewOver(x, c.over.Args[1].Args, c.over.Args[2].Args, c.over.Name)
		x = x.WithArgs(append(x.Args, c.over.Args[3:]...))
	}
	return x
}

func (c *clauses) modes() (modes dialect.Modes) {
	if c.distinct {
		modes |= dialect.Distinct
	}
	if len(c.keys) > 0 {
		modes |= dialect.Ordered
	}
	if c.over == nil {
		return modes
	}
	if frame := c.over.Name; frame != "" && !strings.Contains(frame, "UNBOUNDED PRECEDING") || strings.Contains(frame, "EXCLUDE") {
		modes |= dialect.Sliding
	}
	return modes | dialect.Windowed
}

func isValue(arg *algebra.Scalar) bool { return arg.Op != algebra.SortKey }

// aggregation prints an aggregate or a window function.
func (p *printer) aggregation(x *algebra.Scalar) expr {
	x, c := p.takeClauses(x)
	if p.mustHaveCollation(x); c.over != nil {
		p.needs(dialect.Window, "a window function")
	}
	values, signature := x.Args.Filter(isValue), x.Signature()
	withinGroup := signature != nil && signature.WithinGroup
	matched := values
	if withinGroup {
		matched, _ = x.Args.Map(func(arg *algebra.Scalar) *algebra.Scalar {
			if isValue(arg) {
				return arg
			}
			return arg.Args[0]
		})
	}
	var e expr
	switch line, f := p.lineFor(x, matched, c.modes()); {
	case line == nil && p.native:
		p.mustHaveFunction(x, matched)
		e = p.nativeAggregate(x, values, c, withinGroup)
	case line == nil || line.Withdrawn || !line.Rewritten && p.template(line).Aggregate == nil:
		return p.refuse(c.describe(describe(x, matched)))
	default:
		if line.Modes&dialect.Distinct != 0 {
			c.distinct = false // the line sees to it
		}
		f.clauses = c
		if e = p.fill(line, f); p.native && strings.HasPrefix(e.text, x.Name+"(") {
			e.name = x.Name
		}
	}
	if c.over != nil {
		p.seen |= hasWindow
	} else {
		p.seen |= hasAggregate
	}
	return e
}

func (c *clauses) describe(function string) string {
	if c.over != nil {
		return function + " over this window"
	} else if c.distinct {
		return function + " with DISTINCT"
	}
	return function
}

// takeClauses takes an aggregate apart, and writes out what the database would not do as PostgreSQL does.
func (p *printer) takeClauses(x *algebra.Scalar) (*algebra.Scalar, *clauses) {
	c := &clauses{}
	if x.Op == algebra.Over {
		c.over, x = x, x.Args[0]
	}
	if x.Op == algebra.Filtered {
		c.filter, x = x.Args[1], x.Args[0]
	}
	if p.anchor != nil && !isGrouping(x) {
		c.filter = algebra.NewScalar(algebra.And, algebra.Conjuncts(cmp.Or(c.filter, algebra.Bool(true)), p.anchor)...)
	}
	p.anchor = nil
	if c.filter != nil && !p.has(dialect.Filter) {
		x, c.filter = p.filteredByCase(x, c.filter), nil
	}
	c.distinct = x.Flags&algebra.DistinctArgs != 0 && len(x.Args) > 0
	if c.distinct && (!p.native || p.collatesC(x.Args[0].Type) || p.absent(x.Args[0].Type)) {
		x = p.withDistinctOrder(x)
	}
	c.keys = x.Args[len(x.Args.Filter(isValue)):]
	return x, c
}

// filteredByCase makes the rows that a filter leaves out NULL, which most aggregates pass over.
func (p *printer) filteredByCase(x, filter *algebra.Scalar) *algebra.Scalar {
	args, at, signature := slices.Clone(x.Args), 0, x.Signature()
	if len(args) == 0 {
		args = algebra.List{algebra.Int(1)}
	}
	// One that gathers its values in an array or a document keeps NULL.
	if signature == nil || signature.Declared || x.Type.Kind == algebra.KindOther && !sameBase(x.Type, args[len(args)-1].Type) && !sameBase(x.Type, args[0].Type) {
		p.refuse(describe(x, x.Args.Filter(isValue)) + " with FILTER")
	} else if signature.WithinGroup {
		at = len(args) - 1
	}
	guarded := func(value *algebra.Scalar) *algebra.Scalar {
		return algebra.NewScalar(algebra.Case, filter, value, algebra.Null(value.Type))
	}
	if isValue(args[at]) {
		args[at] = guarded(args[at])
	} else {
		args[at] = algebra.NewSortKey(guarded(args[at].Args[0]), args[at].Flags)
	}
	return x.WithFlags(x.Flags, args)
}

// withDistinctOrder states the order that DISTINCT gives an aggregate in PostgreSQL, where its result shows it.
func (p *printer) withDistinctOrder(x *algebra.Scalar) *algebra.Scalar {
	signature, args := x.Signature(), x.Args
	if signature == nil {
		return x
	}
	if x.Flags&algebra.Volatile != 0 && isValue(args[len(args)-1]) {
		args = append(slices.Clone(args), algebra.NewSortKey(args[0], 0))
	}
	if p.native && signature.Params[0] == algebra.Text && !isValue(args[len(args)-1]) {
		// Arguments and sort keys have to match, and an implicit cast below a COLLATE would hide that they do.
		args, _ = args.Map(asPlainText)
	}
	return x.WithFlags(x.Flags, args)
}

func asPlainText(x *algebra.Scalar) *algebra.Scalar {
	switch {
	case x.Op == algebra.SortKey:
		return algebra.NewSortKey(asPlainText(x.Args[0]), x.Flags)
	case x.Type.IsText() && x.Type != algebra.Text:
		return algebra.NewCast(x, algebra.Text)
	}
	return x
}

func (p *printer) nativeAggregate(x *algebra.Scalar, values algebra.List, c *clauses, withinGroup bool) expr {
	name, text := p.functionName(x.Name), commas(p.arguments(x, values))
	if len(values) == 0 && !withinGroup {
		if f, _ := algebra.LookupFunction(x.Name); c.over == nil || f.Class != algebra.WindowFunction {
			text = "*"
		}
	}
	clause := func(hole dialect.Hole) string { return p.clause(dialect.Part{Hole: hole}, c) }
	if withinGroup {
		text += ") WITHIN GROUP (" + strings.TrimPrefix(clause(dialect.OrderClause), " ")
	} else {
		text += clause(dialect.OrderClause)
	}
	return expr{text: name + "(" + clause(dialect.DistinctClause) + text + ")" + clause(dialect.OverClause), prec: precAtom, name: name}
}

// clause prints DISTINCT, ORDER BY, or FILTER and OVER, if the aggregate has them.
func (p *printer) clause(part dialect.Part, c *clauses) (text string) {
	switch {
	case c == nil:
	case part.Hole == dialect.DistinctClause && c.distinct:
		return "DISTINCT "
	case part.Hole == dialect.OrderClause && len(c.keys) > 0:
		if part.Implied {
			p.needs(dialect.OrderedAggregates, "an aggregate with ORDER BY")
		}
		return " ORDER BY " + commas(p.scalars(c.keys))
	case part.Hole == dialect.OverClause:
		if c.filter != nil {
			text = " FILTER (WHERE " + p.scalar(c.filter).text + ")"
		}
		if c.over != nil {
			text += " OVER (" + p.windowClause(c.over, !part.Unframed) + ")"
		}
	}
	return text
}
