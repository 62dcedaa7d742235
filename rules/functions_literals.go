package rules

import (
	"math"
	"strconv"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
)

// literalFunctions read types and literals, and build literals.
func literalFunctions() []formula.Function {
	isNumber := func(x scalar) bool { return isLiteral(x) && x.Type.IsNumber() }
	return []formula.Function{
		formula.Func1("type(x)", "The name of x's type, with no length: \"date\", \"varchar\", \"double precision\".", func(_ env, x scalar) string { return x.Type.BaseName() }),
		formula.Func1("is_literal(x)", "x is a literal other than NULL.", func(_ env, x scalar) bool { return isLiteral(x) }),
		formula.Func1("text(x)", "A literal as PostgreSQL prints it. Anything else has no text.", func(e env, x scalar) string {
			e.Missing = e.Missing || !isLiteral(x)
			return x.Value.Text
		}),
		formula.Func1("value(x)", "The value of a numeric literal. Anything else has no value.", func(e env, x scalar) float64 {
			e.Missing = e.Missing || !isNumber(x)
			return x.Value.Number
		}),
		formula.Func1("number(x)", "An older form of `value`, which gives -1 for what is no numeric literal.", func(_ env, x scalar) float64 {
			if !isNumber(x) {
				return -1
			}
			return x.Value.Number
		}),
		formula.Func1("sql.bool(b)", "TRUE or FALSE.", func(_ env, b bool) scalar { return algebra.Bool(b) }),
		formula.Func1("sql.int(n)", "An integer literal.", func(_ env, n float64) scalar { return algebra.Int(int64(n)) }),
		formula.Func1("sql.text(s)", "A text literal.", func(_ env, s string) scalar { return algebra.String(s) }),
		formula.Func0("sql.null()", "NULL.", func(env) scalar { return algebra.Null(algebra.Type{}) }),
	}
}

func isLiteral(x scalar) bool { return x.Op == algebra.Const && !x.Value.Null }

// numberLiteral gives an integer if n is one, and else a decimal.
func numberLiteral(n float64) scalar {
	if n == math.Trunc(n) && math.Abs(n) <= 1<<53 {
		return algebra.Int(int64(n))
	}
	value, err := algebra.ParseDatum(algebra.Numeric, strconv.FormatFloat(n, 'f', -1, 64))
	if err != nil {
		panic(&diag.Error{Message: err.Error()})
	}
	return algebra.NewConst(algebra.Numeric, value)
}
