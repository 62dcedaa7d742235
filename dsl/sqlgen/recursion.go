package sqlgen

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

const nestedRecursiveTerm = "a recursive term that does more than filter and join the latest rows"

// mustRecur refuses a recursive union that the database would not take, or would give another meaning.
func (p *printer) mustRecur(r *algebra.Rel) {
	if p.needs(dialect.Recursive, "WITH RECURSIVE"); r.SelfUse() != algebra.SelfJoined {
		p.needs(dialect.RecursiveSubqueries, nestedRecursiveTerm)
	}
}

// recursion prints the two terms of the WITH query that a table stands for.
func (p *printer) recursion(r *algebra.Rel, table *Table) string {
	p.mustRecur(r)
	operator := unionAll
	if r.Op == algebra.RecursiveUnion {
		operator = union
	}
	term := func(i int) *block {
		need := r.ColumnSet()
		b := p.build(r.Inputs[i], need)
		if !b.covers(need) || !b.sortedByShown(need) || !p.has(dialect.NestedSetOperations) && !p.standsBare(b, operator, i) ||
			i == 0 && b.arms != nil && p.form("recursive_column") != "" {
			b = p.wrap(b, need)
		}
		return b
	}
	text := func(b *block, i int, with string, outputs []algebra.Output) string {
		text := with + p.renderArm(b, outputs, operator == union)
		if with != "" || !p.standsBare(b, operator, i) {
			return nested(text)
		}
		return text
	}
	first := term(0)
	for _, c := range columnsOf(r.Subs[1]) {
		if typed := p.form("recursive_column", first.scope[c].text, p.typeName(c.Type)); typed != "" {
			first.scope[c] = expr{text: typed, prec: precAtom, traits: first.scope[c].traits}
		}
	}
	head := text(first, 0, "", table.Columns) + newline + operator + newline

	// Rules may put the latest rows where SQL does not allow them. A WITH query that reads them is allowed anywhere.
	latest, with := table, ""
	if r.SelfUse() >= algebra.SelfAggregated {
		taken := map[string]int{strings.ToLower(table.Name): 1}
		p.takeTableNames(r.Inputs[1], taken)
		latest = &Table{Name: claim(taken, "latest"), Columns: table.Columns}
		with = "WITH " + p.Dialect.QuoteName(latest.Name) + " AS " + nested("SELECT * FROM "+p.Dialect.QuoteName(table.Name)) + newline
	}
	p.named[r.Name()] = latest
	step := term(1)
	p.named[r.Name()] = table
	for _, c := range columnsOf(r.Subs[1]) {
		// PostgreSQL wants the first term's very length or scale, which a literal or a temporary table does not have.
		if e := step.scope[c]; p.native && c.Type != c.Type.Unbounded() && (p.Stored != nil || e.constant()) {
			if step.arms != nil {
				step = p.wrap(step, r.ColumnSet())
			}
			typed := cast(step.scope[c], p.typeName(c.Type))
			typed.traits = step.scope[c].traits
			step.scope[c] = typed
		}
	}
	if r.Inputs[1].Outer().Has(r.Name()) && !slices.ContainsFunc(step.from, func(s *source) bool { return s.named == r.Name() }) {
		p.needs(dialect.RecursiveSubqueries, nestedRecursiveTerm)
	}
	return head + text(step, 1, with, anonymous(table.Columns))
}

// unnamedRecursion prints a recursive union that is not all of a WITH query, as when its rows are shipped.
func (p *printer) unnamedRecursion(r *algebra.Rel, need algebra.ColSet) *block {
	rows := algebra.New(algebra.WithScan, algebra.Subs{r.Subs[1], r.Subs[0]})
	return p.nestedWith(algebra.New(algebra.With, r.Subs, rows, r), need)
}
