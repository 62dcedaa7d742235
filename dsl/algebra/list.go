package algebra

import "slices"

// List is a subscript, or the arguments of a scalar.
type List []*Scalar

// Refs gives the expressions that read the columns.
func Refs(columns []*Column) List {
	refs := make(List, len(columns))
	for i, c := range columns {
		refs[i] = c.Ref()
	}
	return refs
}

// Conjuncts takes expressions apart at AND and leaves out TRUE.
func Conjuncts(xs ...*Scalar) List {
	list := List(xs).flatten(And)
	if slices.ContainsFunc(list, (*Scalar).IsTrue) {
		return slices.DeleteFunc(slices.Clone(list), (*Scalar).IsTrue)
	}
	return list
}

func (l List) flatten(op *Op) List {
	if !slices.ContainsFunc(l, func(x *Scalar) bool { return x.Op == op }) {
		return l
	}
	var flat List
	for _, x := range l {
		if x.Op == op {
			flat = append(flat, x.Args...)
		} else {
			flat = append(flat, x)
		}
	}
	return flat
}

// Reads gives the columns that any of the expressions reads.
func (l List) Reads() ColSet {
	if len(l) == 1 {
		return l[0].reads
	}
	var set ColSet
	for _, x := range l {
		set.addAll(x.reads)
	}
	return set
}

// Defined gives the columns that a list of items puts out.
func (l List) Defined() ColSet {
	var set ColSet
	for _, item := range l {
		set.Add(item.Column.ID)
	}
	return set
}

// Outputs gives references to the columns that a list of items puts out.
func (l List) Outputs() List {
	refs, _ := l.Map(func(item *Scalar) *Scalar { return item.Column.Ref() })
	return refs
}

// IsVolatile reports whether any of the expressions is.
func (l List) IsVolatile() bool { return slices.ContainsFunc(l, (*Scalar).IsVolatile) }

// Equal reports whether two lists have equal expressions in the same order.
func (l List) Equal(m List) bool { return slices.EqualFunc(l, m, (*Scalar).Equal) }

// Has reports whether the list has an expression equal to x.
func (l List) Has(x *Scalar) bool { return slices.ContainsFunc(l, x.Equal) }

// Hash is the same for equal lists.
func (l List) Hash() uint64 {
	hash := uint64(len(l))
	for _, x := range l {
		hash = Mix(hash, x.hash)
	}
	return hash
}

// Filter gives the expressions that keep accepts. Where those stand together in l, it gives that part of l.
func (l List) Filter(keep func(*Scalar) bool) List {
	from, to := 0, 0
	for i, x := range l {
		switch {
		case !keep(x):
		case from == to:
			from, to = i, i+1
		case i == to:
			to++
		default:
			var room [32]*Scalar
			kept := append(append(room[:0], l[from:to]...), x)
			for _, y := range l[i+1:] {
				if keep(y) {
					kept = append(kept, y)
				}
			}
			return append(make(List, 0, len(kept)), kept...)
		}
	}
	return l[from:to:to]
}

// Within gives the expressions that read no column outside a set.
func (l List) Within(columns ColSet) List {
	return l.Filter(func(x *Scalar) bool { return x.reads.SubsetOf(columns) })
}

// Map applies f to each expression. If none changes, it gives l itself and false.
func (l List) Map(f func(*Scalar) *Scalar) (List, bool) {
	mapped, changed := l, false
	for i, x := range l {
		if y := f(x); y != x {
			if !changed {
				mapped, changed = slices.Clone(l), true
			}
			mapped[i] = y
		}
	}
	return mapped, changed
}

// Substitute is [Scalar.Substitute] for each expression.
func (l List) Substitute(with func(*Column) *Scalar) List {
	mapped, _ := l.Map(func(x *Scalar) *Scalar { return x.Substitute(with) })
	return mapped
}

// UnorderedHash is the same for lists that have the same items in any order.
func (l List) UnorderedHash() (sum uint64) {
	for _, x := range l {
		sum += x.Hash()
	}
	return sum
}

// EqualColumns gives the sets of columns that the conjuncts make equal.
func (l List) EqualColumns() (classes [][]*Column) {
	// position has for each column's ID that of its class, plus one.
	position := make([]int32, 0, 256)
	classOf := func(c *Column) *int32 {
		if missing := c.ID + 1 - len(position); missing > 0 {
			position = append(position, make([]int32, missing)...)
		}
		return &position[c.ID]
	}
	for _, x := range l {
		a, b := x.EquatedColumns()
		if a == nil || a == b || a.Type.Kind != b.Type.Kind || !a.Type.Interchangeable(b.Type) && a.Type.Kind != KindInt {
			continue
		}
		if *classOf(a) == 0 && *classOf(b) == 0 {
			classes = append(classes, append(make([]*Column, 0, 4), a))
			*classOf(a) = int32(len(classes))
		}
		into, from := *classOf(a), *classOf(b)
		if into == 0 || from != 0 && len(classes[into-1]) < len(classes[from-1]) {
			into, from, b = from, into, a
		}
		switch from {
		case into:
		case 0:
			classes[into-1], *classOf(b) = append(classes[into-1], b), into
		default:
			for _, c := range classes[from-1] {
				*classOf(c) = into
			}
			classes[into-1], classes[from-1] = append(classes[into-1], classes[from-1]...), nil
		}
	}
	return slices.DeleteFunc(classes, func(class []*Column) bool { return class == nil })
}
