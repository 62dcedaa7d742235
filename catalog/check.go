package catalog

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

// How many pairs of a slice's fragments are searched for a common row.
const (
	pairsAtLoad  = 5_000
	pairsAtCheck = 500_000
)

// Check says where a fragmentation is not complete or not disjoint, with a value that shows it. What can be neither
// proved nor refuted is a warning, as are views that cannot be used and the catalog's own Warnings.
func (c *Catalog) Check() diag.List {
	found := slices.Concat(c.Warnings, c.unusableViews())
	for _, t := range c.Tables {
		gaps, overlaps := c.misplacedRows(t)
		found = append(append(found, overlaps...), gaps...)
	}
	return inFileOrder(found)
}

// misplacedRows finds the rows that a slice of t has no place for, and those that it has two places for.
func (c *Catalog) misplacedRows(t *algebra.Table) (gaps, overlaps diag.List) {
	if c.storage[t].partitioned || c.isCutUnderCollation(t) {
		return nil, nil
	}
	for _, s := range t.Slices {
		if slices.ContainsFunc(s.Fragments, isDerived) {
			gaps = append(gaps, c.derivedGaps(t, s)...)
		} else {
			gaps = append(gaps, c.gaps(t, s)...)
		}
	}
	return gaps, c.overlaps(t, pairsAtCheck)
}

// isCutUnderCollation reports whether a table is cut by ranges of text in an order that we do not have.
func (c *Catalog) isCutUnderCollation(t *algebra.Table) bool {
	return c.Locale.Collation != "" && c.Locale.Collation != algebra.UnknownSetting && slices.ContainsFunc(t.Fragments, func(f *algebra.Fragment) bool {
		return f.Where.DependsOn()&algebra.OnCollation != 0
	})
}

func (c *Catalog) unusableViews() (found diag.List) {
	for _, name := range c.Names() {
		view := c.View(qualified(strings.SplitN(name, ".", 2)))
		if view == nil {
			continue
		}
		var e *diag.Error
		if _, err := sql.Bind(view.Source, c); errors.As(err, &e) {
			e.Message = "view " + name + " cannot be used: " + e.Message
			found = append(found, warning(e))
		}
	}
	return found
}

func isDerived(f *algebra.Fragment) bool { return f.Follows != nil }

func isWarning(e *diag.Error) bool { return e.Warning }

func warning(e *diag.Error) *diag.Error {
	e.Warning = true
	return e
}

// constraints gives what the schema says of every row, as far as it bears on some columns.
func constraints(t *algebra.Table, read algebra.ColSet) algebra.List {
	known := t.Facts.Filter(func(fact *algebra.Scalar) bool { return fact.Reads().Intersects(read) })
	known = slices.Clip(known)
	for id := range read.Union(known.Reads()).Intersection(t.NotNull).IDs() {
		known = append(known, algebra.NewScalar(algebra.Not, algebra.NewScalar(algebra.IsNull, t.Columns[id].Ref())))
	}
	return known
}

// findRow looks for a row of t that meets some conditions. It describes the row, or says whether there may be one.
func findRow(t *algebra.Table, conditions algebra.List) (row string, possible bool) {
	read := conditions.Reads()
	conditions = slices.Concat(conditions, constraints(t, read))
	if !logic.Satisfiable(conditions) {
		return "", false
	}
	witness, ok := logic.Witness(conditions)
	if !ok {
		return "", true
	}
	return describeRow(t, read, func(c *algebra.Column) (algebra.Datum, bool) {
		value, ok := witness[c]
		return value, ok
	}), true
}

func describeRow(t *algebra.Table, columns algebra.ColSet, valueOf func(*algebra.Column) (algebra.Datum, bool)) string {
	var parts []string
	for id := range columns.IDs() {
		c := t.Columns[id]
		switch value, ok := valueOf(c); {
		case !ok:
		case value.Null:
			parts = append(parts, c.Name+" NULL")
		case c.Type.IsNumber() || c.Type.Kind == algebra.KindBool:
			parts = append(parts, c.Name+" = "+value.Text)
		default:
			parts = append(parts, c.Name+" = '"+strings.ReplaceAll(value.Text, "'", "''")+"'")
		}
	}
	if parts == nil {
		return "any row"
	}
	return "a row with " + strings.Join(parts, " and ")
}

// overlaps finds fragments of one slice that would both take some row.
func (c *Catalog) overlaps(t *algebra.Table, maxPairs int) (found diag.List) {
	const enough = 10
	tried := map[[2]*algebra.Fragment]bool{}
	for _, s := range t.Slices {
		pairs, faults, unsure := 0, 0, false
		doubt := func(e *diag.Error) { found, unsure = append(found, warning(e)), true }
		report := func(f, g *algebra.Fragment, row string) {
			e := c.Errorf(g, "fragments %s and %s overlap: both take %s", f.Name, g.Name, row)
			if len(t.Slices) > 1 {
				e.Hint = "both store (" + listColumns(t, s.Columns) + "), and only the key may be stored twice"
			} else if len(f.Where)+len(g.Where) == 0 {
				e.Hint = "for copies of one fragment, list their sites under `at`"
			}
			found, faults = append(found, e), faults+1
		}
		followers := map[*algebra.Fragment]*algebra.Fragment{}
		for _, g := range s.Fragments {
			if g.Follows == nil || faults >= enough {
				continue
			}
			if f := followers[g.Follows.Parent]; f != nil && joinAlike(f.Follows, g.Follows) {
				report(f, g, "the partners of "+g.Follows.Parent.Name)
			}
			followers[g.Follows.Parent] = g
		}
		plain := slices.DeleteFunc(slices.Clone(s.Fragments), isDerived)
		if len(plain) == 1 && len(plain[0].Where) == 0 && len(followers) > 0 {
			report(plain[0], s.Fragments[slices.IndexFunc(s.Fragments, isDerived)], "the rows that have a partner")
		}
		for f, g := range maybeOverlapping(plain) {
			if pairs++; pairs > maxPairs {
				doubt(c.storage[t].declared.errorf("table %s has too many fragments to try every pair for an overlap", t.Name))
			}
			if pairs > maxPairs || faults >= enough {
				break
			}
			if tried[[2]*algebra.Fragment{f, g}] {
				continue
			}
			tried[[2]*algebra.Fragment{f, g}] = true
			if row, possible := findRow(t, slices.Concat(f.Where, g.Where)); row != "" {
				report(f, g, row)
			} else if possible && !unsure {
				doubt(c.Errorf(g, "cannot tell whether fragments %s and %s overlap", f.Name, g.Name))
			}
		}
	}
	return found
}

