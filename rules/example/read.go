package example

import (
	_ "embed"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rules"
)

// maxLength bounds either side of an example, in bytes: the rule is tried at every place, and each result is compared.
const maxLength = 4000

//go:embed catalog.yaml
var catalogText string

var builtIn = sync.OnceValue(func() *catalog.Catalog {
	c, err := catalog.Parse(diag.Source{Name: "the example catalog", Text: catalogText}, "")
	if err != nil {
		panic(err)
	}
	return c
})

// Catalog gives the built-in catalog of emp, asg, proj, pay and shift. It is shared, and must not be changed.
func Catalog() *catalog.Catalog { return builtIn() }

// Before reads the first side of one of a rule's examples. An expression comes as a projection of it, named "value",
// over the table that it reads.
//
// It is read against cat if it fits that, and else against the built-in catalog, as it is if cat is nil or the rule
// is a standard one.
func Before(rule *rules.Rule, e *dsl.Example, cat *catalog.Catalog) (*algebra.Query, error) {
	q, _, err := readBefore(rule, e, cat)
	return q, err
}

func readBefore(rule *rules.Rule, e *dsl.Example, cat *catalog.Catalog) (*algebra.Query, *reader, error) {
	var misfit error
	if cat != nil && !rule.Standard {
		r := newReader(rule, e, cat)
		q, err := r.read(e.Before, nil)
		if err == nil {
			return q, r, nil
		}
		misfit = err
	}
	r := newReader(rule, e, Catalog())
	q, err := r.read(e.Before, nil)
	if err != nil && misfit != nil {
		err = misfit
	}
	return q, r, err
}

// reader reads the sides of one example.
type reader struct {
	file    *dsl.File
	catalog *catalog.Catalog
	// tables are those that the sides read if they are expressions, and nil if they are trees.
	tables []*algebra.Table
	// inQuery says that the expressions are read as a query's, since they may have subqueries or share a grouping.
	inQuery bool
	// readQuery is set once a side has been read as a query.
	readQuery bool
}

func newReader(rule *rules.Rule, e *dsl.Example, cat *catalog.Catalog) *reader {
	r := &reader{file: rule.Source, catalog: cat}
	if rule.OfExpression() && !isTree(e.Before.Text) && !queryStart.MatchString(e.Before.Text) {
		r.tables = tablesRead(e.Before.Text, cat)
		r.inQuery = !rule.IsScalar() || subqueryStart.MatchString(e.Before.Text)
	}
	return r
}

// In the notation, a bracket follows these words.
var (
	queryStart    = regexp.MustCompile(`(?i)^\s*(select|with|table|values)\b\s*[^[\s]`)
	subqueryStart = regexp.MustCompile(`(?i)\(\s*(select|with|table|values)\b\s*[^[\s]`)
)

func isTree(text string) bool {
	head, _, _ := strings.Cut(strings.ReplaceAll(text, "[", "("), "(")
	op := algebra.Lookup(strings.ToLower(strings.TrimSpace(head)))
	return op != nil && !op.Scalar
}

// tablesRead gives the tables that an expression names as qualifiers and in no FROM, or else the first that has most of its words
// as columns.
func tablesRead(expression string, cat *catalog.Catalog) []*algebra.Table {
	words := regexp.MustCompile(`[\pL_][\pL\pN_$]*\.?`).FindAllString(strings.ToLower(expression), -1)
	tables, most := []*algebra.Table{}, -1
	for _, t := range cat.Tables {
		if slices.Contains(words, strings.ToLower(t.Name)+".") && !inFrom(words, t) {
			tables = append(tables, t)
		}
	}
	if len(tables) > 0 {
		return tables
	}
	for _, t := range cat.Tables {
		n := 0
		for _, c := range t.Columns {
			if slices.Contains(words, strings.ToLower(c.Name)) {
				n++
			}
		}
		if n > most {
			tables, most = []*algebra.Table{t}, n
		}
	}
	return tables
}

func inFrom(words []string, t *algebra.Table) bool {
	for i := 1; i < len(words); i++ {
		if (words[i-1] == "from" || words[i-1] == "join") && words[i] == strings.ToLower(t.Name) {
			return true
		}
	}
	return false
}

func (r *reader) read(side dsl.Quoted, operators []*algebra.Op) (*algebra.Query, error) {
	if len(side.Text) > maxLength {
		return nil, r.file.Errorf(side.Pos, "this side of the example is longer than the limit of %d bytes", maxLength)
	}
	// The text begins one character after its backquote.
	line, column := r.file.Source.Position(side.Pos.Offset)
	src := diag.Source{Name: r.file.Source.Name, Text: side.Text, Line: line - 1, Column: column}
	switch {
	case r.inQuery:
		return r.query(r.selecting(src))
	case r.tables != nil:
		return r.expression(src)
	case queryStart.MatchString(strings.TrimLeft(side.Text, "( \n")):
		return r.query(src)
	}
	return notation.Parse(src, r.catalog, operators)
}

// selecting gives the query that selects an expression, with each byte of that in its place.
func (r *reader) selecting(src diag.Source) diag.Source {
	const prefix = "SELECT "
	src.Text, src.Column = prefix+src.Text+"\nAS value", src.Column-len(prefix)
	for i, t := range r.tables {
		if i == 0 {
			src.Text += " FROM "
		} else {
			src.Text += ", "
		}
		src.Text += sqlgen.PostgreSQL.TableName(t.Schema, t.Name)
	}
	return src
}

func (r *reader) query(src diag.Source) (*algebra.Query, error) {
	r.readQuery = true
	q, err := sql.Bind(src, r.catalog)
	if placed, lines := (*diag.Error)(nil), strings.Split(r.file.Source.Text, "\n"); errors.As(err, &placed) && placed.File == src.Name && placed.Line > 0 {
		placed.Line = min(placed.Line, len(lines))
		placed.Excerpt = strings.TrimRight(lines[placed.Line-1], "\r")
	}
	return q, err
}

func (r *reader) expression(src diag.Source) (*algebra.Query, error) {
	q := &algebra.Query{Columns: &algebra.Columns{}}
	from := algebra.New(algebra.Empty, algebra.Subs{})
	env := sql.Environment{Declarations: r.catalog.Declarations()}
	for i, t := range r.tables {
		source := algebra.NewSource(q.Columns, t, t.Name)
		env.Columns = append(env.Columns, source.Columns...)
		if leaf := algebra.NewGlobal(source); i == 0 {
			from = leaf
		} else {
			from = algebra.New(algebra.Join, algebra.Subs{}, from, leaf)
		}
	}
	items, err := sql.BindList(src, sql.SelectItems, &env)
	if err != nil {
		return nil, err
	}
	if len(items) != 1 {
		return nil, src.Errorf(0, "expected one expression")
	}
	value := q.Columns.New("", "value", items[0].Expr.Type)
	q.Root = algebra.New(algebra.Project, algebra.Subs{{algebra.Define(value, items[0].Expr)}}, from)
	q.Output, q.Params = []algebra.Output{{Name: value.Name, Column: value}}, env.Params
	return q, nil
}
