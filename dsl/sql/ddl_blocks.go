package sql

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/diag"
)

// certainty says whether a statement is sure to take effect.
type certainty uint8

const (
	certain certainty = iota
	// unlessDone is for a block that catches the error of making again what is there already.
	unlessDone
	// uncertain statements are applied where they can be, but give no constraint that is relied on.
	uncertain
)

var (
	// changesSchema matches a statement that bears on queries.
	changesSchema = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(create|alter|drop)\s+((or\s+replace|unique|materialized|unlogged|foreign)\s+)*(table|index|view|type|domain|schema)\b`)
	})
	changesOwnerOnly = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\sowner\s+to\b`) })
)

func bearsOnQueries(text string) bool {
	return changesSchema().MatchString(text) && !changesOwnerOnly().MatchString(text)
}

// procedural reads the code in a statement: it runs a block or a call, and keeps a body for later calls. It reports
// whether nothing more is to be done.
func (r *ddlReader) procedural() bool {
	first := firstLexeme(r.src.Text, 0)
	switch {
	case first.is("do"):
		r.runBlock(r.quotedAfter(first.end()), r.mode)
	case first.is("select", "with", "call"):
		if r.mode == certain && r.selectInto() {
			break
		}
		for l := range lexemes(r.src.Text, 0) {
			r.call(l)
		}
	case first.is("create"):
		r.keepBody(first)
		return false
	default:
		return false
	}
	return true
}

func (r *ddlReader) keepBody(create lexeme) {
	kind := firstLexeme(r.src.Text, create.end())
	if kind.is("or") {
		kind = firstLexeme(r.src.Text, firstLexeme(r.src.Text, kind.end()).end())
	}
	if !kind.is("function", "procedure") {
		return
	}
	name := lexemeBefore(r.src.Text, "(").name()
	body := r.quotedAfter(lexemeBefore(r.src.Text, "as").end())
	if slices.ContainsFunc([]string{"create", "alter", "drop"}, func(word string) bool { return mayHaveWord(body.Text, word) }) {
		r.bodies[name] = body
	} else {
		delete(r.bodies, name)
	}
}

// quotedAfter gives the text of the first string after an offset.
func (r *ddlReader) quotedAfter(from int) diag.Source {
	for l := range lexemes(r.src.Text, from) {
		if body, is := unquoted(r.src, l); is {
			return body
		}
	}
	return diag.Source{}
}

// unquoted gives the text of a lexeme that is a string.
func unquoted(src diag.Source, l lexeme) (diag.Source, bool) {
	if tag := strings.IndexByte(l.text[1:], '$') + 2; l.text[0] == '$' && tag > 1 && len(l.text) >= 2*tag {
		return cut(src, l.at+tag, l.end()-tag), true
	}
	open := strings.IndexByte(l.text, '\'')
	if open < 0 || open > 1 || l.text[0] == '"' || len(l.text) < open+2 {
		return diag.Source{}, false
	}
	body := cut(src, l.at+open+1, l.end()-1)
	body.Text = strings.ReplaceAll(body.Text, "''", "'")
	return body, true
}

// call runs the body of a function, if the lexeme names one that changes the schema.
func (r *ddlReader) call(l lexeme) {
	if len(r.bodies) == 0 {
		return
	}
	if body, known := r.bodies[l.name()]; known && !slices.Contains(r.called, l.name()) {
		r.called = append(r.called, l.name())
		r.runBlock(body, uncertain)
	}
}

// runBlock applies the DDL in a block of PL/pgSQL. Whatever follows a branch or a loop may not be reached.
func (r *ddlReader) runBlock(body diag.Source, mode certainty) {
	defer func(src diag.Source, mode certainty) { r.src, r.mode = src, mode }(r.src, r.mode)
	ls := slices.Collect(lexemes(body.Text, 0))
	r.mode = max(mode, certaintyOfHandlers(ls))
	for i := 0; i < len(ls); i++ {
		if i > 0 && !ls[i-1].is(";", "begin", "then", "else", "loop", ">") {
			r.call(ls[i])
			continue
		}
		last := i
		for last+1 < len(ls) && ls[last+1].text != ";" {
			last++
		}
		switch l := ls[i]; {
		case l.is("if", "case", "loop", "while", "for", "foreach", "return", "exit"):
			r.mode = uncertain
		case l.is("create", "alter", "drop"):
			r.runStatement(cut(body, l.at, ls[last].end()))
			i = last
		case l.is("execute"):
			r.execute(body, ls, i, last)
			i = last
		default:
			r.call(l)
		}
	}
}

