package random

import (
	"fmt"
	"slices"
	"strings"
)

// Query is the text of a query.
type Query struct {
	SQL string
	// Ordered says that the order of its rows is defined.
	Ordered bool
}

// writer makes one query.
type writer struct {
	*World
	portable bool
	// budget is how many more tables the query may read, give or take the one that each block needs.
	budget  int
	aliases int
	// common is the WITH query, if there is one.
	common []column
}

// scope is the columns that an expression may read: its block's, and those of the blocks around it.
type scope struct{ own, outer []column }

func (s scope) all() []column { return slices.Concat(s.own, s.outer) }

// Query gives the world's next query. A portable one means in SQLite what it means in PostgreSQL.
func (w *World) Query(portable bool) Query {
	q := &writer{World: w, portable: portable, budget: max(1+w.IntN(4), w.Joined)}
	with := ""
	if w.chance(8) {
		kinds := q.kinds()
		with = "WITH w AS (" + q.query(kinds, nil) + ") "
		q.common, q.budget = outputs(kinds), q.budget+2
	}
	kinds := q.kinds()
	if w.chance(10) {
		kinds = append(kinds, ratio)
	}
	body := with + q.unordered(kinds, nil)
	if w.chance(30) {
		return Query{body + q.order(len(kinds)) + w.word("", q.limit(), q.limit()), true}
	}
	return Query{SQL: body}
}

func (q *writer) kinds() []kind {
	kinds := []kind{integer}
	for range q.IntN(4) {
		kinds = append(kinds, q.kind())
	}
	return kinds
}

func (q *writer) kind() kind {
	return pick(q.dice, []kind{integer, integer, integer, integer, integer, text, date, money})
}

func outputs(kinds []kind) []column {
	columns := make([]column, len(kinds))
	for i, k := range kinds {
		columns[i] = column{name: fmt.Sprintf("v%d", i+1), kind: k}
	}
	return columns
}

func (q *writer) alias() string {
	q.aliases++
	return fmt.Sprintf("t%d", q.aliases)
}

// order sorts by every output, so that rows that tie are alike.
func (q *writer) order(width int) string {
	var keys []string
	for _, i := range q.Perm(width) {
		keys = append(keys, fmt.Sprint(i+1)+q.direction())
	}
	return " ORDER BY " + strings.Join(keys, ", ")
}

func (q *writer) direction() string {
	if !q.portable && q.chance(60) {
		return q.word("", " DESC")
	}
	return q.word("", " DESC") + q.word(" NULLS FIRST", " NULLS LAST")
}

func (q *writer) limit() string {
	return " LIMIT " + q.word("0", "1", "1", "2", "3", "3", "5", "8") + q.word("", "", " OFFSET 1", " OFFSET 3")
}

// query gives a query to nest, whose outputs are v1, v2 and so on.
func (q *writer) query(kinds []kind, outer []column) string {
	body := q.unordered(kinds, outer)
	if q.chance(12) {
		body += q.order(len(kinds)) + q.limit()
	}
	return body
}

func (q *writer) unordered(kinds []kind, outer []column) string {
	if q.budget < 2 || !q.chance(18) {
		return q.block(kinds, outer)
	}
	operators := []string{"UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT"}
	if !q.portable {
		operators = append(operators, "INTERSECT ALL", "EXCEPT ALL")
	}
	q.budget--
	left := q.block(kinds, outer)
	q.budget++
	return left + " " + q.word(operators...) + " " + q.block(kinds, outer)
}

func (q *writer) block(kinds []kind, outer []column) string {
	if q.chance(30) {
		return q.grouped(kinds, outer, q.IntN(3))
	}
	from, s := q.fromWhere(outer)
	items := make([]string, len(kinds))
	for i, k := range kinds {
		switch {
		case q.budget > 0 && q.chance(20):
			items[i] = q.subqueryValue(k, s)
		case k == integer && q.chance(5):
			items[i] = q.window(scope{own: s.own})
		default:
			items[i] = q.value(k, s)
		}
	}
	return q.word("SELECT ", "SELECT ", "SELECT ", "SELECT ", "SELECT DISTINCT ") + named(items) + from
}

func named(items []string) string {
	for i := range items {
		items[i] += fmt.Sprintf(" AS v%d", i+1)
	}
	return strings.Join(items, ", ")
}

