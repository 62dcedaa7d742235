package sqlgen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

type scope = map[*algebra.Column]expr

// block is a SELECT, or a compound of them, whose select list is still open. Operators add to it for as long as
// SQL's order of clauses allows, and then [printer.wrap] makes it a table in a new block.
type block struct {
	columns []*algebra.Column
	scope   scope // how each column is computed; empty for a compound

	from    []*source
	tables  int      // how many tables the database will have to join
	aliases []string // those that from uses
	where   []condition
	groupBy []string
	having  []expr
	order   algebra.List
	limit   string
	lock    string

	grouped   bool
	windowed  bool
	distinct  bool // every column takes part in the result, shown or not
	volatile  bool // a column must be computed once for each row, however it is used
	sampled   bool // a condition must be tested once for each row, so before any join
	drawn     bool // a volatile call has a part in its rows, so a second reading may give others
	dependent bool // the operator that it computes reads an outer query
	bare      bool // its select list may be empty

	computed       []*computedColumn // those of its derived tables
	subqueryCopies int               // the most copies in any of its subqueries; 0 if it has none

	operator string // of a compound
	arms     []*block
}

// source is an item of FROM.
type source struct {
	text  string
	join  string // the keywords before it; "" for a comma
	alias string
	// table is set for a table of the global schema, and columns wherever all of them are known.
	table   *algebra.Source
	columns []algebra.Output
	named   *algebra.Column // the name of the WITH query that it is

	// Of a derived table: the SELECTs that flattening makes of it, and the most copies within each.
	selects, copies int
	// While it may be flattened, fenced can take the place of unfenced in text.
	unfenced, fenced string
	within           *source // the join in parentheses that has taken in its text
}

func (s *source) column(d Dialect, name string) expr {
	return expr{text: s.alias + "." + d.QuoteName(name), prec: precAtom, traits: readsLocal, plain: true, name: name, from: s}
}

// condition is a conjunct of WHERE, or of its source's ON once that is joined with keywords.
type condition struct {
	expr
	source *source
}

func newBlock() *block { return &block{scope: scope{}} }

func (b *block) add(c *algebra.Column, e expr) {
	b.columns = append(b.columns, c)
	b.scope[c] = e
}

// open reports whether the block can take a further condition, grouping or computed column.
func (b *block) open() bool {
	return b.arms == nil && b.limit == "" && b.lock == "" && !b.distinct && !b.volatile
}

// simple reports whether the block is no more than FROM and WHERE.
func (b *block) simple() bool { return b.open() && !b.grouped && !b.windowed }

// covers reports whether a select list of these columns gives the block's rows.
func (b *block) covers(shown algebra.ColSet) bool {
	return !b.distinct || !slices.ContainsFunc(b.columns, func(c *algebra.Column) bool { return !shown.Has(c) })
}

// computes reports whether any of some columns is an expression that test accepts.
func (b *block) computes(among algebra.ColSet, test func(expr) bool) bool {
	return slices.ContainsFunc(b.columns, func(c *algebra.Column) bool {
		if !among.Has(c) {
			return false
		}
		e := b.scope[c]
		return !e.plain && test(e)
	})
}

func anything(expr) bool { return true }

// repeats reports whether printing xs would write a heavy expression twice.
func (b *block) repeats(xs algebra.List) bool {
	if !b.computes(xs.Reads(), expr.heavy) {
		return false
	}
	met := map[*algebra.Column]bool{}
	var visit func(*algebra.Scalar) bool
	visit = func(x *algebra.Scalar) bool {
		if x.Op != algebra.Ref {
			return slices.ContainsFunc(x.Args, visit)
		}
		again := met[x.Column]
		met[x.Column] = true
		return again && b.scope[x.Column].heavy()
	}
	return slices.ContainsFunc(xs, visit)
}

// within prints something over a block's columns, and notes its traits.
func (p *printer) within(b *block, write func() expr) expr {
	p.scope, p.seen = b.scope, 0
	e := write()
	e.traits = p.seen
	return e
}

func (p *printer) in(b *block, x *algebra.Scalar) expr {
	return p.within(b, func() expr { return p.scalar(x) })
}

// value prints x as a value of column c.
func (p *printer) value(b *block, x *algebra.Scalar, c *algebra.Column) expr {
	switch {
	case x.IsNullConst() && c.Type.Kind != algebra.KindUnknown:
		x = algebra.Null(c.Type)
	case converts(x.Type, c.Type):
		x = algebra.NewCast(x, unsized(c.Type))
	}
	return p.in(b, x)
}

// converts reports whether a value behaves differently once it is in a column of another type.
func converts(from, to algebra.Type) bool {
	return !sameBase(from, to) && (from.IsNumber() && to.IsNumber() || from.Kind == algebra.KindChar && to.Kind == algebra.KindText ||
		from.IsPointInTime() && to.IsPointInTime())
}

// wrap makes a block the only table of a new one.
func (p *printer) wrap(b *block, need algebra.ColSet) *block {
	columns := b.columns
	if !b.distinct {
		columns = slices.DeleteFunc(slices.Clone(columns), func(c *algebra.Column) bool { return !need.Has(c) })
	}
	return p.wrapColumns(b, columns)
}

