package rules

import (
	"fmt"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// Signature shows how an operator is written in a rule, as in join[on](l, r).
func Signature(op *algebra.Op) string {
	text := op.Name
	if len(op.Subscripts) > 0 {
		names := make([]string, len(op.Subscripts))
		for i, sub := range op.Subscripts {
			names[i] = sub.Name
		}
		text += "[" + strings.Join(names, "; ") + "]"
	}
	inputs := map[int]string{algebra.Variadic: "(parts...)", 1: "(r)", 2: "(l, r)", 3: "(a, b, c)"}
	if op.Scalar {
		inputs = map[int]string{algebra.Variadic: "(xs...)", 1: "(a)", 2: "(a, b)", 3: "(a, b, c)"}
	}
	return text + inputs[op.Arity]
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
