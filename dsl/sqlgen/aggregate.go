package sqlgen

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

func (p *printer) aggregate(r *algebra.Rel, need algebra.ColSet) *block {
	keys, aggs, sets := r.Subs[0], needed(r.Subs[1], need), r.Is(algebra.GroupingSets)
	if sets && (!p.has(dialect.GroupingSets) || slices.ContainsFunc(keys, func(key *algebra.Scalar) bool { return p.needsEquating(key.Type) }) || !usesAllKeys(r)) {
		return p.build(p.unionOfGroupings(r), need)
	}
	reads := keys.Reads().Union(aggs.Reads())
	b := p.build(r.Inputs[0], reads)
	twins := sets && b.simple() && p.hasTwins(b, keys)
	if twins {
		p.fence(b) // once merged, PostgreSQL 15 takes two such keys for equal even where only one is NULL
	}
	if twins || !b.simple() || b.repeats(aggs) || !p.canGroupBy(b, keys, sets) {
		b = p.wrap(b, reads)
	}
	// An aggregate that reads only an enclosing query's columns belongs to that query. A filter that reads one of
	// ours, and is always true, keeps it here.
	var anchor *algebra.Scalar
	if slices.ContainsFunc(aggs, func(item *algebra.Scalar) bool { return p.migrates(b, item) }) {
		var one expr
		b, one = p.wrapWith(b, reads, "one", atom("1"))
		anchor = p.bind(infix(one, "=", atom("1"), precCompare), algebra.Boolean)
	}
	grouped := newBlock()
	for _, key := range keys {
		e := p.in(b, key)
		equated := p.equated(e, key.Type)
		if b.groupBy = append(b.groupBy, equated.text); !p.has(dialect.LooseGrouping) {
			e = equated
		}
		e.stored = ""
		grouped.add(key.Column, e)
	}
	if sets {
		b.groupBy = []string{p.groupingSets(b, r.Subs[2])}
	}
	for _, item := range aggs {
		p.anchor = anchor
		grouped.add(item.Column, p.in(b, item.Body()))
	}
	b.columns, b.scope, b.grouped, b.volatile = grouped.columns, grouped.scope, true, aggs.IsVolatile()
	return b
}

// canGroupBy reports whether the database will know each key again by its text, and take none for a position.
func (p *printer) canGroupBy(b *block, keys algebra.List, sets bool) bool {
	return !slices.ContainsFunc(keys, func(key *algebra.Scalar) bool {
		e := p.in(b, key)
		return e.constant() || e.heavy() || readsOutside(e) || e.prec <= precAnd || sets && !e.plain ||
			!p.has(dialect.GroupingExpressions) && (!e.plain || e.name == "")
	})
}

// hasTwins reports whether two keys have the same text.
func (p *printer) hasTwins(b *block, keys algebra.List) bool {
	met := map[string]bool{}
	for _, key := range keys {
		met[p.in(b, key).text] = true
	}
	return len(met) < len(keys)
}

func (p *printer) migrates(b *block, item *algebra.Scalar) bool {
	if len(p.outer) == 0 {
		return false
	}
	found := p.in(b, item.Body()).traits
	return found&readsLocal == 0 && found&(readsOuter|hasSubquery) != 0
}

// usesAllKeys reports whether each key is in some set, without which PostgreSQL will not show it.
func usesAllKeys(r *algebra.Rel) bool {
	return len(r.Subs[2]) > 0 && r.Subs[0].Reads().SubsetOf(r.Subs[2].Reads())
}

func (p *printer) groupingSets(b *block, sets algebra.List) string {
	p.scope = b.scope
	rollup := len(sets) > 1 && len(sets[0].Args) == len(sets)-1
	for i, set := range sets {
		rollup = rollup && set.Args.Equal(sets[0].Args[:len(sets)-1-i])
	}
	if rollup {
		return "ROLLUP " + p.scalar(sets[0]).text
	}
	return "GROUPING SETS (" + strings.Join(texts(p.scalars(sets)), ", ") + ")"
}

// isGrouping reports whether an aggregate is the GROUPING(…) of grouping sets, which reads no rows.
func isGrouping(item *algebra.Scalar) bool { return item.Body().Name == "grouping" }

// unionOfGroupings spells out grouping sets as an aggregate for each.
func (p *printer) unionOfGroupings(r *algebra.Rel) *algebra.Rel {
	if len(r.Subs[2]) > 1 {
		p.mustRepeat(r.Inputs[0], "grouping sets")
	}
	aggs := r.Subs[1].Filter(func(item *algebra.Scalar) bool { return !isGrouping(item) })
	var arms []*algebra.Rel
	for _, set := range r.Subs[2] {
		present := set.Reads()
		items := slices.Clone(aggs.Outputs())
		for _, key := range r.Subs[0] {
			if !present.Has(key.Column) {
				key = algebra.Define(key.Column, algebra.Null(key.Type))
			}
			items = append(items, key)
		}
		for _, item := range r.Subs[1].Filter(isGrouping) {
			var absent int64
			for _, arg := range item.Body().Args {
				if absent <<= 1; !arg.Reads().SubsetOf(present) {
					absent |= 1
				}
			}
			items = append(items, algebra.Define(item.Column, algebra.Int(absent)))
		}
		grouped := algebra.New(algebra.Aggregate, algebra.Subs{needed(r.Subs[0], present), aggs}, r.Inputs[0])
		arms = append(arms, algebra.New(algebra.Project, algebra.Subs{items}, grouped))
	}
	if arms == nil {
		return algebra.New(algebra.Empty, algebra.Subs{r.Columns()})
	}
	return algebra.New(algebra.UnionAll, algebra.Subs{}, arms...)
}

// mustRepeat refuses a tree that is about to be printed twice if it calls a volatile function.
func (p *printer) mustRepeat(r *algebra.Rel, purpose string) {
	if p.stored(r) != nil {
		return
	}
	if r = r.Representative(); slices.ContainsFunc(r.Subs[:], algebra.List.IsVolatile) {
		p.refuse(purpose + " over a volatile function")
	}
	for _, input := range r.Inputs {
		p.mustRepeat(input, purpose)
	}
}
