package sql

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/oliphant/ast"
	"github.com/sqlc-dev/oliphant/parser"

	"github.com/planwright/planwright/dsl/diag"
)

// The limits on a text, checked before the parser sees it: it recurses, and it backtracks.
const (
	maxTextBytes = 16 << 20
	maxNesting   = 2000    // parentheses, brackets and CASE
	maxChain     = 10_000  // operators that stack up into one expression
	maxRereading = 500_000 // lexemes read again because "((SELECT" may open a query or an expression
)

// parseAfter parses a prefix followed by src's text. Locations in the trees count the prefix; those of errors do not.
func parseAfter(prefix string, src diag.Source) (statements []*ast.RawStmt, err error) {
	if err := checkText(src); err != nil {
		return nil, err
	}
	defer func() {
		if fault := recover(); fault != nil {
			err = src.Errorf(0, "the SQL parser failed on this statement: %v", fault)
		}
	}()
	text := prefix + src.Text
	tree, err := parser.ParseToTree(text)
	if err != nil {
		at, message := locateSyntaxError(text, err)
		return nil, src.Errorf(at-len(prefix), "%s", message)
	}
	return tree.Stmts, nil
}

// locateSyntaxError finds the offset of a mistake. The parser blames one inside a subquery on its SELECT, so the
// text is parsed again from there.
func locateSyntaxError(text string, err error) (at int, message string) {
	const mostRetries, longestMessage = 16, 160
	for range mostRetries {
		var syntax *parser.Error
		if !errors.As(err, &syntax) {
			return at, err.Error()
		}
		start := at
		for skipped := 1; skipped < syntax.Cursorpos && at < len(text); skipped++ {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
		}
		message, _, _ = strings.Cut(syntax.Message, "\n")
		if at == start || !opensSubquery(text, start, at) {
			break
		}
		if _, err = parser.ParseToTree(text[at:]); err == nil || isWholeSubquery(text[at:]) {
			break
		}
	}
	if len(message) > longestMessage {
		message = strings.ToValidUTF8(message[:longestMessage], "") + "…"
	}
	return min(at, len(strings.TrimRight(text, " \t\r\n"))), message
}

func opensSubquery(text string, from, at int) bool {
	var previous lexeme
	for l := range lexemes(text, from) {
		if l.at >= at {
			return previous.text == "(" && l.startsQuery()
		}
		previous = l
	}
	return false
}

// isWholeSubquery reports whether text is a sound query up to the parenthesis that closes it.
func isWholeSubquery(text string) bool {
	depth := 0
	for l := range lexemes(text, 0) {
		switch l.text {
		case "(":
			depth++
		case ")":
			if depth--; depth < 0 {
				_, err := parser.ParseToTree(text[:l.at])
				return err == nil
			}
		}
	}
	return false
}

func checkText(src diag.Source) error {
	if len(src.Text) > maxTextBytes {
		return src.Errorf(0, "the statement is larger than the limit of %d MiB", maxTextBytes>>20)
	}
	if !utf8.ValidString(src.Text) || strings.IndexByte(src.Text, 0) >= 0 {
		at := strings.IndexFunc(src.Text, func(r rune) bool { return r == 0 || r == utf8.RuneError })
		return src.Errorf(at, "byte 0x%02x is not UTF-8 text; save the file as UTF-8", src.Text[at])
	}
	if err := checkSpaces(src); err != nil {
		return err
	}
	return checkNesting(src)
}

// checkSpaces refuses the spaces that come with text pasted from a page. PostgreSQL takes them for letters, so that
// "integer NOT NULL" could be read as a column that may be NULL, of an unknown type.
func checkSpaces(src diag.Source) error {
	if utf8.RuneCountInString(src.Text) == len(src.Text) || !strings.ContainsFunc(src.Text, diag.IsOddSpace) {
		return nil
	}
	for l := range lexemes(src.Text, 0) {
		if at := strings.IndexFunc(l.text, diag.IsOddSpace); at >= 0 && !strings.ContainsAny(l.text, `'"$`) {
			return src.OddSpace(l.at + at)
		}
	}
	return nil
}

