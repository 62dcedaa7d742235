package verify

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rules/internal/sqlmatch"
	"github.com/planwright/planwright/rules/internal/words"
)

// template is some SQL of a pattern, with what it takes to fill its holes.
type template struct {
	*sql.Template
	open *sqlmatch.Pattern
	// leaves are its tables and the holes for relations, each after those that it may read.
	leaves []leaf
	// slots are the holes for values and lists, and the columns that it names in a relation's hole.
	slots []*slot
	// typings has the types that the slots can have together, as positions in types.
	types   []algebra.Type
	typings [][]int
	// taken has a bit for each type that is in some typing.
	taken  uint64
	suited map[typesAtHand][][]int
}

// leaf is a table under an alias, or a relation's hole. It may read the leaves of the queries around it.
type leaf struct {
	name  string
	table *algebra.Table
	outer []int
}

// slot is something in a template that has a type.
type slot struct {
	sqlmatch.StandIn
	// own has the leaves of its block and outer those around that. An expression's own is the row that it is put in.
	own, outer []int
	// grouped says that it stands only above a grouping, and alone that it is only ever a whole item.
	grouped, alone, sorts, counts bool
}

// openTemplate binds SQL with its holes open. It gives nil for what cannot be, which loading the rule has reported.
func openTemplate(text string, schema sql.Schema) *template {
	parsed, err := sql.ParseTemplate(diag.Source{Text: text})
	if err != nil {
		return nil
	}
	t := &template{Template: parsed, suited: map[typesAtHand][][]int{}}
	if t.open, err = sqlmatch.Open(parsed, schema); err != nil {
		return nil
	}
	s := surveyor{template: t, aliases: map[*algebra.Column]*algebra.Scalar{}}
	if s.rel(t.open.Root, nil); t.open.Value != nil {
		s.scalar(t.open.Value, slot{grouped: sqlmatch.HasAggregate(t.open.Value)}, false)
	}
	return t
}

// surveyor finds where each hole stands.
type surveyor struct {
	*template
	// aliases has the definitions of the columns so far.
	aliases map[*algebra.Column]*algebra.Scalar
}

// rel gives the leaves whose columns an operator over r may read, and whether they have been grouped.
func (s surveyor) rel(r *algebra.Rel, outer []int) (own []int, grouped bool) {
	if name, isHole := s.open.RelationAt(r); isHole || r.Source != nil {
		l := leaf{name: name, outer: outer}
		if !isHole {
			l.name, l.table = r.Source.Alias, r.Source.Table
		}
		s.leaves = append(s.leaves, l)
		return []int{len(s.leaves) - 1}, false
	}
	var inner []int
	for i, input := range r.Inputs {
		if i == 1 && r.Op.IsDependent() {
			inner, _ = s.rel(input, slices.Concat(outer, own))
			continue
		}
		leaves, isGrouped := s.rel(input, outer)
		own, grouped = slices.Concat(own, leaves), grouped || isGrouped
	}
	for i, sub := range r.Op.Subscripts {
		for _, x := range r.Subs[i] {
			at := slot{own: own, outer: outer, grouped: grouped, sorts: sub.Role == algebra.SortKeys, counts: sub.Role == algebra.Count}
			if r.Op == algebra.ApplyAny && len(x.Args) == 2 {
				s.scalar(x.Args[0], at, false)
			}
			if r.Op.IsDependent() {
				at.own, at.outer, at.grouped = inner, slices.Concat(outer, own), false
			}
			if x.Op == algebra.As && x.Body().Op == algebra.Ref {
				s.aliases[x.Column] = x.Body()
			}
			if x = x.Body(); x.Op == algebra.SortKey {
				x = x.Args[0]
			}
			s.scalar(x, at, sub.Role != algebra.Predicate && sub.Role != algebra.Test)
		}
	}
	return own, grouped || r.Op == algebra.Aggregate
}

// scalar notes the holes within x. The first place of each, which is the lowest, says what it may read.
func (s surveyor) scalar(x *algebra.Scalar, at slot, isItem bool) {
	for x.Op == algebra.Ref && s.aliases[x.Column] != nil {
		x = s.aliases[x.Column]
	}
	in, isHole := s.open.StandInFor(x)
	if !isHole {
		at.grouped, at.sorts = at.grouped && !sqlmatch.IsAggregate(x), false
		for _, arg := range x.Args {
			s.scalar(arg, at, false)
		}
		return
	}
	i := slices.IndexFunc(s.slots, func(known *slot) bool { return known.StandIn == in })
	if i < 0 {
		at.StandIn, at.alone = in, isItem
		s.slots = append(s.slots, &at)
		return
	}
	known := s.slots[i]
	known.alone, known.sorts, known.grouped = known.alone && isItem, known.sorts || at.sorts, known.grouped && at.grouped
}

// probes is how many typings are tried for a template.
const probes = 1500

