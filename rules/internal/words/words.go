package words

import (
	"strconv"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
)

// IsVariable reports whether a pattern is a name for whatever stands there. A bare name is an operator only if it
// has a label, or if the operator has no inputs.
func IsVariable(tree *dsl.Tree) bool {
	word := tree.Word()
	if word == "" || tree.Label != nil || Literal(tree) != nil {
		return false
	}
	op := algebra.Lookup(word)
	return op == nil || op.Arity != 0
}

// Literal gives the constant that a tree spells, or nil.
func Literal(tree *dsl.Tree) *algebra.Scalar {
	switch tree.Word() {
	case "true", "false":
		return algebra.Bool(tree.Word() == "true")
	case "null":
		return algebra.Null(algebra.Type{})
	}
	if n, err := strconv.ParseInt(tree.Number, 10, 64); err == nil {
		return algebra.Int(n)
	}
	return nil
}
