package sqlgen

import (
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

func (p *printer) table(r *algebra.Rel, need algebra.ColSet) *block {
	table := r.Source.Table
	name := []string{table.Schema, table.Name}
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
	if index := p.indexes[r]; index != "" {
		b.from[0].text += " INDEXED BY " + p.Dialect.QuoteName(index)
		delete(p.indexes, r)
	}
	return b
}

// noteIndex remembers the index through which a physical operator reads a scan below it.
func (p *printer) noteIndex(r *algebra.Rel) {
	if !p.FixedOrder || p.Dialect != SQLite || p.IndexName == nil || r.Op.Method == nil {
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
	return p.derived(p.Dialect.QuoteName(table.Name), table.Name, outputs)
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
	tuples := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]expr, len(columns))
		for j, c := range columns {
			cells[j] = p.value(none, row.Args[j], c)
			if p.Dialect == SQLite && readsOutside(cells[j]) {
				cells[j].text = "+" + cells[j].at(precAtom) // a bare column would lend the result its name
			}
		}
		if len(cells) == 0 {
			cells = []expr{atom("1")}
		}
		tuples[i] = "(" + commas(cells) + ")"
	}
	outputs := p.nameColumns(columns)
	names := make([]string, len(outputs))
	for i := range outputs {
		if p.Dialect == SQLite {
			outputs[i].Name = "column" + strconv.Itoa(i+1)
		}
		names[i] = QuoteName(outputs[i].Name)
	}
	b := p.derived("(VALUES"+commaList(tuples)+")", qualifier(columns), outputs)
	if p.Dialect == PostgreSQL && len(names) > 0 {
		b.from[0].text += " (" + strings.Join(names, ", ") + ")"
	}
	return b
}

func columnsOf(items algebra.List) []*algebra.Column {
	columns := make([]*algebra.Column, len(items))
	for i, item := range items {
		columns[i] = item.Column
	}
	return columns
}
