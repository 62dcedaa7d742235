package sqlgen

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

func (p *printer) sqliteCall(x *algebra.Scalar) expr {
	name, args := x.Name, x.Args
	if alias, ok := functionAlias(name); ok {
		name = alias
	}
	switch name {
	case "upper", "lower", "length", "trim", "ltrim", "rtrim", "replace", "instr", "pi":
		return call(name, p.scalars(args)...)
	case "lpad", "rpad", "repeat", "reverse", "split_part", "translate", "initcap", "md5", "chr", "ascii",
		"like_escape", "random":
		return call("pg_"+name, p.scalars(args)...)
	case "octet_length":
		return call(name, p.padded(args[0]))
	case "current_date":
		return atom("CURRENT_DATE")
	case "localtimestamp":
		return atom("CURRENT_TIMESTAMP")
	case "substr":
		if slices.ContainsFunc(args[1:], func(arg *algebra.Scalar) bool { return arg.Type.IsText() }) {
			return p.refuse("substring with a pattern")
		}
		// SQLite counts a position below 1 from the end.
		if !slices.ContainsFunc(args[1:], func(arg *algebra.Scalar) bool { return arg.Op != algebra.Const || arg.Value.Number < 1 }) {
			return call(name, p.scalars(args)...)
		}
		return p.evaluated(x)
	case "left", "right", "starts_with":
		return p.evaluated(x)
	case "concat", "concat_ws":
		return call(name, p.outputTexts(args)...)
	case "nullif":
		return p.cases(algebra.NewScalar(algebra.Case, algebra.NewScalar(algebra.Eq, args...), algebra.Null(x.Type), args[0]))
	case "greatest", "least":
		converted, _ := args.Map(func(arg *algebra.Scalar) *algebra.Scalar { return algebra.NewCast(arg, x.Type) })
		return p.evaluated(x.WithArgs(converted))
	case "extract", "date_part", "date_trunc":
		return p.sqliteCalendar(x)
	case "divide_exactly":
		if x.Type.Kind == algebra.KindInterval {
			return call("interval_div", p.scalar(args[0]), call("nullif", cast(p.scalar(args[1]), "REAL"), atom("0")))
		}
	case "mod":
		return p.sqliteArithmetic(algebra.NewScalar(algebra.Mod, args...))
	case "&", "|":
		return expr{text: p.scalar(args[0]).at(precAtom) + " " + name + " " + p.scalar(args[1]).at(precAtom), prec: precCompare}
	}
	if x.Type.IsNumber() {
		return p.sqliteMath(x, name)
	}
	return p.refuse("the function " + x.Name)
}

// functionAlias gives the name under which SQLite has a function.
func functionAlias(name string) (string, bool) {
	switch name {
	case "char_length", "character_length":
		return "length", true
	case "btrim":
		return "trim", true
	case "strpos":
		return "instr", true
	case "substring":
		return "substr", true
	case "ceiling":
		return "ceil", true
	case "pow":
		return "power", true
	}
	return "", false
}

// outputTexts prints values as the texts that PostgreSQL would show for them, which differ from their casts.
func (p *printer) outputTexts(xs algebra.List) []expr {
	es := make([]expr, len(xs))
	for i, x := range xs {
		switch x.Type.Kind {
		case algebra.KindChar:
			es[i] = p.padded(x)
		case algebra.KindBool:
			es[i] = call("substr", p.textOf(x), atom("1"), atom("1"))
		default:
			es[i] = p.textOf(x)
		}
	}
	return es
}

func (p *printer) sqliteMath(x *algebra.Scalar, name string) expr {
	exact := x.Type.Kind == algebra.KindNumeric
	switch name {
	case "divide_exactly":
		return call("pg_quotient", p.allAs(x.Args, x.Type)...)
	case "abs", "sign", "ceil", "floor", "trunc", "round":
		switch {
		case exact:
			return p.evaluated(x)
		case name == "abs":
			return call(name, p.scalars(x.Args)...)
		}
		return call("pg_"+name, p.allAs(x.Args, x.Type)...)
	case "sqrt", "power", "exp", "ln", "log", "log10":
		if exact {
			return call("dec_"+name, p.scalars(x.Args)...)
		}
		return call("pg_"+name, p.allAs(x.Args, x.Type)...)
	case "sin", "cos", "tan", "atan", "atan2", "sinh", "cosh", "tanh", "degrees", "radians":
		return call(name, p.allAs(x.Args, x.Type)...)
	}
	return p.refuse("the function " + x.Name)
}

func (p *printer) sqliteCalendar(x *algebra.Scalar) expr {
	field, value := strings.ToLower(x.Args[0].Value.Text), x.Args[1]
	known := []string{"year", "quarter", "month", "day", "hour", "minute", "second"}
	function := "pg_seconds"
	switch kind := value.Type.Kind; {
	case len(x.Args) != 2:
		known = nil
	case kind == algebra.KindInterval && x.Name != "date_trunc":
		function, known = "interval_extract", append(known, "epoch")
	case kind != algebra.KindDate && kind != algebra.KindTimestamp:
		known = nil
	case x.Name == "date_trunc":
		function, known = "pg_date_trunc", append(known, "week")
	case field == "second" || field == "epoch":
		known = append(known, "epoch")
	case slices.Contains(append(known, "week", "dow", "isodow", "doy"), field):
		return p.evaluated(x)
	}
	if !slices.Contains(known, field) {
		return p.refuse(x.Name + " of " + field + " from " + value.Type.String())
	}
	e := call(function, p.quote(field), p.scalar(value))
	switch {
	case x.Type == algebra.Timestamptz: // an embedded site's time zone is UTC
		return expr{text: e.text + " || '+00'", prec: precOther}
	case x.Type.Kind == algebra.KindFloat:
		return cast(e, "REAL")
	}
	return e
}

// sqliteAggregate gives the name and the arguments of an aggregate or window function.
func (p *printer) sqliteAggregate(x *algebra.Scalar, values algebra.List) (string, []expr) {
	name, kind := x.Name, x.Type.Kind
	switch name {
	case "count", "min", "max", "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile",
		"first_value", "last_value", "nth_value":
	case "lag", "lead":
		if len(values) == 3 {
			return name, append(p.scalars(values[:2]), p.as(values[2], x.Type))
		}
	case "bool_and", "every":
		name = "min"
	case "bool_or":
		name = "max"
	case "string_agg":
		if x.Flags&algebra.DistinctArgs != 0 {
			p.refuse("string_agg with DISTINCT")
		}
	case "sum", "avg":
		switch kind {
		case algebra.KindNumeric:
			name = "dec_" + name
		case algebra.KindInterval:
			name = "interval_" + name
		}
	case "stddev", "stddev_samp", "stddev_pop", "var_samp", "var_pop", "variance":
		name = "pg_" + name
	default:
		p.refuse("the function " + name)
	}
	return name, p.scalars(values)
}
