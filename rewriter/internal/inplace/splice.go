package inplace

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/internal/fixpoint"
)

var errNoPlace = errors.New("the text has no place for it")

func printBlock(k *sql.Block, root *algebra.Rel, asWritten bool) (string, error) {
	splice := &sqlgen.Splice{NameOf: k.NameOf}
	if splice.Commas, splice.Stars = k.Habits(); asWritten {
		// Among several tables, a rule may have moved a column to where its bare name would puzzle a reader.
		several := slices.ContainsFunc(slices.Collect(root.All()), func(r *algebra.Rel) bool { return r.Op.IsJoin() || r.Op.IsDependent() })
		splice.Written = writtenUnless(func(x *algebra.Scalar) bool { return several && x.Op == algebra.Ref }, k.Written)
	}
	return sqlgen.Options{Splice: splice}.Print(root, k.Output)
}

type spelling = func(*algebra.Scalar) (text string, atomic bool)

func writtenUnless(respells func(*algebra.Scalar) bool, written spelling) spelling {
	return func(x *algebra.Scalar) (string, bool) {
		if respells(x) {
			return "", false
		}
		return written(x)
	}
}

// reprinted gives the statement with a block printed from another tree.
func reprinted(k *sql.Block, root *algebra.Rel) (string, error) {
	if _, _, found := k.Extent(); !found {
		return "", errNoPlace
	}
	printed, err := printBlock(k, root, false)
	if err != nil {
		return "", err
	}
	return k.Replace(printed, nil, false), nil
}

// spliceBlock is reprinted, with as much of the author's text as will do. If the tree was shaped, a condition that it
// lacks may have gone only by that.
func (e *Editor) spliceBlock(k *sql.Block, root *algebra.Rel, shaped bool) (*draft, error) {
	text, err := reprinted(k, root)
	if err != nil {
		return nil, err
	}
	trusted, err := e.reread(text)
	if err != nil {
		return e.admit(text)
	}
	same := e.means(e.meaningOf(trusted, trusted.Query.Root))
	printed, err := printBlock(k, root, true)
	if err != nil || !same(k.Replace(printed, nil, false)) {
		printed, _ = printBlock(k, root, false) // it was printed so above
	}
	if d, err := e.admit(k.Replace(printed, same, shaped)); err == nil {
		return d, nil
	}
	return e.admit(text)
}

// substitution is a scalar of a tree, and what is to stand for it.
type substitution struct{ old, new *algebra.Scalar }

// mapScalars gives a tree with each of its expressions put through f.
func mapScalars(r *algebra.Rel, f func(in *algebra.Rel, x *algebra.Scalar) *algebra.Scalar) *algebra.Rel {
	subs, inputs, changed := r.Subs, make([]*algebra.Rel, len(r.Inputs)), false
	for i, input := range r.Inputs {
		inputs[i] = mapScalars(input, f)
		changed = changed || inputs[i] != input
	}
	for i := range r.Op.Subscripts {
		if fixpoint.Rewritable(r.Op, i) {
			list, differs := subs[i].Map(func(x *algebra.Scalar) *algebra.Scalar { return f(r, x) })
			subs[i], changed = list, changed || differs
		}
	}
	if !changed {
		return r
	}
	return r.With(subs, inputs...)
}

// edit is a written expression, and the scalars within it that change.
type edit struct {
	at            *sql.Expression
	substitutions []substitution
}

// edits finds the smallest written expressions that hold the difference between two scalars.
func (d *draft) edits(s substitution) (found []edit) {
	x, y := s.old, s.new
	if x.Op == y.Op && x.Name == y.Name && x.Flags == y.Flags && x.Type == y.Type && x.Column == y.Column && len(x.Args) == len(y.Args) {
		for i := range x.Args {
			if x.Args[i].Equal(y.Args[i]) {
				continue
			}
			within := d.edits(substitution{x.Args[i], y.Args[i]})
			if within == nil {
				found = nil
				break
			}
			found = append(found, within...)
		}
	}
	if found != nil || x.Op == algebra.Ref || x.Op == algebra.Const || x.Op == algebra.Param { // which stand in other places too
		return found
	}
	for _, at := range d.Expressions(x) {
		if _, _, ok := at.Extent(); ok {
			found = append(found, edit{at, []substitution{s}})
		}
	}
	return found
}

func (c edit) apply(x *algebra.Scalar) *algebra.Scalar {
	if i := slices.IndexFunc(c.substitutions, func(s substitution) bool { return s.old.Equal(x) }); i >= 0 {
		return c.substitutions[i].new
	}
	if args, changed := x.Args.Map(c.apply); changed {
		return x.WithArgs(args)
	}
	return x
}

func start(c edit) int {
	at, _, _ := c.at.Extent()
	return at
}

// spliceScalars gives the statement with new text for some expressions alone, if that has the meaning of a tree.
func (e *Editor) spliceScalars(d *draft, substitutions []substitution, intended *algebra.Rel) (*draft, error) {
	var edits []edit
	for _, s := range substitutions {
		found := d.edits(s)
		if found == nil {
			return nil, errNoPlace
		}
		for _, c := range found {
			if i := slices.IndexFunc(edits, func(other edit) bool { return other.at == c.at }); i >= 0 {
				edits[i].substitutions = append(edits[i].substitutions, c.substitutions...)
			} else {
				edits = append(edits, c)
			}
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(start(a), start(b)) })
	same := e.means(e.meaningOf(d, intended))
	// An author's bare parameter may take another type in its new place.
	isParam := func(x *algebra.Scalar) bool { return x.Op == algebra.Param }
	never, always := func(*algebra.Scalar) bool { return false }, func(*algebra.Scalar) bool { return true }
	for _, style := range []struct {
		respells func(*algebra.Scalar) bool
		enclosed bool
	}{{never, false}, {isParam, false}, {never, true}, {isParam, true}, {always, true}} {
		var text strings.Builder
		done := 0
		for _, c := range edits {
			splice := &sqlgen.Splice{NameOf: c.at.NameOf, Written: writtenUnless(style.respells, c.at.Written)}
			printed, err := sqlgen.Options{Splice: splice}.Scalar(c.apply(c.at.Value))
			if err != nil || start(c) < done {
				return nil, errNoPlace
			} else if style.enclosed {
				printed = "(" + printed + ")"
			}
			from, to, replacement := c.at.Replace(printed)
			text.WriteString(d.Source.Text[done:from] + replacement)
			done = to
		}
		if text.WriteString(d.Source.Text[done:]); same(text.String()) {
			return e.admit(text.String())
		}
	}
	return nil, errNoPlace
}
