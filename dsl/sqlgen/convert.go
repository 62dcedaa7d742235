package sqlgen

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// sameBase reports whether two types differ in no more than a length, a precision or a collation.
func sameBase(a, b algebra.Type) bool {
	return a == b || a.Kind == algebra.KindText && b.Kind == algebra.KindText ||
		(a.Kind == b.Kind || max(a.Kind, b.Kind) == algebra.KindOther) && dialect.TypeName(a) == dialect.TypeName(b)
}

// unsized gives t without the length or the precision to which a cast would cut a value.
func unsized(t algebra.Type) algebra.Type {
	if _, _, sized := dialect.Modifiers(t); sized {
		return algebra.TypeOfEntry(nil, t.Entry())
	}
	return t.Plain()
}

// conversion writes out the cast that PostgreSQL makes unasked where x is to be of type t.
func conversion(x *algebra.Scalar, t algebra.Type) *algebra.Scalar {
	if t.Kind == algebra.KindUnknown || sameBase(x.Type, t) {
		return x
	}
	return logic.Fold(algebra.NewCast(x, unsized(t)))
}

// converted is [conversion] for a database that has to be asked.
func (p *printer) converted(x *algebra.Scalar, t algebra.Type) *algebra.Scalar {
	if p.native {
		return x
	}
	return conversion(x, t)
}

func (p *printer) cast(node *algebra.Scalar) expr {
	if p.native {
		return p.nativeCast(node)
	}
	x, from, to := node.Args[0], node.Args[0].Type, node.Type
	_, _, sized := dialect.Modifiers(to)
	switch folded := logic.Fold(node); {
	case folded != node:
		return p.literal(folded)
	case x.Op == algebra.Const && from.Kind == algebra.KindUnknown:
		return p.scalar(algebra.NewCast(algebra.NewConst(algebra.Text, x.Value), to))
	case x.Op == algebra.Param && from.Kind == algebra.KindUnknown,
		from.Plain() == to.Plain(), !sized && sameBase(from, to),
		from.IsText() && from.Kind == to.Kind && from.Size > 0 && from.Size <= to.Size:
		return p.scalar(x)
	}
	if e, stated := p.statedCast(node); stated {
		return e
	}
	if sized && !sameBase(from, to) {
		return p.scalar(algebra.NewCast(algebra.NewCast(x, unsized(to)), to))
	}
	return p.refuseCast(node)
}

func (p *printer) statedCast(node *algebra.Scalar) (e expr, stated bool) {
	line := p.find(dialect.Call{Key: dialect.Key{Kind: dialect.Cast}, Args: node.Args, Result: node.Type})
	switch {
	case line == nil:
		return e, false
	case line.Withdrawn:
		return p.refuseCast(node), true
	}
	return p.fill(line, &filling{node: node, args: node.Args, result: node.Type}), true
}

func (p *printer) refuseCast(node *algebra.Scalar) expr {
	return p.refuse("the cast from " + node.Args[0].Type.String() + " to " + node.Type.String())
}

// output prints a value as the text that its type's output function gives, which may differ from its cast to text.
func (p *printer) output(x *algebra.Scalar) expr {
	if x.Type.Kind == algebra.KindChar && x.Type.Size <= 0 {
		return p.withOwnBlanks(x)
	}
	if line := p.valueLine(dialect.Output, x); line != nil {
		return p.fill(line, &filling{args: algebra.List{x}, result: x.Type})
	}
	return p.scalar(conversion(x, algebra.Text))
}

// withOwnBlanks is [printer.output] for a char of no stated length. It is held without its blanks, so they are known only
// from what it was made of.
func (p *printer) withOwnBlanks(x *algebra.Scalar) expr {
	switch x.Op {
	case algebra.Const:
		return p.literal(algebra.NewConst(algebra.Text, x.Value))
	case algebra.Cast:
		if x.Args[0].Type.IsText() {
			return p.output(x.Args[0])
		}
		return p.scalar(conversion(x, algebra.Text))
	case algebra.Case, algebra.Coalesce:
		args, _ := x.Args.Map(func(arg *algebra.Scalar) *algebra.Scalar {
			if !arg.Type.IsText() {
				return arg
			}
			return p.bind(p.traced(func() expr { return p.output(arg) }), algebra.Text)
		})
		return p.scalar(algebra.NewScalar(x.Op, args...))
	}
	return p.refuse("the trailing blanks of a char of no stated length")
}
