package sqlgen

import (
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// render closes a block with a select list. An output with no name is left unnamed.
func (p *printer) render(b *block, outputs []algebra.Output) string {
	return p.renderArm(b, outputs, false)
}

// renderArm is render for a block whose rows may be compared whole by a set operator.
func (p *printer) renderArm(b *block, outputs []algebra.Output, compared bool) string {
	p.release(b)
	var text string
	if b.arms != nil {
		text = p.renderCompound(b, outputs, compared || b.distinct)
	} else {
		text = p.renderSelect(b, outputs, compared || b.distinct)
	}
	if keys := p.orderKeys(b, outputs); keys != nil {
		text += newline + "ORDER BY" + commaList(keys)
	}
	if b.limit != "" {
		text += newline + b.limit
	}
	return text + b.lock
}

func (p *printer) renderCompound(b *block, outputs []algebra.Output, compared bool) string {
	arms := make([]string, len(b.arms))
	for i, arm := range b.arms {
		if i == 1 {
			outputs = anonymous(outputs)
		}
		arms[i] = p.renderArm(arm, outputs, compared)
		if !p.standsBare(arm, b.operator, i) {
			arms[i] = nested(arms[i])
		}
	}
	return strings.Join(arms, newline+b.operator+newline)
}

func anonymous(outputs []algebra.Output) []algebra.Output {
	outputs = slices.Clone(outputs)
	for i := range outputs {
		outputs[i].Name = ""
	}
	return outputs
}

func (p *printer) renderSelect(b *block, outputs []algebra.Output, compared bool) string {
	items, es := make([]string, len(outputs)), make([]expr, len(outputs))
	aggregates := false
	for i, output := range outputs {
		e, ok := b.scope[output.Column]
		if !ok {
			e = p.in(b, output.Column.Ref())
		}
		aggregates = aggregates || e.traits&hasAggregate != 0
		if compared {
			e = p.equated(e, output.Column.Type)
		}
		items[i], es[i] = e.text, e
		if output.Name != "" && (output.Name != e.name || !p.native && !e.plain) {
			items[i] += " AS " + p.Dialect.QuoteName(output.Name)
		}
	}
	b.limitGrowth(es)
	p.limitCopies(b)
	if p.Splice != nil && p.Splice.Stars {
		items = starred(items, es, outputs, len(b.from))
	}
	keyword := "SELECT"
	if b.distinct {
		keyword = "SELECT DISTINCT"
	}
	if len(items) > 0 {
		keyword += commaList(items)
	} else if !b.bare {
		keyword += " 1"
	}
	if b.grouped && b.groupBy == nil && !aggregates {
		// With no aggregate in sight, the block would give a row for each row of its input.
		return keyword + newline + "FROM " + p.derivable(nested("SELECT count(*)"+p.clauses(b))) + p.asKeyword() + p.alias(b, "one_row")
	}
	return keyword + p.clauses(b)
}

// clauses prints FROM to HAVING.
func (p *printer) clauses(b *block) string {
	from, where := p.fromClause(b)
	text := ""
	if from != nil {
		text = newline + "FROM" + commaList(from)
	} else if len(where) > 0 || b.having != nil {
		if table := p.form("no_table"); table != "" {
			text = newline + "FROM " + table
		}
	}
	if len(where) > 0 {
		text += newline + "WHERE " + p.conjunction(where)
	}
	if b.groupBy != nil {
		text += newline + "GROUP BY" + commaList(b.groupBy)
	}
	if b.having != nil {
		text += newline + "HAVING " + p.conjunction(b.having)
	}
	return text
}

func (p *printer) conjunction(terms []expr) string {
	if len(terms) == 1 {
		return terms[0].text
	}
	return indent + p.chain(terms, newline+"AND ", precAnd).text + outdent
}

// connected reports whether each table has a condition that joins it to those before it.
func (b *block) connected() bool {
	joined := map[*source]bool{}
	for _, c := range b.where {
		joined[c.source] = true
	}
	return !slices.ContainsFunc(b.from[1:], func(s *source) bool { return !joined[s] })
}

// fromClause gives the items between FROM's commas, and the conditions that are left for WHERE.
func (p *printer) fromClause(b *block) (from []string, where []expr) {
	if len(b.from) > 1 && (!p.has(dialect.CommaJoins) || p.Splice != nil && !p.Splice.Commas) || len(b.from) > p.file.Limit(dialect.CommaTables) && b.connected() {
		b.spellJoins()
	}
	on := map[*source][]expr{}
	where = make([]expr, 0, len(b.where))
	for _, c := range b.where {
		if c.source != nil && c.source.join != "" {
			on[c.source] = append(on[c.source], c.expr)
		} else {
			where = append(where, c.expr)
		}
	}
	for _, s := range b.from {
		if s.join == "" {
			from = append(from, s.text)
			continue
		}
		text := s.join + " " + s.text
		switch {
		case on[s] != nil:
			text += " ON " + p.connective(on[s], "AND", precAnd).text
		case s.join == innerJoin && p.form("ordered_join") != crossJoin:
			text = crossJoin + " " + s.text
		case s.join == leftJoin || s.join == fullJoin:
			text += " ON TRUE"
		}
		from[len(from)-1] += indent + newline + text + outdent
	}
	return from, where
}

// orderKeys prints ORDER BY. A key that is an output goes by its name or position, so that it is computed once.
func (p *printer) orderKeys(b *block, outputs []algebra.Output) []string {
	if b.grouped && b.groupBy == nil {
		return nil // there is one row
	}
	var keys []string
	for _, key := range b.order {
		c := key.Args[0].Column
		e := expr{}
		if b.arms == nil {
			if e = p.in(b, key.Args[0]); e.constant() {
				continue
			}
		}
		at := slices.IndexFunc(outputs, func(o algebra.Output) bool { return o.Column == c })
		// Some databases take the alias in nation.name for an output called nation.
		hidden := !p.native && slices.ContainsFunc(outputs, func(o algebra.Output) bool { return strings.HasPrefix(e.text, o.Name+".") })
		if at >= 0 && (!e.plain || hidden) && !p.sortsByExpression(key) {
			e = atom(strconv.Itoa(at + 1))
			name := outputs[at].Name
			same := func(o algebra.Output) bool { return strings.EqualFold(o.Name, name) && o.Column != c }
			if isWord(name) && (b.arms == nil || p.native) && !slices.ContainsFunc(outputs, same) {
				e = atom(p.Dialect.QuoteName(name))
			}
		}
		keys = append(keys, p.sortKey(e, key))
	}
	return keys
}
