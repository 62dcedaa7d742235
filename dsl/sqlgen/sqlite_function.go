package sqlgen

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

func (p *printer) sqliteCall(x *algebra.Scalar) expr {
	name, args := x.Name, x.Args
	if alias, ok := functionAlias(name); ok {
		name = alias
	}
	p.mustKnowArguments(x)
	switch name {
	case "upper", "lower", "length", "trim", "ltrim", "rtrim", "replace", "instr", "pi":
		return call(name, p.scalars(args)...)
	case "lpad", "rpad", "repeat", "reverse", "split_part", "translate", "initcap", "md5", "chr", "ascii",
		"like_escape", "similar_to_escape", "random", "justify_days", "justify_hours", "justify_interval", "make_interval":
		return call("pg_"+name, p.scalars(args)...)
	case "age", "make_date", "make_timestamp", "to_char", "to_date", "to_timestamp", "timezone", "date_bin":
		return p.sqliteMomentCall(x)
	case "now", "current_timestamp", "transaction_timestamp", "statement_timestamp":
		return p.respelled(atom("datetime('now', 'subsec')"), x.Type)
	case "~", "~*", "!~", "!~*":
		if !slices.ContainsFunc(args, isOpaque) {
			return call("pg_regexp", p.padded(args[0]), p.scalar(args[1]), p.quote(name))
		}
	case "regexp_replace":
		if args[len(args)-1].Type.IsText() && len(args) <= 4 {
			return call("pg_"+name, p.scalars(args)...)
		}
	case "->", "->>":
		if isJSONB(args[0].Type) && (args[1].Type.IsText() || args[1].Type.Kind == algebra.KindInt) {
			return call(map[string]string{"->": "pg_json_member", "->>": "pg_json_text"}[name], p.scalars(args)...)
		}
	case "format":
		return call("pg_format", append([]expr{p.scalar(args[0])}, p.outputTexts(args[1:])...)...)
	case "array", "[]", "= ANY", "<> ANY", "= ALL", "<> ALL":
		return p.refuse("an operation on arrays")
	case "row":
		return p.sqliteRow(args)
	case "octet_length":
		return call(name, p.padded(args[0]))
	case "current_date":
		return atom("CURRENT_DATE")
	case "localtimestamp":
		return atom("CURRENT_TIMESTAMP")
	case "substr":
		if args[1].Type.IsText() && len(args) == 2 {
			return call("pg_regexp_substring", p.scalars(args)...)
		} else if args[1].Type.IsText() {
			return p.refuse("substring with a SIMILAR pattern")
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

// mustKnowArguments refuses an operation that would compute with the mere spelling of a value that is carried by name.
func (p *printer) mustKnowArguments(x *algebra.Scalar) {
	switch x.Name {
	case "count", "min", "max", "lag", "lead", "first_value", "last_value", "nth_value", "array_agg", "percentile_disc", "mode",
		"row", "nullif", "greatest", "least", "concat", "concat_ws", "format", "->", "->>", "array", "[]", "= ANY", "<> ANY", "= ALL", "<> ALL",
		"extract", "date_part", "date_trunc", "date_bin", "age", "to_char", "timezone":
		return // each passes values on, or looks at their types itself
	}
	for _, arg := range x.Args {
		if arg.Type.Kind == algebra.KindOther && arg.Op != algebra.SortKey {
			p.refuse(cmp.Or(x.Name, x.Op.Name) + " of " + arg.Type.String())
		}
	}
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

// sqliteRow prints a row as a text that is the same for rows that are not distinct.
func (p *printer) sqliteRow(fields algebra.List) expr {
	cells := make([]expr, len(fields))
	for i, x := range fields {
		if sqliteCollation(x.Type) != "" && !x.Type.Interchangeable(x.Type) {
			return p.refuse("a row with a field of type " + x.Type.String())
		}
		cells[i] = p.scalar(x)
	}
	return call("json_array", cells...)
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
	case "div":
		return call("dec_whole_div", p.scalars(x.Args)...)
	case "width_bucket":
		if comparedAs(x.Args[:3]...).Kind == algebra.KindNumeric {
			return call("dec_width_bucket", p.scalars(x.Args)...)
		}
		return call("pg_width_bucket", p.allAs(x.Args, algebra.Double)...)
	case "asin", "acos":
		return call("pg_"+name, p.allAs(x.Args, x.Type)...)
	case "sin", "cos", "tan", "atan", "atan2", "sinh", "cosh", "tanh", "degrees", "radians":
		return call(name, p.allAs(x.Args, x.Type)...)
	}
	return p.refuse("the function " + x.Name)
}
