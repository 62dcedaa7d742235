package catalog

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
)

// errCannotRoute says that the rows may be right, but that their fragments cannot be worked out.
var errCannotRoute = errors.New("cannot tell which fragment takes a row")

// router finds the fragments that take a row.
type router struct {
	table  *algebra.Table
	slices []sliceRouter
}

type sliceRouter struct {
	algebra.Slice
	reads   algebra.ColSet
	plain   []bounded
	derived []*partners
	// reach is set if plain is sorted along one axis: the hull of each fragment and all before it.
	reach []span
}

// bounded is a fragment with an outer bound on one column, which rules out most rows without an evaluation.
type bounded struct {
	*algebra.Fragment
	axis axis
	hull span
}

// partners maps the joined values of a parent table's rows to the fragments that follow them.
type partners struct {
	join      *algebra.Derivation
	followers map[*algebra.Fragment][]*algebra.Fragment
	byKey     map[string][]*algebra.Fragment
}

func (c *Catalog) newRouter(t *algebra.Table) (*router, error) {
	r := &router{table: t}
	for _, slice := range t.Slices {
		s := sliceRouter{Slice: slice}
		for _, f := range s.Fragments {
			s.add(f)
		}
		s.sort()
		for _, p := range s.derived {
			if err := c.readPartners(p); err != nil {
				return nil, err
			}
		}
		r.slices = append(r.slices, s)
	}
	return r, nil
}

func (s *sliceRouter) add(f *algebra.Fragment) {
	if f.Follows == nil {
		b := bounded{Fragment: f}
		for id := range f.Where.Reads().IDs() {
			s.reads.Add(id)
			a := axis{f.Table.Columns[id]}
			if spans := a.spans(f.Where); spans != nil {
				b.axis, b.hull = a, a.hull(spans)
			}
		}
		s.plain = append(s.plain, b)
		return
	}
	for _, position := range f.Follows.Columns {
		s.reads.Add(position)
	}
	i := slices.IndexFunc(s.derived, func(p *partners) bool { return joinAlike(p.join, f.Follows) })
	if i < 0 {
		i, s.derived = len(s.derived), append(s.derived, &partners{join: f.Follows, followers: map[*algebra.Fragment][]*algebra.Fragment{}})
	}
	s.derived[i].followers[f.Follows.Parent] = append(s.derived[i].followers[f.Follows.Parent], f)
}

// sort orders many fragments that are all bounded on one column, so that a row need not be tried on each.
func (s *sliceRouter) sort() {
	const few = 8
	if len(s.plain) <= few {
		return
	}
	a := s.plain[0].axis
	if a.Column == nil || slices.ContainsFunc(s.plain, func(f bounded) bool { return f.axis != a }) {
		return
	}
	slices.SortStableFunc(s.plain, func(f, g bounded) int {
		switch x, y := f.hull.low, g.hull.low; {
		case x == y:
			return 0
		case x == nil:
			return -1
		case y == nil:
			return 1
		default:
			return a.compare(x, y)
		}
	})
	all := s.plain[0].hull
	for _, f := range s.plain {
		all = a.hull([]span{all, f.hull})
		s.reach = append(s.reach, all)
	}
}

// candidates gives the plain fragments that may take a row.
func (s *sliceRouter) candidates(values []algebra.Datum) []bounded {
	if s.reach == nil {
		return s.plain
	}
	a := s.plain[0].axis
	point := span{&values[a.ID], &values[a.ID]}
	if point.low.Null {
		return nil
	}
	end := sort.Search(len(s.plain), func(i int) bool { return a.before(point, s.plain[i].hull) })
	return s.plain[sort.Search(end, func(i int) bool { return !a.before(s.reach[i], point) }):end]
}

func (c *Catalog) readPartners(p *partners) error {
	parent := p.join.Parent.Table
	if c.DataFile(parent) == "" {
		return fmt.Errorf("%w: it follows table %s, which has no `data` file", errCannotRoute, parent.Name)
	}
	p.byKey = map[string][]*algebra.Fragment{}
	return c.ReadRows(parent, func(row Row) error {
		if key, ok := joinKey(parent, p.join.ParentColumns, row.Values); ok {
			for _, f := range row.Fragments {
				p.byKey[key] = append(p.byKey[key], p.followers[f]...)
			}
		}
		return nil
	})
}

// joinKey spells some values so that equal ones are spelt alike. A NULL equals nothing.
func joinKey(t *algebra.Table, columns []int, values []algebra.Datum) (string, bool) {
	var key strings.Builder
	for _, position := range columns {
		if values[position].Null {
			return "", false
		}
		key.WriteString(spelling(t.Columns[position].Type, values[position]))
		key.WriteByte(0)
	}
	return key.String(), true
}

func spelling(t algebra.Type, value algebra.Datum) string {
	switch {
	case t.Kind == algebra.KindNumeric && strings.Contains(value.Text, "."):
		return strings.TrimSuffix(strings.TrimRight(value.Text, "0"), ".")
	case t.Kind == algebra.KindTimestamp:
		return strings.TrimSuffix(value.Text, " 00:00:00")
	}
	return value.Text
}

// route appends the fragments that take a row.
func (r *router) route(values []algebra.Datum, found []*algebra.Fragment) ([]*algebra.Fragment, error) {
	for i := range r.slices {
		s := &r.slices[i]
		var room [2]*algebra.Fragment
		takers := room[:0]
		for _, f := range s.candidates(values) {
			if takes, err := f.takes(values); err != nil {
				return nil, err
			} else if takes {
				takers = append(takers, f.Fragment)
			}
		}
		for _, p := range s.derived {
			if key, ok := joinKey(r.table, p.join.Columns, values); ok {
				takers = append(takers, p.byKey[key]...)
			}
		}
		if len(takers) == 0 {
			return nil, fmt.Errorf("no fragment of %s takes %s", inSlice(r.table, s.Slice), describeValues(r.table, s.reads, values))
		}
		for _, other := range takers[1:] {
			if other != takers[0] {
				return nil, fmt.Errorf("fragments %s and %s both take %s", takers[0].Name, other.Name, describeValues(r.table, s.reads, values))
			}
		}
		if !slices.Contains(found, takers[0]) {
			found = append(found, takers[0])
		}
	}
	return found, nil
}

func (f bounded) takes(values []algebra.Datum) (bool, error) {
	if f.axis.Column != nil {
		value := &values[f.axis.ID]
		if point := (span{value, value}); value.Null || f.axis.before(point, f.hull) || f.axis.before(f.hull, point) {
			return false, nil
		}
	}
	for _, conjunct := range f.Where {
		result, ok := logic.Eval(conjunct, func(c *algebra.Column) algebra.Datum { return values[c.ID] })
		if !ok {
			return false, fmt.Errorf("%w: the condition of %s cannot be evaluated outside a database", errCannotRoute, f.Name)
		}
		if !isTrue(result) {
			return false, nil
		}
	}
	return true, nil
}
