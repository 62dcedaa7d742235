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
	if slices.ContainsFunc(chain, p.namesRecursion) {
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

// namesRecursion reports whether a WITH query is a recursive union, with the same columns in the same order.
func (p *printer) namesRecursion(r *algebra.Rel) bool {
	query := r.Inputs[1].Representative()
	return query.Op.IsRecursive() && query.Subs[1].Equal(r.Subs[1]) && p.stored(r.Inputs[1]) == nil
}

// materialization gives the keyword that says how a WITH query is computed, where that shows in the result.
func (p *printer) materialization(r *algebra.Rel) string {
	switch keyword := p.form("materialized"); {
	case p.native: // it has the author's meaning as it was written
		return r.Named().Hint
	case r.Inputs[1].Representative().Op.IsRecursive() && !callsVolatile(r.Inputs[1]):
		return p.form("lazy_recursion")
	case !r.Inputs[1].Nondeterministic():
		return ""
	case keyword == "" && r.Rereads():
		return p.refuse("a second reading of a WITH query whose rows may differ each time").text
	default:
		return keyword
	}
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
	if hint := p.materialization(r); hint != "" {
		head += hint + " "
	}
	if p.named[r.Name()] = table; p.namesRecursion(r) {
		return head + nested(p.recursion(query, table))
	}
	return head + nested(p.statement(query, table.Columns))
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
	b.from[0].columns, b.from[0].named = outputs, r.Name()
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
