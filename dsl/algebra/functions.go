package algebra

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// FunctionClass says where a function may be called.
type FunctionClass uint8

// The classes of function.
const (
	ScalarFunction    FunctionClass = iota
	AggregateFunction               // over a group or a window
	WindowFunction                  // over a window only
	SetFunction                     // returns rows, which no [Scalar] can
)

// Function describes one of PostgreSQL's functions.
type Function struct {
	Class FunctionClass
	// Signatures has a string for each overload, with a letter for each parameter: t text, i integer, n number,
	// d exact number, b boolean, m date or timestamp, v interval, a anything, and = for parameters that share a type.
	// A final * repeats the last letter any number of times.
	Signatures []string
	// Strict is set if the result is NULL whenever an argument is.
	Strict bool
	// Stable is set if the result is fixed within a query but not between queries, so that it is never folded.
	Stable bool
	// Volatile is set if two evaluations may differ.
	Volatile bool
	// WithinGroup is set for an aggregate whose last argument is a [SortKey], which SQL writes after WITHIN GROUP.
	WithinGroup bool

	ordered bool // an aggregate whose value depends on the order of its input
	result  func(args List) Type
}

// LookupFunction finds a function by its lower-case name.
func LookupFunction(name string) (Function, bool) {
	f, ok := functions()[name]
	return f, ok
}

// FunctionNames lists the known functions in alphabetical order.
func FunctionNames() []string { return slices.Sorted(maps.Keys(functions())) }

// NewCall applies a function by its lower-case name. One that is not known is volatile and of unknown type.
func NewCall(name string, args ...*Scalar) *Scalar { return applyFunction(Call, name, 0, args) }

// NewAgg applies an aggregate or window function by its lower-case name. The flag is [DistinctArgs] or none.
func NewAgg(name string, flags Flags, args ...*Scalar) *Scalar {
	return applyFunction(Agg, name, flags, args)
}

func applyFunction(op *Op, name string, flags Flags, args List) *Scalar {
	node := Scalar{Op: op, Name: name, Args: args, Flags: flags}
	f, known := functions()[name]
	if known {
		node.Type = f.result(args)
	}
	if !known || f.Volatile || f.ordered && (len(args) == 0 || args[len(args)-1].Op != SortKey) {
		node.Flags |= Volatile
	}
	return Make(node)
}

func isStrictFunction(name string) bool { return functions()[name].Strict }

// dependsOnTies reports whether a window function's value depends on the order among rows that sort alike.
func dependsOnTies(over *Scalar) bool {
	switch over.Args[0].Name {
	case "row_number", "ntile", "lag", "lead", "first_value", "last_value", "nth_value":
		return true
	}
	return strings.HasPrefix(over.Name, "ROWS")
}

