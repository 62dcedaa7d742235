package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// Short names for the types in the signatures of the functions.
type (
	env    = *formula.Env
	scalar = *algebra.Scalar
	list   = algebra.List
	rel    = *algebra.Rel
	rels   = []*algebra.Rel
)

// Functions lists the Go functions that rules may call.
func Functions() []formula.Function { return functions(nil) }

func functions(splits splits) []formula.Function {
	return slices.Concat(columnFunctions(), scalarFunctions(), literalFunctions(), nameFunctions(), fromFunctions(), logicFunctions(), equalityFunctions(), storageFunctions(), splits.functions())
}

// own copies a list that a new node is to keep, since it may lie in scratch memory.
func own(xs list) list { return slices.Clone(xs) }
