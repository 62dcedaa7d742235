package example

import (
	"fmt"
	"maps"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// shape stands for a tree, an expression or a column without what an example leaves open. A column's shape says where
// its values come from, and not what it is called.
type shape int

// scope has the shapes of the columns that can be read at some place.
type scope map[*algebra.Column]shape

// shapes gives equal numbers to equal shapes.
type shapes struct {
	numbers map[string]shape
	// written has the aliases of the example's first tree. Any other was made up by the rule, and fresh numbers those
	// in a tree.
	written map[string]bool
	fresh   map[string]int
}

func newShapes(before *algebra.Rel) *shapes {
	s := &shapes{numbers: map[string]shape{}, written: map[string]bool{}}
	for r := range before.All() {
		if r.Source != nil {
			s.written[r.Source.Alias] = true
		}
	}
	return s
}

func (s *shapes) of(label string, parts ...shape) shape {
	key := fmt.Sprintf("%q%v", label, parts)
	if _, seen := s.numbers[key]; !seen {
		s.numbers[key] = shape(len(s.numbers) + 1)
	}
	return s.numbers[key]
}

// ofResult gives the shape of a whole tree, in which the names of the output columns count.
func (s *shapes) ofResult(root *algebra.Rel) shape {
	s.fresh = map[string]int{}
	tree, columns := s.ofRel(root, scope{})
	var named []shape
	for c, column := range columns {
		named = append(named, s.of(c.Name, column))
	}
	slices.Sort(named)
	return s.of("result", append(named, tree)...)
}

// ofRel gives the shape of a tree, and those of its columns.
func (s *shapes) ofRel(r *algebra.Rel, outer scope) (shape, scope) {
	if r.Source != nil {
		return s.ofLeaf(r)
	}
	var parts []shape
	in := maps.Clone(outer)
	for i, input := range r.Inputs {
		if i == 1 && r.Op.IsDependent() {
			outer = maps.Clone(in)
		}
		tree, columns := s.ofRel(input, outer)
		parts = append(parts, tree)
		for c, column := range columns {
			if i > 0 && r.Op.IsSetOperator() && column != in[c] {
				column = s.of("either", in[c], column)
			}
			in[c] = column
		}
	}
	defined := scope{}
	for i, sub := range r.Op.Subscripts {
		items := make([]shape, len(r.Subs[i]))
		for j, x := range r.Subs[i] {
			switch {
			case r.Op == algebra.Empty:
				items[j] = s.of("empty " + x.Column.Name)
			case sub.Role == algebra.Defines:
				items[j] = s.of(r.Op.Name, slices.Concat(parts, items[:j])...)
			default:
				items[j] = s.ofScalar(x, in)
			}
			if sub.Role == algebra.Defines || x.Op == algebra.As {
				defined[x.Column] = items[j]
			}
		}
		if sub.Role != algebra.SortKeys {
			slices.Sort(items)
		}
		parts = append(parts, s.of(sub.Name, items...))
	}
	maps.Copy(in, defined)
	maps.DeleteFunc(in, func(c *algebra.Column, _ shape) bool { return !r.ColumnSet().Has(c) })
	return s.of(r.Op.Name+" "+r.Site, parts...), in
}

func (s *shapes) ofLeaf(r *algebra.Rel) (shape, scope) {
	alias, table := r.Source.Alias, r.Source.Table
	if !s.written[alias] && s.fresh == nil {
		alias = "#"
	} else if !s.written[alias] {
		if s.fresh[alias] == 0 {
			s.fresh[alias] = len(s.fresh) + 1
		}
		alias = fmt.Sprint("#", s.fresh[alias])
	}
	source, columns := s.of(table.Schema+"."+table.Name+" as "+alias), scope{}
	for _, ref := range r.Columns() {
		columns[ref.Column] = s.of(ref.Column.Name, source)
	}
	if r.Fragment != nil {
		source = s.of(r.Op.Name+" "+r.Fragment.Name+" at "+r.Site, source)
	}
	return source, columns
}

func (s *shapes) ofScalar(x *algebra.Scalar, in scope) shape {
	label := fmt.Sprint(x.Op.Name, " ", x.Name, " ", x.Flags)
	switch {
	case x.Op == algebra.Ref:
		return in[x.Column]
	case x.Op == algebra.As:
		return s.ofScalar(x.Body(), in)
	case x.IsNullConst():
		return s.of("NULL")
	case x.Op == algebra.Const:
		label = fmt.Sprint(label, x.Type.IsNumber(), " ", x.Value.Text)
	case x.Op == algebra.Cast:
		label += x.Type.String()
	}
	args := make([]shape, len(x.Args))
	for i, arg := range x.Args {
		args[i] = s.ofScalar(arg, in)
	}
	if x.Op == algebra.And {
		slices.Sort(args)
	}
	return s.of(label, args...)
}
