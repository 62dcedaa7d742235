package sql

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

type tablePlace struct {
	source *algebra.Source
	at     int
}

func (b *binder) noteTable(source *algebra.Source, at int32) {
	if b.text != nil && len(b.views) == 0 && b.keep == KeepAll {
		b.text.tables = append(b.text.tables, tablePlace{source, int(at)})
	}
}

// Locate gives the bytes at which a scalar of an operator is written, under [KeepAll]; or if x is nil, those of the
// operator. What has no place of its own has that of its first part that does, or else of its block.
func (b *Bound) Locate(r *algebra.Rel, x *algebra.Scalar) (start, end int) {
	within := b.blockOf(r)
	from, to := firstLexeme(b.Source.Text, 0).at, len(b.Source.Text)
	if within != nil {
		from, to, _ = within.Extent()
	}
	if x == nil && r.Op.IsDependent() && r.Op.Subscripts[0].Role != algebra.Predicate {
		x = r.Subs[0][0].Column.Ref()
	}
	if x != nil {
		if start, end, ok := b.locateScalar(columnFor(r, x), from); ok {
			return start, end
		}
	} else if i := slices.IndexFunc(b.tables, func(t tablePlace) bool { return t.source == r.Source }); i >= 0 {
		return b.tables[i].at, firstLexeme(b.Source.Text, b.tables[i].at).end()
	}
	return from, min(to, firstLexeme(b.Source.Text, from).end())
}

// blockOf gives the innermost block that has an operator, or nil.
func (b *Bound) blockOf(r *algebra.Rel) *Block {
	for _, k := range b.Blocks {
		for node := range k.Root.All() {
			if node == r {
				if _, _, ok := k.Extent(); ok {
					return k
				}
			}
		}
	}
	return nil
}

// columnFor gives an aggregate or a window function as the column that stands for it where it is written.
func columnFor(r *algebra.Rel, x *algebra.Scalar) *algebra.Scalar {
	for _, item := range slices.Concat(r.Subs[:]...) {
		if item.Op == algebra.As && r.Op != algebra.Project && (item == x || item.Body() == x || item.Body().Op != algebra.Agg && slices.Contains(item.Body().Args, x)) {
			return item.Column.Ref()
		}
	}
	return x.Body()
}

// locateScalar finds the first place from an offset on. The tree has a node for each place, except of a column.
func (b *Bound) locateScalar(x *algebra.Scalar, from int) (start, end int, ok bool) {
	same := func(y *algebra.Scalar) bool { return y == x }
	has := func(y *algebra.Scalar) bool { return y.Op != algebra.Ref && slices.Contains(y.Args, x) }
	for _, holds := range []func(*algebra.Scalar) bool{same, has, x.Equal} {
		for _, e := range b.expressions {
			if !holds(e.Value) || e.Value != x && e.node.GetBoolExpr() != nil {
				continue
			}
			if s, t, found := e.Extent(); found && s >= from && (!ok || s < start) {
				start, end, ok = s, t, true
			}
		}
		if ok {
			return start, end, true
		}
	}
	for _, arg := range x.Args {
		if start, end, ok = b.locateScalar(arg, from); ok {
			return start, end, true
		}
	}
	return 0, 0, false
}
