package random

import (
	"slices"
	"strings"
)

func ofKind(columns []column, k kind) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.kind != k })
}

func (q *writer) literal(k kind) string { return q.word(values[k]...) }

// term gives a column of a kind, or a constant if there is none.
func (q *writer) term(k kind, columns []column) string {
	if fit := ofKind(columns, k); len(fit) > 0 {
		return pick(q.dice, fit).name
	}
	if k == date && !q.portable {
		return "DATE " + q.literal(k)
	} else if k == date {
		return "date(" + q.literal(k) + ")"
	}
	return q.literal(k)
}

func (q *writer) value(k kind, s scope) string {
	columns := s.own
	if q.chance(10) {
		columns = s.all()
	}
	x, y := q.term(k, columns), q.term(k, columns)
	if k == ratio || q.chance(75) {
		return x
	}
	forms := []string{
		"coalesce(" + x + ", " + q.word(y, q.literal(k)) + ")",
		"nullif(" + x + ", " + y + ")",
		"CASE WHEN " + q.condition(s, 0) + " THEN " + x + q.word("", " ELSE "+y, " ELSE "+q.literal(k)) + " END",
		q.term(k, nil),
	}
	switch k {
	case integer:
		forms = append(forms, "("+x+q.word(" + ", " - ", " * ")+q.word(y, "1", "2")+")", "("+x+q.word(" / 2", " % 3")+")", "abs("+x+")")
	case money:
		forms = append(forms, "("+x+q.word(" + ", " - ", " * ")+q.term(integer, columns)+")")
	case text:
		forms = append(forms, "("+x+" || "+y+")", "substr("+x+", 1, 1)")
	}
	return q.word(forms...)
}

func (q *writer) aggregate(k kind, own []column) string {
	s := scope{own: own}
	function, argument := q.word("min", "max"), k
	switch {
	case k == ratio:
		function, argument = "avg", pick(q.dice, []kind{integer, money})
	case k == integer && q.chance(40):
		function, argument = "count", q.kind()
	case (k == integer || k == money) && q.chance(60):
		function = "sum"
	}
	// An argument that reads only outer columns would make this an aggregate of the outer block; these read none.
	call := function + "(" + q.word("", "", "", "", "DISTINCT ") + q.value(argument, s) + ")"
	if function == "count" && q.chance(50) {
		call = "count(*)"
	}
	if q.chance(12) {
		call += " FILTER (WHERE " + q.condition(s, 1) + ")"
	}
	// A sum of bigints is a numeric, which would divide differently.
	if function == "sum" && k == integer && slices.ContainsFunc(own, isComputed) {
		call = "CAST(" + call + " AS integer)"
	}
	return call
}

func isComputed(c column) bool { return strings.Contains(c.name, ".v") }

func (q *writer) window(s scope) string {
	function := q.word("rank()", "dense_rank()", "count(*)", "max("+q.term(integer, s.own)+")")
	return function + " OVER (" + q.word("", "PARTITION BY "+pick(q.dice, s.own).name+" ") +
		"ORDER BY " + pick(q.dice, s.own).name + q.direction() + ")"
}

func (q *writer) comparison() string {
	return q.word(" = ", " = ", " <> ", " < ", " <= ", " > ", " >= ")
}

// equality ties two relations, most often as a foreign key does.
func (q *writer) equality(left, right []column) string {
	named := func(columns []column, name string) []column {
		return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return !strings.HasSuffix(c.name, name) })
	}
	ends := pick(q.dice, [][2]string{{".id", ".ref"}, {".id", ".ref"}, {".ref", ".id"}, {".ref", ".id"}, {".id", ".id"}, {".ref", ".ref"}})
	l, r := named(left, ends[0]), named(right, ends[1])
	if len(l) == 0 || len(r) == 0 || q.chance(35) {
		k := q.kind()
		if len(ofKind(left, k)) == 0 || len(ofKind(right, k)) == 0 {
			k = integer
		}
		return q.term(k, left) + " = " + q.term(k, right)
	}
	return pick(q.dice, l).name + " = " + pick(q.dice, r).name
}

