package algebra

import "cmp"

// resultType gives the type of an operator's result, the arguments being well typed.
func resultType(op *Op, args List) Type {
	switch op {
	case Add, Sub, Mul, Div, Mod:
		if call := resolve(nil, op.Symbol(), false, args); call != nil {
			return resultOf(call, args)
		}
		return Type{}
	case Neg, Filtered, Over:
		return args[0].Type
	case Concat:
		return Text
	case Coalesce:
		var t Type
		for _, arg := range args {
			t, _ = CommonType(t, arg.Type)
		}
		return t
	case Case:
		t := args[len(args)-1].Type
		for i := 1; i < len(args); i += 2 {
			t, _ = CommonType(t, args[i].Type)
		}
		return t
	case Tuple, Locking:
		return Type{}
	}
	return Boolean
}

func isMoment(t Type) bool { return t.Kind == KindDate || t.Kind == KindTimestamp }

// CommonType gives the type that values of a and of b both convert to, as in the arms of a CASE or a UNION.
func CommonType(a, b Type) (Type, bool) {
	switch {
	case a == b || b.Kind == KindUnknown:
		return a, true
	case a.Kind == KindUnknown:
		return b, true
	case a.isCollated() || b.isCollated():
		t, ok := CommonType(a.Plain(), b.Plain())
		return t.Collated(cmp.Or(a.Collation(), b.Collation())), ok
	case a.Kind == b.Kind && (a.Kind == KindInt || a.Kind == KindFloat):
		return Type{Kind: a.Kind, Size: max(a.Size, b.Size)}, true
	case a.IsNumber() && b.IsNumber():
		if a.Kind < b.Kind {
			a = b
		}
		if a.Kind == KindNumeric {
			return Numeric, true
		}
		return a, true
	case a.Kind == KindChar && b.Kind == KindChar:
		return Type{Kind: KindChar}, true
	case a.IsText() && b.IsText():
		return Text, true
	case isMoment(a) && isMoment(b):
		return Timestamp, true
	}
	return a, false
}
