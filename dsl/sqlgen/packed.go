package sqlgen

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// pack gives the aggregate that makes one value of a block's rows.
func (p *printer) pack(b *block) expr {
	cells := make([]expr, len(b.columns))
	for i, c := range b.columns {
		cells[i] = p.around(p.typeLine(dialect.Pack, c.Type), b.scope[c], c.Type)
	}
	e := atom(p.form("pack_rows", commas(cells)))
	e.traits = hasAggregate
	return e
}

// unpack gives a block that reads the packed rows of b from a value.
func (p *printer) unpack(b *block, rows string) *block {
	unpacked := newBlock()
	alias := p.alias(unpacked, qualifier(b.columns))
	unpacked.from, unpacked.tables = []*source{{text: p.form("unpack_rows", rows) + p.asKeyword() + alias}}, 1
	for i, c := range b.columns {
		e := p.around(p.typeLine(dialect.Unpack, c.Type), atom(p.form("unpack_column", alias, strconv.Itoa(i))), c.Type)
		e.traits, e.plain = readsLocal, true
		unpacked.add(c, e)
	}
	return unpacked
}

// rerunsMultiply reports whether the database would compute r, the right input of a join, for each left row, and a table
// within r for each of r's. That is exponential in the depth of such joins.
func (p *printer) rerunsMultiply(r *algebra.Rel) bool {
	return p.has(dialect.RerunsCorrelatedTables) && p.form("pack_rows") != "" && joinsCorrelated(r)
}

// joinsCorrelated reports whether r reads an outer query, and has a join whose right input does.
func joinsCorrelated(r *algebra.Rel) bool {
	if r = r.Representative(); r.Outer().IsEmpty() {
		return false
	}
	return (r.Is(algebra.Join) || r.Is(algebra.LeftJoin)) && !r.Inputs[1].Outer().IsEmpty() || slices.ContainsFunc(r.Inputs, joinsCorrelated)
}

// computeFirst gives a join's inputs so that the right one is computed once. Its rows are packed in a table of one row,
// which is read before the left input:
//
//	FROM (SELECT pack(…) AS packed FROM right) AS q CROSS JOIN left LEFT JOIN unpack(q.packed) ON …
func (p *printer) computeFirst(left, right *block, need algebra.ColSet) (_, _ *block) {
	right = p.wrap(right, need)
	packed := &block{scope: scope{}, from: right.from, aliases: right.aliases, computed: right.computed, grouped: true}
	first, rows := p.wrapWith(packed, algebra.ColSet{}, "packed", p.pack(right))
	if len(left.from) > 1 || left.tables+2 > p.file.Limit(dialect.Tables) {
		left = p.materialize(left, need)
	}
	left.from[0].join = cmp.Or(p.form("ordered_join"), innerJoin)
	first.absorb(left)
	return first, p.unpack(right, rows.text)
}
