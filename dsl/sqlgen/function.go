package sqlgen

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

func named(name string, args ...expr) expr {
	e := call(name, args...)
	e.name = name
	return e
}

func functionName(name string) string {
	switch name {
	case "greatest", "least", "nullif", "grouping", "substring", "overlay", "left", "right", "row":
		return name
	}
	return PostgreSQL.TableName(strings.Split(name, ".")...)
}

func isOperator(name string) bool {
	return name != "" && strings.Trim(name, "+-*/<>=~!@#%^&|`?") == "" &&
		!strings.Contains(name, "--") && !strings.Contains(name, "/*")
}

// arguments prints those of a call for PostgreSQL. A text is cast where the function may take anything, since a bare
// string would not be taken for one.
func (p *printer) arguments(x *algebra.Scalar, values algebra.List) []expr {
	args := p.scalars(values)
	_, known := algebra.LookupFunction(x.Name)
	polymorphic := !known && x.Flags&algebra.Volatile != 0 && (!isOperator(x.Name) || x.Name == "||") ||
		x.Op == algebra.Agg && x.Name != "string_agg"
	for i, arg := range values {
		if polymorphic && arg.Op == algebra.Const && arg.Type.Kind == algebra.KindText && !arg.Value.Null {
			args[i] = cast(args[i], "text")
		}
	}
	return args
}

// function prints a call for PostgreSQL.
func (p *printer) function(x *algebra.Scalar) expr {
	args := p.arguments(x, x.Args)
	switch name := x.Name; name {
	case "current_date", "current_time", "current_timestamp", "localtime", "localtimestamp", "current_user",
		"current_role", "current_catalog", "current_schema", "session_user", "user":
		if len(args) == 0 {
			return atom(strings.ToUpper(name))
		}
		return call(name, args...)
	case "extract":
		if len(args) == 2 && x.Args[0].Op == algebra.Const {
			field := args[0].text
			switch text := x.Args[0].Value.Text; text {
			case "year", "quarter", "month", "week", "day", "hour", "minute", "second", "dow", "doy", "epoch":
				field = text
			}
			return expr{text: "extract(" + field + " FROM " + args[1].text + ")", prec: precAtom, name: name}
		}
	case "position":
		if len(args) == 2 {
			return atom("position(" + args[1].at(precOther) + " IN " + args[0].at(precOther) + ")")
		}
	case "array":
		return atom("ARRAY[" + commas(args) + "]")
	case "[]":
		return atom("(" + args[0].text + ")[" + args[1].text + "]")
	case "= ANY", "<> ANY", "= ALL", "<> ALL":
		return infix(args[0], name, call("", args[1]), precCompare)
	case "substring":
		if len(args) > 1 && x.Args[1].Type.IsText() {
			args[0] = p.ordered(args[0], x.Args[0].Type)
		}
	case "divide_exactly":
		if p.columnName == nil {
			if x.Args[0].Type.Kind == algebra.KindInt {
				args[0] = cast(args[0], "numeric")
			}
			return infix(args[0], "/", call("nullif", args[1], atom("0")), precMul)
		}
	case "greatest", "least", "upper", "lower", "initcap", "~", "~*", "!~", "!~*", "regexp_replace":
		if len(args) > 0 {
			args[0] = p.ordered(args[0], x.Args[0].Type)
		}
	}
	switch {
	case isOperator(x.Name) && len(args) == 1:
		return expr{text: x.Name + " " + args[0].at(precAtom), prec: precCompare}
	case isOperator(x.Name) && len(args) == 2:
		return expr{text: args[0].at(precAtom) + " " + x.Name + " " + args[1].at(precAtom), prec: precCompare}
	}
	return named(functionName(x.Name), args...)
}

