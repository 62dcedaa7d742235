package algebra

import "strings"

// NewCall applies a function by its lower-case name. One that is not known is volatile and of unknown type.
func NewCall(name string, args ...*Scalar) *Scalar {
	return Make(Scalar{Op: Call, Name: name, Args: args, Flags: Volatile})
}

// NewAgg applies an aggregate or window function by its lower-case name. The flag is [DistinctArgs] or none.
func NewAgg(name string, flags Flags, args ...*Scalar) *Scalar {
	return Make(Scalar{Op: Agg, Name: name, Args: args, Flags: flags})
}

func isStrictFunction(string) bool { return false }

// dependsOnTies reports whether a window function's value depends on the order among rows that sort alike.
func dependsOnTies(over *Scalar) bool {
	switch over.Args[0].Name {
	case "row_number", "ntile", "lag", "lead", "first_value", "last_value", "nth_value":
		return true
	}
	return strings.HasPrefix(over.Name, "ROWS")
}
