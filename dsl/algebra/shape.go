package algebra

import (
	"cmp"
	"fmt"
	"slices"
)

// Shapes recognizes trees that compute the same thing under other columns, as two uses of one WITH query do. Methods,
// shipments and the order of a join's inputs and conjuncts make no difference.
type Shapes struct {
	rows   map[*Rel]uint64
	labels map[labelKey]uint64
	// byNames compares the trees of two queries, which have no column in common.
	byNames bool
}

// NewShapes gives a Shapes for the trees of one query.
func NewShapes() *Shapes {
	return &Shapes{rows: map[*Rel]uint64{}, labels: map[labelKey]uint64{}}
}

// Fingerprint is the same for statements whose trees differ only as [Shapes] allows, and that have the same result columns.
func (q *Query) Fingerprint() uint64 {
	s := NewShapes()
	s.byNames = true
	hash := s.rowsOf(q.Root)
	for _, out := range q.Output {
		hash = Mix(MixText(hash, out.Name), s.label(q.Root, out.Column))
	}
	return hash
}

// outerLabel tells apart the columns of enclosing queries.
func (s *Shapes) outerLabel(c *Column) uint64 {
	if s.byNames {
		return MixText(MixText(0, c.Qualifier), c.Name)
	}
	return c.hash
}

type labelKey struct {
	r *Rel
	c *Column
}

// Of is the same for trees that have the same rows and columns. A tree that may give other rows each time is like
// another only if that has the same columns.
func (s *Shapes) Of(r *Rel) uint64 { return Mix(s.rowsOf(r), s.columnsOf(r)) }

// Columns lists a tree's columns, in an order that trees of one shape agree on.
func (s *Shapes) Columns(r *Rel) List {
	return slices.SortedFunc(slices.Values(r.Columns()), func(a, b *Scalar) int {
		return cmp.Or(cmp.Compare(s.label(r, a.Column), s.label(r, b.Column)), cmp.Compare(a.Column.ID, b.Column.ID))
	})
}

// IsSelfContained reports whether r is best computed once and kept, where it stands twice: it has to see all of its
// input anyway, so no index can serve what reads it.
func (r *Rel) IsSelfContained() bool {
	op := r.Op.Logical()
	blocks := op == Aggregate || op == GroupingSets || op == Window || op == Distinct || op.IsSetOperator() && op != UnionAll
	return blocks && len(r.Columns()) > 0 && r.Outer().IsEmpty() && !r.Nondeterministic()
}

func (s *Shapes) columnsOf(r *Rel) (sum uint64) {
	for _, ref := range r.Columns() {
		sum += s.label(r, ref.Column)
	}
	return sum
}

// rowsOf says which rows a tree has, whatever is computed from each.
func (s *Shapes) rowsOf(r *Rel) uint64 {
	r = r.Representative()
	hash, known := s.rows[r]
	if !known {
		hash = s.deriveRows(r)
		s.rows[r] = hash
	}
	return hash
}

func (s *Shapes) deriveRows(r *Rel) uint64 {
	op := r.Op.Logical()
	hash := Mix(0, uint64(op.id))
	switch {
	case !s.byNames && r.choosesFreely():
		return r.Hash()
	case op == Ship, op == Project:
		return s.rowsOf(r.Inputs[0])
	case op == Scan:
		hash = MixText(hash, r.Fragment.Name)
		fallthrough
	case op == Global:
		if r.Source.Only {
			hash++
		}
		return MixText(MixText(hash, r.Source.Table.Schema), r.Source.Table.Name)
	case op == Join:
		hash = Mix(hash, s.rowsOf(r.Inputs[0])+s.rowsOf(r.Inputs[1]))
	default:
		for _, input := range r.Inputs {
			if hash = Mix(hash, s.rowsOf(input)); op == Distinct || op == Divide {
				hash = Mix(hash, s.columnsOf(input))
			}
		}
	}
	if op.IsSetOperator() && op != UnionAll {
		hash = Mix(hash, s.columnsOf(r))
	}
	if r.Write != nil {
		hash = MixText(MixText(hash, r.Write.Target.Table.Name), fmt.Sprint(r.Write.Actions))
	}
	if op.IsDependent() {
		hash = Mix(hash, s.correlation(r))
	}
	for i, sub := range op.Subscripts {
		if sub.Role != Items && sub.Role != Defines || op == ProjectSet {
			unordered := sub.Role == Predicate || sub.Role == Test || op == Aggregate || op == GroupingSets && i == 0
			hash = Mix(hash, s.list(r, r.Subs[i], !unordered))
		}
	}
	return hash
}

