package sqlgen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

func (p *printer) table(r *algebra.Rel, need algebra.ColSet) *block {
	table := r.Source.Table
	name := []string{cmp.Or(table.Schema, r.Source.Schema), table.Name}
	if p.Splice != nil {
		name[0] = r.Source.Schema
	}
	outputs := make([]algebra.Output, 0, 4)
	expose := func(position int) {
		if c := r.Source.Columns[position]; need.Has(c) {
			outputs = append(outputs, algebra.Output{Name: table.Columns[position].Name, Column: c})
		}
	}
	if r.Fragment == nil {
		for position := range table.Columns {
			expose(position)
		}
		for _, ref := range algebra.Refs(r.Source.System).Within(need) {
			outputs = append(outputs, algebra.Output{Name: ref.Column.Name, Column: ref.Column})
		}
	} else {
		for _, position := range r.Fragment.Columns {
			expose(position)
		}
		if name = r.Fragment.StoredAs; len(name) == 0 {
			name = []string{r.Fragment.Name}
		}
	}
	alias := r.Source.Alias
	if alias == "" {
		alias = table.Name
	}
	b := p.derived(p.Dialect.TableName(name...), alias, outputs)
	if r.Fragment == nil {
		b.from[0].table = r.Source
		for _, c := range table.Columns {
			b.from[0].columns = append(b.from[0].columns, algebra.Output{Name: c.Name})
		}
	}
	if r.Source.Only && p.native {
		b.from[0].text = "ONLY " + b.from[0].text
	} else if r.Source.Only || len(r.Source.System) > 0 && !p.native {
		p.refuse("ONLY, FOR UPDATE or a system column")
	}
	if index := p.indexes[r]; index != "" {
		b.from[0].text += strings.TrimRight(" "+p.form("use_index", p.Dialect.QuoteName(index)), " ")
		delete(p.indexes, r)
	}
	if p.Form != nil && r.Fragment != nil {
		for _, c := range b.columns {
			if form := p.Form(r.Fragment, r.Source.Position(c)); form != Own {
				b.scope[c] = p.readForeign(b.scope[c], c.Type, form)
			}
		}
	}
	return b
}

// readForeign gives a column that others wrote in the form that we would have stored.
func (p *printer) readForeign(column expr, t algebra.Type, form Form) expr {
	line := p.find(dialect.Call{Key: dialect.Key{Kind: dialect.Read}, Args: algebra.List{valueOf(t)}})
	if line != nil && line.Withdrawn {
		return p.refuse("reading a column of type " + t.String() + " that others wrote")
	} else if line == nil || p.template(line).IsIdentity() {
		return column
	}
	e := p.around(line, column, t)
	e.plain = true // it is NULL where the column is, as on the padded side of an outer join
	if line.Modes&dialect.Indexed != 0 || p.template(line).OnlyCollates() {
		e.stored, e.narrow = column.text, form == Narrow
	}
	return e
}

// noteIndex remembers the index through which a physical operator reads a scan below it.
func (p *printer) noteIndex(r *algebra.Rel) {
	if !p.FixedOrder || p.IndexName == nil || r.Op.Method == nil {
		return
	}
	scan := r.Stored()
	if probes := r.Op.Method.Probes; probes >= 0 && probes < len(r.Inputs) {
		scan = r.Inputs[probes].Stored()
	}
	for i, sub := range r.Op.Subscripts {
		if scan == nil || sub.Role != algebra.IndexNames || len(r.Subs[i]) != 1 {
			continue
		}
		if index := scan.Fragment.Index(r.Subs[i][0].Name); index != nil {
			if p.indexes == nil {
				p.indexes = map[*algebra.Rel]string{}
			}
			p.indexes[scan] = p.IndexName(scan.Fragment, index)
		}
	}
}

func (p *printer) temporary(table *Table, need algebra.ColSet) *block {
	var outputs []algebra.Output
	for _, output := range table.Columns {
		if need.Has(output.Column) {
			outputs = append(outputs, output)
		}
	}
	return p.derived(cmp.Or(table.Query, p.Dialect.QuoteName(table.Name)), table.Name, outputs)
}

// values prints values and empty. One row, or none, needs no FROM.
func (p *printer) values(r *algebra.Rel) *block {
	columns, rows := columnsOf(r.Subs[0]), r.Subs[1]
	none := newBlock()
	if len(rows) <= 1 {
		b := newBlock()
		for i, c := range columns {
			x := algebra.Null(c.Type)
			if len(rows) == 1 {
				x = rows[0].Args[i]
			}
			b.add(c, p.value(none, x, c))
			b.volatile = b.volatile || x.IsVolatile()
		}
		if len(rows) == 0 {
			b.where = []condition{{expr: truth(false)}}
		}
		return b
	}
	_, numbered := p.file.Statement("values_column")
	if !p.has(dialect.Values) || !p.has(dialect.ColumnAliases) && !numbered ||
		!rows.Reads().IsEmpty() && (numbered || !p.has(dialect.CorrelatedTables)) { // a bare column would lend its name
		return p.setOperation(unionOfRows(r), r.ColumnSet())
	}
	tuples := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]expr, len(columns))
		for j, c := range columns {
			cells[j] = p.value(none, row.Args[j], c)
		}
		if len(cells) == 0 {
			cells = []expr{atom("1")}
		}
		tuples[i] = "(" + commas(cells) + ")"
	}
	outputs := p.nameColumns(columns)
	names := make([]string, len(outputs))
	for i := range outputs {
		if numbered {
			outputs[i].Name = p.form("values_column", strconv.Itoa(i+1))
		}
		names[i] = p.Dialect.QuoteName(outputs[i].Name)
	}
	b := p.derived("(VALUES"+commaList(tuples)+")", qualifier(columns), outputs)
	if !numbered && len(names) > 0 {
		b.from[0].text += " (" + strings.Join(names, ", ") + ")"
	}
	return b
}

// unionOfRows spells out values as a SELECT for each row.
func unionOfRows(r *algebra.Rel) *algebra.Rel {
	var arms []*algebra.Rel
	for row := range slices.Chunk(r.Subs[1], 1) {
		arms = append(arms, algebra.New(algebra.Values, algebra.Subs{r.Subs[0], row}))
	}
	return algebra.New(algebra.UnionAll, algebra.Subs{}, arms...)
}

func columnsOf(items algebra.List) []*algebra.Column {
	columns := make([]*algebra.Column, len(items))
	for i, item := range items {
		columns[i] = item.Column
	}
	return columns
}
