package sql

import (
	"cmp"
	"slices"
	"strings"
)

// A block that is printed anew differs from its author's text in much that did not change. The merger puts the author's
// clauses back, and then the items of the clauses that are left, wherever the statement then means the same.

// mostMergeTrials bounds how often a statement is read again for one block.
const mostMergeTrials = 150

type merger struct {
	same      func(block string) bool
	trials    int
	redundant bool
}

func (m *merger) accepts(pieces []piece) bool {
	m.trials--
	return m.trials >= 0 && m.same(joined(pieces))
}

// piece is a clause or an item of one. Its lead is what parts it from the one before: blanks, comments, a comma, AND.
type piece struct{ key, lead, text string }

func joined(pieces []piece) string {
	var b strings.Builder
	for _, p := range pieces {
		b.WriteString(p.lead + p.text)
	}
	return b.String()
}

// outermost yields the lexemes that no bracket or CASE encloses, each with the one before it.
func outermost(text string, visit func(previous, l lexeme)) {
	depth, previous := 0, lexeme{}
	for l := range lexemes(text, 0) {
		if depth == 0 {
			visit(previous, l)
		}
		if depth += l.opens(); l.is("case") && previous.text != "." {
			depth++
		} else if l.is("end") && previous.text != "." && depth > 0 {
			depth--
		}
		previous = l
	}
}

// clauseOrder has the clauses that are told apart, in the order in which they stand.
var clauseOrder = []string{"with", "head", "set", "from", "where", "group", "having", "window", "union", "order", "limit", "conflict", "returning"}

func clausesOf(text string) (clauses []piece) {
	start := 0
	outermost(text, func(previous, l lexeme) {
		key := strings.ToLower(l.text)
		switch {
		case clauses == nil && key != "with":
			key = "head"
		case previous.text == "." || previous.is("as", "distinct", "within", "delete") || key == "head" || key == "conflict":
			return
		case l.is("using") && clauses[len(clauses)-1].key == "head":
			key = "from"
		case l.is("intersect", "except"):
			key = "union"
		case l.is("offset", "fetch", "for"):
			key = "limit"
		case l.is("on") && firstLexeme(text, l.end()).is("conflict"):
			key = "conflict"
		}
		last := len(clauses) - 1
		if last >= 0 && slices.Index(clauseOrder, key) <= slices.Index(clauseOrder, clauses[last].key) {
			return
		} else if last >= 0 {
			clauses[last].text = text[start:previous.end()]
		}
		clauses, start = append(clauses, piece{key, text[previous.end():l.at], text[l.at:]}), l.at
	})
	return clauses
}

// itemsOf cuts a clause at its ANDs, or else at its commas and joins. Its keywords are the first item's lead.
func itemsOf(clause piece) (items []piece) {
	text, start, end := clause.text, 0, 0
	isCondition := clause.key == "where" || clause.key == "having"
	opening, between, disjunctive := true, false, false
	outermost(text, func(previous, l lexeme) {
		joinWords := []string{"join", "inner", "left", "right", "full", "cross", "natural"}
		separates := isCondition && l.is("and") && !between || !isCondition && l.text == ","
		joins := clause.key == "from" && l.is(joinWords...) && !previous.is(joinWords...) && !previous.is("outer") && firstLexeme(text, l.end()).text != "("
		between, disjunctive = l.is("between") || between && !l.is("and"), disjunctive || isCondition && l.is("or")
		if (separates || joins) && items != nil {
			items[len(items)-1].text, end, opening = text[start:previous.end()], previous.end(), true
		}
		if opening && !separates && l.at > 0 && (items != nil || !l.is("by", "distinct", "all")) {
			items, start, opening = append(items, piece{lead: text[end:l.at], text: text[l.at:]}), l.at, false
		}
	})
	if disjunctive {
		return []piece{{lead: items[0].lead, text: text[len(items[0].lead):]}}
	}
	return items
}