var functions = sync.OnceValue(func() map[string]Function {
	table := make(map[string]Function, 256)
	add := func(f Function, result func(List) Type, signatures, names string) {
		f.result, f.Signatures = result, strings.Split(signatures, "|")
		for name := range strings.FieldsSeq(names) {
			table[name] = f
		}
	}
	is := func(t Type) func(List) Type { return func(List) Type { return t } }
	named := func(name string) func(List) Type { return is(Type{Kind: KindOther, Name: name}) }

	strict, lenient := Function{Strict: true}, Function{}
	add(strict, firstType, "n", "abs")
	add(strict, numericOrDouble, "n", "ceil ceiling floor sign sqrt exp ln log10")
	add(strict, roundedType, "n|di", "round trunc")
	add(strict, roundedType, "n|dd", "log")
	add(strict, numericOrDouble, "nn", "power pow")
	add(strict, widestNumber, "dd", "mod gcd lcm")
	add(strict, is(Numeric), "dd", "div")
	add(strict, quotientType, "nn|vn", "divide_exactly")
	add(strict, is(Double), "n", "cbrt sin cos tan cot asin acos atan sinh cosh tanh degrees radians")
	add(strict, is(Double), "nn", "atan2")
	add(strict, is(Double), "", "pi")
	add(strict, is(Integer), "nnni", "width_bucket")
	add(strict, is(Text), "t", "lower upper initcap reverse md5 quote_ident")
	add(strict, is(Text), "t|tt", "btrim ltrim rtrim similar_to_escape")
	add(strict, is(Text), "ti|tii|tt|ttt", "substring")
	add(strict, is(Text), "ti|tii", "substr")
	add(strict, is(Text), "ti", "left right repeat")
	add(strict, is(Text), "ti|tit", "lpad rpad")
	add(strict, is(Text), "tt", "like_escape")
	add(strict, is(Text), "ttt", "replace translate")
	add(strict, is(Text), "ttt|tttt|ttti|tttii|tttiit", "regexp_replace")
	add(strict, is(Text), "tti", "split_part")
	add(strict, is(Text), "tti|ttii", "overlay")
	add(strict, is(Text), "i", "chr to_hex")
	add(strict, is(Integer), "t", "length char_length character_length octet_length bit_length ascii")
	add(strict, is(Integer), "tt", "strpos")
	add(strict, is(Boolean), "tt", "starts_with ~ ~* !~ !~* ^@")
	add(strict, is(Boolean), "aa", "@> <@ && ? ?| ?& @@")
	add(strict, is(Text), "aa", "->> #>>")
	add(strict, firstType, "aa", "-> #> << >>")
	add(strict, widestNumber, "ii", "& | #")
	add(strict, is(Numeric), "tm|tv", "extract")
	add(strict, is(Double), "tm|tv", "date_part")
	add(strict, truncatedType, "tm|tv|tmt", "date_trunc")
	add(strict, is(Date), "iii", "make_date")
	add(strict, is(Timestamp), "iiiiin", "make_timestamp")
	add(strict, is(Interval), "|i|ii|iii|iiii|iiiii|iiiiii|iiiiiin", "make_interval")
	add(strict, binnedType, "vmm", "date_bin")
	add(strict, is(Interval), "v", "justify_days justify_hours justify_interval")
	add(lenient, is(Text), "aa*", "concat")
	add(lenient, is(Text), "taa*", "concat_ws")
	add(lenient, is(Text), "ta*", "format")
	add(lenient, is(Integer), "aa*", "num_nulls num_nonnulls")
	add(lenient, firstType, "==", "nullif")
	add(lenient, sharedType, "==*", "greatest least")

	stable, stableStrict := Function{Stable: true}, Function{Stable: true, Strict: true}
	add(stable, is(Date), "", "current_date")
	add(stable, is(Timestamp), "", "localtimestamp")
	add(stable, is(Timestamptz), "", "now current_timestamp transaction_timestamp statement_timestamp")
	add(stable, is(TimeOfDay), "", "localtime")
	add(stable, named("timetz"), "", "current_time")
	add(stable, is(Text), "", "current_user session_user current_schema current_database version")
	add(stableStrict, is(Text), "mt|vt|nt", "to_char")
	add(stableStrict, is(Date), "tt", "to_date")
	add(stableStrict, is(Numeric), "tt", "to_number")
	add(stableStrict, is(Timestamptz), "n|tt", "to_timestamp")
	add(stableStrict, is(Interval), "m|mm", "age")
	add(stableStrict, zonedType, "tm|vm", "timezone")

	volatile := Function{Volatile: true}
	add(volatile, is(Double), "", "random")
	add(volatile, is(Timestamptz), "", "clock_timestamp")
	add(volatile, is(UUID), "", "gen_random_uuid")
	add(volatile, is(Bigint), "t", "nextval currval")

	aggregate, ordered := Function{Class: AggregateFunction}, Function{Class: AggregateFunction, ordered: true}
	add(aggregate, is(Bigint), "|a", "count")
	add(aggregate, sumType, "n|v", "sum")
	add(aggregate, quotientType, "n|v", "avg")
	add(aggregate, firstType, "t|n|m|v", "min max")
	add(aggregate, quotientType, "n", "stddev stddev_samp stddev_pop variance var_samp var_pop")
	add(aggregate, is(Boolean), "b", "bool_and bool_or every")
	add(aggregate, firstType, "i", "bit_and bit_or bit_xor")
	add(aggregate, is(Bigint), "nn", "regr_count")
	add(aggregate, is(Double), "nn",
		"corr covar_pop covar_samp regr_avgx regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy")
	add(aggregate, is(Integer), "aa*", "grouping")
	add(aggregate, is(Type{}), "a", "range_agg range_intersect_agg")
	sortedSet := Function{Class: AggregateFunction, WithinGroup: true}
	add(sortedSet, interpolatedType, "nn|nv", "percentile_cont")
	add(sortedSet, lastType, "na", "percentile_disc")
	add(sortedSet, lastType, "a", "mode")
	add(ordered, is(Text), "tt", "string_agg")
	add(ordered, arrayType, "a", "array_agg")
	add(ordered, firstType, "a", "any_value")
	add(ordered, named("xml"), "a", "xmlagg")
	add(ordered, named("json"), "a", "json_agg json_agg_strict")
	add(ordered, named("jsonb"), "a", "jsonb_agg jsonb_agg_strict")
	add(ordered, named("json"), "aa", "json_object_agg")
	add(ordered, named("jsonb"), "aa", "jsonb_object_agg")

	window := Function{Class: WindowFunction}
	add(window, is(Bigint), "", "row_number rank dense_rank")
	add(window, is(Double), "", "percent_rank cume_dist")
	add(window, is(Integer), "i", "ntile")
	add(window, firstType, "a|ai|=i=", "lag lead")
	add(window, firstType, "a", "first_value last_value")
	add(window, firstType, "ai", "nth_value")

	add(Function{Class: SetFunction, Volatile: true}, is(Type{}), "a*", `generate_series generate_subscripts unnest
		regexp_matches regexp_split_to_table string_to_table json_each json_each_text jsonb_each jsonb_each_text
		json_array_elements json_array_elements_text jsonb_array_elements jsonb_array_elements_text json_object_keys
		jsonb_object_keys jsonb_path_query json_populate_recordset jsonb_populate_recordset`)
	return table
})

