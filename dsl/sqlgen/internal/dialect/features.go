package dialect

import "slices"

// Feature is something that a `has` line says of a database.
type Feature uint8

// The features. docs/dialect-files.md says what each means, and what is done without it.
const (
	Native Feature = iota
	Schemas
	PublicSchema
	EscapeStrings
	BackslashEscapes
	With
	Recursive
	RecursiveSubqueries
	EmptySelect
	CommaJoins
	NestedJoins
	FullJoin
	FullJoinOnAnything
	Lateral
	CorrelatedTables
	CorrelatedOrder
	UnnestsExists
	FlattensUnions
	RerunsCorrelatedTables
	AnySubquery
	RowSubquery
	SingleRowCheck
	Values
	ColumnAliases
	Intersect
	IntersectAll
	NestedSetOperations
	GroupingSets
	GroupingExpressions
	LooseGrouping
	Filter
	OrderedAggregates
	Window
	WindowOverTotal
	GroupsFrames
	FrameExclusion
	NullsOrder
	NullsHigh
	NullsLow
	NullsLast
	CollatedPositions
	ComputedLimit
	OffsetFirst
	DistinctFrom
	IsTrue
	ShortCircuit
)

// FeatureNames has the name of each [Feature].
var FeatureNames = []string{
	Native: "postgresql_functions", Schemas: "schemas", PublicSchema: "public_schema", EscapeStrings: "escape_strings",
	BackslashEscapes: "backslash_escapes", With: "with", Recursive: "recursive", EmptySelect: "empty_select",
	CommaJoins: "comma_joins", NestedJoins: "nested_joins", FullJoin: "full_join", FullJoinOnAnything: "full_join_on_anything",
	Lateral: "lateral", CorrelatedTables: "correlated_tables", CorrelatedOrder: "correlated_order",
	UnnestsExists: "unnests_exists", AnySubquery: "any_subquery", RowSubquery: "row_subquery", SingleRowCheck: "single_row_check",
	FlattensUnions: "flattens_unions", RerunsCorrelatedTables: "reruns_correlated_tables",
	Values: "values", ColumnAliases: "column_aliases", Intersect: "intersect", IntersectAll: "intersect_all",
	NestedSetOperations: "nested_set_operations", GroupingSets: "grouping_sets", GroupingExpressions: "grouping_expressions",
	LooseGrouping: "loose_grouping", Filter: "filter", OrderedAggregates: "ordered_aggregates", Window: "window",
	WindowOverTotal: "window_over_total", GroupsFrames: "groups_frames", FrameExclusion: "frame_exclusion",
	RecursiveSubqueries: "recursive_subqueries",
	NullsOrder:          "nulls_order", NullsHigh: "nulls_high", NullsLow: "nulls_low", NullsLast: "nulls_last",
	CollatedPositions: "collated_positions", ComputedLimit: "computed_limit", OffsetFirst: "offset_first",
	DistinctFrom: "distinct_from", IsTrue: "is_true", ShortCircuit: "short_circuit",
}

// Has reports whether the database has a feature.
func (d *Dialect) Has(f Feature) bool { return d.features&(1<<f) != 0 }

// HasNamed is [Dialect.Has] by the feature's name.
func (d *Dialect) HasNamed(name string) bool {
	i := slices.Index(FeatureNames, name)
	return i >= 0 && d.Has(Feature(i))
}

// Limit is a bound that a `limit` line gives.
type Limit uint8

// The limits.
const (
	Tables      Limit = iota // in one FROM
	CommaTables              // that the planner orders quickly when commas join them
	Arms                     // of one set operation
	Depth                    // of an expression
	WithTables               // of a statement that has a WITH, each use of which counts anew
	Digits                   // of an exact number
	Decimals                 // among those digits
)

var limitNames = [...]string{Tables: "tables", CommaTables: "comma_tables", Arms: "arms", Depth: "depth", WithTables: "with_tables", Digits: "digits", Decimals: "decimals"}

// leastLimit is the least limit that the printer can work within.
const leastLimit = 8

// HasLimit reports whether a limit is stated.
func (d *Dialect) HasLimit(l Limit) bool { return d.limits[l] != 0 }

// Limit gives a limit, which is huge if none is stated.
func (d *Dialect) Limit(l Limit) int {
	if d.limits[l] == 0 {
		return 1 << 30
	}
	return d.limits[l]
}
