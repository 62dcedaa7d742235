package sqlgen

import "github.com/planwright/planwright/dsl/algebra"

// distinctStringAgg drops repeats itself: SQLite allows DISTINCT only before a single argument.
const distinctStringAgg = "pg_string_agg_distinct"

// sqliteAggregate gives the name and the arguments of an aggregate or window function.
func (p *printer) sqliteAggregate(x *algebra.Scalar, values algebra.List) (string, []expr) {
	name, kind := x.Name, x.Type.Kind
	p.mustKnowArguments(x)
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
	case "string_agg": // SQLite's own loses its place when an empty text leaves a window
		if name = "pg_string_agg"; x.Flags&algebra.DistinctArgs != 0 {
			name = distinctStringAgg
		}
	case "array_agg":
		if t := values[0].Type; x.Flags&algebra.DistinctArgs != 0 && sqliteCollation(t) != "" && !t.Interchangeable(t) {
			p.refuse("array_agg with DISTINCT over " + t.String())
		}
		return "pg_array_agg", p.outputTexts(values)
	case "percentile_cont", "percentile_disc", "mode":
		sorted := x.Args[len(values)].Args[0]
		if name == "percentile_cont" && kind != algebra.KindFloat && kind != algebra.KindInterval {
			p.refuse("percentile_cont over " + sorted.Type.String())
		}
		detail := p.quote(sqliteCollation(x.Type)) // mode has to tell equal values
		if len(values) > 0 {
			detail = p.as(values[0], algebra.Double)
		}
		return "pg_" + name, []expr{p.as(sorted, x.Type), detail}
	case "sum", "avg":
		switch kind {
		case algebra.KindNumeric:
			name = "dec_" + name
		case algebra.KindInterval:
			name = "interval_" + name
		}
	case "stddev", "stddev_samp", "stddev_pop", "var_samp", "var_pop", "variance":
		name = "pg_" + name
	case "corr", "covar_pop", "covar_samp", "regr_slope", "regr_intercept", "regr_r2":
		return "pg_" + name, p.allAs(values, algebra.Double)
	default:
		p.refuse("the function " + name)
	}
	return name, p.scalars(values)
}