// grouped gives a block with aggregates. With no keys it has at most one row.
func (q *writer) grouped(kinds []kind, outer []column, keyCount int) string {
	from, s := q.fromWhere(outer)
	keys := some(q.dice, s.own, keyCount)
	if keyCount > 0 && q.chance(30) {
		keys = s.own[q.IntN(min(2, len(s.own))):][:1] // an id or a ref, which fragments tend to follow
	}
	items := make([]string, len(kinds))
	for i, k := range kinds {
		if fit := ofKind(keys, k); len(fit) > 0 && q.chance(50) {
			items[i] = pick(q.dice, fit).name
		} else {
			items[i] = q.aggregate(k, s.own)
		}
	}
	body, list := "SELECT "+named(items)+from, strings.Join(names(keys), ", ")
	if len(keys) > 0 && !q.portable && q.chance(10) {
		body += " GROUP BY " + q.word("ROLLUP", "CUBE") + " (" + list + ")"
	} else if len(keys) > 0 {
		body += " GROUP BY " + list
	}
	if q.chance(30) {
		results := append(slices.Clone(keys), column{name: q.aggregate(integer, s.own)})
		body += " HAVING " + q.condition(scope{own: results}, 1)
		if q.budget > 0 && q.chance(30) {
			body += " AND " + q.aggregate(integer, s.own) + q.comparison() + q.subqueryValue(integer, scope{own: keys})
		}
	}
	return body
}

func (q *writer) fromWhere(outer []column) (string, scope) {
	from, own := q.from(outer)
	s := scope{own, outer}
	var conjuncts []string
	if q.budget > 0 && q.chance(15) {
		other, columns := q.relation(outer)
		from, conjuncts = from+", "+other, append(conjuncts, q.link(own, columns))
		s.own = slices.Concat(own, columns)
	}
	if len(outer) > 0 && q.chance(85) {
		conjuncts = append(conjuncts, q.link(outer, s.own))
	}
	for range pick(q.dice, []int{0, 0, 1, 1, 1, 2}) {
		conjuncts = append(conjuncts, q.condition(s, 2))
	}
	for q.budget > 0 && q.chance(55) {
		test := q.subqueryTest(s)
		if q.chance(20) {
			test = "(" + test + " OR " + q.condition(s, 0) + ")"
		}
		conjuncts = append(conjuncts, test)
	}
	if len(conjuncts) > 0 {
		from += " WHERE " + strings.Join(conjuncts, " AND ")
	}
	return " FROM " + from, s
}

func (q *writer) from(outer []column) (string, []column) {
	from, columns := q.relation(outer)
	for q.budget > 0 && (q.chance(50) || q.Joined > 0) {
		join := q.word(" JOIN ", " JOIN ", " JOIN ", " JOIN ", " LEFT JOIN ", " LEFT JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ")
		var right string
		var added []column
		on := ""
		switch {
		case !q.portable && (join == " JOIN " || join == " LEFT JOIN ") && q.chance(10):
			right, added = q.derived(slices.Concat(columns, outer))
			right, on = "LATERAL "+right, q.word("TRUE", q.link(columns, added))
		case q.budget > 1 && q.chance(20):
			first, second := pick(q.dice, q.tables), pick(q.dice, q.tables)
			a, aColumns := q.use(first.name, first.columns)
			b, bColumns := q.use(second.name, second.columns)
			right = "(" + a + q.word(" JOIN ", " LEFT JOIN ") + b + " ON " + q.link(aColumns, bColumns) + ")"
			added = slices.Concat(aColumns, bColumns)
		default:
			right, added = q.relation(outer)
		}
		both := slices.Concat(columns, added)
		if join == " FULL JOIN " { // PostgreSQL wants an equality here
			on = q.equality(columns, added)
		} else if on == "" {
			on = q.link(columns, added)
		}
		if q.chance(25) {
			on += " AND " + q.condition(scope{own: both}, 1)
		}
		from, columns = from+join+right+" ON "+on, both
	}
	return from, columns
}

func (q *writer) relation(outer []column) (string, []column) {
	switch {
	case q.common != nil && q.chance(60):
		return q.use("w", q.common)
	case q.budget > 0 && q.aliases < 6 && q.chance(18):
		if !q.chance(20) {
			outer = nil
		}
		return q.derived(outer)
	}
	t := pick(q.dice, q.tables)
	return q.use(t.name, t.columns)
}

func (q *writer) derived(outer []column) (string, []column) {
	kinds := q.kinds()
	body := q.query(kinds, outer)
	q.budget++
	return q.use("("+body+")", outputs(kinds))
}

func (q *writer) use(relation string, columns []column) (string, []column) {
	q.budget--
	alias, qualified := q.alias(), slices.Clone(columns)
	for i := range qualified {
		qualified[i].name = alias + "." + qualified[i].name
	}
	return relation + " " + alias, qualified
}
