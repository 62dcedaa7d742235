package sqlgen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// withList prints the WITH queries at the top of a tree, and gives the tree under them.
func (p *printer) withList(root *algebra.Rel) (string, *algebra.Rel) {
	var chain []*algebra.Rel
	for ; root.Op == algebra.With; root = root.Inputs[0].Representative() {
		chain = append(chain, root)
	}
	if chain == nil {
		return "", root
	}
	p.needs(dialect.With, "WITH")
	keyword, taken := "WITH ", map[string]int{}
	if slices.ContainsFunc(chain, func(r *algebra.Rel) bool { return r.Inputs[1].Representative().Op.IsRecursive() }) {
		p.needs(dialect.Recursive, "WITH RECURSIVE")
		keyword = "WITH RECURSIVE "
	}
	queries := make([]string, len(chain))
	for i, r := range chain {
		// A name must hide nothing that is read where it is in force.
		hidden := map[string]int{}
		if p.takeTableNames(r.Inputs[0], hidden); keyword != "WITH " {
			p.takeTableNames(chain[0], hidden)
		}
		for name := range taken {
			hidden[name] = 1
		}
		table := &Table{Name: claim(hidden, r.Name().Name)}
		taken[strings.ToLower(table.Name)] = 1
		queries[i] = p.withQuery(r, table)
	}
	return keyword + strings.Join(queries, ", ") + newline, root
}

func (p *printer) withQuery(r *algebra.Rel, table *Table) string {
	names := map[string]int{}
	for i, ref := range r.Subs[1] {
		name := r.Named().Query.Output[i].Name
		if name == unnamed {
			name = "expr"
		}
		table.Columns = append(table.Columns, algebra.Output{Name: claim(names, name), Column: ref.Column})
	}
	if p.named == nil {
		p.named = map[*algebra.Column]*Table{}
	}
	head, query := p.Dialect.QuoteName(table.Name)+" AS ", r.Inputs[1].Representative()
	if hint := r.Named().Hint; hint != "" && p.native {
		head += hint + " "
	}
	if p.named[r.Name()] = table; query.Op.IsRecursive() {
		p.named[query.Name()] = table
		return head + nested(p.recursion(query, table.Columns))
	}
	return head + nested(p.statement(query, table.Columns))
}

func (p *printer) recursion(r *algebra.Rel, outputs []algebra.Output) string {
	b, need := newBlock(), r.ColumnSet()
	if b.operator, b.columns = unionAll, columnsOf(r.Subs[1]); r.Op == algebra.RecursiveUnion {
		b.operator, b.distinct = union, true
	}
	for i, input := range r.Inputs {
		arm := p.build(input, need)
		if !arm.covers(need) || !arm.sortedByShown(need) || !p.has(dialect.NestedSetOperations) && !p.standsBare(arm, b.operator, i) {
			arm = p.wrap(arm, need)
		}
		p.release(arm)
		b.arms = append(b.arms, arm)
	}
	return p.render(b, outputs)
}

// withScan reads a WITH query. One that is defined outside what is printed has the names that its author gave it.
func (p *printer) withScan(r *algebra.Rel) *block {
	name, columns := r.Name().Name, r.Named().Query.Output
	if table := p.named[r.Name()]; table != nil {
		name, columns = table.Name, table.Columns
	}
	outputs := make([]algebra.Output, len(r.Subs[0]))
	for i, ref := range r.Subs[0] {
		outputs[i] = algebra.Output{Name: columns[i].Name, Column: ref.Column}
	}
	b := p.derived(p.Dialect.QuoteName(name), cmp.Or(qualifier(columnsOf(r.Subs[0])), name), outputs)
	b.from[0].columns = outputs
	return b
}

// nestedWith prints a WITH that is not at the top of a statement, as a derived table.
func (p *printer) nestedWith(r *algebra.Rel, need algebra.ColSet) *block {
	columns := columnsOf(r.Columns().Within(need))
	outputs := p.nameColumns(columns)
	text := nested(p.statement(r, outputs))
	if !p.has(dialect.CorrelatedTables) && readsLevels(text, len(p.outer)) {
		p.refuse("a derived table that reads an outer query")
	}
	return p.derived(text, qualifier(columns), outputs)
}
