package algebra

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/internal/signature"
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

// Function sums up the overloads of one of PostgreSQL's functions. [Scalar.Signature] describes the one that is called.
type Function struct {
	Class FunctionClass
	// Signatures has a string for each overload, with a letter for each parameter: t text, i integer, n number,
	// d exact number, b boolean, m date or timestamp, v interval, a anything, and = for parameters that share a type.
	// A final * repeats the last letter any number of times. Overloads for other types are left out.
	Signatures []string
	// Strict is set if the result is NULL whenever an argument is.
	Strict bool
	// Stable is set if the result is fixed within a query but not between queries, so that it is never folded.
	Stable bool
	// Volatile is set if two evaluations may differ.
	Volatile bool
	// WithinGroup is set for an aggregate whose last argument is a [SortKey], which SQL writes after WITHIN GROUP.
	WithinGroup bool
}

// LookupFunction finds a function by its lower-case name.
func LookupFunction(name string) (Function, bool) {
	overloads := (*signature.Table)(nil).Overloads(name)
	if len(overloads) == 0 {
		return Function{}, false
	}
	class := slices.MinFunc(overloads, func(a, b *signature.Routine) int { return cmp.Compare(a.Class, b.Class) }).Class
	f := Function{Class: FunctionClass(class), Strict: class == signature.Scalar}
	if class == signature.WithinGroup {
		f.Class, f.WithinGroup = AggregateFunction, true
	}
	for _, r := range overloads {
		f.Strict, f.Volatile = f.Strict && r.Strict, f.Volatile || r.Volatile
		if letters := lettersOf(r); r.Class == class && letters != nil {
			f.Signatures, f.Stable = append(f.Signatures, letters...), f.Stable || r.Stable
		}
	}
	slices.Sort(f.Signatures)
	f.Signatures = slices.Compact(f.Signatures)
	return f, true
}

var parameterLetters = map[string]string{
	"text": "t", "bpchar": "t", "int2": "i", "int4": "i", "int8": "i", "float4": "n", "float8": "n", "numeric": "d", "bool": "b",
	"date": "m", "timestamp": "m", "interval": "v", "any": "a", "anyelement": "a", "anynonarray": "a", "anycompatible": "=",
}

// lettersOf spells each way to call an overload, or gives nil if it takes a type that has no letter.
func lettersOf(r *signature.Routine) (ways []string) {
	letters := ""
	for i, p := range r.Params {
		if p.Default != "" {
			ways = append(ways, letters)
		}
		letter := parameterLetters[p.Type.Name]
		if r.Variadic && i == len(r.Params)-1 {
			letter = cmp.Or(letter, "=")
			letter += letter + "*"
		} else if letter == "" {
			return nil
		}
		letters += letter
	}
	return append(ways, letters)
}

// FunctionNames lists the known functions in alphabetical order.
func FunctionNames() []string { return signature.FunctionNames() }

// NewCall applies a function by its lower-case name. If PostgreSQL has none for the arguments, it is volatile and of
// unknown type.
func NewCall(name string, args ...*Scalar) *Scalar {
	return NewResolved(Call, name, 0, resolveBuiltin(name, args), args)
}

// NewAgg applies an aggregate or window function by its lower-case name. The flag is [DistinctArgs] or none.
func NewAgg(name string, flags Flags, args ...*Scalar) *Scalar {
	return NewResolved(Agg, name, flags, resolveBuiltin(name, args), args)
}
