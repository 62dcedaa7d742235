package prove

import (
	"maps"
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// value is what an expression or a name of a rule stands for.
type value struct {
	sort formula.Sort
	// term is for any sort but the two of relations. A relation is nil if it has a union of no parts.
	term      term
	relation  *relation
	relations []*relation

	// known is a number's value, if it is the same in all of a case. CountsParts says that it is a bounded number of parts.
	known       *float64
	countsParts bool
	// sources has the holes that a scalar or a list is made of, each as often as it may be evaluated.
	sources []term
	// op is what a label has matched, and tree what a `with` has built.
	op   *algebra.Op
	tree *dsl.Tree
	// gap is set, in place of all else, if the encoding does not cover the value.
	gap *obstacle
}

// smtSorts has the sorts that the theory knows, with the letter that stands for each in a function's name.
var smtSorts = map[formula.Sort]struct{ name, letter term }{
	formula.Number: {"Real", "N"}, formula.Bool: {"Bool", "B"}, formula.Text: {"Text", "T"},
	formula.Scalar: {"Scalar", "X"}, formula.List: {"Scalars", "L"}, formula.Relation: {"Rel", "R"},
}

func boolValue(t term) value              { return value{sort: formula.Bool, term: t} }
func relationValue(r *relation) value     { return value{sort: formula.Relation, relation: r} }
func relationsValue(rs []*relation) value { return value{sort: formula.Relations, relations: rs} }
func knownNumber(n float64) value {
	return value{sort: formula.Number, term: realNumeral(n), known: &n}
}

// derived gives a scalar or a list that is made of some others.
func derived(sort formula.Sort, t term, from ...value) value {
	v := value{sort: sort, term: t}
	for _, part := range from {
		v.sources = append(v.sources, part.sources...)
	}
	return v
}

func (v value) repeatedSources() (repeated []term) {
	for i, source := range v.sources {
		if slices.Contains(v.sources[:i], source) && !slices.Contains(repeated, source) {
			repeated = append(repeated, source)
		}
	}
	return repeated
}

// asList makes a list of a scalar.
func asList(v value) value {
	switch v.sort {
	case formula.Scalar:
		return derived(formula.List, call("single", v.term), v)
	case formula.List:
		return v
	}
	panic(gap("a %s in a list", string(v.sort)))
}

// concatenated gives the list of some scalars and lists, or of some relations and lists of them.
func concatenated(parts []value) value {
	if len(parts) == 0 {
		return value{sort: formula.List, term: "empty"}
	} else if first := parts[0].sort; first == formula.Relation || first == formula.Relations {
		var all []*relation
		for _, part := range parts {
			if all = append(all, part.relations...); part.sort == formula.Relation {
				all = append(all, part.relation)
			}
		}
		return relationsValue(all)
	}
	list := asList(parts[0])
	for _, part := range parts[1:] {
		list = derived(formula.List, call("joined", list.term, asList(part).term), list, part)
	}
	return list
}

// scope is where an expression is evaluated.
type scope struct {
	file  *dsl.File
	names map[string]value
	// bound has the items of the lists that are being gone through, and reached says when evaluation gets here.
	bound   []variable
	reached term
}

func (s scope) with(name string, v value) scope {
	s.names = maps.Clone(s.names)
	s.names[name] = v
	return s
}

func (s scope) where(condition term) scope {
	s.reached = and(s.reached, condition)
	return s
}

// each gives the scope in which a name is any item of a list.
func (s scope) each(name string, item variable, list value) scope {
	s.bound = append(slices.Clip(s.bound), item)
	return s.with(name, derived(formula.Scalar, item.name, list)).where(call("in", item.name, list.term))
}

func (s scope) lookup(name string) value {
	v, found := s.names[name]
	if !found {
		panic(gap("the name %s", name))
	} else if v.gap != nil {
		panic(*v.gap)
	}
	return v
}
