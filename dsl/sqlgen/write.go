package sqlgen

import (
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// writer prints the clauses of an INSERT, UPDATE, DELETE or MERGE.
type writer struct {
	*printer
	*algebra.Rel
	// row has the columns that its clauses may read.
	row *block
}

func (p *printer) write(r *algebra.Rel, outputs []algebra.Output) string {
	if !p.native {
		return p.refuse("a statement that changes data").text
	}
	w := &writer{printer: p, Rel: r, row: newBlock()}
	var text string
	switch r.Op {
	case algebra.Insert:
		text = w.insert()
	case algebra.Merge:
		text = w.merge()
	default:
		text = w.change()
	}
	if len(outputs) > 0 {
		items := make([]string, len(outputs))
		for i, output := range outputs {
			e := w.value(r.Inputs[2], output.Column.Ref())
			if items[i] = e.text; output.Name != "" && output.Name != e.name {
				items[i] += " AS " + p.Dialect.QuoteName(output.Name)
			}
		}
		text += newline + "RETURNING" + commaList(items)
	}
	p.release(w.row)
	return text
}

// value prints an expression over the row, whose subqueries are in a tree of one row.
func (w *writer) value(subqueries *algebra.Rel, x *algebra.Scalar) expr {
	if !x.Reads().Intersects(subqueries.ColumnSet()) {
		return w.in(w.row, x)
	}
	w.outer = append(w.outer, w.row.scope)
	defer func() { w.outer = w.outer[:len(w.outer)-1] }()
	b := w.build(subqueries, x.Reads())
	if b.from == nil && b.where == nil && b.limit == "" && b.arms == nil && !b.grouped {
		return w.in(b, x)
	} else if !b.open() {
		b = w.wrap(b, x.Reads())
	}
	return atom(w.selectValues(b, w.in(b, x)))
}

// values prints those of an action. A literal or a parameter that has its column's type goes without a cast, so that
// the column types it, even with a domain.
func (w *writer) values(action int) []string {
	var texts []string
	for i, x := range w.Subs[1][action].Args[1:] {
		if t := w.Write.Actions[action].Types[i]; isLiteral(x) && sameBase(x.Type, t) && x.Type.Collation().Name == "" &&
			x.Type.Entry() == t.Entry() {
			texts = append(texts, w.bareLiteral(x).text)
		} else {
			texts = append(texts, w.value(w.Inputs[1], x).text)
		}
	}
	return texts
}

func (w *writer) condition(keyword string, action int) string {
	if x := w.Subs[1][action].Args[0]; !x.IsTrue() {
		return keyword + w.value(w.Inputs[1], x).text
	}
	return ""
}

func (w *writer) assignments(action int) string {
	texts := w.values(action)
	for i, target := range w.Write.Actions[action].Targets {
		texts[i] = target + " = " + texts[i]
	}
	return "SET" + commaList(texts)
}

// target puts a table's columns in the row, and gives its name with any alias.
func (w *writer) target(source *algebra.Source) string {
	table := algebra.NewGlobal(source)
	b := w.table(table, table.ColumnSet())
	maps.Copy(w.row.scope, b.scope)
	w.row.aliases = append(w.row.aliases, b.aliases...)
	return b.from[0].text
}

// change prints an UPDATE or a DELETE, whose target has to stand by itself in FROM.
func (w *writer) change() string {
	b := w.build(w.Inputs[0], w.Inputs[0].ColumnSet())
	at := slices.IndexFunc(b.from, func(s *source) bool { return s.table == w.Write.Target })
	if at < 0 || !b.simple() || b.from[at].join != "" || at+1 < len(b.from) && b.from[at+1].join != "" || b.computes(w.Inputs[0].ColumnSet(), expr.heavy) {
		return w.fail("the rules have made of this %s what its FROM cannot say", w.Op.Name).text
	}
	target := b.from[at]
	b.from, w.row = slices.Delete(b.from, at, at+1), b
	for _, c := range slices.Concat(w.Write.Target.Columns, w.Write.Target.System) {
		b.scope[c] = target.column(w.Dialect, c.Name) // not an equal one, which the write leaves as it was
	}
	text, keyword := "DELETE FROM "+target.text, "USING"
	if w.Op == algebra.Update {
		text, keyword = "UPDATE "+target.text+newline+w.assignments(0), "FROM"
	}
	for i, c := range b.where {
		if c.source != nil && c.source.join == "" {
			b.where[i].source = nil
		}
	}
	from, where := w.fromClause(b)
	if from != nil {
		text += newline + keyword + commaList(from)
	}
	if len(where) > 0 {
		text += newline + "WHERE " + w.conjunction(where)
	}
	return text
}

func (w *writer) columnList(action int) (text string) {
	a := w.Write.Actions[action]
	if a.Targets != nil {
		text = " (" + strings.Join(a.Targets, ", ") + ")"
	}
	return strings.TrimRight(text+" "+a.Overriding, " ")
}

func (w *writer) insert() string {
	actions, rows := w.Write.Actions, "DEFAULT VALUES"
	last := len(actions) - 1
	if len(w.Subs[0]) > 0 {
		outputs := make([]algebra.Output, len(w.Subs[0]))
		for i, ref := range w.Subs[0] {
			outputs[i].Column = ref.Column
		}
		rows = w.statement(w.Inputs[0], outputs)
	} else if actions[0].Targets != nil {
		var tuples []string
		for i := 0; i <= last && actions[i].Head == ""; i++ {
			tuples = append(tuples, "("+strings.Join(w.values(i), ", ")+")")
		}
		rows = "VALUES" + commaList(tuples)
	}
	delete(w.aliases, strings.ToLower(w.Write.Target.Alias)) // the verbatim parts use it
	text := "INSERT INTO " + w.target(w.Write.Target) + w.columnList(0) + newline + rows
	switch conflict := actions[last]; {
	case conflict.Head == "":
		return text
	case w.Write.Excluded == nil:
		return text + newline + conflict.Head + " DO NOTHING"
	}
	delete(w.aliases, w.Write.Excluded.Alias)
	w.target(w.Write.Excluded)
	return text + newline + actions[last].Head + " DO UPDATE" + newline + w.assignments(last) + w.condition(newline+"WHERE ", last)
}

func (w *writer) merge() string {
	target, need := w.target(w.Write.Target), w.Inputs[0].ColumnSet()
	b := w.build(w.Inputs[0], need)
	if len(b.from) != 1 || b.where != nil || !b.simple() || b.computes(need, anything) {
		b = w.wrap(b, need)
	}
	w.row.absorb(b)
	text := "MERGE INTO " + target + newline + "USING " + b.from[0].text + newline + "ON " + w.value(w.Inputs[1], w.Subs[1][0].Args[0]).text
	for i := 1; i < len(w.Write.Actions); i++ {
		action := w.Write.Actions[i]
		switch text += newline + action.Head + w.condition(" AND ", i) + " THEN "; {
		case action.Verb == "UPDATE":
			text += "UPDATE " + w.assignments(i)
		case action.Verb == "INSERT" && action.Targets == nil:
			text += "INSERT DEFAULT VALUES"
		case action.Verb == "INSERT":
			text += "INSERT" + w.columnList(i) + " VALUES (" + strings.Join(w.values(i), ", ") + ")"
		case action.Verb == "NOTHING":
			text += "DO NOTHING"
		default:
			text += action.Verb
		}
	}
	return text
}

// lock adds FOR UPDATE and its kin to the block that has the locked tables in its own FROM.
func (p *printer) lock(r *algebra.Rel, need algebra.ColSet) *block {
	order := p.orderOf(r)
	need = need.Union(r.Reads()).Union(order.Reads())
	b := p.build(r.Inputs[0], need)
	if !p.native {
		p.refuse("FOR UPDATE")
	}
	for _, clause := range r.Subs[0] {
		var names []string
		for _, address := range clause.Args {
			from := b.scope[address.Column].from
			if from == nil || from.table == nil || !slices.Contains(b.from, from) || b.grouped || b.windowed || b.distinct || b.limit != "" {
				p.fail("the rules have made of this query what FOR UPDATE cannot lock")
				return b
			}
			names = append(names, from.alias)
		}
		of := " OF " + strings.Join(names, ", ")
		if len(names) == len(b.from) {
			of = ""
		}
		b.lock += newline + strings.Replace(clause.Name, algebra.Hole, of, 1)
	}
	b.order = order
	return b
}