func (p *printer) wrapColumns(b *block, columns []*algebra.Column) *block {
	tables := 1
	if (b.volatile || b.sampled) && b.lock == "" {
		p.fence(b)
	}
	if b.limit == "" && !b.distinct && !b.grouped {
		tables = max(b.tables, 1)
	}
	outputs := p.nameColumns(columns)
	// Computed columns have the alias that the user gave the derived table; the others have their own tables'.
	computed := slices.DeleteFunc(slices.Clone(columns), func(c *algebra.Column) bool { return b.scope[c].plain })
	var statement string
	copies := p.countingCopies(func() { statement = p.render(b, outputs) })
	table := p.derivable(nested(statement))
	if b.drawn {
		// A database may run a subquery in FROM anew for each row of a table beside it.
		if once := p.form("evaluate_once", table); once != "" {
			table = nested(once)
		}
	}
	wrapped := p.derived(table, cmp.Or(qualifier(computed), qualifier(columns)), outputs)
	wrapped.tables, wrapped.from[0].columns = tables, outputs
	p.allowFence(wrapped.from[0], b, statement)
	p.noteCopies(wrapped.from[0], b, copies)
	wrapped.noteComputed(b)
	return wrapped
}

// derivable refuses a query that cannot stand in FROM.
func (p *printer) derivable(table string) string {
	if !p.has(dialect.CorrelatedTables) && readsLevels(table, len(p.outer)) {
		p.refuse("a derived table that reads an outer query")
	}
	return table
}

// fence keeps the database from merging a block into the one around it.
func (p *printer) fence(b *block) {
	if b.limit == "" {
		b.limit = p.form("fence")
	}
}

// derived gives a block that reads one table.
func (p *printer) derived(table, wanted string, outputs []algebra.Output) *block {
	b := &block{scope: make(scope, len(outputs)), columns: make([]*algebra.Column, 0, len(outputs)), tables: 1}
	alias := p.alias(b, wanted)
	if alias != table {
		table += p.asKeyword() + alias
	}
	b.from = []*source{{text: table, alias: alias}}
	for _, output := range outputs {
		b.add(output.Column, b.from[0].column(p.Dialect, output.Name))
	}
	return b
}

func (p *printer) asKeyword() string {
	if p.Compact {
		return " "
	}
	return " AS "
}

// qualifier suggests a name for a table of some columns.
func qualifier(columns []*algebra.Column) string {
	name := ""
	for _, c := range columns {
		if name != "" && c.Qualifier != "" && c.Qualifier != name {
			return ""
		}
		if c.Qualifier != "" {
			name = c.Qualifier
		}
	}
	return name
}

// alias gives a block a table name that hides none that it can see.
func (p *printer) alias(b *block, wanted string) string {
	if p.Compact {
		p.serial++
		if p.serial <= 26 {
			return string(rune('a' + p.serial - 1))
		}
		return "t" + strconv.Itoa(p.serial)
	}
	if wanted == "" {
		wanted = "q"
	}
	name := claim(p.aliases, wanted)
	b.aliases = append(b.aliases, name)
	return p.Dialect.QuoteName(name)
}

// release frees the aliases of a block that nothing more will refer into.
func (p *printer) release(b *block) {
	for _, alias := range b.aliases {
		delete(p.aliases, strings.ToLower(alias))
	}
	b.aliases = nil
}

// maxStem leaves room for a suffix in the 63 bytes that PostgreSQL keeps of a name.
const maxStem = 54

// claim gives a name like the wanted one that is not taken in any letter case, and takes it.
func claim(taken map[string]int, wanted string) string {
	stem := wanted
	if len(stem) > maxStem {
		stem = strings.ToValidUTF8(stem[:maxStem], "")
	}
	if len(wanted) > 63 {
		wanted = stem
	}
	name, key := wanted, strings.ToLower(wanted)
	for taken[strings.ToLower(name)] > 0 {
		taken[key]++
		name = stem + "_" + strconv.Itoa(taken[key])
	}
	taken[strings.ToLower(name)] = 1
	return name
}

// nameColumns gives the columns of a derived table distinct names.
func (p *printer) nameColumns(columns []*algebra.Column) []algebra.Output {
	outputs := make([]algebra.Output, len(columns))
	taken := map[string]int{}
	for i, c := range columns {
		name := c.Name
		switch {
		case p.Compact:
			name = "c" + strconv.Itoa(i+1)
		case name == "" || name == unnamed || strings.EqualFold(name, "true") || strings.EqualFold(name, "false"):
			name = claim(taken, "expr")
		default:
			name = claim(taken, name)
		}
		outputs[i] = algebra.Output{Name: name, Column: c}
	}
	return outputs
}

// helperColumn gives a column that exists in the SQL only. It has no ID, so it must meet no ColSet.
func helperColumn(name string) *algebra.Column {
	return &algebra.Column{Name: name, Type: algebra.Integer}
}

// wrapWith is wrap with one more column, which it gives too.
func (p *printer) wrapWith(b *block, need algebra.ColSet, name string, e expr) (*block, expr) {
	extra := helperColumn(name)
	columns := slices.DeleteFunc(slices.Clone(b.columns), func(c *algebra.Column) bool { return !need.Has(c) })
	b.scope[extra] = e
	b = p.wrapColumns(b, append(columns, extra))
	e = b.scope[extra]
	b.columns = b.columns[:len(columns)]
	delete(b.scope, extra)
	return b, e
}
