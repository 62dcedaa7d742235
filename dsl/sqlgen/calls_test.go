package sqlgen_test

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// tellingArguments has constants that say more of a function than the samples do: its name, a position, and the texts.
var tellingArguments = []struct {
	name     string
	position int
	texts    []string
}{
	{"to_char", 1, []string{"YYYY-MM-DD HH24:MI:SS.US", "Dy, DD Mon YYYY HH12 AM", "FMMonth IYYY-IW Q DDD", "FM9990.00", "999,999.9"}},
	{"timezone", 0, []string{"UTC", "Europe/Paris", "Asia/Kolkata"}},
	{"format", 0, []string{"%s", "%s and %s%%"}},
	{"regexp_replace", 3, []string{"g", "gi"}},
}

var operators = map[string]*algebra.Op{
	"+": algebra.Add, "-": algebra.Sub, "*": algebra.Mul, "/": algebra.Div, "%": algebra.Mod, "||": algebra.Concat,
	"~~": algebra.Like, "~~*": algebra.ILike, "=": algebra.Eq, "<>": algebra.Ne, "<": algebra.Lt, ">=": algebra.Ge,
}

// calls gives, over the table of samples, each cast and each overload of whatever a dialect has a line for.
func (s *sampleTable) calls(d *dialect.Dialect) (calls []*algebra.Scalar) {
	words := map[string]map[int][]string{"=": {}, "<": {}}
	for _, line := range d.Lines() {
		if line.Kind != dialect.Function {
			continue
		}
		if words[line.Name] == nil {
			words[line.Name] = map[int][]string{}
		}
		for i, pattern := range line.Params {
			words[line.Name][i] = append(words[line.Name][i], pattern.Words()...)
		}
	}
	for _, telling := range tellingArguments {
		if at := words[telling.name]; at != nil {
			at[telling.position] = append(at[telling.position], telling.texts...)
		}
	}
	for name, at := range words {
		for _, routine := range (*signature.Table)(nil).Overloads(name) {
			for _, args := range s.arguments(routine) {
				calls = append(calls, withWords(routine, args, at)...)
			}
		}
	}
	for _, from := range s.types {
		a, b := s.columns[from][0].Ref(), s.columns[from][1].Ref()
		calls = append(calls, algebra.NewCast(s.spelt[from].Ref(), from), algebra.NewScalar(algebra.NotDistinct, a, b),
			algebra.NewScalar(algebra.In, a, b, s.columns[from][2].Ref()))
		for _, to := range s.types {
			if from != to && (from.IsText() || to.IsText() || from.Entry() == to.Entry() || (*signature.Table)(nil).Cast(from.Entry(), to.Entry()) != signature.Never) {
				calls = append(calls, algebra.NewCast(a, to))
			}
		}
	}
	slices.SortFunc(calls, func(a, b *algebra.Scalar) int { return strings.Compare(s.show(a, -1), s.show(b, -1)) })
	return slices.CompactFunc(calls, (*algebra.Scalar).Equal)
}

// arguments gives lists of columns for a routine. Its polymorphic parameters take each type in turn.
func (s *sampleTable) arguments(r *signature.Routine) (lists []algebra.List) {
	params := r.Params
	if r.Variadic {
		params = append(slices.Clone(params), params[len(params)-1])
	}
	if r.Volatile || len(params) > columnsOfType {
		return nil
	}
	for _, t := range s.types {
		var args algebra.List
		for k, param := range params {
			i := slices.IndexFunc(s.types, func(u algebra.Type) bool { return u.Entry() == param.Type })
			if strings.HasPrefix(param.Type.Name, "any") || t.Entry() == param.Type {
				i = slices.Index(s.types, t)
			}
			if i >= 0 {
				args = append(args, s.columns[s.types[i]][k].Ref())
			}
		}
		if len(args) == len(params) && !slices.ContainsFunc(lists, args.Equal) {
			lists = append(lists, args)
		}
	}
	return lists
}

func withWords(r *signature.Routine, args algebra.List, words map[int][]string) (calls []*algebra.Scalar) {
	lists := []algebra.List{args}
	for i, arg := range args {
		for _, word := range words[i] {
			if value, err := algebra.ParseDatum(arg.Type, word); err == nil {
				lists = append(lists, slices.Replace(slices.Clone(args), i, i+1, algebra.NewConst(arg.Type, value)))
			}
		}
	}
	for _, list := range lists {
		if x := apply(r, list); x.Signature() != nil && !x.Signature().ReadsClock && x.Type.Name != "record" {
			calls = append(calls, x)
		}
	}
	return calls
}

func apply(r *signature.Routine, args algebra.List) *algebra.Scalar {
	switch op := operators[r.Name]; {
	case op == algebra.Sub && len(args) == 1:
		return algebra.NewScalar(algebra.Neg, args...)
	case op != nil && len(args) == 2 && (op != algebra.Concat || args[0].Type.IsText() || args[1].Type.IsText()):
		return algebra.NewScalar(op, args...)
	case r.Class == signature.WithinGroup && len(args) > 0:
		args = slices.Clone(args)
		args[len(args)-1] = algebra.NewSortKey(args[len(args)-1], 0)
		if args[0].Op != algebra.SortKey && args[0].Type == algebra.Double {
			args[0] = algebra.NewConst(algebra.Double, algebra.Datum{Text: "0.4", Number: 0.4})
		}
	case r.Class == signature.Scalar:
		return algebra.NewCall(r.Name, args...)
	}
	return algebra.NewAgg(r.Name, 0, args...)
}

// forms gives the ways to call an aggregate or a window function.
func (s *sampleTable) forms(x *algebra.Scalar) []*algebra.Scalar {
	byID := algebra.List{algebra.NewSortKey(s.id().Ref(), 0)}
	over := func(frame string) *algebra.Scalar {
		return algebra.NewOver(x, algebra.List{s.group().Ref()}, byID, frame)
	}
	const sliding = "ROWS BETWEEN 1 PRECEDING AND CURRENT ROW"
	filter := s.columns[algebra.Boolean][columnsOfType-1].Ref()
	if f, _ := algebra.LookupFunction(x.Name); x.Signature().WithinGroup {
		return []*algebra.Scalar{x, algebra.NewScalar(algebra.Filtered, x, filter)}
	} else if f.Class == algebra.WindowFunction {
		return []*algebra.Scalar{over(""), over(sliding)}
	}
	ordered, forms := x, []*algebra.Scalar{over(""), over(sliding)}
	if x.IsVolatile() {
		ordered = x.WithFlags(0, slices.Concat(x.Args, byID))
	}
	if len(x.Args) == 1 {
		forms = append(forms, x.WithFlags(algebra.DistinctArgs, x.Args))
	} else if len(x.Args) == 2 && x.Args[1].Type == algebra.Text {
		separated := algebra.List{x.Args[0], algebra.String(",")}
		forms = append(forms, x.WithFlags(algebra.DistinctArgs, separated), x.WithFlags(0, slices.Concat(separated, byID)))
	}
	return append(forms, ordered, algebra.NewScalar(algebra.Filtered, ordered, filter))
}
