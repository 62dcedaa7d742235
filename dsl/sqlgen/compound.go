package sqlgen

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

const (
	union    = "UNION"
	unionAll = "UNION ALL"
)

// maxArms is safely below the 500 arms that SQLite allows a compound.
const maxArms = 400

func (p *printer) setOperation(r *algebra.Rel, need algebra.ColSet) *block {
	op := r.Op.Logical()
	if op != algebra.UnionAll {
		need = r.ColumnSet()
	}
	items := needed(r.Columns(), need)
	need = items.Defined()
	b := newBlock()
	b.columns, b.distinct = columnsOf(items), op != algebra.UnionAll
	b.operator = strings.ToUpper(strings.ReplaceAll(op.Name, "_", " "))
	if p.Dialect == SQLite && (op == algebra.IntersectAll || op == algebra.ExceptAll) {
		return p.countedSetOperation(b, r)
	}
	for i, input := range r.Inputs {
		arm := p.build(input, need)
		if b.operator == unionAll && arm.operator == unionAll && arm.limit == "" && (i == 0 || arm.arms[0].arms == nil) {
			b.arms, b.tables = append(b.arms, arm.arms...), max(b.tables, arm.tables)
			continue
		}
		if !arm.covers(need) || !arm.sortedByShown(need) ||
			p.Dialect == SQLite && (!p.standsBare(arm, b.operator, i) || i == len(r.Inputs)-1 && losesGrouping(arm, b.columns)) {
			arm = p.wrap(arm, need)
		}
		p.release(arm)
		b.arms, b.tables = append(b.arms, arm), max(b.tables, arm.tables)
	}
	for p.Dialect == SQLite && len(b.arms) > maxArms/4 && b.operator == unionAll && b.width() > maxArms {
		var parts []*block
		for arms := range slices.Chunk(b.arms, maxArms/4) {
			part := p.materialize(&block{columns: b.columns, operator: unionAll, arms: arms}, need)
			p.release(part)
			parts = append(parts, part)
		}
		b.arms = parts
	}
	return b
}

// losesGrouping reports whether SQLite could misread a compound's last arm. Under ORDER BY with COLLATE it makes the
// compound a derived table, and leaves that arm's GROUP BY and HAVING outside.
func losesGrouping(arm *block, columns []*algebra.Column) bool {
	return (arm.groupBy != nil || arm.having != nil) &&
		slices.ContainsFunc(columns, func(c *algebra.Column) bool { return sqliteCollation(c.Type) != "" })
}

// width counts the SELECTs of a compound.
func (b *block) width() int {
	n := 0
	for _, arm := range b.arms {
		n += arm.width()
	}
	return max(n, 1)
}

// standsBare reports whether an arm needs no parentheses. SQLite has none, and applies its operators from left to
// right; PostgreSQL applies INTERSECT first.
func (p *printer) standsBare(arm *block, operator string, position int) bool {
	switch {
	case arm.limit != "":
		return false
	case arm.arms == nil:
		return true
	case p.Dialect == SQLite:
		return position == 0 && arm.width() <= maxArms
	}
	return position == 0 && (arm.operator == operator || !strings.HasPrefix(operator, "INTERSECT"))
}

// countedSetOperation prints INTERSECT ALL and EXCEPT ALL for SQLite: numbering the copies of each row makes bags sets.
func (p *printer) countedSetOperation(b *block, r *algebra.Rel) *block {
	columns, copyNumber := b.columns, helperColumn("copy")
	for _, input := range r.Inputs {
		arm := p.build(input, r.ColumnSet())
		if !arm.simple() || arm.computes(r.ColumnSet(), expr.heavy) {
			arm = p.wrap(arm, r.ColumnSet())
		}
		keys := make([]expr, len(columns))
		for i, c := range columns {
			keys[i] = p.equated(arm.scope[c], c.Type)
		}
		partition := ""
		if len(keys) > 0 {
			partition = "PARTITION BY " + commas(keys)
		}
		arm.scope[copyNumber] = atom("row_number() OVER (" + partition + ")")
		p.release(arm)
		b.arms = append(b.arms, arm)
	}
	b.operator = strings.TrimSuffix(b.operator, " ALL")
	b = p.wrapColumns(b, append(slices.Clone(columns), copyNumber))
	b.columns = columns
	return b
}
