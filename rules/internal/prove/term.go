package prove

import (
	"slices"
	"strconv"
	"strings"
)

// term is an expression of SMT-LIB.
type term string

const (
	yes term = "true"
	no  term = "false"
)

// variable is a name that a quantifier binds.
type variable struct {
	name, sort term
}

func call(function term, args ...term) term {
	if len(args) == 0 {
		return function
	}
	return "(" + function + " " + spaced(args) + ")"
}

func spaced(terms []term) term {
	var b strings.Builder
	for i, t := range terms {
		if i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(string(t))
	}
	return term(b.String())
}

func and(terms ...term) term { return connect("and", yes, no, terms) }
func or(terms ...term) term  { return connect("or", no, yes, terms) }

func connect(connective, neutral, decisive term, terms []term) term {
	terms = slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return t == neutral })
	switch {
	case slices.Contains(terms, decisive):
		return decisive
	case len(terms) == 0:
		return neutral
	case len(terms) == 1:
		return terms[0]
	}
	return call(connective, terms...)
}

func not(t term) term {
	if t == yes || t == no {
		return truth(t == no)
	}
	return call("not", t)
}

func implies(premise, conclusion term) term { return or(not(premise), conclusion) }
func equal(a, b term) term                  { return call("=", a, b) }
func truth(b bool) term                     { return term(strconv.FormatBool(b)) }

// numeral spells a number that Go has printed without an exponent.
func numeral(text string) term {
	if digits, negative := strings.CutPrefix(text, "-"); negative {
		return call("-", term(digits))
	}
	return term(text)
}

func realNumeral(n float64) term {
	text := strconv.FormatFloat(n, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return numeral(text)
}

// forall quantifies a body. Each pattern is some terms which, once the solver has met them all, make it try the body there.
func forall(variables []variable, body term, patterns ...term) term {
	return quantify("forall", variables, body, patterns)
}

func exists(variables []variable, body term, patterns ...term) term {
	return quantify("exists", variables, body, patterns)
}

func quantify(quantifier term, variables []variable, body term, patterns []term) term {
	if len(variables) == 0 || body == yes || body == no {
		return body
	}
	if len(patterns) > 0 {
		annotated := []term{body}
		for _, pattern := range patterns {
			annotated = append(annotated, ":pattern", "("+pattern+")")
		}
		body = call("!", annotated...)
	}
	var declared []term
	for _, v := range variables {
		declared = append(declared, call(v.name, v.sort))
	}
	return call(quantifier, "("+spaced(declared)+")", body)
}

func names(variables []variable) (terms []term) {
	for _, v := range variables {
		terms = append(terms, v.name)
	}
	return terms
}
