package sqlgen

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// Options say how a statement is printed. The zero value prints for people and PostgreSQL.
type Options struct {
	Dialect Dialect
	// Compact prints one line, with short names that depend only on the tree's shape, and no output names.
	Compact bool
	// CollateC orders text by bytes on a PostgreSQL server whose own collation does not. A column that has a collation
	// of its own keeps it.
	CollateC bool
	// FixedOrder writes joins so that they run in the tree's order. The session may also need the dialect's statement
	// fixed_join_order.
	FixedOrder bool
	// Now, unless it is zero, is written for now(), current_date and their kin, so that several statements agree on them.
	Now time.Time
	// TimeZone is the one in which Now is read. Nil is UTC.
	TimeZone *time.Location
	// Stored is asked about each subtree, from the top. If it gives a table, that is read in the subtree's place.
	Stored func(*algebra.Rel) *Table
	// IndexName gives the name that an index has at the site, or "". With FixedOrder, it is used where the plan uses
	// it, if the dialect has a way to say so.
	IndexName func(*algebra.Fragment, *algebra.Index) string
	// Form says how a stored column, given by its position in the table, holds its values.
	Form func(f *algebra.Fragment, position int) Form
	// Lacks reports whether a PostgreSQL site lacks a type, function or collation that is not built in. The name is
	// as SQL spells it, with no length and no []. Values of such a type are held as text.
	Lacks func(name string) bool
	// Splice is set for a part of a statement, and not a whole one.
	Splice *Splice
}

// Form is how a stored column holds its values.
type Form uint8

const (
	// Own is as a table that `load` made would.
	Own Form = iota
	// Foreign is in another way. The column is read through the dialect's `read` line.
	Foreign
	// Narrow is Foreign text in a character set that lacks some of Unicode. The bare column is compared with ASCII only.
	Narrow
)

// Table holds the rows of a subtree.
type Table struct {
	Name string
	// Query, if set, is a subquery in parentheses that is read in the table's place.
	Query string
	// Columns has the table's name for each of the subtree's columns.
	Columns []algebra.Output
}

// printer holds what one statement's blocks share.
type printer struct {
	Options
	file       *dialect.Dialect
	native     bool                         // whatever has no line is written as PostgreSQL writes it
	columnName func(*algebra.Column) string // set only for [Expression]
	checked    *algebra.Rel                 // set only for [Options.Check]

	scope      map[*algebra.Column]expr   // the columns of the block in hand
	outer      []map[*algebra.Column]expr // those of the enclosing blocks, the nearest last
	bound      map[*algebra.Column]expr   // those that stand for text that is printed already
	anchor     *algebra.Scalar            // a further filter for the aggregate in hand
	rewriting  int                        // how many lines in backticks are being printed
	seen       traits                     // of the expression in hand
	aliases    map[string]int             // those in use, and the last suffix that each was given
	serial     int                        // how many compact aliases there have been
	indexes    map[*algebra.Rel]string    // the index through which a scan is to be read
	kept       map[*algebra.Rel]*Table    // the subtrees that the WITH clause has
	named      map[*algebra.Column]*Table // the WITH queries of the tree, by their names
	respelling bool                       // the expression in hand is one whose author's text will be used
	copies     int                        // the most that flattening makes of anything in the SELECTs just printed
	err        error
}

func (o Options) printer() *printer {
	file := o.Dialect.file()
	return &printer{Options: o, file: file, native: file.Has(dialect.Native)}
}

func (o Options) stored(r *algebra.Rel) *Table {
	if o.Stored == nil {
		return nil
	}
	return o.Stored(r)
}

func (p *printer) has(f dialect.Feature) bool { return p.file.Has(f) }

// needs refuses a construct unless the dialect has a feature.
func (p *printer) needs(f dialect.Feature, construct string) {
	if !p.has(f) {
		p.refuse(construct)
	}
}

// form gives the text of an `sql` line, or "".
func (p *printer) form(name string, args ...string) string {
	text, _ := p.file.Statement(name, args...)
	return text
}

func (p *printer) lacks(name string) bool { return p.Lacks != nil && p.Lacks(name) }

// absent reports whether a site holds a type as text although its dialect would write it as PostgreSQL does.
func (p *printer) absent(t algebra.Type) bool {
	if p.Lacks == nil || !p.native || t.Kind != algebra.KindOther {
		return false
	}
	entry := t.Entry()
	name, isArray := strings.CutSuffix(t.Name, "[]")
	if isArray && entry.Element != nil {
		entry = entry.Element
	}
	if open := strings.LastIndexByte(name, '('); open > 0 && strings.HasSuffix(name, ")") {
		name = name[:open]
	}
	return (entry.Declared || entry.Extension != "" || !t.IsDeclared()) && p.Lacks(name)
}

// absentAmong gives the first of some values' types that is absent.
func (p *printer) absentAmong(xs ...*algebra.Scalar) (algebra.Type, bool) {
	if i := slices.IndexFunc(xs, func(x *algebra.Scalar) bool { return p.absent(x.Type) }); i >= 0 {
		return xs[i].Type, true
	}
	return algebra.Type{}, false
}

func (p *printer) fail(format string, args ...any) expr {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	return atom("NULL")
}

func (p *printer) refuse(what string) expr {
	return p.fail("%s cannot be run on %s", what, p.file.Title)
}

func (p *printer) column(c *algebra.Column) expr {
	e, ok := p.bound[c]
	if !ok && p.columnName != nil {
		return atom(p.columnName(c))
	} else if !ok {
		e, ok = p.scope[c]
	}
	if ok {
		p.seen |= e.traits
		return e
	}
	for i := len(p.outer) - 1; i >= 0; i-- {
		if e, ok := p.outer[i][c]; ok {
			return p.outerColumn(e, i)
		}
	}
	if p.checked != nil {
		return p.outerColumn(atom("c"), 0)
	}
	if e, ok := p.columnAround(c); ok {
		return e
	}
	return p.fail("column %q is read where no input has it", c.Name)
}

// outerColumn gives a column of the enclosing block at some level.
func (p *printer) outerColumn(e expr, level int) expr {
	p.seen |= e.traits&^readsLocal | readsOuter
	if e.plain, e.stored = false, ""; !p.has(dialect.CorrelatedTables) {
		e.text = outerMark(level) + e.text
	}
	return e
}

// bind gives a scalar that prints as e.
func (p *printer) bind(e expr, t algebra.Type) *algebra.Scalar {
	if p.bound == nil {
		p.bound = scope{}
	}
	c := new(algebra.Columns).New("", "", t)
	p.bound[c] = e
	return c.Ref()
}

// traced prints an expression, and notes its own traits in it.
func (p *printer) traced(write func() expr) expr {
	before := p.seen
	p.seen = 0
	e := write()
	e.traits = p.seen
	p.seen |= before
	return e
}