// link gives a condition on two relations.
func (q *writer) link(left, right []column) string {
	switch roll := q.IntN(100); {
	case roll < 8:
		return q.value(integer, scope{own: left}) + q.comparison() + q.value(integer, scope{own: right})
	case roll < 12:
		return "(" + q.equality(left, right) + " OR " + q.equality(left, right) + ")"
	case roll < 15:
		return "(" + q.term(integer, left) + " IS NOT DISTINCT FROM " + q.term(integer, right) + ")"
	case roll < 25:
		return q.equality(left, right) + " AND " + q.term(integer, left) + q.comparison() + q.term(integer, right)
	}
	return q.equality(left, right)
}

func (q *writer) condition(s scope, depth int) string {
	if depth > 0 && q.chance(35) {
		x, y := q.condition(s, depth-1), q.condition(s, depth-1)
		return q.word("("+x+" OR "+y+")", "("+x+" OR "+y+")", "("+x+" AND "+y+")", "NOT ("+x+")",
			"(("+x+")"+q.word(" IS NOT TRUE", " IS FALSE", " IS NULL")+")",
			"("+x+" AND "+y+" OR "+x+" AND "+q.condition(s, 0)+")")
	}
	c := pick(q.dice, s.own)
	if q.chance(10) {
		c = pick(q.dice, s.all())
	}
	not := q.word("", "", " NOT")
	switch roll := q.IntN(100); {
	case roll < 12:
		return c.name + q.word(" IS NULL", " IS NOT NULL")
	case roll < 24:
		return c.name + not + " IN (" + strings.Join(some(q.dice, values[c.kind], 1+q.IntN(4)), ", ") + q.word("", "", "", ", NULL") + ")"
	case roll < 32:
		return c.name + not + " BETWEEN " + q.word(values[c.kind][:3]...) + " AND " + q.literal(c.kind)
	case roll < 36:
		return "(" + c.name + " IS" + not + " DISTINCT FROM " + q.value(c.kind, s) + ")"
	case roll < 50 && c.kind == text:
		return c.name + not + " LIKE " + q.word("'a%'", "'%b'", "'_'", "'%'")
	case roll < 60:
		return q.value(c.kind, s) + q.comparison() + q.value(c.kind, s)
	}
	return c.name + q.comparison() + q.literal(c.kind)
}

// correlation gives the columns that a subquery may read from around it: often none.
func (q *writer) correlation(s scope, percent int) []column {
	if q.chance(percent) {
		return s.all()
	}
	return nil
}

func (q *writer) subqueryTest(s scope) string {
	k, not := q.kind(), q.word("", "NOT ")
	switch roll := q.IntN(100); {
	case roll < 35:
		return not + "EXISTS (" + q.query([]kind{integer}, q.correlation(s, 90)) + ")"
	case roll < 42:
		return "(" + q.term(integer, s.own) + ", " + q.term(k, s.own) + ") " + not + "IN (" + q.query([]kind{integer, k}, q.correlation(s, 30)) + ")"
	case roll < 55 && !q.portable:
		return q.value(k, s) + q.comparison() + q.word("ANY", "ALL") + " (" + q.query([]kind{k}, q.correlation(s, 40)) + ")"
	case roll < 75:
		return q.value(k, s) + " " + not + "IN (" + q.query([]kind{k}, q.correlation(s, 40)) + ")"
	case roll < 80:
		return q.term(integer, s.own) + q.comparison() + q.subqueryValue(ratio, s)
	}
	return q.value(k, s) + q.comparison() + q.subqueryValue(k, s)
}

// subqueryValue gives a subquery of at most one row, or a test of one as a number.
func (q *writer) subqueryValue(k kind, s scope) string {
	switch roll := q.IntN(100); {
	case roll < 20 && k == integer && len(s.own) > 0:
		return "CASE (" + q.subqueryTest(s) + ") WHEN TRUE THEN 1 WHEN FALSE THEN 0 END"
	case roll < 35:
		return "(" + q.unordered([]kind{k}, q.correlation(s, 70)) + q.order(1) + " LIMIT 1)"
	case roll < 45:
		t := q.tables[q.IntN(2)]
		from, columns := q.use(t.name, t.columns)
		return "(SELECT " + q.value(k, scope{own: columns}) + " FROM " + from + " WHERE " + columns[0].name + " = " + q.term(integer, s.own) + ")"
	}
	return "(" + q.grouped([]kind{k}, q.correlation(s, 70), 0) + ")"
}
