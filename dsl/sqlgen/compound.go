package sqlgen

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

const (
	union    = "UNION"
	unionAll = "UNION ALL"
)

// maxArms is safely below the dialect's limit on the arms of a compound.
func (p *printer) maxArms() int { return p.file.Limit(dialect.Arms) / 5 * 4 }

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
	if op != algebra.UnionAll {
		p.needs(dialect.Intersect, b.operator)
	}
	if !p.has(dialect.IntersectAll) && (op == algebra.IntersectAll || op == algebra.ExceptAll) {
		p.needs(dialect.Window, b.operator)
		return p.countedSetOperation(b, r)
	}
	for i, input := range r.Inputs {
		arm := p.build(input, need)
		if b.operator == unionAll && arm.operator == unionAll && arm.limit == "" && (i == 0 || arm.arms[0].arms == nil) {
			b.arms, b.tables = append(b.arms, arm.arms...), max(b.tables, arm.tables)
			continue
		}
		if !arm.covers(need) || !arm.sortedByShown(need) || arm.lock != "" ||
			!p.has(dialect.NestedSetOperations) && (!p.standsBare(arm, b.operator, i) || i == len(r.Inputs)-1 && p.losesGrouping(arm, b.columns)) {
			arm = p.wrap(arm, need)
		}
		p.release(arm)
		b.arms, b.tables = append(b.arms, arm), max(b.tables, arm.tables)
	}
	for most := p.maxArms(); len(b.arms) > max(most/4, 2) && b.operator == unionAll && b.width() > most; {
		var parts []*block
		for arms := range slices.Chunk(b.arms, max(most/4, 2)) {
			part := p.materialize(&block{columns: b.columns, operator: unionAll, arms: arms}, need)
			p.release(part)
			parts = append(parts, part)
		}
		b.arms = parts
	}
	return b
}

// losesGrouping reports whether a compound's last arm could be misread. Under ORDER BY with COLLATE, SQLite makes the
// compound a derived table, and leaves that arm's GROUP BY and HAVING outside.
func (p *printer) losesGrouping(arm *block, columns []*algebra.Column) bool {
	return (arm.groupBy != nil || arm.having != nil) &&
		slices.ContainsFunc(columns, func(c *algebra.Column) bool { return p.needsEquating(c.Type) })
}

// width counts the SELECTs of a compound.
func (b *block) width() int {
	n := 0
	for _, arm := range b.arms {
		n += arm.width()
	}
	return max(n, 1)
}

// standsBare reports whether an arm needs no parentheses. Some databases apply INTERSECT first, and others go from left
// to right.
func (p *printer) standsBare(arm *block, operator string, position int) bool {
	switch {
	case arm.limit != "":
		return false
	case arm.arms == nil:
		return true
	case p.file.Limit(dialect.Arms) < 1<<20 && arm.width() > p.maxArms():
		return false
	}
	return position == 0 && (arm.operator == operator || !strings.HasPrefix(operator, "INTERSECT"))
}

// countedSetOperation prints INTERSECT ALL and EXCEPT ALL without them: numbering the copies of each row makes bags sets.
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
		arm.scope[copyNumber] = atom("row_number() OVER (" + partitionBy(keys) + ")")
		p.release(arm)
		b.arms = append(b.arms, arm)
	}
	b.operator = strings.TrimSuffix(b.operator, " ALL")
	b = p.wrapColumns(b, append(slices.Clone(columns), copyNumber))
	b.columns = columns
	return b
}
