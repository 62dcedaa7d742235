package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// readDerivations reads `follows` and `join`, once every fragment is known.
func (l *loader) readDerivations(t *algebra.Table) {
	d := l.drafts[t]
	for i, f := range t.Fragments {
		follows, join := d.fragments[i].get("follows"), d.fragments[i].get("join")
		if follows != nil || join != nil {
			f.Follows = l.readDerivation(t, follows, join)
			d.faulty = d.faulty || f.Follows == nil
		}
	}
}

func (l *loader) readDerivation(t *algebra.Table, follows, join *node) *algebra.Derivation {
	if follows == nil || join == nil {
		l.fail(cmp.Or(follows, join), "`follows` and `join` go together").Hint = `as in {follows: emp1, join: "work.emp_id = emp.id"}`
		return nil
	}
	if !l.isText(follows) || !l.isText(join) {
		return nil
	}
	parent := l.Fragment(follows.text)
	if parent == nil {
		l.unknown(follows, "fragment", l.fragmentNames)
		return nil
	}
	if parent.Table == t {
		l.fail(follows, "a fragment cannot follow one of its own table")
		return nil
	}
	var maker algebra.Columns
	childSide, parentSide := algebra.NewSource(&maker, t, t.Name), algebra.NewSource(&maker, parent.Table, parent.Table.Name)
	conjuncts := l.readCondition(join, slices.Concat(childSide.Columns, parentSide.Columns))
	if conjuncts == nil {
		return nil
	}
	d := &algebra.Derivation{Parent: parent}
	for _, conjunct := range conjuncts {
		mine, theirs := conjunct.EquatedColumns()
		if childSide.Position(mine) < 0 {
			mine, theirs = theirs, mine
		}
		if childSide.Position(mine) < 0 || parentSide.Position(theirs) < 0 {
			l.fail(join, "`join` must equate columns of %s with columns of %s that have like types", t.Name, parent.Table.Name)
			return nil
		}
		d.Columns, d.ParentColumns = append(d.Columns, childSide.Position(mine)), append(d.ParentColumns, parentSide.Position(theirs))
	}
	if parentKey(d) == nil {
		l.fail(join, "(%s) is not a key of %s, so a row could follow two fragments",
			listColumns(parent.Table, d.ParentColumns), parent.Table.Name).Hint = "a key is unique and NOT NULL"
		return nil
	}
	return d
}

// parentKey gives the first of the parent's keys that the join equates.
func parentKey(d *algebra.Derivation) []int {
	for _, key := range d.Parent.Table.Keys {
		if containsAll(d.ParentColumns, key) {
			return key
		}
	}
	return nil
}

// parentsFirst orders the tables so that each comes after those that it follows, and refuses a circle.
func (l *loader) parentsFirst() []*algebra.Table {
	var order []*algebra.Table
	finished := map[*algebra.Table]bool{} // false while its parents are visited
	var visit func(*algebra.Table)
	visit = func(t *algebra.Table) {
		finished[t] = false
		for _, f := range t.Fragments {
			if f.Follows == nil {
				continue
			}
			parent := f.Follows.Parent
			if done, seen := finished[parent.Table]; !seen {
				visit(parent.Table)
			} else if !done {
				l.fail(l.declarations[f], "%s follows %s, but table %s in turn follows %s", f.Name, parent.Name, parent.Table.Name, t.Name)
			}
		}
		finished[t], order = true, append(order, t)
	}
	for _, t := range l.Tables {
		if !finished[t] {
			visit(t)
		}
	}
	return order
}

// addOwnerFacts ties derived fragments to their parents. Within a slice a key's row is in one fragment, so
// owner(key) is a function, and two fragments for which it differs have no rows to join.
func (l *loader) addOwnerFacts(parentsFirst []*algebra.Table) {
	stated := map[string]bool{}
	var derived []*algebra.Fragment
	for _, t := range parentsFirst {
		for _, f := range t.Fragments {
			if f.Follows == nil {
				continue
			}
			derived = append(derived, f)
			parent, key := f.Follows.Parent.Table, parentKey(f.Follows)
			mine := make([]int, len(key))
			for i, position := range key {
				mine[i] = f.Follows.Columns[slices.Index(f.Follows.ParentColumns, position)]
			}
			for i, slice := range parent.Slices {
				if !slices.Contains(slice.Fragments, f.Follows.Parent) {
					continue
				}
				family := fmt.Sprintf("%s/%d(%s)", l.shortName(parent.Schema, parent.Name), i+1, listColumns(parent, key))
				f.Facts = append(f.Facts, ownerFact(family, t, mine, f.Follows.Parent))
				if !stated[family] {
					stated[family] = true
					for _, owner := range slice.Fragments {
						owner.Facts = append(owner.Facts, ownerFact(family, parent, key, owner))
					}
				}
			}
		}
	}
	for _, f := range derived {
		inheritFacts(f)
	}
}

func ownerFact(family string, t *algebra.Table, key []int, owner *algebra.Fragment) *algebra.Scalar {
	args := make(algebra.List, len(key))
	for i, position := range key {
		args[i] = t.Columns[position].Ref()
	}
	call := algebra.Make(algebra.Scalar{Op: algebra.Owner, Name: family, Args: args, Type: algebra.Text})
	return algebra.NewScalar(algebra.Eq, call, algebra.String(owner.Name))
}

// inheritFacts gives a derived fragment what its parent says of the joined columns alone.
func inheritFacts(f *algebra.Fragment) {
	var joined algebra.ColSet
	heirs := map[*algebra.Column]*algebra.Scalar{}
	for i, position := range f.Follows.ParentColumns {
		theirs, mine := f.Follows.Parent.Table.Columns[position], f.Table.Columns[f.Follows.Columns[i]]
		if theirs.Type.Interchangeable(mine.Type) || theirs.Type.Kind == algebra.KindInt && mine.Type.Kind == algebra.KindInt {
			joined.Add(position)
			heirs[theirs] = mine.Ref()
		}
	}
	for _, fact := range f.Follows.Parent.Facts {
		if !fact.Reads().SubsetOf(joined) {
			continue
		}
		if fact = fact.Substitute(func(c *algebra.Column) *algebra.Scalar { return heirs[c] }); !f.Facts.Has(fact) {
			f.Facts = append(f.Facts, fact)
		}
	}
}