// maybeOverlapping yields the pairs of fragments whose conditions are not plainly at odds.
func maybeOverlapping(fragments []*algebra.Fragment) iter.Seq2[*algebra.Fragment, *algebra.Fragment] {
	return func(yield func(f, g *algebra.Fragment) bool) {
		if len(fragments) < 2 {
			return
		}
		conditions := make([]algebra.List, len(fragments))
		for i, f := range fragments {
			conditions[i] = f.Where
		}
		for i, partners := range logic.Overlaps(conditions, conditions, nil) {
			for _, j := range partners {
				if i < j && !yield(fragments[i], fragments[j]) {
					return
				}
			}
		}
	}
}

// joinAlike reports whether two derivations equate the same columns of the same table.
func joinAlike(d, e *algebra.Derivation) bool {
	if d.Parent.Table != e.Parent.Table || len(d.Columns) != len(e.Columns) {
		return false
	}
	for i, position := range d.Columns {
		if j := slices.Index(e.Columns, position); j < 0 || e.ParentColumns[j] != d.ParentColumns[i] {
			return false
		}
	}
	return true
}

// inSlice names the columns that a finding is about, where a table has several slices.
func inSlice(t *algebra.Table, s algebra.Slice) string {
	if len(t.Slices) == 1 {
		return t.Name
	}
	return t.Name + " (" + listColumns(t, s.Columns) + ")"
}

func (c *Catalog) gaps(t *algebra.Table, s algebra.Slice) diag.List {
	var refused algebra.List
	for _, f := range s.Fragments {
		if len(f.Where) == 0 {
			return nil
		}
		takes := algebra.NewScalar(algebra.IsTrue, algebra.NewScalar(algebra.And, f.Where...))
		refused = append(refused, algebra.NewScalar(algebra.Not, takes))
	}
	at := c.storage[t].declared
	switch row, possible := findRow(t, refused); {
	case row != "":
		return diag.List{at.errorf("no fragment of %s takes %s", inSlice(t, s), row)}
	case possible:
		return diag.List{warning(at.errorf("cannot tell whether the fragments of %s take every row", inSlice(t, s)))}
	}
	return nil
}

// followedSlice gives the slice of another table that all fragments of s follow by one join, or nil.
func followedSlice(s algebra.Slice) *algebra.Slice {
	first := s.Fragments[0].Follows
	if slices.ContainsFunc(s.Fragments, func(f *algebra.Fragment) bool { return f.Follows == nil || !joinAlike(first, f.Follows) }) {
		return nil
	}
	followed := parentsOf(s)
	for _, ps := range first.Parent.Table.Slices {
		others := slices.DeleteFunc(slices.Clone(ps.Fragments), func(p *algebra.Fragment) bool { return followed[p] })
		if len(ps.Fragments)-len(others) == len(followed) {
			return &ps
		}
	}
	return nil
}

func parentsOf(s algebra.Slice) map[*algebra.Fragment]bool {
	followed := map[*algebra.Fragment]bool{}
	for _, f := range s.Fragments {
		followed[f.Follows.Parent] = true
	}
	return followed
}

// derivedGaps checks that every row has a partner, and that every fragment where a partner may be is followed.
func (c *Catalog) derivedGaps(t *algebra.Table, s algebra.Slice) (found diag.List) {
	at, first, leading := c.storage[t].declared, s.Fragments[0].Follows, followedSlice(s)
	if leading == nil {
		return diag.List{warning(at.errorf("cannot tell whether the fragments of %s take every row once: they do not follow one slice by one join", inSlice(t, s)))}
	}
	parent, followed := first.Parent.Table, parentsOf(s)
	for _, p := range leading.Fragments {
		if !followed[p] && len(found) < maxFindings {
			found = append(found, at.errorf("no fragment of %s takes the partners of %s", inSlice(t, s), p.Name))
		}
	}
	for _, position := range first.Columns {
		if column := t.Columns[position]; !t.NotNull.Has(column) {
			found = append(found, at.errorf("no fragment of %s takes a row with %s NULL", inSlice(t, s), column.Name))
		}
	}
	if !slices.ContainsFunc(t.ForeignKeys, func(key algebra.ForeignKey) bool {
		return key.Target == parent && joinAlike(first, &algebra.Derivation{Parent: first.Parent, Columns: key.Columns, ParentColumns: key.TargetColumns})
	}) {
		found = append(found, warning(at.errorf("no foreign key says that each row of %s has a partner in %s, and a row with none fits no fragment", t.Name, parent.Name)))
	}
	return found
}
