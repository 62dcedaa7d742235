package sqlgen

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// This file prints what has no line, for a dialect that has postgresql_functions.

func named(name string, args ...expr) expr {
	e := call(name, args...)
	e.name = name
	return e
}

func (p *printer) functionName(name string) string {
	return p.Dialect.TableName(strings.Split(name, ".")...)
}

func (p *printer) nativeCall(x *algebra.Scalar) expr {
	p.mustHaveFunction(x, x.Args)
	args, name := p.arguments(x, x.Args), calledName(x)
	switch x.Op {
	case algebra.Add, algebra.Sub:
		return infix(args[0], name, args[1], precAdd)
	case algebra.Mul, algebra.Div, algebra.Mod:
		return infix(args[0], name, args[1], precMul)
	case algebra.Neg:
		return expr{text: "-" + args[0].at(precAtom), prec: precSign}
	case algebra.Like, algebra.ILike:
		e := infix(args[0], strings.ToUpper(x.Op.Name), args[1], precCompare)
		e.inverse = infix(args[0], "NOT "+strings.ToUpper(x.Op.Name), args[1], precCompare).text
		return e
	case algebra.Concat:
		if x.Args[0].Op != algebra.Concat {
			args[0].text = args[0].at(precAtom)
		}
		return expr{text: args[0].text + " || " + args[1].at(precAtom), prec: precConcat}
	}
	switch {
	case isOperator(name) && len(args) == 1:
		return expr{text: name + " " + args[0].at(precAtom), prec: precCompare}
	case isOperator(name) && len(args) == 2:
		return expr{text: args[0].at(precAtom) + " " + name + " " + args[1].at(precAtom), prec: precCompare}
	}
	return named(p.functionName(name), args...)
}

// mustHaveFunction refuses a function that the site lacks, or that would get a mere text for a value.
func (p *printer) mustHaveFunction(x *algebra.Scalar, values algebra.List) {
	if p.Lacks == nil {
		return
	}
	_, found := p.absentAmong(values...)
	if signature := x.Signature(); found || p.absent(x.Type) || (signature == nil || signature.Declared) && p.Lacks(calledName(x)) {
		p.refuse(describe(x, values))
	}
}

// arguments prints the first arguments of a call or an operator. A literal or a parameter goes without a cast if
// PostgreSQL then chooses the same overload, and gives it the same type.
func (p *printer) arguments(x *algebra.Scalar, values algebra.List) []expr {
	args, bare := make([]expr, len(values)), make([]bool, len(values))
	isBinary := x.Op != algebra.Call && x.Op != algebra.Agg && len(values) == 2
	for i, value := range values {
		if isBinary && keepsValue(value, values[1-i]) {
			args[i] = p.bareLiteral(value)
		}
		bare[i] = args[i].text == "" && p.needsCast(value)
	}
	isBare := func(i int) bool { return i < len(bare) && bare[i] }
	for i := 0; slices.Contains(bare[i:], true) && !x.Infers(isBare); i++ {
		i += slices.Index(bare[i:], true)
		bare[i] = false
	}
	for i, value := range values {
		if bare[i] {
			args[i] = p.bareLiteral(value)
		} else if args[i].text == "" {
			args[i] = p.typed(value)
		}
	}
	if i := p.collatedArgument(x, values); i >= 0 {
		args[i] = p.collate(args[i], `"C"`)
	}
	return args
}

// collatedArgument gives the argument that CollateC has to be written on, or -1.
func (p *printer) collatedArgument(x *algebra.Scalar, values algebra.List) int {
	if !p.CollateC || x.OwnDependence()&(algebra.OnCollation|algebra.OnCType) == 0 {
		return -1
	}
	if i := slices.IndexFunc(values, func(x *algebra.Scalar) bool { return x.Type.IsText() && !isLiteral(x) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(values, func(x *algebra.Scalar) bool { return x.Type.IsText() })
}

func isLiteral(x *algebra.Scalar) bool { return x.Op == algebra.Const || x.Op == algebra.Param }

// needsCast reports whether x is a literal or a parameter that has no type unless a cast or its place gives it one.
func (p *printer) needsCast(x *algebra.Scalar) bool {
	kind := x.Type.Kind
	if !isLiteral(x) || kind == algebra.KindUnknown || x.Type.Collation().Name != "" || p.absent(x.Type) {
		return false
	}
	return x.Op == algebra.Param || x.Value.Null || x.Type.IsText() || kind == algebra.KindOther
}

// keepsValue reports whether an operator gives the same with a constant written bare, because of the other operand.
func keepsValue(x, other *algebra.Scalar) bool {
	t, u := x.Type, other.Type
	if x.Op != algebra.Const || isLiteral(other) || t.Collation().Name != "" {
		return false
	}
	return t.Kind == algebra.KindInt && u.IsNumber() && (u.Kind != t.Kind || u.Size >= t.Size && t.Size > 2) ||
		t.Kind == u.Kind && (t.Kind == algebra.KindNumeric || t.IsText() || t == algebra.Double && t == u)
}

// takesType reports whether a literal or a parameter would get its own type from another member of a list.
func (p *printer) takesType(x, other *algebra.Scalar) bool {
	// A lone item of IN is an operand of =, which has no overload for varchar.
	return p.needsCast(x) && !isLiteral(other) && x.Type.Entry() == other.Type.Entry() &&
		(x.Op == algebra.Const || x.Type.Kind != algebra.KindText || x.Type.Size == 0)
}

// typed prints x for a place where a bare string would not be taken for a text.
func (p *printer) typed(x *algebra.Scalar) expr {
	if x.Op == algebra.Const && x.Type == algebra.Text && !x.Value.Null {
		return cast(p.bareLiteral(x), x.Type.String())
	}
	return p.scalar(x)
}

func (p *printer) nativeCast(node *algebra.Scalar) expr {
	x, to := node.Args[0], node.Type
	if e, stated := p.statedCast(node); stated {
		return e
	}
	if _, found := p.absentAmong(x, node); found && x.Type != to && !x.IsNullConst() {
		return p.refuseCast(node)
	}
	collation := to.Collation()
	if collation.Name == "" || collation == x.Type.Collation() {
		return cast(p.scalar(x), p.typeName(to))
	} else if p.lacksCollation(collation) {
		return p.refuse("the collation " + collation.Name)
	} else if x.Type.Plain() == to.Plain() {
		return p.collate(p.scalar(x), collation.Name)
	}
	return p.collate(cast(p.scalar(x), p.typeName(to)), collation.Name)
}
