package sqlgen

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// This file prints functions that give rows, and rows as values. Only PostgreSQL has them.

func (p *printer) mustBeNative(call *algebra.Scalar) {
	if !p.native {
		p.refuse(describe(call, call.Args) + ", as rows,")
	}
}

func (p *printer) functionScan(r *algebra.Rel) *block {
	calls, columns := make([]expr, len(r.Subs[1])), columnsOf(r.Columns())
	for i, call := range r.Subs[1] {
		if p.mustBeNative(call); call.Op == algebra.Const {
			p.fail("the rules have made a constant of a function in FROM")
		}
		calls[i] = p.in(newBlock(), call)
	}
	outputs, defines := p.nameColumns(columns), r.Subs[1][0].NeedsColumnList()
	if defines { // the function finds its fields by these names
		taken := map[string]int{}
		for i, c := range columns {
			if outputs[i].Name = c.Name; i >= len(r.Subs[0]) {
				outputs[i].Name = claim(taken, c.Name)
			}
			taken[strings.ToLower(c.Name)] = 1
		}
	}
	names, definitions := make([]string, len(outputs)), make([]string, len(r.Subs[0]))
	for i, output := range outputs {
		if names[i] = p.Dialect.QuoteName(output.Name); i < len(definitions) {
			definitions[i] = names[i] + " " + p.typeName(output.Column.Type)
		}
	}
	text := calls[0].text
	switch {
	case defines && len(r.Subs[2]) == 0:
		names = definitions
	case defines:
		text = "ROWS FROM (" + text + " AS (" + strings.Join(definitions, ", ") + "))"
	case len(calls) > 1:
		text = "ROWS FROM (" + commas(calls) + ")"
	}
	if len(r.Subs[2]) > 0 {
		text += " WITH ORDINALITY"
	}
	b := p.derived(text, qualifier(columns), outputs)
	b.from[0].text += " (" + strings.Join(names, ", ") + ")"
	return b
}

// projectSet prints its functions in the select list of a derived table, since no other clause may repeat them, and
// one that is not shown would not multiply the rows.
func (p *printer) projectSet(r *algebra.Rel, need algebra.ColSet) *block {
	items, order := r.Subs[0], p.orderOf(r)
	below := need.Union(items.Reads())
	b := p.build(r.Inputs[0], below)
	if !b.open() || b.repeats(items) {
		b = p.wrap(b, below)
	}
	for _, item := range items {
		p.mustBeNative(item.Body())
		b.add(item.Column, p.in(b, item.Body()))
	}
	if order.Reads().SubsetOf(below) {
		b.order = order
	}
	return p.wrap(b, need.Union(items.Defined()))
}

// syntax prints a construct that has its own SQL.
func (p *printer) syntax(x *algebra.Scalar) expr {
	pieces := strings.Split(withoutMarks(x.Name), algebra.Hole)
	if !p.native {
		return p.refuse(strings.Join(pieces, "…"))
	}
	p.mustHaveTypes(x)
	text := pieces[0]
	for i, arg := range x.Args {
		e, after := p.typed(arg), pieces[i+1]
		if before, enclosed := strings.CutSuffix(text, "("); enclosed && before == "" && e.plain && !strings.HasPrefix(after, ").") {
			text, after = before, after[1:]
		}
		text += e.text + after
	}
	if x.Type == algebra.Boolean {
		return expr{text: text, prec: precCompare}
	}
	return atom(text)
}

func (p *printer) mustHaveTypes(x *algebra.Scalar) {
	if t, found := p.absentAmong(append(slices.Clip(x.Args), x)...); found {
		p.refuse("this use of the type " + t.String())
	}
}

// wholeRow prints the name of the table in FROM that has just those fields, or else puts the row together.
func (p *printer) wholeRow(x *algebra.Scalar) expr {
	if !p.native {
		return p.refuse("a row as a value")
	}
	p.mustHaveTypes(x)
	names, fields := strings.Split(x.Name, algebra.Hole), make([]expr, len(x.Args))
	for i, arg := range x.Args {
		fields[i] = p.typed(arg)
	}
	if p.columnName != nil {
		for i := range fields {
			fields[i].text = `"` + strings.ReplaceAll(withoutMarks(names[i]), `"`, `""`) + `"` + " => " + fields[i].text
		}
		return call(x.Op.Name, fields...)
	}
	if from := wholeOf(fields, names); from != nil && (from.table != nil) == x.Type.Entry().Declared {
		return cast(atom(from.alias+".*"), x.Type.String()) // the bare name may be a column's too
	} else if x.Type.Entry().Declared {
		return cast(call("ROW", fields...), x.Type.String())
	}
	for i := range fields {
		fields[i].text += " AS " + p.Dialect.QuoteName(names[i])
	}
	b := newBlock()
	alias := p.alias(b, "whole")
	p.release(b)
	p.seen |= hasSubquery
	return atom("(SELECT CAST(" + alias + ".* AS record) FROM (SELECT " + commas(fields) + ")" + p.asKeyword() + alias + ")")
}

// wholeOf gives the table in FROM of which some expressions are all the columns, in order and under some names; or nil.
func wholeOf(es []expr, names []string) *source {
	if len(es) == 0 || es[0].from == nil || len(es[0].from.columns) != len(es) {
		return nil
	}
	for i, e := range es {
		if own := es[0].from.columns[i].Name; e.from != es[0].from || e.name != own || names[i] != own {
			return nil
		}
	}
	return es[0].from
}
