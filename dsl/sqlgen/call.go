package sqlgen

import (
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

func calledName(x *algebra.Scalar) string {
	if x.Op == algebra.Call || x.Op == algebra.Agg {
		return x.Name
	}
	return x.Op.Symbol()
}

// lineFor finds the line for a function or an operator over some values, and what its holes are filled from.
func (p *printer) lineFor(x *algebra.Scalar, values algebra.List, modes dialect.Modes) (*dialect.Line, *filling) {
	f := &filling{node: x, args: values, raw: values, result: x.Type}
	key := dialect.Key{Name: calledName(x)}
	if p.native && !p.file.States(key) {
		return nil, f
	}
	if signature := x.Signature(); signature == nil {
		modes |= dialect.Unresolved
	} else {
		if key.Name = signature.Name; signature.Declared {
			modes |= dialect.Declared
		}
		f.args = make(algebra.List, len(values))
		for i, value := range values {
			if f.args[i] = value; i < len(signature.Params) {
				f.args[i] = conversion(value, signature.Params[i])
			}
		}
	}
	if len(p.outer) > 0 {
		modes |= dialect.Nested
	}
	return p.find(dialect.Call{Key: key, Modes: modes, Args: f.args}), f
}

// call prints a function, or an operator other than a comparison.
func (p *printer) call(x *algebra.Scalar) expr {
	if !p.native && x.Op != algebra.Call && (x.Type.Kind != algebra.KindInt || !x.Args[0].Type.IsNumber()) {
		if folded := logic.Fold(x); folded != x {
			return p.literal(folded)
		}
	}
	line, f := p.lineFor(x, x.Args, 0)
	if line != nil && line.Rewritten && p.columnName != nil {
		line = nil // an expression that is shown keeps its form
	}
	switch {
	case line == nil && p.native:
		return p.nativeCall(x)
	case line == nil || line.Withdrawn:
		if folded := logic.Fold(x); folded != x {
			return p.literal(folded)
		}
		return p.refuse(describe(x, x.Args))
	case p.native && !line.Rewritten:
		f.printed = p.arguments(x, x.Args)
	}
	e := p.fill(line, f)
	if p.native && e.prec == precAtom && strings.HasPrefix(e.text, x.Name+"(") {
		e.name = x.Name
	}
	return e
}

// describe names an operation for a refusal.
func describe(x *algebra.Scalar, args algebra.List) string {
	types := make([]string, len(args))
	for i, arg := range args {
		if types[i] = arg.Type.BaseName(); arg.Op != algebra.Const || arg.Value.Null || len(arg.Value.Text) > 20 {
			continue
		}
		// The value may be why no line matches.
		if arg.Type.IsText() {
			types[i] = PostgreSQL.Literal(arg.Value.Text)
		} else if arg.Type.Kind == algebra.KindOther {
			types[i] += " " + PostgreSQL.Literal(arg.Value.Text)
		}
	}
	name := calledName(x)
	switch {
	case !isOperator(strings.TrimSuffix(strings.TrimSuffix(name, " ANY"), " ALL")):
		return "the function " + name + "(" + strings.Join(types, ", ") + ")"
	case name == "~~":
		name = "LIKE"
	case name == "~~*":
		name = "ILIKE"
	}
	if len(args) == 1 {
		return "the operator " + name + " " + types[0]
	}
	return "the operator " + strings.Join(types, " "+name+" ")
}

func isOperator(name string) bool {
	return name != "" && strings.Trim(name, "+-*/<>=~!@#%^&|`?") == "" &&
		!strings.Contains(name, "--") && !strings.Contains(name, "/*")
}