// correlation says what the columns hold that a dependent join's right input reads of its left. The right knows them
// by identity alone, and the arms of a union give one identity different values.
func (s *Shapes) correlation(r *Rel) (sum uint64) {
	for _, ref := range r.Inputs[0].Columns() {
		if r.Inputs[1].Outer().Has(ref.Column) {
			sum += Mix(s.outerLabel(ref.Column), s.label(r.Inputs[0], ref.Column))
		}
	}
	return sum
}

// label says what a column of r holds.
func (s *Shapes) label(r *Rel, c *Column) uint64 {
	if r = r.Representative(); r.Op.IsJoin() {
		return s.inputLabel(r, c) // they are too many to each remember it
	}
	hash, known := s.labels[labelKey{r, c}]
	if !known {
		hash = s.deriveLabel(r, c)
		s.labels[labelKey{r, c}] = hash
	}
	return hash
}

func (s *Shapes) deriveLabel(r *Rel, c *Column) uint64 {
	op := r.Op.Logical()
	typed := MixText(uint64(op.id), c.Type.String()+c.Type.Collation().Name)
	if r.Source != nil {
		if position := r.Source.Position(c); position >= 0 {
			return Mix(1, uint64(position))
		}
		return MixText(1, c.Name)
	}
	if op.IsSetOperator() {
		for _, input := range r.Inputs {
			typed = Mix(typed, s.label(input, c))
		}
		return typed
	}
	for i, sub := range op.Subscripts {
		at := slices.IndexFunc(r.Subs[i], func(item *Scalar) bool { return item.Column == c })
		switch {
		case at < 0:
		case sub.Role == Defines:
			if op == FunctionScan && r.Subs[1][0].NeedsColumnList() {
				typed = MixText(typed, c.Name) // the function finds its fields by name
			}
			return Mix(Mix(typed, s.rowsOf(r)), uint64(at))
		case r.Subs[i][at].Op != As:
		case op != Project:
			return Mix(Mix(typed, s.rowsOf(r)), s.scalar(r, r.Subs[i][at].Body()))
		case r.Subs[i][at].Body().Op == Ref && r.Subs[i][at].Body().Type == c.Type:
			return s.scalar(r, r.Subs[i][at].Body())
		default:
			return Mix(typed, s.scalar(r, r.Subs[i][at].Body()))
		}
	}
	if op == GroupingSets {
		return Mix(Mix(typed, s.rowsOf(r)), s.inputLabel(r, c)) // it may make a key NULL
	}
	return s.inputLabel(r, c)
}

// inputLabel says what a column that r reads holds, and in which input.
func (s *Shapes) inputLabel(r *Rel, c *Column) uint64 {
	for i, input := range r.Inputs {
		switch {
		case !input.ColumnSet().Has(c):
		case r.Is(GroupingSets): // two keys that hold the same value may be in different sets
			return Mix(uint64(slices.IndexFunc(r.Subs[0], func(key *Scalar) bool { return key.Column == c })), s.label(input, c))
		case len(r.Inputs) == 1:
			return s.label(input, c)
		case r.Is(Join) && s.rowsOf(r.Inputs[0]) != s.rowsOf(r.Inputs[1]):
			return Mix(s.rowsOf(input), s.label(input, c))
		default:
			return Mix(uint64(i), s.label(input, c))
		}
	}
	return Mix(s.outerLabel(c), 0)
}

func (s *Shapes) list(r *Rel, xs List, ordered bool) (hash uint64) {
	for _, x := range xs {
		if ordered {
			hash = Mix(hash, s.scalar(r, x))
		} else {
			hash += s.scalar(r, x)
		}
	}
	return hash
}

func (s *Shapes) scalar(r *Rel, x *Scalar) uint64 {
	if x.Op == Ref {
		return s.inputLabel(r, x.Column)
	}
	hash := MixText(MixText(Mix(uint64(x.Op.id), uint64(x.Flags)), x.Name), x.Type.String()+x.Type.Collation().Name)
	if hash = MixText(hash, x.Value.Text); x.Value.Null {
		hash = Mix(hash, 1)
	}
	return Mix(hash, s.list(r, x.Args, x.Op != Eq))
}
