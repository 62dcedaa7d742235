package verify

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/planwright/planwright/dsl/algebra"
)

// overload is one well-typed use of a scalar operator or a function.
type overload struct {
	op   *algebra.Op
	name string
	// params has the types of the arguments. For an operator of any arity, the last stands for the rest.
	params []algebra.Type
	result algebra.Type
}

// valueTypes are the types of the expressions that are built, the plainest first.
var valueTypes = []algebra.Type{
	algebra.Integer, algebra.Boolean, algebra.Text, algebra.Numeric, algebra.Double, char2, algebra.Date, algebra.Timestamp,
}

// takes reports whether the overload can have n arguments.
func (o *overload) takes(n int) bool {
	switch o.op {
	case algebra.And, algebra.Or, algebra.Coalesce:
		return n > 0
	case algebra.In:
		return n > 1
	case algebra.Case:
		return n > 1 && n%2 == 1
	}
	return n == len(o.params)
}

// param gives the type of the i-th of n arguments.
func (o *overload) param(i, n int) algebra.Type {
	if o.op == algebra.Case && i%2 == 0 && i < n-1 {
		return algebra.Boolean
	}
	return o.params[min(i, len(o.params)-1)]
}

// apply casts the arguments if PostgreSQL has no overload for them as they are, as for a date and a bigint.
func (o *overload) apply(args algebra.List) *algebra.Scalar {
	x := o.over(args)
	if x.Type.Kind != algebra.KindUnknown {
		return x
	}
	cast := make(algebra.List, len(args))
	for i, arg := range args {
		cast[i] = algebra.NewCast(arg, o.param(i, len(args)))
	}
	return o.over(cast)
}

func (o *overload) over(args algebra.List) *algebra.Scalar {
	switch o.op {
	case algebra.Cast:
		return algebra.NewCast(args[0], o.result)
	case algebra.Call:
		return algebra.NewCall(o.name, args...)
	case algebra.Agg:
		return algebra.NewAgg(o.name, 0, args...)
	}
	return algebra.NewScalar(o.op, args...)
}

// overloadsOf gives the overloads of an operator, or with a name, those of a function.
func overloadsOf(op *algebra.Op, name string) []*overload {
	if name == "" {
		return unnamedOverloads()[op]
	}
	found, known := namedOverloads.Load(name)
	if !known {
		found, _ = namedOverloads.LoadOrStore(name, functionOverloads(name))
	}
	if list := found.([]*overload); len(list) > 0 && list[0].op == op {
		return list
	}
	return nil
}

// overloadsFor gives the uses of an operator that suit any type.
func overloadsFor(op *algebra.Op, t algebra.Type) []*overload {
	switch {
	case op.IsComparison() || op == algebra.NotDistinct || op == algebra.In:
		return []*overload{newOverload(op, "", t, t)}
	case op == algebra.IsNull || op == algebra.Coalesce || op == algebra.Case:
		return []*overload{newOverload(op, "", t)}
	}
	return nil
}

var namedOverloads sync.Map

var unnamedOverloads = sync.OnceValue(func() map[*algebra.Op][]*overload {
	all := map[*algebra.Op][]*overload{}
	functions := functionOverloads(slices.Concat(scalarFunctions, aggregateFunctions, windowFunctions)...)
	for _, o := range slices.Concat(operatorOverloads(), castOverloads(), functions) {
		all[o.op] = append(all[o.op], o)
	}
	return all
})

// newOverload works out the result's type.
func newOverload(op *algebra.Op, name string, params ...algebra.Type) *overload {
	o := &overload{op: op, name: name, params: params}
	o.result = o.over(o.nulls()).Type
	return o
}

func (o *overload) nulls() algebra.List {
	args := make(algebra.List, len(o.params))
	for i, t := range o.params {
		args[i] = algebra.Null(t)
	}
	return args
}