// findTypings asks the binder which types the slots can have. It tries one type for all, then a few types at random, and
// then other types for single slots of the typings that it has.
func (t *template) findTypings(s *schema) {
	t.types = s.types()
	t.types = t.types[:min(len(t.types), 64)]
	random, tried := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for i := 0; i < probes || len(t.typings) == 0 && i < 10*probes; i++ {
		few := []int{random.IntN(len(t.types)), random.IntN(len(t.types)), random.IntN(3), random.IntN(3)}
		typing, key := make([]int, len(t.slots)), make([]byte, len(t.slots))
		for j := range typing {
			if typing[j] = few[random.IntN(len(few))]; i < len(t.types) {
				typing[j] = i
			}
		}
		if i%2 == 1 && i >= len(t.types) && len(t.typings) > 0 && len(typing) > 0 {
			copy(typing, t.typings[random.IntN(len(t.typings))])
			typing[random.IntN(len(typing))] = few[0]
		}
		for j := range typing {
			key[j] = byte(typing[j])
		}
		if !tried[string(key)] && t.binds(s, typing) {
			t.typings = append(t.typings, typing)
			for _, position := range typing {
				t.taken |= 1 << position
			}
		}
		tried[string(key)] = true
	}
}

func (t *template) binds(s *schema, typing []int) bool {
	columns := &algebra.Columns{}
	filling, named := sql.Filling{Lists: map[string]algebra.List{}, Relations: map[string]*algebra.Rel{}}, map[string]algebra.List{}
	for _, hole := range t.Holes {
		filling.Lists[hole.Name] = algebra.List{algebra.Int(1)}
	}
	for i, slot := range t.slots {
		if typ := t.types[typing[i]]; slot.Column != "" {
			named[slot.Hole] = append(named[slot.Hole], columns.New("", slot.Column, typ).Ref())
		} else {
			filling.Lists[slot.Hole] = algebra.List{algebra.Null(typ)}
		}
	}
	for _, hole := range t.Holes {
		if hole.Kind == sql.RelationHole {
			filling.Relations[hole.Name] = algebra.New(algebra.Empty, algebra.Subs{named[hole.Name]})
		}
	}
	_, err := t.Bind(s.catalog, columns, filling)
	return err == nil
}

// takes reports whether some slot can have a type.
func (t *template) takes(typ algebra.Type) bool {
	return t.taken&(1<<t.position(typ)) != 0
}

func (t *template) position(typ algebra.Type) int {
	return max(slices.IndexFunc(t.types, func(known algebra.Type) bool { return sameType(known, typ) }), 0)
}

// typesAtHand has a bit for each type that some column has, and names the one that is to be used if it can.
type typesAtHand struct {
	columns   uint64
	favourite int
	uniform   bool
}

// typing picks types for the slots: if it can, those of some columns, or such as are mostly literals.
func (t *template) typing(g *gene, columns algebra.List) []int {
	usable := columns.Filter(func(c *algebra.Scalar) bool { return t.takes(c.Type) })
	at := typesAtHand{favourite: t.position(someType(g, usable)), uniform: g.oneIn(2)}
	for _, c := range columns {
		at.columns |= 1 << t.position(c.Type)
	}
	if t.suited[at] == nil {
		best := -1
		for _, typing := range t.typings {
			if score := t.score(typing, at); score > best {
				t.suited[at], best = [][]int{typing}, score
			} else if score == best {
				t.suited[at] = append(t.suited[at], typing)
			}
		}
	}
	return among(g, t.suited[at]...)
}

func (t *template) score(typing []int, at typesAtHand) (score int) {
	if !slices.ContainsFunc(typing, func(i int) bool { return at.columns&(1<<i) == 0 && i >= literalTypes }) {
		score += 4
	}
	if slices.Contains(typing, at.favourite) {
		score += 2
	}
	if at.uniform && !slices.ContainsFunc(typing, func(i int) bool { return i != at.favourite }) {
		score++
	}
	return score
}

// templates has the SQL of a rule's pattern, by its text.
type templates map[string]*template

// add opens the SQL within a tree.
func (ts templates) add(tree *dsl.Tree, schema sql.Schema) {
	open := func(q *dsl.Quoted) {
		if q != nil && words.LoneHole(q) == "" {
			ts[q.Text] = openTemplate(q.Text, schema)
		}
	}
	open(tree.SQL)
	for _, sub := range tree.Subscripts {
		open(words.SQL(sub))
	}
	for _, input := range tree.Inputs {
		ts.add(input.Tree, schema)
	}
	maps.DeleteFunc(ts, func(_ string, t *template) bool { return t == nil })
}

// suit reports whether a table has a column that could fill some hole, or there is no hole.
func (ts templates) suit(table *algebra.Table) bool {
	for _, t := range ts {
		if t.taken == 0 || slices.ContainsFunc(table.Columns, func(c *algebra.Column) bool { return t.takes(c.Type) }) {
			return true
		}
	}
	return false
}

// tables lists those that the SQL names.
func (ts templates) tables() (named []*algebra.Table) {
	for _, text := range slices.Sorted(maps.Keys(ts)) {
		for _, l := range ts[text].leaves {
			if l.table != nil {
				named = with(named, l.table)
			}
		}
		for _, source := range ts[text].open.Sources {
			named = with(named, source.Table)
		}
	}
	return named
}
