package signature

import "strings"

// The polymorphic parameters of a call are of two families. Those of anyelement's must agree exactly, and those of
// anycompatible's are converted to a common type. A name's ending says in which shape it takes the family's type.

// family is what the arguments say of one family's type.
type family struct {
	element, ofRange *Type
}

func isPolymorphic(p *Type) bool {
	return p.Category == pseudoCategory && strings.HasPrefix(p.Name, "any")
}

// shapeOf gives a polymorphic type's family, 0 or 1, and shape. It is -1 for any other type, and for "any".
func shapeOf(p *Type) (family int, shape string) {
	switch {
	case p == nil || !isPolymorphic(p) || p.Name == "any":
		return -1, ""
	case strings.HasPrefix(p.Name, "anycompatible"):
		return 1, p.Name[len("anycompatible"):]
	}
	return 0, p.Name[len("any"):]
}

// bind works out each family's type, and reports whether the arguments are consistent.
func (t *Table) bind(formal, args []*Type) (families [2]family, consistent bool) {
	var elements [2][]*Type
	var shapes [2]string
	for i, p := range formal {
		n, shape := shapeOf(p)
		if n < 0 {
			continue
		}
		element, held := args[i], args[i]
		switch shapes[n] += " " + shape; {
		case element == nil:
		case shape == "array" && element.Form == Array:
			element = element.Element
		case shape == "multirange" && element.Form == Multirange:
			held = element.Element
			fallthrough
		case shape == "range" && element.Form == Range:
			if families[n].ofRange != nil && families[n].ofRange != held {
				return families, false
			}
			families[n].ofRange, element = held, held.Element
		case shape == "array" || shape == "range" || shape == "multirange":
			return families, false
		}
		elements[n] = append(elements[n], element)
	}
	for _, element := range elements[0] {
		if element != nil && families[0].element != nil && element != families[0].element {
			return families, false
		} else if element != nil {
			families[0].element = element
		}
	}
	if elements[1] != nil {
		common, misfit := t.Common(elements[1])
		if families[1].element = common; misfit >= 0 || families[1].ofRange != nil && families[1].ofRange.Element != common {
			return families, false
		}
	}
	for n, f := range families {
		if strings.Contains(shapes[n], "nonarray") && f.element != nil && f.element.Form == Array ||
			strings.Contains(shapes[n], "enum") && (f.element == nil || f.element.Form != Enum) {
			return families, false
		}
	}
	return families, true
}

// instantiate gives a call the types of its arguments and its result.
func (t *Table) instantiate(c *Call, args []*Type) (err error) {
	families, _ := t.bind(c.Formal, args)
	concrete := func(p *Type) *Type {
		n, shape := shapeOf(p)
		if n < 0 {
			return p
		}
		switch f := families[n]; {
		case shape == "array" && n == 0 && f.element != nil && f.element.Form == Array:
			p = nil
		case shape == "array":
			p = f.element.Array()
		case shape == "range" || shape == "multirange" && f.ofRange == nil:
			p = f.ofRange
		case shape == "multirange":
			p = multirangeOf(f.ofRange)
		default:
			p = f.element
		}
		if p == nil {
			err = ErrPolymorphic
		}
		return p
	}
	c.Args, c.Result = make([]*Type, len(args)), concrete(c.Routine.Result).base()
	for _, out := range c.Outputs {
		c.Columns = append(c.Columns, Param{Name: out.Name, Type: concrete(out.Type).base()})
	}
	for i, p := range c.Formal {
		switch takesAll := p.Name == "any" || p.Name == "record"; {
		case takesAll && args[i] != nil:
			c.Args[i] = args[i]
		case p.Name == "any":
			c.Args[i] = Builtin("text")
		default:
			c.Args[i] = concrete(p)
		}
	}
	return err
}