// certaintyOfHandlers says what a block's EXCEPTION clauses leave of its effect, since an error undoes all of it.
func certaintyOfHandlers(ls []lexeme) certainty {
	mode, statements := certain, 0
	for i, l := range ls {
		switch {
		case l.is("create", "alter", "drop", "execute") && lexemeAt(ls, i-1).is(";", "begin"):
			statements++
		case l.is("exception") && lexemeAt(ls, i+1).is("when"):
			mode = unlessDone
		case mode == unlessDone && l.is("when", "or") && !strings.HasPrefix(lexemeAt(ls, i+1).name(), "duplicate_"):
			return uncertain
		}
	}
	if mode == unlessDone && statements > 1 {
		return uncertain
	}
	return mode
}

func (r *ddlReader) runStatement(src diag.Source) {
	if r.src = src; r.mode == uncertain && bearsOnQueries(src.Text) {
		r.warn(src, 0, "this statement may not run: it is taken to, but no constraint that it adds or drops is relied on")
	}
	r.statement()
}

// execute applies the EXECUTE from one lexeme to another.
func (r *ddlReader) execute(body diag.Source, ls []lexeme, first, last int) {
	if text, is := unquoted(body, ls[last]); is && last == first+1 {
		for _, s := range Split(text) {
			r.runStatement(cut(s.Source, s.Start, s.End))
		}
		return
	}
	pieces := stringsIn(body, ls[first:last+1])
	if !changesSchema().MatchString(pieces) && !firstLexeme(pieces, 0).is("create", "alter", "drop", "select", "insert", "update", "delete", "grant", "revoke") {
		pieces = stringsIn(body, ls) // it is built elsewhere in the block
	}
	words := slices.Collect(lexemes(strings.ReplaceAll(pieces, "'", " "), 0))
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(l lexeme) bool { return l.is(wanted...) })
	}
	losesColumns := has("rename") || has("drop") && has("column", "null", "constraint", "cascade")
	loses := losesColumns || has("drop") && has("index") || has("disable", "inherit", "inherits", "security", "deferrable", "enforced")
	switch at := int32(ls[first].at); {
	case !changesSchema().MatchString(pieces) || !loses && !bearsOnQueries(pieces):
	case !loses:
		r.warn(body, at, "this statement is put together as it runs, so what it does to the schema is not known")
	default:
		tables, whose := r.created, "the tables so far"
		if t := r.onlyTableIn(words); t != nil && !has("cascade") {
			tables, whose = t.family(true), t.name
		}
		r.warn(body, at, "this statement is put together as it runs, and may drop a constraint: those of %s are not relied on", whose)
		for _, t := range tables {
			t.doubtAll(losesColumns)
		}
	}
}

// stringsIn joins the strings among some lexemes, with a % for whatever stands between them.
func stringsIn(src diag.Source, ls []lexeme) string {
	var pieces []string
	for _, l := range ls {
		if text, is := unquoted(src, l); is {
			pieces = append(pieces, text.Text)
		}
	}
	return strings.Join(pieces, " % ")
}

// onlyTableIn gives the table of a text that is one ALTER TABLE with the name spelt out, or nil.
func (r *ddlReader) onlyTableIn(words []lexeme) *relationDraft {
	isTable := func(l lexeme) bool { return l.is("table", "index") }
	i := slices.IndexFunc(words, isTable)
	if i < 1 || !words[i-1].is("alter") || slices.ContainsFunc(words[i+1:], isTable) {
		return nil
	}
	for i++; lexemeAt(words, i).is("only", "if", "exists"); {
		i++
	}
	name := &ast.RangeVar{Relname: lexemeAt(words, i).name()}
	if lexemeAt(words, i+1).text == "." {
		name.Schemaname, name.Relname, i = name.Relname, lexemeAt(words, i+2).name(), i+2
	}
	if lexemeAt(words, i+1).text == "%" {
		return nil
	}
	return r.find(name)
}

func (t *relationDraft) doubtAll(notNullToo bool) {
	for _, c := range t.constraints {
		c.doubtful = true
	}
	for i := range t.columns {
		t.columns[i].notNull = t.columns[i].notNull && !notNullToo
	}
}
