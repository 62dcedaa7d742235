package rules

import (
	"fmt"
	"slices"
	"sync"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules/internal/words"
)

// splits holds the `split` declarations by the aggregate's name and number of arguments.
type splits map[string]*dsl.Split

func splitKey(name string, args int) string { return fmt.Sprint(name, "/", args) }

func isAggregate(name string) bool {
	found, asked := aggregateNames.Load(name)
	if !asked {
		f, known := algebra.LookupFunction(name)
		if found = known && f.Class == algebra.AggregateFunction; known {
			aggregateNames.Store(name, found)
		}
	}
	return found.(bool)
}

// aggregateNames says of the built-in functions that have been asked about whether they are aggregates.
var aggregateNames sync.Map

// declare checks a declaration. A later one for the same aggregate replaces an earlier.
func (s splits) declare(file *dsl.File, split *dsl.Split) error {
	call := split.Call
	if len(call.Heads) != 1 || !isAggregate(call.Heads[0].Text) {
		return file.Errorf(call.Pos, "a split is declared for an aggregate, as in split sum(x)")
	}
	var params, partials []string
	for _, input := range call.Inputs {
		params = append(params, input.Tree.Word())
	}
	for _, partial := range split.Partials {
		if tree := partial.Tree; !tree.Applied || len(tree.Heads) != 1 || !isAggregate(tree.Heads[0].Text) {
			return file.Errorf(tree.Pos, "a partial result is one aggregate")
		}
		if err := checkStage(file, partial.Tree, params, false); err != nil {
			return err
		}
		partials = append(partials, partial.Name.Text)
	}
	s[splitKey(call.Heads[0].Text, len(params))] = split
	return checkStage(file, split.Final, partials, false)
}

// checkStage checks a tree in which the names may stand inside an aggregate, and only there.
func checkStage(file *dsl.File, tree *dsl.Tree, names []string, aggregated bool) error {
	if words.Literal(tree) != nil {
		return nil
	}
	if word := tree.Word(); word != "" {
		if !slices.Contains(names, word) {
			return file.Errorf(tree.Pos, "unknown name %q", word).Suggest(word, names)
		} else if !aggregated {
			return file.Errorf(tree.Pos, "%s must be inside an aggregate", word)
		}
		return nil
	}
	if len(tree.Heads) != 1 || tree.Bracketed {
		return file.Errorf(tree.Pos, "a split is written with functions and scalar operators")
	}
	name := tree.Heads[0].Text
	op := algebra.Lookup(name)
	_, known := algebra.LookupFunction(name)
	switch {
	case op != nil && isConstructible(op):
		if len(tree.Inputs) == 0 || op.Arity != algebra.Variadic && op.Arity != len(tree.Inputs) {
			return file.Errorf(tree.Pos, "%s is written %s", name, Signature(op))
		}
	case !known:
		return file.Errorf(tree.Pos, "unknown function %q", name).Suggest(name, algebra.FunctionNames())
	case aggregated && isAggregate(name):
		return file.Errorf(tree.Pos, "aggregates cannot be nested")
	}
	for _, input := range tree.Inputs {
		if err := checkStage(file, input.Tree, names, aggregated || isAggregate(name)); err != nil {
			return err
		}
	}
	return nil
}

func (s splits) functions() []formula.Function {
	return []formula.Function{
		formula.Func1("splittable(item)", "A `split` says how to compute the aggregate in two stages.",
			func(_ env, item scalar) bool { return s.find(item) != nil }),
		formula.Func1("stages(aggs)", "The aggregates in two stages, as the lists `partial`, `merge` and `final`.", s.stages),
	}
}

// unfiltered takes an aggregate and its FILTER condition, which may be nil, out of an item.
func unfiltered(item scalar) (call, filter scalar) {
	if call = item.Body(); call.Op == algebra.Filtered {
		return call.Args[0], call.Args[1]
	}
	return call, nil
}

func (s splits) find(item scalar) *dsl.Split {
	call, _ := unfiltered(item)
	// A sum of reals is rounded at each step, where their average is computed in double precision.
	roundsEarly := len(call.Args) > 0 && call.Args[0].Type.Kind == algebra.KindFloat && call.Args[0].Type.Size < call.Type.Size
	if call.Op != algebra.Agg || call.Flags != 0 || item.IsVolatile() || call.Contains(algebra.SortKey) || roundsEarly {
		return nil
	}
	if called := call.Signature(); called == nil || called.Declared {
		return nil
	}
	if split := s[splitKey(call.Name, len(call.Args))]; split != nil && takes(split, call) {
		return split
	}
	return nil
}

func arguments(split *dsl.Split, call scalar) map[string]scalar {
	args := map[string]scalar{}
	for i, input := range split.Call.Inputs {
		args[input.Tree.Word()] = call.Args[i]
	}
	return args
}

// takes reports whether the functions within a split's partial results are defined for the types of a call.
func takes(split *dsl.Split, call scalar) bool {
	for _, partial := range split.Partials {
		for _, input := range partial.Tree.Inputs {
			if input.Tree.Applied && isUnresolved(instantiate(input.Tree, arguments(split, call), nil)) {
				return false
			}
		}
	}
	return true
}

func isUnresolved(x scalar) bool {
	return x.Op == algebra.Call && x.Signature() == nil || slices.ContainsFunc(x.Args, isUnresolved)
}

func (s splits) stages(e env, aggs list) *formula.Stages {
	stages := &formula.Stages{}
	add := func(to *list, call scalar) scalar {
		name, _ := unfiltered(call)
		column := e.Columns.Derived(algebra.Mix(aggs.Hash(), call.Hash()), "", name.Name, call.Type)
		if item := algebra.Define(column, call); !to.Has(item) {
			*to = append(*to, item)
		}
		return column.Ref()
	}
	for _, item := range aggs {
		split := s.find(item)
		if split == nil {
			continue
		}
		call, filter := unfiltered(item)
		args, partials := arguments(split, call), map[string]scalar{}
		for _, partial := range split.Partials {
			partials[partial.Name.Text] = instantiate(partial.Tree, args, func(call scalar) scalar {
				if filter != nil {
					call = algebra.NewScalar(algebra.Filtered, call, filter)
				}
				return add(&stages.Partial, call)
			})
		}
		if whole := instantiate(split.Final, partials, func(call scalar) scalar { return call }); whole.Op == algebra.Agg && convert(whole, item.Type) == whole {
			stages.Merge, stages.Final = append(stages.Merge, algebra.Define(item.Column, whole)), append(stages.Final, item.Column.Ref())
			continue
		}
		final := instantiate(split.Final, partials, func(call scalar) scalar { return add(&stages.Merge, call) })
		stages.Final = append(stages.Final, algebra.Define(item.Column, convert(final, item.Type)))
	}
	return stages
}

// instantiate builds a checked tree, putting what place gives in the stead of each aggregate.
func instantiate(tree *dsl.Tree, names map[string]scalar, place func(call scalar) scalar) scalar {
	if value := words.Literal(tree); value != nil {
		return value
	}
	if word := tree.Word(); word != "" {
		return names[word]
	}
	name, args := tree.Heads[0].Text, make(list, len(tree.Inputs))
	for i, input := range tree.Inputs {
		args[i] = instantiate(input.Tree, names, place)
	}
	if op := algebra.Lookup(name); op != nil && isConstructible(op) {
		return algebra.NewScalar(op, args...)
	}
	if isAggregate(name) {
		return place(algebra.NewAgg(name, 0, args...))
	}
	return algebra.NewCall(name, args...)
}
