package signature

// Form says how a type is made.
type Form uint8

// The forms.
const (
	Base Form = iota
	Array
	Range
	Multirange
	Enum
	Composite
	Domain
)

// The categories of pg_type that resolution treats apart.
const (
	StringCategory = 'S'
	DateCategory   = 'D'
	pseudoCategory = 'P'
)

// Type is a row of pg_type. Types are compared by pointer, and nil is the type of an untyped literal or parameter.
type Type struct {
	// Name is pg_type's, or for a schema's own type its name as SQL writes it. An array's ends in [].
	Name      string
	Form      Form
	Category  byte
	Preferred bool
	// Element is an array's element, a range's subtype, a multirange's range, or a domain's base type.
	Element *Type
	Labels  []string // of an enum, in order
	Fields  []Param  // of a composite type
	Facts   Facts
	// Extension names the extension that has it, and Declared says that it is a schema's own.
	Extension string
	Declared  bool

	array, multirange *Type
}

// NewType makes a type, and the type of its arrays.
func NewType(t Type) *Type {
	if t.Element != nil {
		t.Facts |= t.Element.Facts
	}
	if t.Form == Multirange && t.Declared {
		t.Element.multirange = &t
	}
	t.array = &Type{Name: t.Name + "[]", Form: Array, Category: 'A', Element: &t, Facts: t.Facts, Extension: t.Extension, Declared: t.Declared}
	return &t
}

// Array gives the type of arrays of t. As in PostgreSQL, that of an array is itself.
func (t *Type) Array() *Type {
	if t == nil || t.Form == Array {
		return t
	}
	return t.array
}

// IsPseudo reports whether t is one that no column of a table can have, as void and record are, or an array of one.
func (t *Type) IsPseudo() bool {
	return t != nil && (t.Category == pseudoCategory || t.Form == Array && t.Element.IsPseudo())
}

// base sees through domains.
func (t *Type) base() *Type {
	for t != nil && t.Form == Domain {
		t = t.Element
	}
	return t
}

// Context says where a conversion is made. Each allows those before it.
type Context uint8

// The contexts.
const (
	Never Context = iota
	Explicit
	Assignment
	Implicit
)

// Cast says where a value of one type is converted to another.
func (t *Table) Cast(from, to *Type) Context {
	if from, to = from.base(), to.base(); from == to || from == nil {
		return Implicit
	}
	if t != nil && t.casts[[2]*Type{from, to}] != Never {
		return t.casts[[2]*Type{from, to}]
	}
	if context := castsFrom(from)[to]; context != Never && !from.Declared {
		return context
	}
	switch {
	case from.Form == Array && to.Form == Array:
		return t.Cast(from.Element, to.Element)
	case from.Form == Composite && to.Name == "record", from.Name == "record" && to.Form == Composite:
		return Implicit
	case to.Category == StringCategory:
		return Assignment
	case from.Category == StringCategory:
		return Explicit
	}
	return Never
}

// Common gives the type of a CASE or a UNION over some types: text, if all are untyped. If they have none, it gives
// the type so far and the position of the first that does not fit it; else that position is -1.
func (t *Table) Common(types []*Type) (common *Type, misfit int) {
	for i, next := range types {
		switch next = next.base(); {
		case next == nil || next == common:
		case common == nil:
			common = next
		case common.Category != next.Category:
			return common, i
		case !common.Preferred && t.Cast(common, next) == Implicit && t.Cast(next, common) != Implicit:
			common = next
		}
	}
	if common == nil {
		return Builtin("text"), -1
	}
	for i, next := range types {
		if t.Cast(next, common) != Implicit {
			return common, i
		}
	}
	return common, -1
}
