package algebra

import "slices"

// Meaning defines a physical operator by a tree of logical ones.
//
// A tree never has the operator itself. It has the meaning, so that whatever reads trees understands it, with [Meaning.Root]
// for the operator at its top. [Rel.Folded] gives the operator as it was declared, to be priced and shown.
type Meaning struct {
	// Declared has the declared subscripts and inputs. Root has the same name, and is a method of the tree's top operator.
	Declared, Root *Op
	// Subscripts and Inputs say where each of the declared ones stands in the tree.
	Subscripts, Inputs []Place
	// Build gives the tree, or nil if some of its operators would do nothing and so are not there.
	Build func(columns *Columns, subs Subs, inputs []*Rel) *Rel
}

// Place is an operator within a tree, and one of its subscripts or inputs.
type Place struct {
	// Path has the inputs that lead to it from the top.
	Path     []int
	Op       *Op
	Position int
}

// Within gives the operator of a place.
func (p Place) Within(r *Rel) *Rel {
	for _, i := range p.Path {
		r = r.Inputs[i]
	}
	return r
}

// Meaning gives that of an operator which is defined by one, and else nil.
func (op *Op) Meaning() *Meaning {
	if op.Method == nil {
		return nil
	}
	return op.Method.Meaning
}

// Folded gives the top of an operator's meaning as that operator, and any other node itself. The result has no properties.
func (r *Rel) Folded() *Rel {
	m := r.Op.Meaning()
	if m == nil || r.Op != m.Root {
		return r
	}
	folded := &Rel{Op: m.Declared}
	for i, at := range m.Subscripts {
		folded.Subs[i] = at.Within(r).Subs[at.Position]
	}
	for _, at := range m.Inputs {
		folded.Inputs = append(folded.Inputs, at.Within(r).Inputs[at.Position])
	}
	return folded
}

// Parts gives the operators of a meaning, from its top down; and of any other node, that node.
func (r *Rel) Parts() []*Rel {
	parts := []*Rel{r}
	if inputs := r.Folded().Inputs; r.Op.Meaning() != nil {
		for i := 0; i < len(parts); i++ {
			parts = append(parts, slices.DeleteFunc(slices.Clone(parts[i].Inputs), func(in *Rel) bool { return slices.Contains(inputs, in) })...)
		}
	}
	return parts
}