func firstType(args List) Type {
	if len(args) == 0 {
		return Type{}
	}
	return args[0].Type
}

func lastType(args List) Type { return firstType(args[max(len(args)-1, 0):]) }

func interpolatedType(args List) Type {
	if t := lastType(args); !t.IsNumber() {
		return t
	}
	return Double
}

func binnedType(args List) Type {
	if len(args) == 3 && args[1].Type != Timestamptz && args[2].Type != Timestamptz && sharedType(args[1:]) == Timestamp {
		return Timestamp
	}
	return Timestamptz
}

func sharedType(args List) Type { return resultType(Coalesce, args) }

func widestNumber(args List) Type {
	if t := sharedType(args); t.Kind != KindNumeric {
		return t
	}
	return Numeric
}

// numericOrDouble is for functions that have both overloads: integers go to the float one.
func numericOrDouble(args List) Type {
	switch sharedType(args).Kind {
	case KindNumeric:
		return Numeric
	case KindUnknown:
		return Type{}
	}
	return Double
}

func roundedType(args List) Type {
	if len(args) == 2 {
		return Numeric
	}
	return numericOrDouble(args)
}

func quotientType(args List) Type {
	switch t := sharedType(args); t.Kind {
	case KindInt, KindNumeric:
		return Numeric
	case KindFloat:
		return Double
	default:
		return t
	}
}

func sumType(args List) Type {
	switch t := firstType(args); {
	case t == Bigint || t.Kind == KindNumeric:
		return Numeric
	case t.Kind == KindInt:
		return Bigint
	default:
		return t
	}
}

func truncatedType(args List) Type {
	if len(args) != 2 || args[1].Type == Date {
		return Timestamptz
	}
	return args[1].Type
}

func zonedType(args List) Type {
	if len(args) == 2 && args[1].Type == Timestamp {
		return Timestamptz
	}
	return Timestamp
}

func arrayType(args List) Type {
	element := firstType(args)
	if element.Kind == KindUnknown {
		return element
	}
	return Type{Kind: KindOther, Name: element.String() + "[]"}
}