// merge gives a block that means what the printed one does.
func (m *merger) merge(old, printed string) string {
	authors, fresh := clausesOf(old), clausesOf(printed)
	find := func(clauses []piece, key string) (p piece) {
		if i := slices.IndexFunc(clauses, func(c piece) bool { return c.key == key }); i >= 0 {
			p = clauses[i]
		}
		return p
	}
	if len(authors) == 0 || find(authors, "union").text+find(fresh, "union").text != "" {
		return printed
	}
	var before, after []piece
	for _, key := range clauseOrder {
		a, f := find(authors, key), find(fresh, key)
		if f.text != "" && key != "head" {
			f.lead = cmp.Or(a.lead, blanksOf(authors[len(authors)-1].lead), f.lead)
		}
		if a.text != "" || f.text != "" {
			before, after = append(before, a), append(after, f)
		}
	}
	merged := m.clauses(before, after)
	for i := range merged {
		if merged[i] != before[i] && before[i].text != "" && merged[i].text != "" {
			m.items(merged, i, itemsOf(before[i]))
		}
	}
	if !strings.Contains(old, "\n") && strings.Contains(joined(merged), "\n") { // what has outgrown its line takes one for each clause
		for i := range merged {
			if lead := find(fresh, merged[i].key).lead; lead != "" && strings.TrimSpace(merged[i].lead) == "" {
				merged[i].lead = lead
			}
		}
	}
	return joined(merged)
}

// blanksOf gives a lead without its comments.
func blanksOf(lead string) string {
	if at := strings.LastIndexByte(lead, '\n'); at >= 0 && strings.TrimSpace(lead[at:]) == "" {
		return lead[len(strings.TrimRight(lead[:at], "\r")):]
	}
	return lead[len(strings.TrimRight(lead, " \t")):]
}

// clauses gives the printed ones, with the author's wherever they will do.
func (m *merger) clauses(authors, printed []piece) []piece {
	for i := range authors { // most changes are to one
		trial := slices.Clone(authors)
		if trial[i] = printed[i]; trial[i] != authors[i] && m.accepts(trial) {
			return trial
		}
	}
	merged := slices.Clone(printed)
	for i := range merged {
		// A clause may depend on another, as a select list does on WINDOW, or a WHERE on the commas of FROM.
		for j := i; j < len(merged) && merged[i] != authors[i]; j++ {
			trial := slices.Clone(merged)
			if trial[i], trial[j] = authors[i], authors[j]; m.accepts(trial) {
				merged = trial
			}
		}
	}
	return merged
}

// widthOf gives how many items one may be printed as: two for a BETWEEN, or for a comparison of rows.
func widthOf(item piece) int {
	for l := range lexemes(item.text, 0) {
		if l.is("between") || l.text == "(" {
			return 2
		}
	}
	return 1
}

// items puts the author's items back into one of the clauses, and in the author's order.
func (m *merger) items(clauses []piece, at int, authors []piece) {
	items := itemsOf(clauses[at])
	if len(items) == 0 || len(authors) == 0 {
		return
	}
	try := func(trial []piece) {
		changed := slices.Clone(clauses)
		if changed[at].text = joined(trial); len(itemsOf(changed[at])) == len(trial) && m.accepts(changed) {
			clauses[at], items = changed[at], trial
		}
	}
	isAuthors := func(item piece) bool {
		return slices.ContainsFunc(authors, func(a piece) bool { return a.text == item.text })
	}
	isKept := func(a piece) bool {
		return slices.ContainsFunc(items, func(item piece) bool { return a.text == item.text })
	}
	for _, a := range authors {
		for i := 0; i < len(items) && !isKept(a); i++ {
			for width := min(widthOf(a), len(items)-i); width > 0 && !isKept(a); width-- {
				if !slices.ContainsFunc(items[i:i+width], isAuthors) {
					try(slices.Replace(slices.Clone(items), i, i+width, piece{lead: items[i].lead, text: a.text}))
				}
			}
		}
	}
	for _, a := range authors {
		// One that no new item stands for may have been dropped as redundant.
		if m.redundant && !isKept(a) && len(items) < len(authors) && (clauses[at].key == "where" || clauses[at].key == "having") {
			try(append(slices.Clone(items), piece{lead: " AND ", text: a.text}))
		}
	}
	fresh := slices.DeleteFunc(slices.Clone(items), isAuthors)
	var ordered []piece
	for _, a := range authors {
		if isKept(a) {
			ordered = append(ordered, a)
		} else if len(fresh) > 0 {
			ordered, fresh = append(ordered, piece{lead: a.lead, text: fresh[0].text}), fresh[1:]
		}
	}
	ordered[0].lead = authors[0].lead
	try(append(ordered, fresh...))
}