// aggregation prints an aggregate or a window function. The anchor, if there is one, is a further filter.
func (p *printer) aggregation(x *algebra.Scalar, anchor string) expr {
	var filters []expr
	var over *algebra.Scalar
	if x.Op == algebra.Over {
		over, x = x, x.Args[0]
	}
	if x.Op == algebra.Filtered {
		filters, x = append(filters, p.scalar(x.Args[1])), x.Args[0]
	}
	if anchor != "" && x.Name != "grouping" {
		filters = append(filters, atom(anchor))
	}
	collates := p.CollateC && p.Dialect == PostgreSQL && x.Flags&algebra.DistinctArgs != 0 && x.Args[0].Type.IsText()
	if collates && x.Name == "string_agg" {
		x = overPlainText(x)
	}
	values := x.Args.Filter(func(arg *algebra.Scalar) bool { return arg.Op != algebra.SortKey })
	if collates || p.Dialect == SQLite {
		x = withDistinctOrder(x, values)
	}
	name, args := functionName(x.Name), []expr(nil)
	if p.Dialect == SQLite {
		name, args = p.sqliteAggregate(x, values)
	} else {
		args = p.arguments(x, values)
	}
	distinct := x.Flags&algebra.DistinctArgs != 0
	if len(values) > 0 && (x.Name == "min" || x.Name == "max" || distinct && len(values) < len(x.Args)) {
		args[0] = p.ordered(args[0], values[0].Type)
	} else if len(values) > 0 && distinct {
		args[0] = p.equated(args[0], values[0].Type)
	}
	text := commas(args)
	switch {
	case distinct && name != distinctStringAgg:
		text = "DISTINCT " + text
	case x.Name == "count" && len(args) == 0 && p.Dialect == SQLite && len(p.outer) > 0:
		text = "1" // SQLite turns count(*) of a UNION ALL into a sum of subqueries, and may forget that they read the outer row
	case x.Name == "count" && len(args) == 0:
		text = "*"
	}
	if keys := x.Args[len(values):]; p.Dialect == PostgreSQL && isWithinGroup(x) {
		text += ") WITHIN GROUP (ORDER BY " + commas(p.scalars(keys))
	} else if len(keys) > 0 {
		text += " ORDER BY " + commas(p.scalars(keys))
	}
	text = name + "(" + text + ")"
	if filters != nil {
		text += " FILTER (WHERE " + p.chain(filters, " AND ", precAnd).text + ")"
	}
	if over != nil {
		text += " OVER (" + p.windowClause(over) + ")"
		p.seen |= hasWindow
	} else {
		p.seen |= hasAggregate
	}
	return expr{text: text, prec: precAtom, name: name}
}

// withDistinctOrder states the order that DISTINCT gives an aggregate in PostgreSQL, where its result shows it.
func withDistinctOrder(x *algebra.Scalar, values algebra.List) *algebra.Scalar {
	if x.Flags&algebra.DistinctArgs == 0 || len(values) < len(x.Args) || x.Name != "string_agg" && x.Name != "array_agg" {
		return x
	}
	return x.WithArgs(slices.Concat(values, algebra.List{algebra.NewSortKey(values[0], 0)}))
}

func isWithinGroup(x *algebra.Scalar) bool {
	f, _ := algebra.LookupFunction(x.Name)
	return f.WithinGroup
}

// overPlainText casts an aggregate's texts and sort keys to text. Under DISTINCT they have to match, and an implicit
// cast below a COLLATE would keep PostgreSQL from seeing that they do.
func overPlainText(x *algebra.Scalar) *algebra.Scalar {
	args, _ := x.Args.Map(func(arg *algebra.Scalar) *algebra.Scalar {
		switch {
		case arg.Op == algebra.SortKey:
			return overPlainText(arg)
		case arg.Type.IsText() && arg.Type != algebra.Text:
			return algebra.NewCast(arg, algebra.Text)
		}
		return arg
	})
	return x.WithArgs(args)
}

func (p *printer) windowClause(over *algebra.Scalar) string {
	var parts []string
	if keys := over.Args[1].Args; len(keys) > 0 {
		es := p.scalars(keys)
		for i, key := range keys {
			es[i] = p.equated(es[i], key.Type)
		}
		parts = append(parts, "PARTITION BY "+commas(es))
	}
	if keys := over.Args[2].Args; len(keys) > 0 {
		if p.Dialect == SQLite && hasRangeOffset(over.Name) {
			return strings.Join(append(parts, p.sqliteRange(keys[0], over.Name)), " ")
		}
		parts = append(parts, "ORDER BY "+commas(p.scalars(keys)))
	}
	if over.Name != "" {
		parts = append(parts, withoutMarks(over.Name))
	}
	return strings.Join(parts, " ")
}

func hasRangeOffset(frame string) bool {
	bounds := strings.Count(frame, "PRECEDING") + strings.Count(frame, "FOLLOWING")
	return strings.HasPrefix(frame, "RANGE") && bounds > strings.Count(frame, "UNBOUNDED")
}