func operatorOverloads() (list []*overload) {
	add := func(ops []*algebra.Op, signatures ...[]algebra.Type) {
		for _, op := range ops {
			for _, params := range signatures {
				list = append(list, newOverload(op, "", params...))
			}
		}
	}
	type ops = []*algebra.Op
	type types = []algebra.Type
	integer, numeric, double, text := algebra.Integer, algebra.Numeric, algebra.Double, algebra.Text
	date, timestamp, interval := algebra.Date, algebra.Timestamp, algebra.Interval
	compare := ops{algebra.Eq, algebra.Ne, algebra.Lt, algebra.Le, algebra.Gt, algebra.Ge, algebra.NotDistinct, algebra.In}
	for _, t := range valueTypes {
		add(compare, types{t, t})
		add(ops{algebra.IsNull, algebra.Coalesce, algebra.Case}, types{t})
	}
	add(compare, types{numeric, integer}, types{integer, numeric}, types{double, integer}, types{timestamp, date}, types{date, timestamp})
	add(ops{algebra.And, algebra.Or, algebra.Not, algebra.IsTrue}, types{algebra.Boolean})
	add(ops{algebra.Like, algebra.ILike}, types{text, text}, types{char2, text})
	add(ops{algebra.Concat}, types{text, text})
	add(ops{algebra.Add, algebra.Sub, algebra.Mul, algebra.Div, algebra.Mod},
		types{integer, integer}, types{numeric, numeric}, types{numeric, integer}, types{integer, numeric})
	add(ops{algebra.Add, algebra.Sub, algebra.Mul, algebra.Div}, types{double, double}, types{double, integer}, types{integer, double})
	add(ops{algebra.Add, algebra.Sub}, types{date, integer}, types{date, interval}, types{timestamp, interval})
	add(ops{algebra.Sub}, types{date, date})
	add(ops{algebra.Neg}, types{integer}, types{numeric}, types{double})
	return list
}

// castOverloads has only conversions that cannot fail.
func castOverloads() (list []*overload) {
	add := func(from algebra.Type, to ...algebra.Type) {
		for _, t := range to {
			list = append(list, &overload{op: algebra.Cast, params: []algebra.Type{from}, result: t})
		}
	}
	add(algebra.Integer, algebra.Integer, algebra.Numeric, algebra.Text, algebra.Bigint, algebra.Double)
	add(algebra.Numeric, algebra.Integer, algebra.Text, algebra.Double, algebra.Type{Kind: algebra.KindNumeric, Size: 20, Scale: 1})
	add(algebra.Double, algebra.Integer)
	add(algebra.Boolean, algebra.Text)
	add(algebra.Text, algebra.Type{Kind: algebra.KindText, Size: 1}, char2)
	add(char2, algebra.Text)
	add(algebra.Date, algebra.Timestamp, algebra.Text)
	add(algebra.Timestamp, algebra.Date)
	add(algebra.Timestamptz, algebra.Date)
	add(algebra.UUID, algebra.Text)
	return list
}

// letterTypes gives the types that stand for each letter of a function's signature.
var letterTypes = map[rune][]algebra.Type{
	't': {algebra.Text}, 'i': {algebra.Integer}, 'b': {algebra.Boolean}, 'm': {algebra.Date, algebra.Timestamp},
	'n': {algebra.Integer, algebra.Numeric, algebra.Double}, 'd': {algebra.Integer, algebra.Numeric}, 'a': valueTypes, '=': valueTypes,
}

// functionOverloads has those of some functions that give the same result each time, whatever the order of the rows.
func functionOverloads(names ...string) (list []*overload) {
	for _, name := range names {
		f, _ := algebra.LookupFunction(name)
		if f.Volatile || !unicode.IsLetter(rune(name[0])) || name == "grouping" {
			continue
		}
		op := algebra.Agg
		if f.Class == algebra.ScalarFunction {
			op = algebra.Call
		}
		for _, params := range signatureTypes(f.Signatures) {
			o := newOverload(op, name, params...)
			addsFloats := f.Class == algebra.AggregateFunction && o.result.Kind == algebra.KindFloat && name != "min" && name != "max"
			needsOrder := addsFloats || op == algebra.Agg && o.over(o.nulls()).IsVolatile()
			if spellings[o.result.Kind] != nil && !needsOrder && !o.over(o.nulls()).Signature().ReadsClock {
				list = append(list, o)
			}
		}
	}
	return list
}

// signatureTypes gives lists of types that fit some signatures. Parameters with one letter get one type.
func signatureTypes(signatures []string) (lists [][]algebra.Type) {
	for _, signature := range signatures {
		if fixed, repeats := strings.CutSuffix(signature, "*"); repeats {
			last := len(fixed) - 1
			lists = append(lists, signatureTypes([]string{fixed, fixed[:last], fixed + fixed[last:]})...)
			continue
		}
		most := 1
		for _, letter := range signature {
			most = max(most, len(letterTypes[letter]))
		}
		for i := range most {
			var params []algebra.Type
			for _, letter := range signature {
				if types := letterTypes[letter]; types != nil {
					params = append(params, types[min(i, len(types)-1)])
				}
			}
			if len(params) == len(signature) {
				lists = append(lists, params)
			}
		}
	}
	return lists
}
