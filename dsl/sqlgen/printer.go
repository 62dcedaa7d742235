package sqlgen

import (
	"fmt"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
)

// Options say how a statement is printed. The zero value prints for people and PostgreSQL.
type Options struct {
	Dialect Dialect
	// Compact prints one line, with short names that depend only on the tree's shape, and no output names.
	Compact bool
	// CollateC orders text by bytes on a PostgreSQL server whose own collation does not.
	CollateC bool
	// FixedOrder writes joins so that they run in the tree's order. PostgreSQL also needs join_collapse_limit = 1.
	FixedOrder bool
	// Now, unless it is zero, is written for now(), current_date and their kin, so that several statements agree on them.
	// It is read in UTC.
	Now time.Time
	// Stored is asked about each subtree, from the top. If it gives a table, that is read in the subtree's place.
	Stored func(*algebra.Rel) *Table
	// IndexName gives the name that an index has at an SQLite site, or "". With FixedOrder, it is used where the
	// plan uses it.
	IndexName func(*algebra.Fragment, *algebra.Index) string
}

// Table holds the rows of a subtree.
type Table struct {
	Name string
	// Columns has the table's name for each of the subtree's columns.
	Columns []algebra.Output
}

// printer holds what one statement's blocks share.
type printer struct {
	Options
	columnName func(*algebra.Column) string // set only for [Expression]

	scope   map[*algebra.Column]expr   // the columns of the block in hand
	outer   []map[*algebra.Column]expr // those of the enclosing blocks, the nearest last
	seen    traits                     // of the expression in hand
	aliases map[string]int             // those in use, and the last suffix that each was given
	serial  int                        // how many compact aliases there have been
	indexes map[*algebra.Rel]string    // the index through which a scan is to be read
	kept    map[*algebra.Rel]*Table    // the subtrees that the WITH clause has
	err     error
}

func (o Options) stored(r *algebra.Rel) *Table {
	if o.Stored == nil {
		return nil
	}
	return o.Stored(r)
}

func (p *printer) fail(format string, args ...any) expr {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	return atom("NULL")
}

func (p *printer) refuse(what string) expr {
	return p.fail("%s cannot be run on %s", what, [...]string{"PostgreSQL", "SQLite"}[p.Dialect])
}

func (p *printer) column(c *algebra.Column) expr {
	if p.columnName != nil {
		return atom(p.columnName(c))
	}
	if e, ok := p.scope[c]; ok {
		p.seen |= e.traits
		return e
	}
	for i := len(p.outer) - 1; i >= 0; i-- {
		if e, ok := p.outer[i][c]; ok {
			p.seen |= e.traits&^readsLocal | readsOuter
			e.plain = false
			return e
		}
	}
	return p.fail("column %q is read where no input has it", c.Name)
}