func checkNesting(src diag.Source) error {
	type level struct{ chainAtStart, readings int }
	stack := append(make([]level, 0, 16), level{0, 1})
	chain, opened, reread := 0, 0, 0
	for l := range lexemes(src.Text, 0) {
		top := &stack[len(stack)-1]
		if opened > 1 && l.startsQuery() {
			top.readings = min(top.readings*opened, maxRereading)
		}
		if opened++; l.text != "(" {
			opened = 0
		}
		// A few readings of any text are still linear.
		const freeReadings = 8
		reread += max(top.readings-freeReadings, 0)
		switch {
		case l.text == "(" || l.text == "[" || l.is("case"):
			stack = append(stack, level{chain, top.readings})
		case len(stack) > 1 && (l.text == ")" || l.text == "]" || l.is("end")):
			chain, stack = top.chainAtStart, stack[:len(stack)-1]
		case l.text == "," || l.text == ";" || l.is("and", "or", "on", "when", "select"):
			chain = top.chainAtStart
		case len(l.text) == 1 && strings.Contains("+-*/%^<>=~!@#&|?:", l.text), l.is("not", "join", "is"):
			chain++
		}
		switch {
		case len(stack) > maxNesting:
			return src.Errorf(l.at, "the statement is nested deeper than the limit of %d levels", maxNesting)
		case chain > maxChain:
			return src.Errorf(l.at, "the expression has more than the limit of %d operators in a row", maxChain)
		case reread > maxRereading:
			return src.Errorf(l.at, `subqueries that open with "((" are nested too deeply`)
		}
	}
	return nil
}

// parseStatement parses a prefix followed by src's text as one statement.
func parseStatement(prefix string, src diag.Source) (*ast.Node, error) {
	statements, err := parseAfter(prefix, src)
	if err != nil {
		return nil, err
	}
	if len(statements) == 0 {
		return nil, src.Errorf(0, "there is no query")
	}
	if len(statements) > 1 {
		second := firstLexeme(src.Text, max(int(statements[1].StmtLocation)-len(prefix), 0))
		return nil, src.Errorf(second.at, "expected one statement, and here is a second")
	}
	return statements[0].Stmt, nil
}

// parseQuery is parseStatement for a query.
func parseQuery(prefix string, src diag.Source) (*ast.SelectStmt, error) {
	node, err := parseStatement(prefix, src)
	if err != nil || node.GetSelectStmt() != nil {
		return node.GetSelectStmt(), err
	}
	first := firstLexeme(src.Text, 0)
	if withClauseOf(node) != nil {
		return nil, src.Errorf(first.at, "a statement that changes data can be rewritten, but not planned or run")
	}
	return nil, src.Errorf(first.at, "%s is not supported: only queries are", strings.ToUpper(first.text))
}

func firstLexeme(text string, from int) lexeme {
	for l := range lexemes(text, from) {
		if l.text != ";" {
			return l
		}
	}
	return lexeme{at: from}
}

// parsePart parses src's text as the part of a query that follows a prefix. It must not run on into another clause.
func parsePart(prefix string, src diag.Source) (*ast.SelectStmt, error) {
	q, err := parseQuery(prefix, src)
	if err != nil {
		return nil, err
	}
	clauses := 0
	for _, present := range []bool{
		q.TargetList != nil, q.WhereClause != nil, q.SortClause != nil, q.FromClause != nil, q.GroupClause != nil,
		q.HavingClause != nil, q.WindowClause != nil, q.LimitCount != nil, q.LimitOffset != nil,
		q.LockingClause != nil, q.DistinctClause != nil, q.IntoClause != nil,
	} {
		if present {
			clauses++
		}
	}
	if clauses > 1 || q.Larg != nil || q.FromClause != nil {
		return nil, src.Errorf(0, "expected expressions alone, without the clauses of a query")
	}
	return q, nil
}

// identifiers gives the texts of a list of names.
func identifiers(nodes []*ast.Node) []string {
	texts := make([]string, len(nodes))
	for i, node := range nodes {
		texts[i] = node.GetString_().GetSval()
	}
	return texts
}

// builtinName joins the parts of the name of a type, a function or an operator, without pg_catalog.
func builtinName(nodes []*ast.Node) string {
	if len(nodes) == 1 {
		return nodes[0].GetString_().GetSval()
	}
	return strings.TrimPrefix(strings.Join(identifiers(nodes), "."), "pg_catalog.")
}
