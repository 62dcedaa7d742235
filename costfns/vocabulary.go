package costfns

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// StandardSources gives the text of each embedded model.
func StandardSources() (sources []diag.Source) {
	for _, name := range Standard() {
		text, _ := models.ReadFile("models/" + name + ".cost") // it was just listed
		sources = append(sources, diag.Source{Name: standardName(name), Text: string(text)})
	}
	return sources
}

// Vocabulary gives the subjects that one kind of formula may have, such as the operators after "cost", each with the
// variables that it may read. The methods are the physical operators that the rules declare.
func Vocabulary(kind string, methods []*algebra.Op) map[string][]string {
	logical := slices.DeleteFunc(algebra.Operators(), func(op *algebra.Op) bool { return op.Scalar || op == algebra.Group })
	operators := slices.Concat(logical, methods)
	vocabulary := map[string][]string{}
	for _, subject := range subjectsByKind(logical, methods)[kind] {
		switch kind {
		case "selectivity":
			vocabulary[subject] = predicateVariables().names()
		case "estimate":
			vocabulary[subject] = estimateVariables()[subject].names()
		default:
			i := slices.IndexFunc(operators, func(op *algebra.Op) bool { return op.Name == subject })
			vocabulary[subject] = operatorVariables(kind, operators[i]).names()
		}
	}
	return vocabulary
}
